// Which binary a project describes, and how it was analysed.
import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { InputError } from "../../support/errors.ts";
import { readText } from "../../support/files.ts";
import type { OpenOptions } from "../analysis/options.ts";

export interface BinarySource {
  /** An absolute path. */
  readonly binary: string;
  readonly debugInfo: boolean;
  /** Absolute paths. */
  readonly debugDirectories: readonly string[];
}

/** The binary is stored both ways, so that the folder can move with it or without it. */
export function formatSource(source: BinarySource, folder: string): string {
  return `${JSON.stringify({ ...source, nearbyBinary: relative(folder, source.binary) }, undefined, 2)}\n`;
}

const isText = (value: unknown): value is string => typeof value === "string" && !value.includes("\0");

function parse(text: string): Record<string, unknown> {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export function readSource(file: string, folder: string): BinarySource {
  const { binary, nearbyBinary, debugInfo, debugDirectories } = parse(readText(file));
  if (
    !isText(binary) ||
    !isText(nearbyBinary) ||
    typeof debugInfo !== "boolean" ||
    !Array.isArray(debugDirectories) ||
    !debugDirectories.every(isText)
  )
    throw new InputError(`${file}: it is damaged; \`osteon analyze <binary> -o ${folder}\` writes it again`);
  const nearby = resolve(folder, nearbyBinary);
  return { binary: existsSync(nearby) ? nearby : binary, debugInfo, debugDirectories };
}

export function sourceOf(binary: string, options: OpenOptions, earlier?: BinarySource): BinarySource {
  return {
    binary: resolve(binary),
    debugInfo: options.debugInfo ?? earlier?.debugInfo ?? true,
    debugDirectories:
      options.debugDirectories?.map((folder) => resolve(folder)) ?? earlier?.debugDirectories ?? [],
  };
}
