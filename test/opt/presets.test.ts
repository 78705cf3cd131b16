import { expect, test } from "vitest";
import { Analyses } from "../../src/ir/context.ts";
import { jumpOnlyTo } from "../../src/ir/edges.ts";
import { PASSES } from "../../src/opt/passes/index.ts";
import { createPipeline, Pipeline } from "../../src/opt/pipeline.ts";
import { behaviourOf, INVENTED_MEMORY } from "../ir/support/behaviour.ts";
import { Random, seeds } from "../ir/support/random.ts";
import { randomFunction } from "../ir/support/random-function.ts";
import { parseFunction } from "../ir/support/text.ts";

function checkOnRandomFunction(pipeline, seed) {
  const fn = randomFunction(seed, [1, 1, 3, 8][seed % 4]);
  const behaviour = () => [0, 1, 2].map((world) => behaviourOf(fn, world));
  const before = behaviour();
  pipeline.audited().run(fn, { memory: INVENTED_MEMORY });
  expect(behaviour(), `seed ${seed}, ${pipeline.flags.join(" ")}`).toEqual(before);
}

test.each(["-O0", "-O", "-Os"])(
  "%s keeps random functions valid and their behaviour, and its claims hold",
  (preset) => {
    for (const seed of seeds(150))
      checkOnRandomFunction(createPipeline([preset]), seed + preset.length * 1e6);
  },
);

test("so do the passes in any order", () => {
  for (const seed of seeds(300)) {
    const random = new Random(seed);
    checkOnRandomFunction(new Pipeline(Array.from({ length: 6 }, () => random.pick(PASSES))), seed);
  }
});

test.each([
  ["it wrongly reports a change", () => true],
  ["it wrongly reports no change", ({ fn }) => fn.blocks.push(...fn.blocks.splice(1, 1)) < 0],
  ["it leaves the block order stale", ({ fn }) => !jumpOnlyTo(fn.entry, fn.blocks[2])],
  ["operand 1 has been deleted", (context) => context.kill(context.fn.entry.first) !== null],
])("the audit notices that %s", (message, run) => {
  const fn = parseFunction(`function f(%x:bool) {
    b0: %c:bool = not %x
      branch %c, b1, b2
    b1: trap
    b2: return
  }`);
  const pipeline = new Pipeline([{ name: "liar", summary: "", preserves: Analyses.ControlFlow, run }]);
  expect(() => pipeline.audited().run(fn)).toThrow(new RegExp(`^liar on f: .*${message}`));
});
