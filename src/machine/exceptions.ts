// How the IR shows exceptions: as intrinsics, since it has no edges of its own for them.
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";

/** Whether an exception left the call before it. */
export const UNWINDING = "unwinding";
/** What a landing pad is given: the exception's address, and the selector of the `catch` that takes it. */
export const EXCEPTION = "exception";
/** Starts a handler, and gives the object that was thrown. */
export const CAUGHT = "caught";
/** Copies that object to its operand, for a handler that takes it by value. */
export const COPY_CAUGHT = "copy_caught";
/** Only on the way to C: whether the `catch` with this number takes an exception from the call before it. */
export const CATCHES = "catches";

export function isIntrinsic(value: Value, name: string): boolean {
  return value.op === Op.Intrinsic && value.name === name;
}
