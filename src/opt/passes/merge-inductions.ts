/**
 * Compilers give a loop a counter for each stride and width that it needs. This expresses the others
 * by the one that steps least, so that `p += 8` beside `i += 1` becomes `start + i * 8` again.
 */
import { type Induction, inductionOf } from "../../ir/analysis/induction.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

export const mergeInductions: Pass = {
  name: "merge-inductions",
  summary: "express a loop's counters by one of them",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    let changed = false;
    for (const block of context.cfg.order) {
      if (block.first?.op !== Op.Phi || block.first.next?.op !== Op.Phi) continue;
      const inductions: Induction[] = [];
      for (let phi: Value | null = block.first; phi !== null && phi.op === Op.Phi; phi = phi.next) {
        const induction = inductionOf(phi);
        // With one way into the loop, what comes that way dominates it.
        if (induction && context.cfg.isReachable(block.predecessors[induction.entryEdge]))
          inductions.push(induction);
      }
      if (inductions.length > 1)
        changed = mergeInto(context, inductions.reduce(better), inductions) || changed;
    }
    return changed;
  },
};

/** The likelier to be the source's counter: it starts at a constant, steps less, or is wider. */
function better(first: Induction, second: Induction): Induction {
  const difference =
    Number(first.start.op !== Op.Const) - Number(second.start.op !== Op.Const) ||
    Math.abs(first.step) - Math.abs(second.step) ||
    second.phi.type.size - first.phi.type.size ||
    Math.abs(first.start.imm) - Math.abs(second.start.imm);
  return difference <= 0 ? first : second;
}

function mergeInto(context: IRContext, counter: Induction, inductions: readonly Induction[]): boolean {
  const builder = new Builder(context.fn);
  let changed = false;
  for (const other of inductions) {
    if (other === counter || !isWorthMerging(counter, other)) continue;
    const { phi, start, step } = other;
    builder.before(phi);
    const ratio = step / counter.step;
    const scaled = (value: Value) => builder.binaryWith(Op.Mul, builder.resize(value, phi.type), ratio);
    const origin = builder.binary(Op.Sub, start, scaled(counter.start));
    context.replace(phi, builder.binary(Op.Add, origin, scaled(counter.phi)));
    changed = true;
  }
  return changed;
}

function isWorthMerging(counter: Induction, other: Induction): boolean {
  if (other.phi.type.size > counter.phi.type.size || other.step % counter.step !== 0) return false;
  if (counter.start === other.start) return counter.step === other.step || counter.start.op === Op.Const;
  if (counter.start.op !== Op.Const) return false;
  // A pointer that walks up beside a count that runs down reads better as it is.
  const isPlain = Math.abs(counter.start.imm) <= Math.abs(counter.step) && other.step / counter.step > 0;
  return isPlain || (other.start.op === Op.Const && counter.step === other.step);
}
