/** Dead code, as machine code has it: most is a by-product of an instruction, but some was run for its effect. */
import type { IRFunction } from "./function.ts";
import { isDivision, isLeaf, Op } from "./opcodes.ts";
import { mayTrap, trapsAlike } from "./traps.ts";
import { refreshOperands, type Value, VOLATILE } from "./value.ts";

/**
 * Deletes what no effect depends on, and says whether anything changed. An operation that may trap stays, as a
 * `strict`, unless a division beside it traps alike. A load stays, as a volatile one, if it `isDeliberate`; `isRead` says whether dead code reads it.
 */
export function sweep(
  fn: IRFunction,
  isDeliberate: (load: Value, isRead: () => boolean) => boolean = () => false,
): boolean {
  const isLive = new Uint8Array(fn.valueCount);
  const pending: Value[] = [];
  const keep = (value: Value): void => {
    isLive[value.id] = 1;
    pending.push(value);
  };
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.hasEffect && !isDivision(value.operation)) keep(value);
  markOperands(pending, isLive);
  const dead: Value[] = [];
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (isLive[value.id] === 0) {
        refreshOperands(value);
        dead.push(value);
      }

  let read: Set<Value> | undefined;
  const isRead = (load: Value): boolean => {
    read ??= new Set(dead.flatMap(({ operands }) => operands));
    return read.has(load);
  };
  // Users come first, since what they keep alive needs no mark of its own.
  for (const value of dead.toReversed()) {
    if (isLive[value.id] === 1) continue;
    if (value.op === Op.Load && isDeliberate(value, () => isRead(value))) value.imm = VOLATILE;
    else if (!mayTrap(fn, value) || hasLiveTwin(value, isLive)) continue;
    else value.makeStrict();
    keep(value);
    markOperands(pending, isLive);
  }
  for (const value of dead) if (isLive[value.id] === 0) value.block?.remove(value);
  return dead.length > 0;
}

function markOperands(pending: Value[], isLive: Uint8Array): void {
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    refreshOperands(value);
    for (const operand of value.operands)
      if (isLive[operand.id] === 0 && !isLeaf(operand.op)) {
        isLive[operand.id] = 1;
        pending.push(operand);
      }
  }
}

/** How many instructions apart a quotient and its remainder may be. */
const TWIN_REACH = 16;

function hasLiveTwin(division: Value, isLive: Uint8Array): boolean {
  for (const step of ["previous", "next"] as const)
    for (let other = division[step], count = 0; other && count < TWIN_REACH; other = other[step], count++) {
      if (isLive[other.id] === 1 && trapsAlike(division, other)) return true;
      if (other.hasEffect && other.address !== division.address) break;
    }
  return false;
}
