import { expect, test } from "vitest";
import { IRContext } from "../../../src/ir/context.ts";
import { describeTree, randomGraph } from "../support/graphs.ts";
import { llvmRegions } from "../support/llvm-regions.ts";
import { seeds } from "../support/random.ts";

test("region trees equal LLVM's on 1,000 random graphs", () => {
  const functions = seeds(1000).map(randomGraph);
  const expected = llvmRegions(functions);
  expect(expected.filter((tree) => tree.length > 3).length).toBeGreaterThan(300);
  functions.forEach((fn, seed) => {
    expect(describeTree(new IRContext(fn).regions.root), `seed ${seed}`).toEqual(expected[seed]);
  });
});
