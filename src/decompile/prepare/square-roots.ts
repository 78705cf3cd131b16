/**
 * Compilers inline `sqrt`, and call the library only so that it sets `errno`. C's built-in does both:
 *
 *     root = x < 0 ? sqrt(x) : the instruction;      root = __builtin_sqrt(x);
 */
import type { Block } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { cleanUpCode } from "./clean-up.ts";

export function dropErrnoCalls(code: IRContext): boolean {
  const hasChanged = code.fn.blocks.filter(dropBehind).length > 0;
  if (hasChanged) cleanUpCode(code);
  return hasChanged;
}

function dropBehind(guard: Block): boolean {
  const { op, operands } = guard.terminator;
  const [test] = operands;
  if (op !== Op.Branch || (test.op !== Op.FLt && test.op !== Op.FGe)) return false;
  const [x, zero] = test.operands;
  const [slow, fast] = test.op === Op.FLt ? guard.successors : guard.successors.toReversed();
  if (zero.op !== Op.Const || zero.bits !== 0n) return false;
  const [call, ...others] = effectsOf(slow).filter((value) => !isSpill(value));
  const isLibraryRoot =
    call?.op === Op.Call && call.operands[0].op === Op.Import && /^sqrtf?$/.test(call.operands[0].name);
  if (!isLibraryRoot || call.operands[1] !== x || others.length > 0) return false;
  const [called, inlined] = outcomesOf(guard, slow, fast) ?? [[], []];
  let hasRoot = false;
  const isSame = (first: Value, second: Value): boolean => {
    if (first === call) {
      hasRoot = true;
      return second.op === Op.FSqrt && second.operands[0] === x;
    }
    if (first.block !== slow) return first === second;
    // The call makes the slow path load again what the other still holds.
    if (first.op === Op.Load) return true;
    return (
      first.op === second.op &&
      first.type === second.type &&
      first.imm === second.imm &&
      first.operands.every((operand, index) => isSame(operand, second.operands[index]))
    );
  };
  if (!called.every((value, index) => isSame(value, inlined[index])) || !hasRoot) return false;
  jumpOnlyTo(guard, fast);
  return true;
}

/** What each path returns, or hands to the block where they meet. */
function outcomesOf(guard: Block, slow: Block, fast: Block): (readonly Value[])[] | undefined {
  const [join] = slow.successors;
  if (slow.successors.length > 1) return undefined;
  if (fast === join) return [phiInputs(join, slow), phiInputs(join, guard)];
  if (fast.terminator.op !== slow.terminator.op || fast.successors[0] !== join || effectsOf(fast).length > 0)
    return undefined;
  return [slow, fast].map((block) => (join ? phiInputs(join, block) : block.terminator.operands));
}

function effectsOf(block: Block): Value[] {
  return block.instructions().filter((value) => value.hasEffect && value !== block.terminator);
}

function isSpill({ op, operands }: Value): boolean {
  return op === Op.Store && operands[0].op === Op.Frame;
}
