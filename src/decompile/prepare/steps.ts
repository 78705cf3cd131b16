/**
 * Moves each step, such as `phi + constant`, down to its first use. Compilers step a counter early and keep using the
 * old value, which in C would take a second variable.
 */
import type { Block } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { isBinary, isDivision, isTest, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

/** How many instructions a step moves past within a block. */
const MAX_DISTANCE = 64;

function isStep({ op, operands, block }: Value): boolean {
  if (!isBinary(op) || isDivision(op) || isTest(op) || operands[0].op !== Op.Phi) return false;
  return operands[1].op === Op.Phi || operands[1].block !== block;
}

export function sinkSteps({ cfg }: IRContext): boolean {
  /** The one block that uses each step, or null if several do. */
  const users = new Map<Value, Block | null>();
  for (const block of cfg.order)
    for (let value = block.first; value !== null; value = value.next) {
      const { op, operands } = value;
      for (let index = 0; index < operands.length; index++) {
        if (!isStep(operands[index])) continue;
        const user = op === Op.Phi ? block.predecessors[index] : block;
        const known = users.get(operands[index]);
        users.set(operands[index], known === undefined || known === user ? user : null);
      }
    }
  const successors = Array.from(users.keys(), (step) => ({ step, next: step.next }));
  for (const [step, user] of users) {
    const { block } = step;
    if (block === null) continue;
    const target = user ?? block;
    let before = target === block ? step.next : target.firstAfterPhis;
    for (let distance = 0; before !== null && before !== target.last && distance < MAX_DISTANCE; distance++) {
      if (before.operands.includes(step)) break;
      before = before.next;
    }
    block.remove(step);
    target.insert(step, before);
  }
  // Two steps before one use pass each other, and end as they were.
  return successors.some(({ step, next }) => step.next !== next);
}
