/** Which bits of a memory access an expression keeps, and which member of a record is just those bits. */
import { member } from "../../c/tree/expressions.ts";
import type { Binary, Expression } from "../../c/tree/nodes.ts";
import { BOOL, type CType, isInteger, isSigned } from "../../c/tree/types.ts";
import { type BitRun, lowMask, runsOf } from "../../support/bits.ts";
import type { PartialAccess } from "./rewriter.ts";

/** Bits `low` to `low + width` of an access, moved up by `shift`, with zeros or their sign above. */
export interface BitRange {
  readonly access: PartialAccess;
  readonly low: number;
  readonly width: number;
  readonly shift: number;
  readonly signed: boolean;
}

/** Where a mask's only run of ones starts, and how long it is. */
export function runOf(mask: bigint): BitRun | undefined {
  const runs = mask > 0n ? runsOf(mask) : [];
  return runs.length === 1 ? runs[0] : undefined;
}

/** The part that lies from bit `from` to bit `to` of the value. */
function clip(range: BitRange, from: number, to: number): BitRange | undefined {
  const shift = Math.max(range.shift, from);
  const top = Math.min(range.shift + range.width, to);
  if (top <= shift) return undefined;
  return {
    ...range,
    low: range.low + shift - range.shift,
    width: top - shift,
    shift,
    signed: range.signed && top < to,
  };
}

export function bitRangeOf(
  expression: Expression,
  accesses: ReadonlyMap<Expression, PartialAccess>,
): BitRange | undefined {
  if (!isInteger(expression.type)) return undefined;
  const bits = expression.type.size * 8;
  if (expression.kind === "unary") {
    const access = accesses.get(expression);
    return access && { access, low: 0, width: bits, shift: 0, signed: false };
  }
  if (expression.kind === "conversion") {
    const { operand } = expression;
    const range = bitRangeOf(operand, accesses);
    return range && (expression.conversion === "extend" ? widened(range, operand) : clip(range, 0, bits));
  }
  if (expression.kind !== "binary" || expression.right.kind !== "integer") return undefined;
  const { operator, left, right } = expression;
  const range =
    operator === "&" || operator === "<<" || operator === ">>" ? bitRangeOf(left, accesses) : undefined;
  if (range === undefined) return undefined;
  if (operator === "<<") return clip({ ...range, shift: range.shift + Number(right.value) }, 0, bits);
  if (operator === ">>") {
    const wide = widened(range, left);
    return wide && clip({ ...wide, shift: wide.shift - Number(right.value) }, 0, bits);
  }
  const run = runOf(BigInt.asUintN(bits, right.value));
  if (run === undefined || (range.signed && run.start + run.width > range.shift + range.width))
    return undefined;
  return clip({ ...range, signed: false }, run.start, run.start + run.width);
}

/** The range once bits come in above `value`, as its signedness decides. */
function widened(range: BitRange, value: Expression): BitRange | undefined {
  if (range.shift + range.width === value.type.size * 8) return { ...range, signed: isSigned(value.type) };
  return range.signed && !isSigned(value.type) ? undefined : range;
}

/** The bit-field that is exactly bits `low` to `low + width` of the access; of any width if that is 0. */
export function bitFieldAt(
  { place, route }: PartialAccess,
  low: number,
  width: number,
): Expression | undefined {
  if (place === undefined || route?.traversal.leftoverTerms !== 0) return undefined;
  let outermost = place;
  let start = route.traversal.leftoverOffset * 8 + low;
  while (outermost.kind === "member") {
    start += outermost.field.bitOffset;
    outermost = outermost.record;
  }
  const { resolved } = outermost.type;
  if (resolved.kind !== "record" || resolved.isFlat) return undefined;
  const pending: [Expression, number][] = [[outermost, start]];
  for (
    let budget = 200, next = pending.pop();
    next !== undefined && budget > 0;
    budget--, next = pending.pop()
  ) {
    const [owner, position] = next;
    const record = owner.type.resolved;
    for (const field of record.kind === "record" ? record.fields : []) {
      const inner = position - field.bitOffset;
      if (inner === 0 && field.bitSize > 0 && (width === 0 || field.bitSize === width))
        return member(owner, field);
      if (inner >= 0 && inner < field.type.size * 8 && field.type.resolved.kind === "record")
        pending.push([member(owner, field), inner]);
    }
  }
  return undefined;
}

/** Whether a byte of a struct, or of those within it, has bits of a bit-field. */
export function hasBitFieldAt({ resolved }: CType, offset: number): boolean {
  if (resolved.kind !== "record" || resolved.isUnion || offset < 0 || offset >= resolved.size) return false;
  return resolved.fields.some((field) =>
    field.bitSize > 0
      ? field.bitOffset < 8 * (offset + 1) && 8 * offset < field.bitOffset + field.bitSize
      : hasBitFieldAt(field.type, offset - field.offset),
  );
}

/** How far it moves its left side up, also as a product with a power of two. */
export function leftShiftOf({ operator, right }: Binary): number | undefined {
  if (right.kind !== "integer") return undefined;
  if (operator === "<<") return Number(right.value);
  const run = operator === "*" ? runOf(right.value) : undefined;
  return run?.width === 1 ? run.start : undefined;
}

/** A mask of the bits that may be set in the value. */
export function possibleBits(expression: Expression): bigint {
  const bits = expression.type.size * 8;
  const all = lowMask(bits);
  if (expression.kind === "integer") return expression.value & all;
  if (
    expression.kind === "binary" &&
    expression.type === BOOL &&
    expression.operator !== "=" &&
    expression.operator !== ","
  )
    return 1n;
  if (expression.kind === "conversion" && isInteger(expression.operand.type)) {
    const { operand } = expression;
    const inner = possibleBits(operand);
    const spreadsSign = isSigned(operand.type) && inner >> BigInt(operand.type.size * 8 - 1) > 0n;
    return spreadsSign && expression.conversion === "extend" ? all : inner & all;
  }
  if (expression.kind !== "binary") return all;
  const { operator, left, right } = expression;
  if (operator === "&") return possibleBits(left) & possibleBits(right);
  if (operator === "|" || operator === "+") {
    const [first, second] = [possibleBits(left), possibleBits(right)];
    const either = first | second;
    // A carry only goes up from the lowest bit.
    return operator === "|" || (first & second) === 0n ? either : all & -(either & -either);
  }
  if (right.kind !== "integer") return all;
  const count = leftShiftOf(expression);
  if (count !== undefined) return (possibleBits(left) << BigInt(count)) & all;
  return operator === ">>" && !isSigned(left.type) ? possibleBits(left) >> right.value : all;
}
