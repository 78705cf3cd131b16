import { expect, test } from "vitest";
import { BINARY_KINDS } from "../../bench/mutations/binary-kinds.ts";
import { EXAMPLES } from "../../bench/mutations/builds.ts";
import { TEXT_KINDS } from "../../bench/mutations/text-kinds.ts";
import { attempt, strictly } from "../../bench/mutations/trial.ts";
import { reasonFor } from "../../src/support/containment.ts";
import { InputError } from "../../src/support/errors.ts";
import { expectSoundSample } from "./sample.ts";

test.each([...BINARY_KINDS, ...TEXT_KINDS])("$name: a mutation gives a result or a clear error", (kind) =>
  expectSoundSample(kind, EXAMPLES),
);

test("bugs are told from clear errors, even where they only gave a warning", () => {
  const refuse = () => {
    throw new InputError("bad");
  };
  const trials = [
    (_, warn) => warn(reasonFor(new InputError("bad"))),
    refuse,
    (_, warn) => warn(reasonFor(new TypeError("bug"))),
    () => BigInt(0.5),
    () => strictly(refuse),
  ];
  expect(trials.map((trial) => attempt(trial, 0).end)).toEqual([
    "result",
    "error",
    "contained",
    "fault",
    "fault",
  ]);
});
