import { expect, test } from "vitest";
import { IRContext } from "../../../src/ir/context.ts";
import { Op } from "../../../src/ir/opcodes.ts";
import { regionShapeOf } from "../../../src/ir/regions/shape.ts";
import { overRegions } from "../../../src/opt/region-pass.ts";
import { filterRegions } from "../../../src/support/region-filters.ts";
import { functionOf, link, randomGraph } from "../support/graphs.ts";
import { seeds } from "../support/random.ts";

const select = (root, filters) => filterRegions(root.subtree(), (block) => block.instructions(), filters);
const isSwitch = ({ op }) => op === Op.Switch;
const isLoop = (region) => regionShapeOf(region).kind === "loop";

/** Each filter, with the same question asked the slow way. */
const FILTERS = [
  [{ instruction: isSwitch }, (region) => region.blocks().some((block) => isSwitch(block.terminator))],
  [
    { quantifier: "every", block: ({ id }) => id % 5 > 0 },
    (region) => region.blocks().every(({ id }) => id % 5 > 0),
  ],
  [{ region: isLoop }, isLoop],
  [
    { region: (region, _, matches) => isLoop(region) || region.children.some(matches) },
    (region) => region.subtree().some(isLoop),
  ],
];

test("filters streamed together select what each would alone", () => {
  for (const seed of seeds(200)) {
    const { root } = new IRContext(randomGraph(seed)).regions;
    for (const [index, [, matches]] of FILTERS.entries()) {
      const all = root.subtree().reverse().filter(matches);
      const holds = (outer, inner) => outer !== inner && outer.subtree().includes(inner);
      const places = (regions) => regions.map((region) => all.indexOf(region));
      const selected = (selection) =>
        places(
          select(
            root,
            FILTERS.map(([filter]) => ({ ...filter, selection })),
          )[index],
        );
      expect(selected("all")).toEqual(places(all));
      expect(selected("maximal")).toEqual(
        places(all.filter((inner) => !all.some((outer) => holds(outer, inner)))),
      );
      expect(selected("minimal")).toEqual(
        places(all.filter((outer) => !all.some((inner) => holds(outer, inner)))),
      );
    }
  }
});

test("a filter sees each instruction at most once", () => {
  const fn = randomGraph(7);
  const seen = [];
  select(new IRContext(fn).regions.root, [{ instruction: ({ id }) => seen.push(id) < 0 }]);
  expect(seen.length).toBeGreaterThan(3);
  expect(new Set(seen).size).toBe(seen.length);
});

test("a region pass gets only its regions, innermost first, and none that a change has deleted", () => {
  const visit = (runOnRegion) => {
    const context = new IRContext(functionOf([[1], [2, 5], [3, 4], [4], [5], [6, 7], [5], []]));
    const visited = [];
    const changed = overRegions({
      name: "test",
      summary: "",
      mayApply: () => true,
      filter: { region: (region) => regionShapeOf(region).kind === "if" },
      runOnRegion: (region) => visited.push(region.entry.id) > 0 && runOnRegion(region, context.fn),
    }).run(context);
    return { visited, changed };
  };
  expect(visit(() => false)).toEqual({ visited: [2, 1], changed: false });
  const breakOut = ({ entry }, fn) => {
    link(fn, entry, [fn.blocks[5]]);
    return true;
  };
  expect(visit(breakOut)).toEqual({ visited: [2], changed: true });
});
