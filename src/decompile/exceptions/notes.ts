/** Comments for exception handling that is shown as the machine does it. */
import { instructionsIn } from "../../ir/block.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { EXCEPTION, isIntrinsic } from "../../machine/exceptions.ts";
import { formatAddress } from "../../support/address.ts";
import type { Exceptions } from "./model.ts";

/** Says what the selectors of each landing pad stand for, and on request which funclets clean up after a call. */
export function explainLandingPads(fn: IRFunction, { tables, showsCleanups }: Exceptions): void {
  for (const value of instructionsIn(fn.blocks)) {
    const catches = isIntrinsic(value, EXCEPTION) ? tables.catchesAt(value.address) : undefined;
    const cleanups = showsCleanups && value.op === Op.Call ? tables.cleanupsAt(value.address) : [];
    const selectors = catches?.map(({ selector, type }) => `${selector} is catch (${type})`).join(", ");
    if (selectors)
      fn.decorations.set(value, { comment: `Of an exception from here, selector ${selectors}.` });
    else if (cleanups.length > 0)
      fn.decorations.set(value, {
        comment: `An exception from here runs ${cleanups.map(formatAddress).join(", ")}.`,
      });
  }
}
