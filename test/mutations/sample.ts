import { expect } from "vitest";
import { attempt } from "../../bench/mutations/trial.ts";
import { scratch } from "../support/programs.ts";

/** Runs the first tenth of the seeds that the benchmark runs. */
export function expectSoundSample(kind, binaries) {
  const trial = kind.prepare({ binaries, folder: scratch() });
  const outcomes = Array.from({ length: kind.cases / 10 }, (_, seed) => ({ seed, ...attempt(trial, seed) }));
  expect(outcomes.filter(({ end }) => end === "fault" || end === "contained")).toEqual([]);
  expect(outcomes.filter(({ end }) => end === "result").length).toBeGreaterThan(outcomes.length / 20);
}
