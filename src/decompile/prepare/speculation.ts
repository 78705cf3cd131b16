/**
 * Undoes speculative devirtualisation. gcc guesses the target of a virtual call, inlines it, and keeps the call for when
 * the guess is wrong. C++ cannot compare a slot with a function, so such a test is never the source's own:
 *
 *     fn = shape->vtable->area;  area = fn == Square_area ? shape->side * shape->side : fn(shape);
 */
import { instructionsIn } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { Analyses } from "../../ir/context.ts";
import { jumpOnlyTo, removeUnreachableBlocks } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Environment } from "../environment.ts";

export function undoSpeculation(context: IRContext, environment: Environment): boolean {
  const isGuess = (pointer: Value, guess: Value): boolean => {
    if (guess.op !== Op.Global && guess.op !== Op.Import) return false;
    const offset = slotOffsetOf(pointer);
    return offset !== undefined && environment.isInSlot?.(guess, offset) === true;
  };
  /** By pointer. */
  const guesses = new Map<Value, Value[]>();
  for (const block of context.fn.blocks) {
    const { op, operands } = block.terminator;
    const [test] = operands;
    if (op !== Op.Branch || (test.op !== Op.Eq && test.op !== Op.Ne)) continue;
    const [pointer, guess] = test.operands[0].block === null ? test.operands.toReversed() : test.operands;
    if (!isGuess(pointer, guess)) continue;
    jumpOnlyTo(block, block.successors[test.op === Op.Eq ? 1 : 0]);
    guesses.set(pointer, [...(guesses.get(pointer) ?? []), guess]);
  }
  if (guesses.size === 0) return false;
  // The guess is left in a register, where it looks like one more argument.
  for (const value of instructionsIn(context.fn.blocks)) {
    const left = value.op === Op.Call ? guesses.get(value.operands[0]) : undefined;
    if (left)
      value.operands = value.operands.map((each) =>
        left.includes(each) ? context.fn.undef(each.type) : each,
      );
  }
  context.keepOnly(Analyses.None);
  removeUnreachableBlocks(context.fn, context.cfg);
  context.keepOnly(Analyses.None);
  environment.exceptions?.optimise(context.fn);
  return true;
}

/** Where in a table a pointer is loaded from, if that is the same on all paths. */
function slotOffsetOf(pointer: Value): number | undefined {
  const sources = new Set([pointer]);
  const offsets = new Set<number>();
  for (const { op, operands } of sources) {
    if (op === Op.Phi) for (const input of operands) sources.add(input);
    else if (op !== Op.Load) return undefined;
    else {
      const [place] = operands;
      const isDisplaced = place.op === Op.Add && place.operands[1].isSmallConstant;
      const table = isDisplaced ? place.operands[0] : place;
      if (table.op !== Op.Load && table.op !== Op.Phi) return undefined;
      offsets.add(isDisplaced ? place.operands[1].imm : 0);
    }
  }
  return offsets.size === 1 ? [...offsets][0] : undefined;
}
