// Functions that are only control flow.
import type { Block } from "../../../src/ir/block.ts";
import { Builder } from "../../../src/ir/builder.ts";
import { IRFunction } from "../../../src/ir/function.ts";
import type { Region } from "../../../src/ir/regions/region.ts";
import { BOOL, I32 } from "../../../src/ir/types.ts";
import { Random } from "./random.ts";

/** Block `i` leads to `successors[i]`. Its ID is `i`. */
export function functionOf(successors: readonly (readonly number[])[]): IRFunction {
  const fn = new IRFunction("graph");
  fn.addParameter(BOOL);
  fn.addParameter(I32);
  const blocks = successors.map(() => fn.addBlock());
  for (const block of blocks)
    link(
      fn,
      block,
      successors[block.id].map((target) => blocks[target]),
    );
  return fn;
}

/** Gives a block these successors, in place of any that it has. */
export function link(fn: IRFunction, block: Block, wanted: readonly Block[]): void {
  if (block.last) block.remove(block.last);
  for (const target of block.successors.splice(0)) target.removePredecessor(block);
  const [first, ...rest] = new Set(wanted);
  const builder = new Builder(fn).atEnd(block);
  if (first === undefined) builder.return([]);
  else if (rest.length <= 1) builder.branch(fn.parameters[0], first, rest[0] ?? first);
  else builder.switch(fn.parameters[1], first, [...rest.keys()], rest);
}

/** Nested structured code, spoiled by a few stray edges, early returns and endless loops. */
export function randomGraph(seed: number): IRFunction {
  const random = new Random(seed);
  const successors = [[1], [2], []];
  const add = (...targets: number[]) => successors.push(targets) - 1;
  for (let count = 1 + random.below(10); count > 0; count--) {
    const block = 1 + random.below(successors.length - 1);
    const rest = add(...successors[block]);
    successors[block] = random.pick([
      () => [rest],
      () => [add(rest), rest],
      () => [add(rest), add(rest)],
      () => [add(block), rest],
      () => [add(block, rest)],
      () => [add(rest), add(rest), add(rest)],
    ])();
  }
  for (let count = random.pick([0, 0, 1, 1, 2, 6]); count > 0; count--) {
    const targets = successors[1 + random.below(successors.length - 1)];
    if (random.chance(25)) targets.pop();
    if (random.chance(85)) targets.push(1 + random.below(successors.length - 1));
  }
  return functionOf(successors);
}

/** Each region with its parent, as sorted lines. */
export function describeTree(root: Region): string[] {
  const name = (region: Region | null) =>
    region ? `b${region.entry.id} => ${region.exit ? `b${region.exit.id}` : "end"}` : "none";
  return root
    .subtree()
    .map((region) => `${name(region)} in ${name(region.parent)}`)
    .sort();
}
