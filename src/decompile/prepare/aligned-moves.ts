/**
 * gcc inlines a long `memset` or `memcpy` as its first word, its last word, and one repeated move of those between:
 *
 *     *(long *)p = 0;
 *     *(long *)(p + size - 8) = 0;
 *     rest = (p + 8) & ~7;
 *     rep stosq at rest, (unsigned)(p + size - rest) >> 3 times
 */
import { sumOfValue } from "../../ir/analysis/addresses.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant, shiftAmount } from "../../ir/rules/facts.ts";
import { I8, I32, I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { areApart, type Bytes, bytesAt } from "./bytes.ts";
import { cleanUpCode } from "./clean-up.ts";

const WORD = I64.size;
const LARGEST = 2 ** 20;

export function joinAlignedMoves(code: IRContext): boolean {
  let hasChanged = false;
  for (const block of code.fn.blocks)
    for (let move = block.first; move !== null; move = move.next) {
      const isWordMove =
        move.op === Op.MemCopy
          ? move.imm === WORD
          : move.op === Op.MemFill && move.operands[1].type === I64 && move.operands[1].is(0);
      if (isWordMove && join(move, code)) hasChanged = true;
    }
  if (hasChanged) cleanUpCode(code);
  return hasChanged;
}

function join(move: Value, code: IRContext): boolean {
  const [rest, source, count] = move.operands;
  if (!hasConstant(rest, Op.And) || !rest.operands[1].is(-WORD)) return false;
  const second = bytesAt(rest.operands[0], 0);
  const { base } = second;
  const shift = count.op === Op.ZExt ? count.operands[0] : count;
  if (base === undefined || shiftAmount(shift, Op.LShr) !== Math.log2(WORD)) return false;
  const length = termsOf(shift.operands[0]);
  const target = { base, start: second.start - WORD, end: length.offset };
  const size = target.end - target.start;
  if (!length.take(base, 1) || !length.take(rest, -1) || length.left.size > 0) return false;
  if (size < 2 * WORD || size > LARGEST) return false;
  const from = move.op === Op.MemCopy ? sourceOf(source, rest, target) : undefined;
  const ends = move.op === Op.MemCopy && from === undefined ? undefined : findEnds(move, target, from);
  if (ends === undefined) return false;
  const builder = new Builder(code.fn).before(move);
  const addressOf = (bytes: Bytes): Value =>
    bytes.base ? builder.binaryWith(Op.Add, bytes.base, bytes.start) : code.fn.frameAddress(bytes.start);
  const constant = (number: number): Value => code.fn.constant(rest.type, number);
  move.operands = from
    ? [addressOf(target), addressOf(from), constant(1)]
    : [addressOf(target), code.fn.constant(I8, 0), constant(size)];
  if (from) move.imm = size;
  for (const store of ends) store.block?.remove(store);
  return true;
}

/** A sum, of which only the low 32 bits need count. `take` removes a term, if it is there. */
function termsOf(sum: Value) {
  let offset = 0;
  const left = new Map<Value, number>();
  const add = (part: Value, scale: number): void => {
    const { offset: constant, terms } = sumOfValue(part, () => true);
    offset += constant * scale;
    for (const { index, stride } of terms)
      if (index.op === Op.Trunc && index.type === I32) add(index.operands[0], stride * scale);
      else left.set(index, (left.get(index) ?? 0) + stride * scale);
  };
  add(sum, 1);
  const take = (term: Value, stride: number): boolean => left.get(term) === stride && left.delete(term);
  return { offset, left, take };
}

/** The repeated move starts as far into the source as `rest` lies into the target. */
function sourceOf(source: Value, rest: Value, { base, start, end }: Bytes): Bytes | undefined {
  const { offset, left, take } = termsOf(source);
  if (base === undefined || !take(rest, 1) || !take(base, -1) || left.size !== 1) return undefined;
  const [[from, stride]] = left;
  const at = bytesAt(from, 0);
  const shift = at.start + offset;
  return stride === 1 ? { base: at.base, start: start + shift, end: end + shift } : undefined;
}

/** The stores of the first and the last word, if no access between them and the move could see them join it. */
function findEnds(move: Value, target: Bytes, from: Bytes | undefined): Value[] | undefined {
  const wanted = new Set([0, target.end - target.start - WORD]);
  const ends: Value[] = [];
  const loads = new Set<Value>();
  for (let value = move.previous; value !== null && wanted.size + loads.size > 0; value = value.previous) {
    if (loads.delete(value) || (value.op !== Op.Load && !value.hasEffect)) continue;
    if ((value.op !== Op.Load && value.op !== Op.Store) || value.isVolatile) return undefined;
    const [address, stored] = value.operands;
    const bytes = bytesAt(address, accessedType(value).size);
    const offset = bytes.start - target.start;
    const read = stored?.op === Op.Load && !stored.isVolatile ? bytesAt(stored.operands[0], WORD) : undefined;
    const isSame = from ? read?.base === from.base && read?.start === from.start + offset : stored?.is(0);
    if (isSame && stored.type === I64 && bytes.base === target.base && wanted.delete(offset)) {
      ends.push(value);
      if (from) loads.add(stored);
    } else if (!areApart(bytes, target) || (from && stored && !areApart(bytes, from))) return undefined;
  }
  return wanted.size + loads.size === 0 ? ends : undefined;
}
