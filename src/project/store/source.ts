// Which binary a project describes, and how it was analysed.
import { existsSync } from "node:fs";
import { basename, relative, resolve, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Opening, openingOf } from "../../binary/opening.ts";
import { InputError } from "../../support/errors.ts";
import { readRegularText } from "../../support/files.ts";
import type { OpenOptions } from "../analysis/options.ts";

export interface BinarySource {
  /** An absolute path. */
  readonly binary: string;
  readonly opening: Opening;
  readonly debugInfo: boolean;
  /** Absolute paths. */
  readonly debugDirectories: readonly string[];
  /** Absolute paths. */
  readonly libraries: readonly string[];
}

/** Each path is stored both ways, so that the folder can move with what it names or without it, to any system. */
export function formatSource(source: BinarySource, folder: string): string {
  const nearby = (path: string): string => relative(folder, path).replaceAll(sep, "/");
  const { binary, opening, debugInfo, debugDirectories, libraries } = source;
  const stored = {
    binary,
    ...opening,
    debugInfo,
    debugDirectories,
    nearbyBinary: nearby(binary),
    nearbyDebugDirectories: debugDirectories.map(nearby),
    ...(libraries.length > 0 && { libraries, nearbyLibraries: libraries.map(nearby) }),
  };
  return `${JSON.stringify(stored, undefined, 2)}\n`;
}

/** Whether a file already leads to this source. It is then left alone, so that it is the same in every clone. */
export function isStoredIn(file: string, source: BinarySource, folder: string): boolean {
  try {
    return isDeepStrictEqual(readSource(file, folder), source);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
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
  const stored = parse(readRegularText(file));
  const { binary, nearbyBinary, debugInfo, debugDirectories, nearbyDebugDirectories } = stored;
  const { libraries = [], nearbyLibraries } = stored;
  if (
    !Array.isArray(libraries) ||
    !libraries.every(isText) ||
    !isText(binary) ||
    !isText(nearbyBinary) ||
    !isText(stored.arch ?? "") ||
    typeof debugInfo !== "boolean" ||
    !Array.isArray(debugDirectories) ||
    !debugDirectories.every(isText)
  )
    throw new InputError(`${file}: it is damaged; \`osteon analyze <binary> -o ${folder}\` writes it again`);
  const find = (absolute: string, nearby: unknown): string =>
    isText(nearby) && existsSync(resolve(folder, nearby)) ? resolve(folder, nearby) : absolute;
  const findAll = (paths: string[], nearby: unknown): string[] =>
    paths.map((path, index) => find(path, Array.isArray(nearby) && nearby[index]));
  return {
    binary: find(binary, nearbyBinary),
    opening: openingOf(stored),
    debugInfo,
    debugDirectories: findAll(debugDirectories, nearbyDebugDirectories),
    libraries: findAll(libraries, nearbyLibraries),
  };
}

export function sourceOf(
  binary: string,
  options: OpenOptions,
  earlier?: Partial<BinarySource>,
): BinarySource {
  return {
    binary: resolve(binary),
    opening: { ...earlier?.opening, ...openingOf(options) },
    debugInfo: options.debugInfo ?? earlier?.debugInfo ?? true,
    debugDirectories:
      options.debugDirectories?.map((folder) => resolve(folder)) ?? earlier?.debugDirectories ?? [],
    libraries: librariesOf(options.libraries, earlier?.libraries),
  };
}

/** A file takes the place of a remembered one of its name, as after that has moved. */
function librariesOf(
  given: readonly string[] | undefined,
  remembered: readonly string[] = [],
): readonly string[] {
  if (given === undefined) return remembered;
  if (!Array.isArray(given) || !given.every(isText))
    throw new InputError("libraries must be a list of paths");
  const names = given.map((path) => basename(path));
  const kept = given.length === 0 ? [] : remembered.filter((path) => !names.includes(basename(path)));
  return [...new Set([...kept, ...given.map((path) => resolve(path))])];
}

/** Opening a project analyses nothing, so a library that it does not have yet would go unused. */
export function requireLibraries(
  project: string,
  source: BinarySource | undefined,
  options: OpenOptions,
): void {
  const used = source?.libraries ?? [];
  if (!isDeepStrictEqual(librariesOf(options.libraries, used).toSorted(), used.toSorted()))
    throw new InputError(`${project} was analysed with other libraries; to change them, analyse it again`);
}
