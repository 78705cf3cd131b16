import { discoverySteps } from "../../src/discover/steps.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { printIR } from "../../src/ir/text/print.ts";
import { describeProblems, verifyFunction } from "../../src/ir/verify.ts";
import { Program } from "../../src/machine/program.ts";
import { importFile } from "../debug/support.ts";

export function programOf(path) {
  const { platform, model } = importFile(path, { debugInfo: false });
  for (const step of discoverySteps(platform, { warn() {} })) step.run(model);
  return new Program(model, platform);
}

/** A function's verified IR, with its instructions and its text. */
export function liftNamed(program, name) {
  const fn = program.lift(Number(program.model.functions.named(name).address));
  const problems = describeProblems(fn, verifyFunction(fn));
  if (problems.length > 0) throw new Error(problems.join("\n"));
  const instructions = fn.blocks.flatMap((block) => block.instructions());
  const all = (op) => instructions.filter((instruction) => instruction.op === op);
  const intrinsics = all(Op.Intrinsic).map(({ name }) => name);
  return { fn, all, intrinsics, text: printIR(fn, { addresses: false }) };
}
