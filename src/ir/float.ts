/** Exact IEEE 754 arithmetic on bit patterns, for all three float types. It is slow, and seldom needed. */
import { Op } from "./opcodes.ts";
import { F32, F64, F80, type IRType } from "./types.ts";

/** A finite number is `significand` × 2^`exponent`, negated if `negative`. */
interface Real {
  readonly kind: "finite" | "infinite" | "nan";
  readonly negative: boolean;
  readonly significand: bigint;
  readonly exponent: number;
}

interface Format {
  readonly precision: number;
  readonly exponentBits: number;
  /** The width of the stored significand. Only the 80-bit format stores the leading bit. */
  readonly storedBits: number;
}

const SINGLE: Format = { precision: 24, exponentBits: 8, storedBits: 23 };
const DOUBLE: Format = { precision: 53, exponentBits: 11, storedBits: 52 };
const EXTENDED: Format = { precision: 64, exponentBits: 15, storedBits: 64 };

const NAN: Real = { kind: "nan", negative: true, significand: 0n, exponent: 0 };
/** Quotients and roots get this many further bits, and then one that says whether they are inexact. */
const EXTRA_BITS = 200;

const formatOf = (type: IRType): Format => (type === F32 ? SINGLE : type === F64 ? DOUBLE : EXTENDED);
const power = (exponent: number): bigint => 1n << BigInt(exponent);
const bitLength = (value: bigint): number => (value === 0n ? 0 : value.toString(2).length);
const infinity = (negative: boolean): Real => ({ ...NAN, kind: "infinite", negative });
const isZero = (real: Real): boolean => real.kind === "finite" && real.significand === 0n;

function finite(negative: boolean, significand: bigint, exponent: number): Real {
  return { kind: "finite", negative, significand, exponent };
}

/** The exponent of the last place of subnormal numbers. */
function leastExponent({ exponentBits, precision }: Format): number {
  return 3 - 2 ** (exponentBits - 1) - precision;
}

function decode(type: IRType, bits: bigint): Real {
  const format = formatOf(type);
  const negative = bits >> BigInt(type.bits - 1) !== 0n;
  const biased = Number(BigInt.asUintN(format.exponentBits, bits >> BigInt(format.storedBits)));
  const stored = BigInt.asUintN(format.storedBits, bits);
  const leading = power(format.precision - 1);
  if (type === F80 && biased > 0 && stored < leading) return NAN;
  if (biased === 2 ** format.exponentBits - 1) return stored % leading === 0n ? infinity(negative) : NAN;
  return finite(
    negative,
    biased > 0 ? stored | leading : stored,
    leastExponent(format) + Math.max(biased - 1, 0),
  );
}

/** Divides by 2^`places`, rounding to nearest even. */
function shiftRounding(value: bigint, places: number): bigint {
  if (places <= 0) return value << BigInt(-places);
  const kept = value >> BigInt(places);
  const lost = BigInt.asUintN(places, value);
  const half = power(places - 1);
  return lost > half || (lost === half && kept & 1n) ? kept + 1n : kept;
}

function encode(type: IRType, real: Real): bigint {
  const format = formatOf(type);
  const leading = power(format.precision - 1);
  const top = 2 ** format.exponentBits - 1;
  const pack = (biased: number, significand: bigint): bigint =>
    (real.negative ? power(type.bits - 1) : 0n) |
    (BigInt(biased) << BigInt(format.storedBits)) |
    BigInt.asUintN(format.storedBits, significand);
  if (real.kind !== "finite") return pack(top, real.kind === "nan" ? leading | (leading >> 1n) : leading);
  let exponent = Math.max(
    real.exponent + bitLength(real.significand) - format.precision,
    leastExponent(format),
  );
  let significand = shiftRounding(real.significand, exponent - real.exponent);
  if (significand === leading * 2n) [significand, exponent] = [leading, exponent + 1];
  const biased = significand < leading ? 0 : exponent - leastExponent(format) + 1;
  return biased >= top ? pack(top, leading) : pack(biased, significand);
}

function add(a: Real, b: Real): Real {
  if (a.kind === "infinite") return b.kind === "infinite" && a.negative !== b.negative ? NAN : a;
  if (b.kind === "infinite") return b;
  const exponent = Math.min(a.exponent, b.exponent);
  const scaled = (real: Real) =>
    (real.negative ? -1n : 1n) * (real.significand << BigInt(real.exponent - exponent));
  const sum = scaled(a) + scaled(b);
  return finite(sum === 0n ? a.negative && b.negative : sum < 0n, sum < 0n ? -sum : sum, exponent);
}

