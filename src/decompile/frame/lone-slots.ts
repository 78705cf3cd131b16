/**
 * The optimiser keeps in memory all that a pointer might reach. Once the frame is split, the slots below its first
 * object that a pointer does reach are mostly spilled registers, and they read better as values.
 */
import { instructionsIn } from "../../ir/block.ts";
import type { IRContext } from "../../ir/context.ts";
import { findFrameUse } from "../../opt/frame-escapes.ts";
import { promoteSlots } from "../../opt/passes/promote-slots.ts";
import { runPass } from "../../opt/pipeline.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import { CallEmitter } from "../emit/calls.ts";
import type { Environment } from "../environment.ts";
import { cleanUpCode } from "../prepare/clean-up.ts";
import { splitFrame } from "./objects.ts";
import { FrameSlots } from "./slots.ts";

export function promoteLoneSlots(code: IRContext, environment: Environment): boolean {
  const { fn } = code;
  const [range] = fn.frame.objects;
  if (range === undefined) return false;
  const { accesses, escapes, returnsTwice } = findFrameUse(code.cfg.order, undefined);
  const lowest = (offsets: readonly number[]): number =>
    offsets.reduce((least, offset) => Math.min(least, offset), 0);
  const described = [...environment.locals].flatMap(([key, { isGuess }]) =>
    isGuess ? [] : (frameOffsetOf(key.replace(/\.frame$/, "")) ?? []),
  );
  const limit = Math.min(lowest(escapes), lowest(described));
  const bottom = lowest(accesses.map(({ operands }) => operands[0].imm));
  if (returnsTwice || bottom >= limit) return false;
  const instructions = instructionsIn(code.cfg.order);
  const slots = new FrameSlots(instructions, new CallEmitter(environment), environment);
  const whole = { start: range.offset, end: range.offset + range.size };
  const first = splitFrame(fn, instructions, whole, slots, environment).find(({ end }) => end > limit);
  const floor = Math.min(first?.start ?? whole.start, limit);
  if (bottom >= floor || whole.start >= floor) return false;
  fn.frame.privateSlots = [...fn.frame.privateSlots, { offset: whole.start, size: floor - whole.start }];
  runPass(promoteSlots, code);
  cleanUpCode(code);
  return true;
}
