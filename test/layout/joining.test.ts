// The merging core, on graphs that are built by hand.
import { describe, expect, test } from "vitest";
import { baseSizeOf } from "../../src/layout/graph/forms.ts";
import { JoinColumn, LayoutGraph, Reason } from "../../src/layout/graph/graph.ts";
import { Hubs } from "../../src/layout/graph/hubs.ts";
import { periodOf } from "../../src/layout/graph/periods.ts";
import { Part } from "../../src/layout/graph/shape.ts";
import { Comparer } from "../../src/layout/joining/comparison.ts";
import { cutBridges } from "../../src/layout/joining/cuts.ts";
import { mergeFlows } from "../../src/layout/steps/merge-flows.ts";
import { shareMembers } from "../../src/layout/steps/share-members.ts";
import { Trait } from "../../src/layout/traits.ts";

class Sketch {
  graph = new LayoutGraph(8);
  functions = 0;

  constructor() {
    this.graph.touch(this.graph.addNode(Trait.Pointer)).isArea = true;
  }

  /** A pointer with accesses such as `0:8 8:4`, in a function of its own unless one is given. */
  node(accesses = "", witness = this.functions++) {
    const node = this.graph.addNode(Trait.Pointer);
    for (const access of accesses.split(" ").filter(Boolean)) {
      const [offset, size, stride = 0] = access.split(":").map(Number);
      const part = new Part(offset, size, stride, Trait.Firm | Trait.Read | Trait.Write, 1);
      part.witness = witness;
      this.graph.touch(node).observe(part);
    }
    return node;
  }

  /** Pointers with the same accesses, joined in a row. */
  row(count, accesses) {
    const nodes = Array.from({ length: count }, () => this.node(accesses));
    for (let index = 1; index < count; index++)
      this.graph.join(nodes[index - 1], nodes[index], Reason.Argument);
    return nodes;
  }

  pass(parameter, ...values) {
    for (const value of values) this.graph.link(parameter, value, true, Reason.Argument);
  }

  merge(foreign = []) {
    const { graph } = this;
    mergeFlows.run({ graph, hubs: new Hubs(graph, foreign), bodies: [], outsiders: [], hints: [] });
  }

  areOne(...nodes) {
    return new Set(nodes.map((node) => this.graph.find(node))).size === 1;
  }

  spell(node) {
    return this.graph
      .shapeOf(node)
      .parts.map(({ offset, size, support }) => `${offset}:${size}x${support}`)
      .join(" ");
  }
}

describe("a class", () => {
  test("counts each function once, and leaves its nodes' evidence as it was", () => {
    const sketch = new Sketch();
    const [first, second, third] = [sketch.node("0:8", 1), sketch.node("0:8 8:4", 1), sketch.node("0:8", 2)];
    sketch.graph.seal();
    sketch.graph.join(first, third, Reason.Choice);
    sketch.graph.join(first, second, Reason.Choice);
    sketch.graph.cut(() => false);
    expect(sketch.spell(first)).toBe("0:8x2 8:4x1");
    expect(sketch.graph.evidenceOf(first).parts).toMatchObject([{ offset: 0, support: 1 }]);
  });

  test.each([1, 2, 3, 4, 5])(
    "is after any cuts what the other joins alone would have made it (seed %i)",
    (seed) => {
      let state = seed;
      const below = (limit) => {
        state = (state * 48271) % 2147483647;
        return state % limit;
      };
      const [cut, spared] = [new Sketch(), new Sketch()];
      const nodes = Array.from({ length: 40 }, () => {
        const accesses = Array.from({ length: 1 + below(3) }, () => `${4 * below(12)}:${4 << below(2)}`).join(
          " ",
        );
        spared.node(accesses);
        return cut.node(accesses);
      });
      cut.graph.seal();
      for (let count = 0; count < 50; count++)
        cut.graph.join(nodes[below(40)], nodes[below(40)], Reason.Field);
      const { joins } = cut.graph;
      const isCut = Array.from({ length: joins.length }, () => below(3) === 0);
      for (let row = 0; row < joins.length; row++)
        if (!isCut[row])
          spared.graph.join(
            joins.get(row, JoinColumn.First),
            joins.get(row, JoinColumn.Second),
            Reason.Field,
          );
      cut.graph.cut((row) => isCut[row]);
      expect(nodes.map((node) => cut.spell(node))).toEqual(nodes.map((node) => spared.spell(node)));
    },
  );

  test("is cut between its large parts, and not before a leaf", () => {
    const sketch = new Sketch();
    const stars = ["0:8 8:4", "0:2 2:2"].map((accesses) =>
      Array.from({ length: 6 }, () => sketch.node(accesses)),
    );
    sketch.graph.seal();
    for (const [centre, ...leaves] of stars)
      for (const leaf of leaves) sketch.graph.join(centre, leaf, Reason.Argument);
    sketch.graph.join(stars[0][0], stars[1][0], Reason.FrameSlot);
    cutBridges(sketch.graph);
    expect(stars.map(([centre]) => sketch.spell(centre))).toEqual(["0:8x6 8:4x6", "0:2x6 2:2x6"]);
  });

  test("is an array only while its evidence repeats", () => {
    const sketch = new Sketch();
    const { graph } = sketch;
    const walker = sketch.node("0:8:8");
    const periodNow = () => periodOf(graph, graph.find(walker), graph.shapeOf(walker));
    expect(periodNow()).toBe(8);
    graph.join(walker, sketch.row(8, "0:8 8:4 12:4 16:8")[0], Reason.Argument);
    expect([periodNow(), sketch.spell(walker)]).toEqual([0, "0:8x9 8:4x8 12:4x8 16:8x8"]);
  });

  test("has a base where its objects differ, and none for one stray", () => {
    const sketch = new Sketch();
    const [[circle], [label]] = [
      sketch.row(9, "0:8 8:4 16:8 24:8 32:8"),
      sketch.row(9, "0:8 8:4 16:4 24:2 32:4"),
    ];
    sketch.graph.join(circle, sketch.node("16:4"), Reason.Argument);
    expect(baseSizeOf(sketch.graph.shapeOf(circle))).toBe(0);
    sketch.graph.join(circle, label, Reason.Argument);
    expect(baseSizeOf(sketch.graph.shapeOf(circle))).toBe(16);
  });
});

