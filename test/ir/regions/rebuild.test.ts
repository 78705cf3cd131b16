import { expect, test } from "vitest";
import { IRContext } from "../../../src/ir/context.ts";
import { describeTree, functionOf, link, randomGraph } from "../support/graphs.ts";
import { Random, seeds } from "../support/random.ts";

const ids = (blocks) => blocks.map(({ id }) => id).sort();

function describe({ fn, regions, loops }) {
  return {
    tree: describeTree(regions.root),
    owners: fn.blocks.map((block) => [regions.regionOf(block)?.entry.id, regions.regionOf(block)?.exit?.id]),
    ownBlocks: regions.root
      .subtree()
      .map((region) => `${region.entry.id} ${region.exit?.id} ${ids(region.ownBlocks)}`)
      .sort(),
    innermost: fn.blocks.map((block) => loops.loopOf(block)?.header.id),
    loops: loops.all
      .map((loop) => {
        const inner = ids(loop.children.map(({ header }) => header));
        return [
          loop.header.id,
          loop.parent?.header.id,
          loop.depth,
          inner,
          ids(loop.latches),
          ids(loop.blocks),
        ].join(" / ");
      })
      .sort(),
  };
}

/** Mostly keeps to the region, and sometimes breaks out of it. */
function change(fn, region, random) {
  const inside = region.blocks();
  const block = random.pick(inside);
  const target = () => random.pick(random.chance(8) ? fn.blocks.slice(1) : [...inside, region.exit]);
  const through = (...targets) => {
    const added = fn.addBlock();
    link(fn, added, targets);
    return added;
  };
  const { successors } = block;
  const choices = [
    () => [random.pick(successors)],
    () => [...successors, target()],
    () => [through(...successors), through(...successors)],
    () => [through(block, ...successors)],
    () => (random.chance(20) ? [] : [target()]),
  ];
  link(fn, block, random.pick(choices)());
}

test("a local rebuild of regions and loops equals a full one", () => {
  let local = 0;
  for (const seed of seeds(500)) {
    const random = new Random(seed);
    const fn = randomGraph(seed);
    const context = new IRContext(fn);
    for (let round = 0; round < 5; round++) {
      const { regions, loops } = context;
      const candidates = regions.root.subtree().slice(1);
      if (candidates.length === 0) break;
      const region = random.pick(candidates);
      change(fn, region, random);
      context.regionChanged(region);
      expect(region.isDeleted).toBe(true);
      if (context.regions === regions && context.loops === loops) local++;
      expect(describe(context), `seed ${seed}, round ${round}`).toEqual(describe(new IRContext(fn)));
    }
  }
  expect(local).toBeGreaterThan(1000);
});

test("a change leaves the regions and loops beside it as they were", () => {
  const fn = functionOf([[1], [2, 3], [3], [4, 5], [3], []]);
  const context = new IRContext(fn);
  const [conditional, repeated] = context.regions.root.children;
  const [loop] = context.loops.all;
  link(fn, fn.blocks[1], [fn.blocks[3]]);
  context.regionChanged(conditional);
  expect(context.regions.root.children).toHaveLength(1);
  expect(context.regions.root.children[0]).toBe(repeated);
  expect(context.loops.all[0]).toBe(loop);
});
