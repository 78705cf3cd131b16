// What the user says of a file that the file itself leaves open.
import { InputError } from "../support/errors.ts";

/** Plain data, which a project stores and hands to its threads. */
export interface Opening {
  /** The slice to take from a universal file, such as `arm64`. Any other file must be for this architecture. */
  readonly arch?: string;
  /** The member to take from a static archive. Without one, all are linked together. */
  readonly member?: string;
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

function nameIn(value: unknown, option: string, what: string): string {
  if (typeof value === "string" && value !== "") return value;
  throw new InputError(`${option} must name ${what}, not ${JSON.stringify(value)}`);
}

/** The opening among some options or in a stored record, with no key for what is not said. */
export function openingOf({ arch, member }: { readonly [Key in keyof Opening]?: unknown }): Opening {
  return {
    ...(arch !== undefined && { arch: nameIn(arch, "arch", "an architecture") }),
    ...(member !== undefined && { member: nameIn(member, "member", "a file in an archive") }),
  };
}
