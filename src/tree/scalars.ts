/** The types of single values: how each is checked, read from text, written and ordered. */
import { didYouMean } from "../support/suggest.ts";
import { type Data, type EnumDescriptor, INTEGER_TYPES, type ScalarDescriptor } from "./descriptor.ts";
import { NotFreeForm, shownForm, storedForm } from "./free-form.ts";
import { describe } from "./problems.ts";

export type Scalar = string | number | bigint | boolean;

export interface ScalarType {
  readonly zero: Scalar;
  /** Whether its values are text, which YAML may need to quote. */
  readonly isText: boolean;
  /** Values such that a type that can read them all can read any value of this one. */
  readonly extremes: readonly Scalar[];
  /** The canonical form of a value that a program gives, or undefined if it is not of this type. */
  accept(value: unknown): Scalar | undefined;
  /** As `accept`, but also for any spelling that a file could hold. */
  read(data: unknown): Scalar | undefined;
  write(value: Scalar): Data;
  /** The reverse of `accept`, for the types whose values programs do not see as they are stored. */
  readonly show: ((value: Scalar) => unknown) | undefined;
  compare(a: Scalar, b: Scalar): number;
  /** Why a value was refused. */
  complain(value: unknown, isData?: boolean): string;
}

type Traits = Pick<ScalarType, "zero" | "extremes" | "accept"> & Partial<ScalarType>;

function scalarType(expected: string, traits: Traits): ScalarType {
  return {
    zero: traits.zero,
    extremes: traits.extremes,
    isText: traits.isText ?? typeof traits.zero === "string",
    accept: traits.accept,
    read: traits.read ?? traits.accept,
    write: traits.write ?? ((value) => value as Data),
    show: traits.show,
    compare: traits.compare ?? ((a, b) => (a < b ? -1 : a > b ? 1 : 0)),
    complain: traits.complain ?? ((value) => `expected ${expected}, but found ${describe(value)}`),
  };
}

/** By code point, as Python compares, and not by UTF-16 unit. */
function compareText(a: string, b: string): number {
  const common = Math.min(a.length, b.length);
  for (let at = 0; at < common; at++)
    if (a.charCodeAt(at) !== b.charCodeAt(at)) return (a.codePointAt(at) ?? 0) - (b.codePointAt(at) ?? 0);
  return a.length - b.length;
}

const STRING = scalarType("a string", {
  zero: "",
  extremes: ["any text"],
  accept: (value) => (typeof value === "string" ? value : undefined),
  compare: (a, b) => compareText(a as string, b as string),
});

const BOOL = scalarType("true or false", {
  zero: false,
  extremes: [true],
  accept: (value) => (typeof value === "boolean" ? value : undefined),
  read(data) {
    if (typeof data !== "string") return typeof data === "boolean" ? data : undefined;
    return /^(true|yes|on)$/i.test(data) ? true : /^(false|no|off)$/i.test(data) ? false : undefined;
  },
});

const SHORT_DECIMAL = /^(0|-?[1-9]\d{0,14})$/;
const INTEGER = /^[-+]?(0|[1-9]\d{0,40}|0x[\da-f]{1,40}|0o[0-7]{1,50}|0b[01]{1,130})$/i;
const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

export function parseInteger(text: string): number | bigint | undefined {
  if (SHORT_DECIMAL.test(text)) return Number(text);
  const digits = text.replace(/(?<=\w)_/g, "");
  if (!INTEGER.test(digits)) return undefined;
  return digits.startsWith("-") ? -BigInt(digits.slice(1)) : BigInt(digits.replace("+", ""));
}

function integerType(name: string): ScalarType {
  const bits = BigInt(name.replace(/\D/g, ""));
  const min = name.startsWith("u") ? 0n : -(1n << (bits - 1n));
  const max = min + (1n << bits) - 1n;
  const [low, high] = [Number(min), Number(max)];
  const isWide = bits > 32n;
  const accept = (value: unknown): Scalar | undefined => {
    if (typeof value === "bigint")
      return value < min || value > max ? undefined : isWide ? value : Number(value);
    if (typeof value !== "number" || !Number.isSafeInteger(value) || value < low || value > high)
      return undefined;
    return isWide ? BigInt(value) : value || 0;
  };
  return scalarType(name, {
    zero: isWide ? 0n : 0,
    extremes: [min, max],
    accept,
    read: (data) => accept(typeof data === "string" ? parseInteger(data) : data),
    write: (value) =>
      typeof value === "bigint" && (value > MAX_SAFE || value < -MAX_SAFE) ? String(value) : Number(value),
    complain(value) {
      if (typeof value === "string" && /^[-+]?0\d+$/.test(value))
        return `${value} could be decimal or octal: drop the leading zero, or start with 0o`;
      if (typeof value === "number" && isWide && Number.isInteger(value) && !Number.isSafeInteger(value))
        return `the number ${value} is too large to be exact: use a bigint`;
      return `expected an integer from ${min} to ${max}, but found ${describe(value)}`;
    },
  });
}

const FLOAT = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;
const SPECIAL_FLOATS = new Map([
  [".inf", Infinity],
  ["+.inf", Infinity],
  ["-.inf", -Infinity],
  [".nan", Number.NaN],
]);

