// Discovers, lifts and optimises every function of a binary, and prints what each phase took.
import { Binary } from "../../generated/typescript/model.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { discoverySteps } from "../../src/discover/steps.ts";
import { Program } from "../../src/machine/program.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { BinaryFile } from "../../src/project/binary-file.ts";
import { StepManager } from "../../src/steps/index.ts";
import { fromMetaAddress } from "../../src/support/address.ts";

const phases = { discovery: 0, lifting: 0, passes: 0 };

function timed<Result>(phase: keyof typeof phases, work: () => Result): Result {
  const started = performance.now();
  const result = work();
  phases[phase] += (performance.now() - started) / 1000;
  return result;
}

const { platform } = new BinaryFile(process.argv[2]);
const model = new Binary();
const options = { debugInfo: false, debugDirectories: [], warn: console.error };
timed("discovery", () =>
  new StepManager([...importSteps(platform, options), ...discoverySteps(platform, options)]).run(model),
);
const program = new Program(model, platform);
const pipeline = createPipeline(["-O"]);
for (const { entry, failure } of model.functions) {
  if (failure) continue;
  const fn = timed("lifting", () => program.lift(fromMetaAddress(entry)));
  timed("passes", () => pipeline.run(fn, { memory: program }));
}
console.log(JSON.stringify({ ...phases, megabytes: process.resourceUsage().maxRSS / 1024 }));
