import type { Block } from "../ir/block.ts";
import { Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";

export function phisOf(blocks: readonly Block[]): Value[] {
  const phis: Value[] = [];
  for (const block of blocks)
    for (let phi = block.first; phi !== null && phi.op === Op.Phi; phi = phi.next) phis.push(phi);
  return phis;
}

/** Groups phis with those of them that they feed or are fed by. A group is roughly a source variable. */
export function phiWebs(phis: readonly Value[]): Value[][] {
  const indexOf = new Map(phis.map((phi, index) => [phi, index]));
  const leaders = phis.map((_, index) => index);
  const find = (start: number): number => {
    let index = start;
    while (leaders[index] !== index) {
      leaders[index] = leaders[leaders[index]];
      index = leaders[index];
    }
    return index;
  };
  phis.forEach((phi, index) => {
    for (const operand of phi.operands) {
      const other = operand.op === Op.Phi ? indexOf.get(operand) : undefined;
      if (other !== undefined) leaders[find(other)] = find(index);
    }
  });
  const webs: Value[][] = [];
  const webOf: (Value[] | undefined)[] = new Array(phis.length);
  phis.forEach((phi, index) => {
    const leader = find(index);
    const web = webOf[leader] ?? [];
    if (web.length === 0) webs.push(web);
    webOf[leader] = web;
    web.push(phi);
  });
  return webs;
}
