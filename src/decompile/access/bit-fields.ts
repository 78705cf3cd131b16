/**
 * Masks and shifts around an access, as the bit-field that they select or update. Compilers also narrow
 * an operation on an ordinary integer to the bytes that matter; that is shown on the whole integer.
 */
import { convert, integer, truncate } from "../../c/tree/conversions.ts";
import { assign, binary, compare } from "../../c/tree/expressions.ts";
import type { Binary, Expression } from "../../c/tree/nodes.ts";
import { BOOL, CONST, I32, isInteger, isSigned, qualifiersOf } from "../../c/tree/types.ts";
import { hasSideEffects, isSamePure } from "../../c/tree/walk.ts";
import { bitFieldAt, bitRangeOf, lowMask, possibleBits, runOf } from "./bit-ranges.ts";
import type { PartialAccess } from "./rewriter.ts";

type Accesses = ReadonlyMap<Expression, PartialAccess>;

function widthOf(field: Expression): number {
  return field.kind === "member" ? field.field.bitSize : 0;
}

function shifted(operator: "<<" | ">>", value: Expression, count: number): Expression {
  return count === 0 ? value : binary(operator, value, integer(count, I32));
}

/** The expression as a read of a bit-field, if it is one. */
export function readBitField(expression: Expression, accesses: Accesses): Expression | undefined {
  const range = bitRangeOf(expression, accesses);
  const field = range && bitFieldAt(range.access, range.low, range.width);
  if (range === undefined || field === undefined) return undefined;
  const { type } = expression;
  const fillsType = range.shift + range.width === type.size * 8;
  if (range.signed && !isSigned(field.type)) return undefined;
  const value = convert(field, type);
  const needsMask = isSigned(field.type) && !range.signed && !fillsType;
  return convert(
    shifted("<<", needsMask ? binary("&", value, integer(lowMask(range.width), type)) : value, range.shift),
    type,
  );
}

/** A comparison with a constant as a test of a bit-field, or of some bits of a wider integer. */
export function testBits(
  { operator, left, right }: Binary,
  accesses: Accesses,
  mayWiden: boolean,
): Expression | undefined {
  if (right.kind !== "integer" || !isInteger(left.type)) return undefined;
  const bits = left.type.size * 8;
  if ((operator === "<" || operator === ">=") && right.value === 0n && isSigned(left.type)) {
    const signBit = binary("&", left, integer(1n << BigInt(bits - 1), left.type));
    return testEquality(operator === "<" ? "!=" : "==", signBit, 0n, accesses, mayWiden);
  }
  const isEquality = operator === "==" || operator === "!=";
  return isEquality
    ? testEquality(operator, left, BigInt.asUintN(bits, right.value), accesses, mayWiden)
    : undefined;
}

function testEquality(
  operator: "==" | "!=",
  left: Expression,
  value: bigint,
  accesses: Accesses,
  mayWiden: boolean,
): Expression | undefined {
  const range = bitRangeOf(left, accesses);
  const field = range && !range.signed ? bitFieldAt(range.access, range.low, range.width) : undefined;
  if (range !== undefined && field !== undefined) {
    const bits = value >> BigInt(range.shift);
    if (bits << BigInt(range.shift) !== value || bits > lowMask(range.width)) return undefined;
    return compare(
      operator,
      field,
      integer(isSigned(field.type) ? BigInt.asIntN(range.width, bits) : bits, field.type),
    );
  }
  if (!mayWiden || left.kind !== "binary" || left.operator !== "&" || left.right.kind !== "integer")
    return undefined;
  const inner = bitRangeOf(left.left, accesses);
  const whole =
    inner?.low === 0 && inner.shift === 0 ? enclosingInteger(inner.access, inner.width / 8) : undefined;
  const mask = BigInt.asUintN(left.type.size * 8, left.right.value);
  if (inner === undefined || whole === undefined || (mask | value) > lowMask(inner.width)) return undefined;
  const { place, shift } = whole;
  return compare(
    operator,
    binary("&", place, integer(mask << shift, place.type)),
    integer(value << shift, place.type),
  );
}

/** The wider integer field of which the access is a part, and how many bits up that part lies. */
function enclosingInteger(
  { place, route }: PartialAccess,
  size: number,
): { place: Expression; shift: bigint } | undefined {
  if (place?.kind !== "member" || route?.traversal.leftoverTerms !== 0 || !isInteger(place.type))
    return undefined;
  const { leftoverOffset } = route.traversal;
  const isPart = leftoverOffset + size <= place.type.size && size < place.type.size && place.type.size <= 8;
  return isPart ? { place, shift: BigInt(leftoverOffset * 8) } : undefined;
}

/** A narrow read of a wider integer field, as a part of its value. */
export function readPart(read: Expression, access: PartialAccess): Expression | undefined {
  const whole = isInteger(read.type) ? enclosingInteger(access, read.type.size) : undefined;
  return whole && truncate(shifted(">>", whole.place, Number(whole.shift)), read.type);
}

