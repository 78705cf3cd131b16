import fc from "fast-check";
import { expect, test } from "vitest";
import { equivalenceClasses } from "../../src/debug/types/partition.ts";

/** Numbers classes in order of first appearance. */
const canonical = (classes) => [...classes].map((each) => classes.indexOf(each));

function refineUntilStable(labels, successors) {
  let classes = canonical(labels);
  for (const _round of labels)
    classes = canonical(
      classes.map((own, node) => `${own} ${successors[node].map((next) => classes[next])}`),
    );
  return classes;
}

function classesOf(labels, successors) {
  const edges = { sources: [], slots: [], targets: [] };
  for (const [node, targets] of successors.entries())
    for (const [slot, target] of targets.entries()) {
      edges.sources.push(node);
      edges.slots.push(slot);
      edges.targets.push(target);
    }
  return equivalenceClasses(labels, edges);
}

test("agrees with plain refinement on random cyclic graphs", () => {
  const node = fc.tuple(fc.nat(2), fc.nat(), fc.nat());
  fc.assert(
    fc.property(fc.array(node, { maxLength: 40, size: "max" }), (nodes) => {
      const labels = nodes.map(([label]) => label);
      const successors = nodes.map(([label, ...targets]) =>
        targets.slice(0, label).map((each) => each % nodes.length),
      );
      expect(canonical(classesOf(labels, successors))).toEqual(refineUntilStable(labels, successors));
    }),
    { seed: 1, numRuns: 400 },
  );
});

test("tells apart the links of a chain that takes plain refinement a round for each", () => {
  const length = 100_000;
  const labels = Array.from({ length }, (_, node) => Number(node === length - 1));
  const successors = labels.map((isLast, node) => (isLast ? [] : [node + 1]));
  expect(new Set(classesOf(labels, successors)).size).toBe(length);
});
