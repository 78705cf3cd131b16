// What the user says of a file that the file itself leaves open.
import { InputError } from "../support/errors.ts";

/** Plain data, which a project stores and hands to its threads. */
export interface Opening {
  /** The slice to take from a universal file, such as `arm64`. Any other file must be for this architecture. */
  readonly arch?: string;
}

const ALIASES = new Map([
  ["arm64", "aarch64"],
  ["amd64", "x86_64"],
  ["x64", "x86_64"],
  ["x86-64", "x86_64"],
  ["i386", "x86"],
  ["i686", "x86"],
  ["s390x", "systemz"],
]);

/** The model's name for an architecture that toolchains spell in several ways. Any other name stays as it is. */
export function canonicalArchitecture(name: string): string {
  const lower = name.toLowerCase();
  return ALIASES.get(lower) ?? lower;
}

export function absentArchitecture(path: string, wanted: string, held: readonly string[]): InputError {
  return new InputError(`${path}: it holds no ${wanted} code, only ${held.join(" and ")}`);
}

/** The opening among some options or in a stored record, with no key for what is not said. */
export function openingOf({ arch }: { readonly arch?: unknown }): Opening {
  if (arch === undefined) return {};
  if (typeof arch !== "string" || arch === "")
    throw new InputError(`arch must name an architecture, not ${JSON.stringify(arch)}`);
  return { arch };
}
