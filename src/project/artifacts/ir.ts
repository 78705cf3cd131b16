import { printFunction } from "../../ir/text/print.ts";
import { LiftError } from "../../lift/lift-error.ts";
import { createPipeline } from "../../opt/pipeline.ts";
import { fromMetaAddress } from "../../support/address.ts";
import type { FunctionJob, Producer } from "./producer.ts";

export const irJob: FunctionJob<readonly string[], { text: string } | { failure: string }> = (
  program,
  entry,
  flags,
) => {
  try {
    return { text: printFunction(createPipeline(flags).run(program.lift(entry), { memory: program }).fn) };
  } catch (error) {
    if (error instanceof LiftError) return { failure: error.message };
    throw error;
  }
};

export const produceIr: Producer = ({ functions, options, map, warn }) => {
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const texts = map(irJob, entries, createPipeline(options.optimisation).flags).map((result, index) => {
    if ("text" in result) return result.text;
    const message = `${JSON.stringify(functions[index].name)} cannot be lifted: ${result.failure}`;
    warn(message);
    return `; ${message}\n`;
  });
  return { text: texts.join("\n") };
};
