/**
 * Masks and shifts around an access, as the bit-field that they select or update. Compilers also narrow
 * an operation on an ordinary integer to the bytes that matter; that is shown on the whole integer.
 */
import { convert, integer, truncate } from "../../c/tree/conversions.ts";
import { assign, binary, compare, logical, unary } from "../../c/tree/expressions.ts";
import type { Binary, Expression } from "../../c/tree/nodes.ts";
import { BOOL, CONST, I32, isInteger, isSigned, qualifiersOf } from "../../c/tree/types.ts";
import { hasSideEffects, isSamePure } from "../../c/tree/walk.ts";
import { lowMask } from "../../support/bits.ts";
import { readsOnlyRegisters } from "../tidy/walk.ts";
import { bitFieldAt, bitRangeOf, leftShiftOf, possibleBits, runOf } from "./bit-ranges.ts";
import type { PartialAccess } from "./rewriter.ts";

type Accesses = ReadonlyMap<Expression, PartialAccess>;

/** Whether the low bits of its result depend only on the low bits of its operands. */
function carriesOnlyUp(operator: string): operator is "&" | "|" | "^" | "+" | "-" {
  return ["&", "|", "^", "+", "-"].includes(operator);
}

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
  if (range === undefined || field === undefined) return readUnderMask(expression, accesses);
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

/** `(a >> 3) & ~(a >> 4) & 1`: the one mask at the end serves each read within. */
function readUnderMask(expression: Expression, accesses: Accesses): Expression | undefined {
  if (expression.kind !== "binary" || expression.operator !== "&") return undefined;
  const { left, right } = expression;
  const run = right.kind === "integer" && right.value > 0n ? runOf(right.value) : undefined;
  if (run?.start !== 0 || bitRangeOf(left, accesses) !== undefined) return undefined;
  const named = nameLowBits(left, run.width, accesses);
  return named === left ? undefined : binary("&", named, right);
}

/** A value with the same low `width` bits, that reads them from bit-fields. The value itself if it reads none. */
function nameLowBits(value: Expression, width: number, accesses: Accesses): Expression {
  if (value.type.resolved === BOOL) return value;
  const range = bitRangeOf(value, accesses);
  if (range !== undefined) {
    const field =
      range.shift === 0 && range.width >= width ? bitFieldAt(range.access, range.low, 0) : undefined;
    return field !== undefined && widthOf(field) >= width ? convert(field, value.type) : value;
  }
  const name = (operand: Expression) => nameLowBits(operand, width, accesses);
  if (value.kind === "binary" && isInteger(value.type) && carriesOnlyUp(value.operator)) {
    const [left, right] = [name(value.left), name(value.right)];
    return left === value.left && right === value.right ? value : binary(value.operator, left, right);
  }
  const isComplement = value.kind === "unary" && value.operator === "~";
  if (!isComplement && !(value.kind === "conversion" && isInteger(value.operand.type))) return value;
  const operand = value.operand.type.size * 8 >= width ? name(value.operand) : value.operand;
  if (operand === value.operand) return value;
  return isComplement ? unary("~", operand) : convert(operand, value.type);
}

/** The bit-fields of an access that make up a mask, lowest first. Undefined if it cuts one, or has other bits. */
function fieldsIn(
  access: PartialAccess,
  mask: bigint,
): { field: Expression; low: number; bits: bigint }[] | undefined {
  const fields = [];
  for (let low = 0; mask >> BigInt(low) !== 0n; low++) {
    if (((mask >> BigInt(low)) & 1n) === 0n) continue;
    const field = bitFieldAt(access, low, 0);
    const bits = field === undefined ? 0n : lowMask(widthOf(field)) << BigInt(low);
    if (field === undefined || (bits & ~mask) !== 0n) return undefined;
    fields.push({ field, low, bits });
    low += widthOf(field) - 1;
  }
  return fields;
}

/** What a bit-field holds if the bits from its own start up are these. */
function constantFor(field: Expression, bits: bigint): Expression {
  const width = widthOf(field);
  return integer(isSigned(field.type) ? BigInt.asIntN(width, bits) : BigInt.asUintN(width, bits), field.type);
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
    return compare(operator, field, constantFor(field, bits));
  }
  if (left.kind !== "binary" || left.operator !== "&" || left.right.kind !== "integer") return undefined;
  const inner = bitRangeOf(left.left, accesses);
  const mask = BigInt.asUintN(left.type.size * 8, left.right.value);
  if (inner?.low !== 0 || inner.shift !== 0 || (mask | value) > lowMask(inner.width)) return undefined;
  const several = hasSideEffects(left) ? undefined : testFields(operator, inner.access, mask, value);
  const whole = mayWiden ? enclosingInteger(inner.access, inner.width / 8) : undefined;
  if (several !== undefined || whole === undefined) return several;
  const { place, shift } = whole;
  return compare(
    operator,
    binary("&", place, integer(mask << shift, place.type)),
    integer(value << shift, place.type),
  );
}

