// A sample of `npm run bench -- csmith`.
import { expect, test } from "vitest";
import { tryCsmith } from "../../../bench/recompilation/csmith.ts";
import { cellOf } from "../../../bench/recompilation/flag-matrix.ts";
import { scratch } from "../../support/programs.ts";

const SEEDS = [1, 2, 5, 6, 7, 8, 9, 10, 11, 12];

test.each(SEEDS.map((seed) => ({ seed, ...cellOf(seed) })))(
  "Csmith program $seed from $build prints its checksum",
  ({ seed, build, types }) => {
    const { verdict, detail } = tryCsmith(seed, scratch(), { build, types });
    expect(verdict, detail).toBe("same");
  },
);
