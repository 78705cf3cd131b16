import { expect, test } from "vitest";
import { fuzz } from "./fuzz.ts";
import { EXAMPLE } from "./support.ts";

test("a mutated file gives a model that verifies, or an error that names it", () => {
  const { clean, warned, refused } = fuzz(EXAMPLE, 500);
  expect(Math.min(clean, warned, refused)).toBeGreaterThan(0);
});
