/** For programs that change the rounding mode, which the IR otherwise takes to be to nearest. */
import type { IRFunction } from "./function.ts";
import { Op } from "./opcodes.ts";

/** Whether the exact result of an operation may be no number of its type. */
export function isRounded(op: Op): boolean {
  return (
    (op >= Op.FAdd && op <= Op.FDiv) ||
    op === Op.FSqrt ||
    op === Op.FNearest ||
    op === Op.SToF ||
    op === Op.UToF ||
    op === Op.FConvert
  );
}

/** Whether an operation's result depends on when it runs, so that it may not be folded, reused or moved past a call. */
export function followsRoundingMode(fn: IRFunction, op: Op): boolean {
  return fn.hasDynamicRounding && isRounded(op);
}
