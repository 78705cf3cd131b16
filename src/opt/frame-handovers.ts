/** Tells which uses of a pointer hand it to code that may step down from it, as `container_of` does. */
import type { FunctionAttribute } from "../../generated/typescript/model.ts";
import { libraryAttributes } from "../debug/library/attributes.ts";
import type { ConstantMemory } from "../ir/constant-memory.ts";
import { isTest, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";

/** IR that comes with no binary has the C library's imports. */
function callsFunctionThat(
  { op, operands: [callee] }: Value,
  attribute: FunctionAttribute,
  memory: ConstantMemory | undefined,
): boolean {
  if (op !== Op.Call) return false;
  if (memory !== undefined) return memory.isFunctionThat(callee, attribute);
  return callee.op === Op.Import && libraryAttributes(callee.name)?.Attributes?.includes(attribute) === true;
}

export function returnsFirstArgument(value: Value, memory: ConstantMemory | undefined): boolean {
  return callsFunctionThat(value, "ReturnsFirstArgument", memory);
}

/** Whether `user`, which is no pointer arithmetic, lets the pointer in its operand `index` out of sight. */
export function handsOver(user: Value, index: number, memory: ConstantMemory | undefined): boolean {
  switch (user.op) {
    case Op.Load:
    case Op.MemCopy:
    case Op.VaStart:
      return false;
    case Op.Store:
    case Op.MemFill:
      return index > 0;
    case Op.Call:
      return !callsFunctionThat(user, "ReachesUpwards", memory);
    default:
      return !isTest(user.op);
  }
}
