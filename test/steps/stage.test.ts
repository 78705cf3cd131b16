import { expect, test } from "vitest";
import { bindStages, Handover } from "../../src/steps/stage.ts";

const WORD = new Handover();
const stages = () =>
  bindStages(
    [
      {
        name: "read",
        gives: WORD,
        run: (model, suffix) => ({ changed: false, output: model.word + suffix }),
      },
      { name: "write", takes: WORD, run: (model, _, word) => ({ changed: model.written.push(word) > 0 }) },
    ],
    "!",
  );

test("each model gets what was made from it, even if the runs overlap", () => {
  const models = ["a", "b"].map((word) => ({ word, written: [] }));
  for (const step of stages()) for (const model of models) step.run(model);
  expect(models.map(({ written }) => written)).toEqual([["a!"], ["b!"]]);
});

test("a stage uses up what it takes, and does nothing without it", () => {
  const [read, write] = stages();
  const model = { word: "a", written: [] };
  expect(write.run(model)).toBe(false);
  read.run(model);
  expect([write.run(model), write.run(model), read.outputFor(model)]).toEqual([true, false, undefined]);
});
