/** Literals and comments. Whatever text they hold, it stays inside them. */
import type { DataModel } from "../../abi/data-model.ts";
import type { Mark } from "./markup.ts";
import type { Spelling } from "./nodes.ts";
import { Precedence, Printed } from "./printed.ts";
import {
  BOOL,
  type CType,
  DOUBLE,
  type EnumType,
  FLOAT,
  I32,
  I64,
  type IntegerType,
  isChar,
  U32,
  U64,
  U128,
} from "./types.ts";

/** `exact` keeps the value. The others may differ from it by the type's modulus, where that reads better. */
export type LiteralStyle = "exact" | "number" | "mask";

const INT_MAX = 0x7fffffffn;
const LONG_MAX = 0x7fffffffffffffffn;

function readsAsDecimal(magnitude: bigint): boolean {
  return magnitude <= 4096n || magnitude % 100n === 0n || magnitude % 1000n === 999n;
}

function bitLength(value: bigint): number {
  const magnitude = value < 0n ? ~value : value;
  return magnitude <= 0xffffffffn ? 32 - Math.clz32(Number(magnitude)) : magnitude.toString(2).length;
}

function literal(text: string, precedence: number, type: CType, value: bigint): Printed {
  const printed = new Printed(text, precedence, type).within(bitLength(value), value < 0n);
  printed.literal = value;
  return printed;
}

const SUFFIXES = new Map<CType, string>([
  [U32, "U"],
  [I64, "L"],
  [U64, "UL"],
]);

/** The literal in another type, if a suffix can say so. */
export function withSuffix(
  printed: Printed,
  type: CType,
  mark: Mark,
  { longSize }: DataModel,
): Printed | undefined {
  const value = printed.literal;
  const suffix = SUFFIXES.get(type.resolved)?.replace("L", longSize === type.size ? "L" : "LL");
  if (value === undefined || suffix === undefined || !printed.fits(type) || value < -LONG_MAX)
    return undefined;
  return spellNumber(value, printed.text.includes("0x"), mark, suffix, type);
}

function spellNumber(value: bigint, isHex: boolean, mark: Mark, suffix = "", suffixed?: CType): Printed {
  const magnitude = value < 0n ? -value : value;
  // A hex literal may be unsigned, and then so is its negation.
  const inHex = value < 0n ? isHex && magnitude <= INT_MAX : isHex || magnitude > LONG_MAX;
  const digits = mark("literal", (inHex ? `0x${magnitude.toString(16)}` : String(magnitude)) + suffix);
  const type = suffixed ?? typeOfDigits(magnitude, inHex);
  return value < 0n
    ? literal(`-${digits}`, Precedence.prefix, type, value)
    : literal(digits, Precedence.postfix, type, value);
}

function typeOfDigits(magnitude: bigint, isHex: boolean): IntegerType {
  if (magnitude <= INT_MAX) return I32;
  if (isHex && magnitude <= 0xffffffffn) return U32;
  return magnitude <= LONG_MAX ? I64 : U64;
}

/** An integer of `size` bytes. Only values from -2^63 + 1 to 2^64 - 1 come out exact. */
export function printNumber(value: bigint, size: number, style: LiteralStyle, mark: Mark): Printed {
  if (value >= 0n && value < 10n) return spellNumber(value, false, mark);
  let shown = value;
  if (style !== "exact" || value < -LONG_MAX) {
    const signed = BigInt.asIntN(size * 8, value);
    const isSmall = signed < 0n && signed >= -LONG_MAX && readsAsDecimal(-signed);
    if (style === "mask" && size >= 4 && signed < 0n && signed >= -0x10000n) {
      const complement = spellNumber(~signed, ~signed >= 10n, mark);
      return literal(`~${complement.text}`, Precedence.prefix, I32, signed);
    }
    const staysNegative = style !== "mask" && isSmall && (size >= 4 || value < 0n);
    shown = staysNegative ? signed : BigInt.asUintN(size * 8, value);
  }
  if (shown >> 64n > 0n) return printWide(shown, mark);
  return spellNumber(shown, style === "mask" || !readsAsDecimal(shown < 0n ? -shown : shown), mark);
}

function printWide(value: bigint, mark: Mark): Printed {
  const high = spellNumber(value >> 64n, true, mark).text;
  const low = spellNumber(BigInt.asUintN(64, value), true, mark).text;
  return new Printed(`((${mark("type", U128.name)})${high} << 64) | ${low}`, Precedence["|"], U128);
}

/** Whether an enum with these values is a set of flags: nearly all are one bit, or most are and the rest combine those. */
export function areFlags(values: readonly bigint[]): boolean {
  const single = values.filter((value) => (value & (value - 1n)) === 0n);
  const named = single.reduce((all, value) => all | value, 0n);
  const onlyCombines = values.every((value) => (value & ~named) === 0n);
  // One that counts has 3, and ends at about its length.
  const counts = values.includes(3n) && single.every((value) => value <= BigInt(values.length));
  return (
    values.length > 2 &&
    single.some((value) => value > 2n) &&
    single.length >= values.length * (onlyCombines ? 0.65 : 0.8) &&
    !counts
  );
}