/** The value under conversions that keep at least its low `size` bytes. */
function underConversions(value: Expression, size: number): Expression {
  let inner = value;
  while (inner.kind === "conversion" && isInteger(inner.operand.type) && inner.operand.type.size >= size)
    inner = inner.operand;
  return inner;
}

/** `target = target & kept | inserted…`, taken apart. With no mention of the target, nothing is kept. */
function parseUpdate(target: Expression, value: Expression): { kept: bigint; inserted: Expression[] } {
  const { size } = target.type;
  const inner = underConversions(value, size);
  if (isSamePure(inner, target)) return { kept: lowMask(size * 8), inserted: [] };
  if (inner.kind === "binary" && inner.operator === "|") {
    const [a, b] = [parseUpdate(target, inner.left), parseUpdate(target, inner.right)];
    return { kept: a.kept | b.kept, inserted: [...a.inserted, ...b.inserted] };
  }
  if (inner.kind === "binary" && inner.operator === "&" && inner.right.kind === "integer") {
    const { kept, inserted } = parseUpdate(target, inner.left);
    if (inserted.length === 0) return { kept: kept & inner.right.value, inserted };
  }
  return { kept: 0n, inserted: [inner] };
}

/** Bits `start` to `start + width` of a value, at the bottom of a result whose other bits are anything. */
function extract(value: Expression, start: number, width: number): Expression {
  if (value.kind === "integer") return integer((value.value >> BigInt(start)) & lowMask(width), value.type);
  const inner = underConversions(value, Math.ceil((start + width) / 8));
  if (inner.kind === "binary" && inner.right.kind === "integer") {
    const constant = inner.right.value;
    if (inner.operator === "&" && ((~constant >> BigInt(start)) & lowMask(width)) === 0n)
      return extract(inner.left, start, width);
    if (inner.operator === "<<" && constant === BigInt(start)) return extract(inner.left, 0, width);
  }
  return shifted(">>", inner, start);
}

/** A store as assignments to the bit-fields that it changes, or as an update of the integer around it. */
export function writeBits(
  { left, right }: Binary,
  access: PartialAccess,
  mayWiden: boolean,
): Expression[] | undefined {
  if (!isInteger(left.type) || left.type.size > 8 || hasSideEffects(left)) return undefined;
  const all = lowMask(left.type.size * 8);
  const { kept, inserted } = parseUpdate(left, right);
  const constant = inserted.reduce(
    (bits, part) => (part.kind === "integer" ? bits | (part.value & all) : bits),
    0n,
  );
  const variables = inserted.filter((part) => part.kind !== "integer");
  const changed = (all & ~kept) | constant;
  if (variables.length === 0)
    return (
      writeConstants(access, changed, constant) ??
      (mayWiden ? updatePart(left, access, kept, constant) : undefined)
    );
  const run = runOf(changed);
  if (run === undefined || inserted.length > 1 || (possibleBits(variables[0]) & kept) !== 0n)
    return undefined;
  const field = bitFieldAt(access, run.start, run.width);
  if (field === undefined || qualifiersOf(field.type) & CONST) return undefined;
  const value = extract(variables[0], run.start, run.width);
  // Storing to a `bool` tests for zero, so the bits above must go.
  const needsMask = field.type.resolved === BOOL && possibleBits(value) > 1n;
  return [assign(field, needsMask ? binary("&", value, integer(1, value.type)) : value)];
}

function writeConstants(access: PartialAccess, changed: bigint, constant: bigint): Expression[] | undefined {
  const writes: Expression[] = [];
  for (let rest = changed, low = 0; rest !== 0n; ) {
    const field = rest & 1n ? bitFieldAt(access, low, 0) : undefined;
    const width = field === undefined ? 1 : widthOf(field);
    if (rest & 1n) {
      if (field === undefined || (~rest & lowMask(width)) !== 0n || qualifiersOf(field.type) & CONST)
        return undefined;
      const bits = constant >> BigInt(low);
      const value = isSigned(field.type) ? BigInt.asIntN(width, bits) : BigInt.asUintN(width, bits);
      writes.push(assign(field, integer(value, field.type)));
    }
    rest >>= BigInt(width);
    low += width;
  }
  return writes.length > 0 ? writes : undefined;
}

function updatePart(
  target: Expression,
  access: PartialAccess,
  kept: bigint,
  set: bigint,
): Expression[] | undefined {
  const whole = enclosingInteger(access, target.type.size);
  const cleared = lowMask(target.type.size * 8) & ~kept & ~set;
  if (whole === undefined || kept === 0n) return undefined;
  const { place, shift } = whole;
  let value = place;
  if (cleared !== 0n) value = binary("&", value, integer(~(cleared << shift), place.type));
  if (set !== 0n) value = binary("|", value, integer(set << shift, place.type));
  return [assign(place, value)];
}
