// What the user says of a file that the file itself leaves open.
import { formatAddress } from "../support/address.ts";
import { InputError } from "../support/errors.ts";

/** A number, or text in decimal or after `0x`. */
type GivenAddress = bigint | number | string;

/** From `openingOf` it is plain data, which a project stores and hands to its threads. */
export interface Opening {
  /** The slice to take from a universal file, such as `arm64`. It says what a raw image holds, and any other file must agree with it. */
  readonly arch?: string;
  /** The member to take from a static archive. Without one, all are linked together. */
  readonly member?: string;
  /** Whether the file is bare code and data, whatever it starts with. */
  readonly raw?: boolean;
  /** The address of a raw image's first byte. 0 by default. */
  readonly base?: GivenAddress;
  /** Addresses at which a raw image's code starts. Functions are searched for with or without them. */
  readonly entries?: readonly GivenAddress[];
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

function addressIn(value: unknown, option: string): string {
  const isWhole =
    typeof value === "string"
      ? /^(0x[\da-f]+|0|[1-9]\d*)$/i.test(value)
      : typeof value === "bigint" || Number.isSafeInteger(value);
  const address = isWhole ? BigInt(value as GivenAddress) : -1n;
  if (address === BigInt.asUintN(64, address)) return formatAddress(address);
  throw new InputError(`${option} must be an address, such as 0x80000, not ${String(value)}`);
}

/** The opening among some options or in a stored record, with no key for what is not said. */
export function openingOf(given: { readonly [Key in keyof Opening]?: unknown }): Opening {
  const { arch, member, raw, base, entries } = given;
  return {
    ...(arch !== undefined && { arch: nameIn(arch, "arch", "an architecture") }),
    ...(member !== undefined && { member: nameIn(member, "member", "a file in an archive") }),
    ...(raw !== undefined && { raw: raw === true }),
    ...(base !== undefined && { base: addressIn(base, "base") }),
    ...(entries !== undefined && { entries: [entries].flat().map((entry) => addressIn(entry, "an entry")) }),
  };
}
