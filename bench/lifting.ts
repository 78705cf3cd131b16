// How much of the corpus lifts, how much of that is intrinsics, and what lifting costs.

import { Op } from "../src/ir/opcodes.ts";
import { readCode } from "../src/machine/blocks.ts";
import { FunctionFacts } from "../src/machine/facts.ts";
import { LiftError } from "../src/machine/lift-error.ts";
import { Program } from "../src/machine/program.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { Project } from "../src/project/project.ts";
import { CORE, corpus, LARGE } from "./support/corpus.ts";
import type { Table } from "./support/table.ts";

function measure(name: string): (string | number)[] {
  const { binary } = corpus(name);
  const project = Project.analyzeSync(binary, { debugInfo: false });
  project.close();
  const program = new Program(project.model, openPlatform(binary));
  let [lifted, instructions, intrinsics, milliseconds] = [0, 0, 0, 0];
  for (const entity of project.model.functions) {
    const facts = new FunctionFacts(entity);
    try {
      const started = performance.now();
      const fn = program.lift(facts.entry);
      milliseconds += performance.now() - started;
      const unmodelled = fn.blocks.flatMap((block) =>
        block.instructions().filter(({ op }) => op === Op.Intrinsic),
      );
      intrinsics += new Set(unmodelled.map(({ address }) => address)).size;
      for (const block of readCode(program, facts).blocks) instructions += block.instructions.length;
      lifted++;
    } catch (error) {
      if (!(error instanceof LiftError)) throw error;
      console.error(`${name}: ${entity.entry}: ${error.message}`);
    }
  }
  const { length } = project.model.functions;
  const perInstruction = (1000 * milliseconds) / instructions;
  return [
    name,
    length,
    (100 * lifted) / length,
    instructions,
    (100 * intrinsics) / instructions,
    perInstruction,
  ];
}

export default async function lifting(): Promise<Table[]> {
  const columns = ["Binary", "Functions", "Lifted, %", "Instructions", "Intrinsics, %", "µs an instruction"];
  return [
    {
      title: "Lifting, on one core",
      columns,
      rows: [...CORE, ...LARGE, "lua-arm64"].map(measure),
    },
  ];
}
