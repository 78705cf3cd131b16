// Machine code does not say which loads were volatile. These are the shapes that an optimiser leaves for no other.
import { baseOf } from "../ir/analysis/addresses.ts";
import { areDisjoint } from "../ir/analysis/disjoint.ts";
import type { Block } from "../ir/block.ts";
import type { IRFunction } from "../ir/function.ts";
import { Op, writesMemory } from "../ir/opcodes.ts";
import { same } from "../ir/rules/facts.ts";
import { type Value, VOLATILE } from "../ir/value.ts";

/** How many instructions back a load's twin may be. */
const REACH = 12;

/**
 * Marks the loads that a loop waits on, and those that are repeated for no reason. `isTelling` says whether a load
 * is one that the compiler would have saved if it could, and `isKept` whether it would have used its value again.
 */
export function markVolatileLoads(
  fn: IRFunction,
  isTelling: (load: Value) => boolean,
  isKept: (load: Value) => boolean,
): void {
  for (const block of fn.blocks) {
    if (block.successors.includes(block)) markWait(block, isTelling);
    for (let value = block.first; value !== null; value = value.next) {
      if (value.op !== Op.Load || value.operands[0].op === Op.Frame) continue;
      const twin = earlierTwin(value);
      if (twin !== undefined && isKept(twin) && isTelling(value)) twin.imm = value.imm = VOLATILE;
    }
  }
}

/** A block that repeats without writing anything, and loads from one address each time, waits for that to change. */
function markWait(block: Block, isTelling: (load: Value) => boolean): void {
  const body = block.instructions().slice(0, -1);
  if (body.some(({ op }) => op >= Op.Store)) return;
  const onlyWaits = block.first?.op !== Op.Phi;
  for (const value of body)
    if (
      value.op === Op.Load &&
      (onlyWaits || (baseOf(value.operands[0]).block !== block && isTelling(value)))
    )
      value.imm = VOLATILE;
}

/** A load of the same bytes, with nothing since that could have changed them. */
function earlierTwin(load: Value): Value | undefined {
  for (
    let value = load.previous, count = 0;
    value !== null && count < REACH;
    value = value.previous, count++
  ) {
    if (value.op === Op.Load) {
      const isTwin = value.type === load.type && same(value.operands[0], load.operands[0]);
      if (isTwin && value.address !== load.address) return value;
    } else if (writesMemory(value.op) && !(value.op === Op.Store && areDisjoint(load, value))) break;
  }
  return undefined;
}
