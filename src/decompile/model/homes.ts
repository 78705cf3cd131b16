import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Address } from "../../support/address.ts";
import { frameLocation, frameOffsetOf, TURN_DISTANCE } from "../../support/frame-location.ts";

/**
 * For each instruction whose result is stored in a local of the model, that local's key. It must be found
 * before the passes, which turn such slots into values; the values keep their addresses.
 */
export function findHomes(lifted: IRFunction, isKnown: (key: string) => boolean): Map<Address, string> {
  const homes = new Map<Address, string>();
  for (const block of lifted.blocks)
    for (let value = block.first; value !== null; value = value.next) {
      if (value.op !== Op.Store) continue;
      const [target, stored] = value.operands;
      const isCopy = stored.op === Op.Load && stored.operands[0].op === Op.Frame;
      if (target.op !== Op.Frame || stored.block === null || isCopy) continue;
      const key = frameLocation(target.imm);
      if (isKnown(key)) homes.set(stored.address, key);
    }
  return homes;
}

/** Whether the model has a type for the frame as one object. */
export const keepsWholeFrame = (entity: ModelFunction): boolean => entity.stackFrameType !== undefined;

/** The offset from which slots stay in memory, even if they are spills, since the user has said something of them. */
export function lowestEditedSlot(entity: ModelFunction): number {
  if (keepsWholeFrame(entity)) return Number.NEGATIVE_INFINITY;
  let lowest = Number.POSITIVE_INFINITY;
  for (const { location, origin } of entity.localVariables) {
    const offset = origin === "User" ? frameOffsetOf(location.replace(/\.frame$/, "")) : undefined;
    if (offset !== undefined && offset > -TURN_DISTANCE) lowest = Math.min(lowest, offset);
  }
  return lowest;
}
