import type { Block } from "../../../ir/block.ts";
import { isDivision, isPure, writesMemory } from "../../../ir/opcodes.ts";
import type { Value } from "../../../ir/value.ts";

/** Equal for two edges into one block exactly when nothing tells them apart. */
export function inputsKey(inputs: readonly Value[]): string {
  let key = "";
  for (const input of inputs) key += `${input.id} `;
  return key;
}

/** Whether the block may run where it did not. */
export function isHarmless(block: Block): boolean {
  for (let value = block.first; value !== null && value !== block.last; value = value.next)
    if (!isPure(value.op) || isDivision(value.op)) return false;
  return true;
}

/** Whether this instruction, or a later one of its block, may write memory. */
export function isWrittenAfter(instruction: Value | null): boolean {
  for (let value = instruction; value !== null; value = value.next) if (writesMemory(value.op)) return true;
  return false;
}