/** `NAME`; or for flags, `A | B` or `~(A | B)`. */
function printConstants(value: bigint, { constants, name, size }: EnumType, mark: Mark): Printed | undefined {
  const spell = (constant: bigint): string => mark("literal", constants.get(constant) ?? "", name.identity);
  // The type of a constant that no `int` holds is the compiler's choice.
  if (constants.has(value) && bitLength(value) < 32)
    return literal(spell(value), Precedence.postfix, I32, value);
  const signed = BigInt.asIntN(size * 8, value);
  const bits = signed < 0n && size >= 4 ? ~signed : value;
  if (bits <= 0n || bitLength(bits) > 31 || constants.size > 64 || !areFlags([...constants.keys()]))
    return undefined;
  const flags = [...bits.toString(2)]
    .reverse()
    .flatMap((digit, position) => (digit === "1" ? 1n << BigInt(position) : []));
  if (!flags.every((flag) => constants.has(flag))) return undefined;
  const joined = literal(
    flags.map(spell).join(" | "),
    flags.length > 1 ? Precedence["|"] : Precedence.postfix,
    I32,
    bits,
  );
  return bits === value
    ? joined
    : literal(`~${joined.at(Precedence.prefix)}`, Precedence.prefix, I32, signed);
}

/** `voidPointer` is the type of a spelling that is a pointer. */
export function printSpelling(spelling: Spelling, voidPointer: CType, mark: Mark): Printed {
  const { words, value, isComplement, isUnsigned, isPointer } = spelling;
  const joined = words.map((word) => mark("literal", word)).join(" | ");
  if (isPointer) return new Printed(joined, Precedence.postfix, voidPointer);
  const single = joined.startsWith("-") ? Precedence.prefix : Precedence.postfix;
  const type = isUnsigned ? U32 : value < 0n ? I32 : typeOfDigits(value, true);
  const plain = new Printed(joined, words.length > 1 ? Precedence["|"] : single, type);
  const printed = isComplement
    ? new Printed(`~${plain.at(Precedence.prefix)}`, Precedence.prefix, type)
    : plain;
  return printed.within(bitLength(value), value < 0n);
}

/** The value as a constant of an enum, a character or a truth value, if `type` is one and it has a name. */
export function printNamed(value: bigint, type: CType, mark: Mark): Printed | undefined {
  const { resolved } = type;
  if (resolved.kind === "enum") return printConstants(value, resolved, mark);
  if (resolved === BOOL && value >= 0n && value <= 1n)
    return literal(mark("literal", value === 1n ? "true" : "false"), Precedence.postfix, I32, value);
  if (!isChar(type) || value < 0n || value > 126n) return undefined;
  const character = String.fromCharCode(Number(value));
  const escaped = value === 0n ? "\\0" : character === "'" ? "\\'" : ESCAPES[character];
  if (escaped === undefined && value < 32n) return undefined;
  const text = character === '"' ? character : (escaped ?? character);
  return literal(mark("literal", `'${text}'`), Precedence.postfix, I32, value);
}

const ESCAPES: Partial<Record<string, string>> = {
  "\x07": "\\a",
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\v": "\\v",
  "\f": "\\f",
  "\r": "\\r",
  '"': '\\"',
  "\\": "\\\\",
};

/** A string literal for these bytes (latin1). Escapes are octal, since a hex one swallows what follows. */
export function quoteBytes(bytes: string): string {
  const escaped = bytes.replace(/[^ -~]|["\\]|(?<=\?)\?(?=[=(/)'<!>-])/g, (byte) =>
    byte === "?" ? "\\?" : (ESCAPES[byte] ?? `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`),
  );
  return `"${escaped}"`;
}

/** A wide literal. A unit past Latin-1 is in hex, and ends its literal if a digit would run into it. */
export function quoteUnits(units: string): string {
  const escaped = units
    .split(/([\u0100-\uffff])/)
    .map((part, at, parts) =>
      at % 2 === 0
        ? quoteBytes(part).slice(1, -1)
        : `\\x${part.charCodeAt(0).toString(16)}${/^[\da-f]/i.test(parts[at + 1]) ? '" L"' : ""}`,
    );
  return `L"${escaped.join("")}"`;
}

/** A `float` for that type, and a `double` for any other. */
export function printFloat(value: number, type: CType, mark: Mark): Printed {
  const isSingle = type.resolved === FLOAT;
  const isNegative = value < 0 || Object.is(value, -0);
  const text = mark("literal", spellMagnitude(Math.abs(value), isSingle));
  const precedence = isNegative ? Precedence.prefix : Precedence.postfix;
  return new Printed(isNegative ? `-${text}` : text, precedence, isSingle ? FLOAT : DOUBLE);
}

function spellMagnitude(value: number, isSingle: boolean): string {
  const suffix = isSingle ? "f" : "";
  if (Number.isNaN(value)) return `__builtin_nan${suffix}("")`;
  if (!Number.isFinite(value)) return `__builtin_inf${suffix}()`;
  let shortest = value;
  for (let digits = 9; isSingle && digits > 0; digits--) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) shortest = rounded;
  }
  const text = String(shortest);
  return (/[.e]/.test(text) ? text : `${text}.0`) + suffix;
}

/** The lines of a comment's text, with nothing in them that could end it or reach a terminal. */
export function commentText(text: string): string[] {
  return text
    .trim()
    .split(/\r\n|[\n\r]/)
    .map((line) =>
      line
        .replace(/[\p{Cc}\p{Bidi_Control}]/gu, " ")
        .replace(/\*(?=\/)|\/(?=\*)|\?(?=\?\/)/g, "$& ")
        .trimEnd(),
    );
}

/** The lines of a block comment. */
export function commentLines(text: string): string[] {
  const lines = commentText(text);
  if (lines.length === 1) return [`/* ${lines[0]} */`];
  return ["/*", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"];
}
