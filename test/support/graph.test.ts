import fc from "fast-check";
import { expect, test } from "vitest";
import { firstVisits, postorder } from "../../src/support/graph.ts";
import { lastIndexAtMost } from "../../src/support/search.ts";

test("binary search agrees with a scan", () => {
  const agrees = (numbers, limit) => {
    const sorted = numbers.toSorted((a, b) => a - b);
    expect(lastIndexAtMost(sorted, limit)).toBe(sorted.findLastIndex((each) => each <= limit));
  };
  fc.assert(fc.property(fc.array(fc.nat(20)), fc.integer({ min: -1, max: 21 }), agrees), { seed: 1 });
});

test("the postorder is that of a recursive search", () => {
  const agrees = (edges) => {
    const [seen, expected] = [new Set(), []];
    const visit = (node) => {
      seen.add(node);
      for (const target of edges[node]) if (!seen.has(target)) visit(target);
      expected.push(node);
    };
    visit(0);
    const enter = firstVisits(new Uint8Array(8), Number);
    expect(postorder(0, (node, index) => edges[node][index], enter)).toEqual(expected);
  };
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 });
  fc.assert(fc.property(graphs, agrees), { seed: 1 });
});
