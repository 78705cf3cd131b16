/** Small questions about blocks and their edges. */
import type { Block } from "../../ir/block.ts";
import { isComparison, isDivision, isPure, negatedComparison, Op, writesMemory } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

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

export interface Test {
  readonly op: Op;
  readonly left: Value;
  readonly right: Value;
}

/** What holds on the way from a block to this successor. */
export function testTowards(block: Block, target: Block): Test | undefined {
  const { op, operands } = block.terminator;
  if (op !== Op.Branch || !isComparison(operands[0].op)) return undefined;
  const [left, right] = operands[0].operands;
  return {
    op: block.successors[0] === target ? operands[0].op : negatedComparison(operands[0].op),
    left,
    right,
  };
}
