import { expect, test } from "vitest";
import { runSession } from "../../bench/edits/random-session.ts";
import { STRIPPED } from "./support.ts";

test.each([1, 2])("random edits, analyses, undos and git merges lose no name (seed %i)", (seed) => {
  const { steps, sightings, faults } = runSession(STRIPPED, seed, 50);
  expect(faults).toEqual([]);
  expect([...steps.keys()]).toEqual(expect.arrayContaining(["analyse", "git merge", "undo"]));
  expect(sightings).toBeGreaterThan(10);
});