/** `(byte & 0x18) == 8` as `ready != 0 && fault == 0`. */
function testFields(
  operator: "==" | "!=",
  access: PartialAccess,
  mask: bigint,
  value: bigint,
): Expression | undefined {
  const tests =
    (value & ~mask) !== 0n
      ? []
      : (fieldsIn(access, mask) ?? []).map(({ field, low, bits }) =>
          widthOf(field) === 1 && (value & bits) !== 0n
            ? compare(operator === "==" ? "!=" : "==", field, integer(0, field.type))
            : compare(operator, field, constantFor(field, value >> BigInt(low))),
        );
  return tests.length === 0
    ? undefined
    : tests.reduce((all, test) => logical(operator === "==" ? "&&" : "||", all, test));
}

/** The wider integer field or local of which the access is a part, and how many bits up that part lies. */
function enclosingInteger(
  { place, route }: PartialAccess,
  size: number,
): { place: Expression; shift: bigint } | undefined {
  const isNamed =
    place?.kind === "member" || (place?.kind === "variable" && place.variable.role !== "global");
  if (!isNamed || route?.traversal.leftoverTerms !== 0 || !isInteger(place.type)) return undefined;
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

function addsWithoutCarry({ operator, left, right }: Binary): boolean {
  return operator === "+" && isInteger(left.type) && (possibleBits(left) & possibleBits(right)) === 0n;
}

/** `target = target & kept | inserted…`, taken apart. With no mention of the target, nothing is kept. */
function parseUpdate(target: Expression, value: Expression): { kept: bigint; inserted: Expression[] } {
  const { size } = target.type;
  const inner = underConversions(value, size);
  if (isSamePure(inner, target)) return { kept: lowMask(size * 8), inserted: [] };
  if (inner.kind === "binary" && (inner.operator === "|" || addsWithoutCarry(inner))) {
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
    if (leftShiftOf(inner) === start) return extract(inner.left, 0, width);
    const isStep = inner.operator === "+" || inner.operator === "-";
    if (isStep && start > 0 && (constant & lowMask(start)) === 0n) {
      const left = convert(extract(inner.left, start, width), inner.type);
      return binary(inner.operator, left, integer(constant >> BigInt(start), inner.type));
    }
  }
  return shifted(">>", inner, start);
}

/** A store as assignments to the bit-fields that it changes, or as an update of the integer around it. */
export function writeBits(
  { left, right }: Binary,
  access: PartialAccess,
  accesses: Accesses,
  trustsTypes: boolean,
): Expression[] | undefined {
  if (!isInteger(left.type) || left.type.size > 8 || hasSideEffects(left)) return undefined;
  const all = lowMask(left.type.size * 8);
  const { kept, inserted } = parseUpdate(left, right);
  const constant = inserted.reduce(
    (bits, part) => (part.kind === "integer" ? bits | (part.value & all) : bits),
    0n,
  );
  const variables = inserted.filter((part) => part.kind !== "integer");
  const fields = fieldsIn(access, (all & ~kept) | constant) ?? [];
  if (fields.length === 0 || fields.some(({ field }) => qualifiersOf(field.type) & CONST))
    return trustsTypes && variables.length === 0 ? updatePart(left, access, kept, constant) : undefined;
  // Each computed part must be all that goes into one field.
  const owners = variables.map((part) =>
    fields.find(({ bits }) => (possibleBits(part) & all & ~bits) === 0n),
  );
  if (
    new Set(owners).size < owners.length ||
    owners.some((owner) => !owner || owner.bits & (constant | kept))
  )
    return undefined;
  // The first store must not change what goes into the next, so the one part that may read memory comes first.
  const [first, ...later] = variables.filter((part) => !readsOnlyRegisters(part));
  if (variables.length > 0 && fields.length > 1 && (!trustsTypes || later.length > 0)) return undefined;
  const partOf = (owner: (typeof fields)[number]) => variables[owners.indexOf(owner)];
  const isFirst = (owner: (typeof fields)[number]) => Number(first !== undefined && partOf(owner) === first);
  return fields
    .sort((a, b) => isFirst(b) - isFirst(a))
    .map((owner) => {
      const { field, low } = owner;
      const part = partOf(owner);
      if (part === undefined) return assign(field, constantFor(field, constant >> BigInt(low)));
      const value = nameLowBits(extract(part, low, widthOf(field)), widthOf(field), accesses);
      // Storing to a `bool` tests for zero, so the bits above must go.
      const needsMask = field.type.resolved === BOOL && possibleBits(value) > 1n;
      return assign(field, needsMask ? binary("&", value, integer(1, value.type)) : value);
    });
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
