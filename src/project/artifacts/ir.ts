import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import { attempt, type Outcome } from "../../decompile/index.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import type { IRContext } from "../../ir/context.ts";
import { printIR } from "../../ir/text/print.ts";
import type { Program } from "../../machine/program.ts";
import { createPipeline } from "../../opt/pipeline.ts";
import { type Address, formatAddress, fromMetaAddress } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { ArtifactRequest, FunctionJob, Producer } from "./producer.ts";

/** A job on optimised IR. Its options are the pipeline's flags. */
export type IrJob<Result> = FunctionJob<readonly string[], Outcome<Result>>;

/** A function's own name or, if it has none, the one that its C has. */
export function nameOf(program: Program, entity: ModelFunction): string {
  return entity.name || Symbols.of(program).table.names.of(entity);
}

/** Lifts and optimises a function, and gives what `read` makes of it, or why it cannot be lifted. */
export function readIr<Result>(
  program: Program,
  entry: Address,
  flags: readonly string[],
  read: (context: IRContext) => Result,
): ReturnType<IrJob<Result>> {
  return attempt(() => {
    const fn = program.lift(entry);
    fn.name = nameOf(program, present(program.functionAt(entry)));
    return read(program.optimise(fn, createPipeline(flags)));
  });
}

/** Runs a job on each function of a request, and warns of each failure. */
export function mapIr<Result>({ functions, options, map, warn }: ArtifactRequest, job: IrJob<Result>) {
  const entries = functions.map(({ entry }) => fromMetaAddress(entry));
  const outcomes = map(job, entries, createPipeline(options.optimisation).flags);
  outcomes.forEach((outcome, index) => {
    if ("failure" in outcome) warn(describeFailure(functions[index], outcome.failure));
  });
  return outcomes;
}

export function describeFailure({ name, address }: ModelFunction, failure: string): string {
  return `${name ? JSON.stringify(name) : formatAddress(address)} cannot be lifted: ${failure}`;
}

export const irJob: IrJob<string> = (program, entry, flags) =>
  readIr(program, entry, flags, ({ fn }) => printIR(fn));

export const produceIr: Producer = (request) => {
  const texts = mapIr(request, irJob).map((outcome, index) =>
    "result" in outcome
      ? outcome.result
      : `; ${describeFailure(request.functions[index], outcome.failure).replace(/\s/g, " ")}\n`,
  );
  return { text: texts.join("\n") };
};
