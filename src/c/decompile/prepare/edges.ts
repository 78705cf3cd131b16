import type { Block } from "../../../ir/block.ts";
import { isDivision, isPure, Op } from "../../../ir/opcodes.ts";
import type { Value } from "../../../ir/value.ts";

/** What the phis of `target` receive from its predecessor number `index`. */
export function phiInputs(target: Block, index: number): Value[] {
  const inputs: Value[] = [];
  for (let phi = target.first; phi !== null && phi.op === Op.Phi; phi = phi.next)
    inputs.push(phi.operands[index]);
  return inputs;
}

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