function multiply(a: Real, b: Real): Real {
  const negative = a.negative !== b.negative;
  if (a.kind === "infinite" || b.kind === "infinite")
    return isZero(a) || isZero(b) ? NAN : infinity(negative);
  return finite(negative, a.significand * b.significand, a.exponent + b.exponent);
}

function divide(a: Real, b: Real): Real {
  const negative = a.negative !== b.negative;
  if (a.kind === "infinite") return b.kind === "infinite" ? NAN : infinity(negative);
  if (b.kind === "infinite") return finite(negative, 0n, 0);
  if (isZero(b)) return isZero(a) ? NAN : infinity(negative);
  const scaled = a.significand << BigInt(EXTRA_BITS);
  const inexact = scaled % b.significand === 0n ? 0n : 1n;
  return finite(negative, (scaled / b.significand) * 2n + inexact, a.exponent - b.exponent - EXTRA_BITS - 1);
}

function squareRoot(a: Real): Real {
  if (isZero(a)) return a;
  if (a.negative) return NAN;
  if (a.kind === "infinite") return a;
  const shift = EXTRA_BITS + (a.exponent & 1);
  const scaled = a.significand << BigInt(shift);
  let root = power(Math.ceil(bitLength(scaled) / 2));
  for (let next = (root + scaled / root) / 2n; next < root; next = (root + scaled / root) / 2n) root = next;
  return finite(false, root * 2n + (root * root === scaled ? 0n : 1n), (a.exponent - shift) / 2 - 1);
}

function roundToIntegral(op: Op, a: Real): Real {
  if (a.kind !== "finite" || a.exponent >= 0) return a;
  if (op === Op.FNearest) return finite(a.negative, shiftRounding(a.significand, -a.exponent), 0);
  const awayFromZero = op === (a.negative ? Op.FFloor : Op.FCeil);
  const inexact = BigInt.asUintN(-a.exponent, a.significand) !== 0n;
  return finite(a.negative, (a.significand >> BigInt(-a.exponent)) + (awayFromZero && inexact ? 1n : 0n), 0);
}

/** `fadd`, `fsub`, `fmul` or `fdiv`. */
export function floatArithmetic(op: Op, type: IRType, left: bigint, right: bigint): bigint {
  const a = decode(type, left);
  const b = decode(type, right);
  if (a.kind === "nan" || b.kind === "nan") return encode(type, NAN);
  if (op === Op.FMul) return encode(type, multiply(a, b));
  if (op === Op.FDiv) return encode(type, divide(a, b));
  return encode(type, add(a, op === Op.FSub ? { ...b, negative: !b.negative } : b));
}

/** `fsqrt`, or one of the roundings. */
export function floatFunction(op: Op, type: IRType, operand: bigint): bigint {
  const a = decode(type, operand);
  return encode(type, op === Op.FSqrt ? squareRoot(a) : roundToIntegral(op, a));
}

/** -1, 0 or 1 as `left` is below, at or above `right`; NaN if either is. */
export function floatOrder(type: IRType, left: bigint, right: bigint): number {
  const a = decode(type, left);
  const b = decode(type, right);
  if (a.kind === "nan" || b.kind === "nan") return Number.NaN;
  const difference = add(a, { ...b, negative: !b.negative });
  return difference.kind === "nan" || isZero(difference) ? 0 : difference.negative ? -1 : 1;
}

export function isNaNBits(type: IRType, bits: bigint): boolean {
  return decode(type, bits).kind === "nan";
}

export function convertFloat(from: IRType, to: IRType, bits: bigint): bigint {
  return encode(to, decode(from, bits));
}

export function integerToFloat(type: IRType, value: bigint): bigint {
  return encode(type, finite(value < 0n, value < 0n ? -value : value, 0));
}

/** Rounds towards zero. Undefined for an infinity or a NaN. */
export function floatToInteger(type: IRType, bits: bigint): bigint | undefined {
  const real = roundToIntegral(Op.FTrunc, decode(type, bits));
  if (real.kind !== "finite") return undefined;
  return (real.negative ? -1n : 1n) * (real.significand << BigInt(real.exponent));
}

/** The nearest JavaScript number, which is exact for `f32` and `f64`. */
export function floatToNumber(type: IRType, bits: bigint): number {
  return new Float64Array(BigUint64Array.of(convertFloat(type, F64, bits)).buffer)[0];
}

export function numberToFloat(type: IRType, value: number): bigint {
  return convertFloat(F64, type, new BigUint64Array(Float64Array.of(value).buffer)[0]);
}
