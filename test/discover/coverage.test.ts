import fc from "fast-check";
import { expect, test } from "vitest";
import { Coverage } from "../../src/discover/flow/coverage.ts";

test("a search by pages finds what one by bytes does", () => {
  const region = { start: 1000, end: 21_000 };
  const ranges = fc.array(fc.tuple(fc.nat(22_000), fc.nat(5000)), { maxLength: 4 });
  const from = fc.integer({ min: region.start, max: region.end });
  const agrees = fc.property(ranges, from, fc.boolean(), (marked, address, isCovered) => {
    const coverage = new Coverage(region);
    for (const [start, size] of marked) coverage.mark(start, start + size);
    const covers = (at) => marked.some(([start, size]) => start <= at && at < start + size);
    let expected = address;
    while (expected < region.end && covers(expected) !== isCovered) expected++;
    expect(coverage.find(address, isCovered)).toBe(expected);
  });
  fc.assert(agrees, { seed: 1, numRuns: 300 });
});