/** A `float` keeps all the digits that it was given, so that 0.1 is written back as 0.1. */
function floatType(name: string, round: (value: number) => number): ScalarType {
  const fits = (value: number): boolean => Number.isFinite(round(value));
  const accept = (value: unknown): number | undefined =>
    typeof value === "number" && (fits(value) || !Number.isFinite(value)) ? value : undefined;
  return scalarType(`a number that fits a ${name}`, {
    zero: 0,
    extremes: [0.5, 1e300, -1e300, 3e38, -3e38].filter(fits),
    accept,
    read(data) {
      if (typeof data !== "string") return accept(data);
      const value = Number(FLOAT.test(data) ? data : parseInteger(data));
      return fits(value) ? value : SPECIAL_FLOATS.get(data.toLowerCase());
    },
    write(value) {
      if (Number.isFinite(value)) return Object.is(value, -0) ? "-0.0" : Number(value);
      return Number.isNaN(value) ? ".nan" : value === Infinity ? ".inf" : "-.inf";
    },
  });
}

const CANONICAL_ADDRESS = /^0x(0|[1-9a-f][\da-f]{0,15}):[A-Za-z]\w*$/;
const ANY_ADDRESS = /^(0x[\da-f]{1,32}|[1-9]\d{0,19}|0)(:[a-z]\w*(:\d+){0,2})$/i;

const ADDRESS = scalarType("an address with its type, as in 0x9000:Generic64", {
  zero: "",
  extremes: ["0x0:Generic64"],
  accept(value) {
    if (typeof value !== "string") return undefined;
    if (CANONICAL_ADDRESS.test(value)) return value;
    if (value === "" || value === ":Invalid") return "";
    const [, digits, suffix] = ANY_ADDRESS.exec(value) ?? [];
    if (digits === undefined || BigInt(digits) >> 64n !== 0n) return undefined;
    return `0x${BigInt(digits).toString(16)}${suffix}`;
  },
  // Canonical digits have no leading zeros, so more of them is a larger number.
  compare: (a, b) => (a as string).indexOf(":") - (b as string).indexOf(":") || (a < b ? -1 : a > b ? 1 : 0),
});

/** `String.fromCharCode` takes its bytes as arguments, of which there can be only so many. */
const BYTES_PER_CALL = 8192;

function toBase64(bytes: Uint8Array): string {
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_PER_CALL)
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_PER_CALL));
  return btoa(text);
}

/** Stored as base64, so that no program can change them behind the model's back. */
const BYTES = scalarType("bytes", {
  zero: "",
  extremes: ["AA=="],
  accept: (value) => (value instanceof Uint8Array ? toBase64(value) : undefined),
  read(data) {
    if (typeof data !== "string") return data instanceof Uint8Array ? toBase64(data) : undefined;
    const text = data.replace(/\s+/g, "");
    return text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text) ? btoa(atob(text)) : undefined;
  },
  show: (value) => Uint8Array.from(atob(value as string), (character) => character.charCodeAt(0)),
  complain: (value, isData) =>
    `expected ${isData ? "bytes in base64" : "a Uint8Array"}, but found ${describe(value)}`,
});

function storedOrRefusal(value: unknown, isData: boolean): string | NotFreeForm {
  try {
    return storedForm(value, isData);
  } catch (error) {
    if (error instanceof NotFreeForm) return error;
    throw error;
  }
}

const unlessRefused = (stored: string | NotFreeForm): string | undefined =>
  typeof stored === "string" ? stored : undefined;

export const FREE_FORM = scalarType("free-form data", {
  zero: "null",
  isText: false,
  extremes: ["[]"],
  accept: (value) => unlessRefused(storedOrRefusal(value, false)),
  read: (data) => unlessRefused(storedOrRefusal(data, true)),
  write: (value) => JSON.parse(value as string),
  show: (value) => shownForm(value as string),
  complain: (value, isData = false) => (storedOrRefusal(value, isData) as NotFreeForm).message,
});

export const BUILT_IN_SCALARS: ReadonlyMap<string, ScalarType> = new Map([
  ["bool", BOOL],
  ["string", STRING],
  ["bytes", BYTES],
  ["any", FREE_FORM],
  ["float", floatType("float", Math.fround)],
  ["double", floatType("double", Number)],
  ...INTEGER_TYPES.map((name) => [name, integerType(name)] as const),
]);

export function namedScalar({ format }: Pick<ScalarDescriptor, "format">): ScalarType {
  return format === "address" ? ADDRESS : STRING;
}

export function enumType({ name, members, values = [] }: EnumDescriptor): ScalarType {
  const ordinals = new Map<unknown, number>(members.map((member, ordinal) => [member, ordinal]));
  const accept = (value: unknown): string | undefined => {
    const ordinal = ordinals.get(value);
    return ordinal === undefined ? undefined : members[ordinal];
  };
  const byValue = new Map<unknown, string>(values.map((value, at) => [value, members[at + 1]]));
  return scalarType(name, {
    zero: "Invalid",
    extremes: members,
    accept,
    read: (data) => accept(data) ?? byValue.get(typeof data === "string" ? Number(parseInteger(data)) : data),
    compare: (a, b) => (ordinals.get(a) ?? 0) - (ordinals.get(b) ?? 0),
    complain: (value) => `${describe(value)} is not a member of ${name}${suggest(value, members.slice(1))}`,
  });
}

/** The end of a message about a wrong choice: the nearest right one, or all of them if they are few. */
export function suggest(typed: unknown, choices: readonly string[]): string {
  const nearest = typeof typed === "string" ? didYouMean(typed, choices) : "";
  return (
    nearest || (choices.length > 0 && choices.length <= 12 ? `; the choices are ${choices.join(", ")}` : "")
  );
}