describe("merging", () => {
  test("joins a parameter with its arguments, and then what their fields hold", () => {
    const sketch = new Sketch();
    const [parameter, argument] = [sketch.node("0:4 8:8"), sketch.node("8:8 16:2")];
    const [loaded, stored] = [sketch.node("0:2 4:4"), sketch.node("4:4 8:8")];
    sketch.graph.touch(parameter).partAt(8, 8).addValue(loaded);
    sketch.graph.touch(argument).partAt(8, 8).addValue(stored);
    sketch.pass(parameter, argument);
    sketch.merge();
    expect([sketch.spell(parameter), sketch.spell(loaded)]).toEqual([
      "0:4x1 8:8x2 16:2x1",
      "0:2x1 4:4x2 8:8x1",
    ]);
    const { joins } = sketch.graph;
    expect([0, 1].map((row) => joins.get(row, JoinColumn.Reason))).toEqual([Reason.Argument, Reason.Field]);
  });

  test("keeps apart what meets only in a parameter that nothing reads", () => {
    const sketch = new Sketch();
    const types = ["0:8 8:4 12:4", "0:2 2:2 4:4", "0:4 8:8 16:8"].map((accesses) => sketch.row(6, accesses));
    sketch.pass(sketch.node(), ...types.map(([first]) => first));
    sketch.merge();
    expect(new Set(types.map(([first]) => sketch.graph.find(first))).size).toBe(3);
  });

  test("does not let a large class swallow a small one that it contradicts", () => {
    const sketch = new Sketch();
    const words = Array.from({ length: 40 }, (_, index) => `${8 * index}:8`).join(" ");
    const [[large], [small]] = [sketch.row(60, words), sketch.row(12, "0:8 8:4 12:4 16:2 18:2")];
    sketch.pass(large, small);
    sketch.merge();
    expect(sketch.areOne(large, small)).toBe(false);
  });
});

test("an import's parameter that takes several siblings is their base", () => {
  const sketch = new Sketch();
  const base = "0:8 24:4 32:8 40:8 48:4";
  const sink = sketch.row(20, `${base} 264:8 272:8 280:8 288:8 296:8`);
  const source = sketch.row(20, `${base} 264:8 304:8 312:8 320:8 328:8`);
  const [parameter, object] = [sketch.node(), sketch.node("32:8")];
  sketch.pass(parameter, ...sink, ...source, object);
  sketch.merge([parameter]);
  expect(sketch.areOne(sink[0], source[0])).toBe(false);
  expect([sink[0], source[0]].some((node) => sketch.areOne(node, parameter))).toBe(false);
});

test("a base that a few functions index makes no array of a field that many use", () => {
  const sketch = new Sketch();
  const [[object], stack] = [sketch.row(10, "0:8 8:8"), sketch.node("0:8:8 8:8")];
  const { graph } = sketch;
  graph.touch(object).base = stack;
  shareMembers.run({ graph });
  expect(graph.shapeOf(object).partAt(0, 8)).toMatchObject({ stride: 0, support: 10 });
});

test.each([
  [Trait.Float, Trait.Integer, true],
  [Trait.Float, Trait.Float, false],
  [Trait.Float | Trait.Integer, Trait.Integer, false],
])("a float conflicts with an integer, unless it is a union: %i, %i", (first, second, isConflict) => {
  const sketch = new Sketch();
  const comparer = new Comparer(sketch.graph);
  const [one, other] = [first, second].map((traits) => {
    const node = sketch.node("8:8");
    const part = sketch.graph.shapeOf(node).partAt(8, 8);
    part.traits |= traits;
    part.asNumber = 1;
    return comparer.profileOf(node);
  });
  expect(comparer.compare(one, other).isConflict).toBe(isConflict);
});
