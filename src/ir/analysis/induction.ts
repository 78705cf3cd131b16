import type { Value } from "../value.ts";
import { hasOffset } from "./addresses.ts";

/** A phi that is `start` on one edge, and grows by `step` on all the others. */
export interface Induction {
  readonly phi: Value;
  readonly start: Value;
  readonly entryEdge: number;
  readonly step: number;
}

export function inductionOf(phi: Value): Induction | undefined {
  let entryEdge = -1;
  let step = 0;
  for (let edge = 0; edge < phi.operands.length; edge++) {
    const input = phi.operands[edge];
    if (hasOffset(input) && input.operands[0] === phi) {
      if (step !== 0 && step !== input.operands[1].imm) return undefined;
      step = input.operands[1].imm;
    } else if (entryEdge >= 0) return undefined;
    else entryEdge = edge;
  }
  return step === 0 || entryEdge < 0 ? undefined : { phi, start: phi.operands[entryEdge], entryEdge, step };
}
