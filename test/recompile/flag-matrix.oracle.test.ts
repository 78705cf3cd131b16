// A sample of `npm run bench -- csmith`.
import { expect, test } from "vitest";
import { tryCsmith } from "../../bench/recompilation/csmith.ts";
import { cellOf, ROW_NAMES } from "../../bench/recompilation/flag-matrix.ts";
import { scratch } from "../support/programs.ts";

const SEEDS = ROW_NAMES.map((_, index) => index + 1);

test.each(SEEDS.map((seed) => ({ seed, ...cellOf(seed) })))(
  "Csmith program $seed from $build prints its checksum",
  ({ seed, build, types }) => {
    const { verdict, detail } = tryCsmith(seed, scratch(), { build, types });
    expect(verdict, detail).toBe("same");
  },
);
