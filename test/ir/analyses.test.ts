import { expect, test } from "vitest";
import { IRContext } from "../../src/ir/context.ts";
import { functionOf, randomGraph } from "./support/graphs.ts";
import { seeds } from "./support/random.ts";

function reached(starts, avoided, edges = "successors") {
  const blocks = new Set(starts.filter((block) => block !== avoided));
  for (const block of blocks) for (const next of block[edges]) if (next !== avoided) blocks.add(next);
  return blocks;
}

test("a block dominates those that cannot be reached without it, and likewise backwards", () => {
  for (const seed of seeds(200)) {
    const { fn, cfg, dominators, postDominators } = new IRContext(randomGraph(seed));
    const exits = cfg.order.filter((block) => block.successors.length === 0);
    const wrong = cfg.order.flatMap((above) => {
      const without = reached([fn.entry], above);
      const backwards = reached(exits, above, "predecessors");
      return cfg.order.filter(
        (below) =>
          dominators.dominates(above, below) === without.has(below) ||
          (!postDominators.hasEndlessLoop && postDominators.dominates(above, below) === backwards.has(below)),
      );
    });
    expect(wrong.length, `seed ${seed}`).toBe(0);
  }
});

test("a loop is its header and the blocks that reach a latch without passing it", () => {
  for (const seed of seeds(200)) {
    const { cfg, loops } = new IRContext(randomGraph(seed));
    for (const loop of loops.all) {
      const body = reached(loop.latches, loop.header, "predecessors").add(loop.header);
      const ids = (keep) => cfg.order.filter(keep).map(({ id }) => id);
      expect(loop.blocks.map(({ id }) => id)).toEqual(ids((block) => body.has(block)));
      expect(ids((block) => loops.contains(loop, block))).toEqual(ids((block) => body.has(block)));
    }
  }
});

test("the structured order keeps loops together, and goes backwards only to their headers", () => {
  for (const seed of seeds(300)) {
    const { cfg, loops, dominators, structuredOrder } = new IRContext(randomGraph(seed));
    const backwards = (order) =>
      order.flatMap((source, index) =>
        source.successors.filter(
          (target) => order.indexOf(target) <= index && !dominators.dominates(target, source),
        ),
      );
    expect(structuredOrder.length).toBe(cfg.order.length);
    const isReducible = backwards(cfg.order).length === 0;
    if (!isReducible) continue;
    expect(backwards(structuredOrder).length, `seed ${seed}`).toBe(0);
    for (const { header, blocks } of loops.all) {
      const last = Math.max(...blocks.map((block) => structuredOrder.indexOf(block)));
      expect(last - structuredOrder.indexOf(header), `seed ${seed}`).toBe(blocks.length - 1);
    }
  }
});

test("a chain of 50,000 branches needs no deep recursion", () => {
  const length = 50_000;
  const context = new IRContext(
    functionOf(
      Array.from({ length: length + 1 }, (_, index) =>
        index === length ? [] : index % 2 ? [index + 1] : [index + 1, index + 2],
      ),
    ),
  );
  expect(context.regions.root.children.length).toBe(length / 2);
  expect(context.structuredOrder.length).toBe(length + 1);
});
