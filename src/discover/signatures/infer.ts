// Infers the signatures of all functions and calls together: scans their code, then runs the table of passes.
import { type RunOptions, StepManager } from "../../steps/index.ts";
import { reasonFor } from "../../support/containment.ts";
import type { CodeMap } from "../flow/code-map.ts";
import { CallGraph, type Declaration, type Declarations } from "./call-graph.ts";
import type { Contract } from "./contract.ts";
import { DemandLog, RegisterDemand } from "./demand.ts";
import { readGoFrames } from "./go-frames.ts";
import { ValueOrigins } from "./origins.ts";
import { CAUTIOUS_PASSES, GUESSING_PASSES, type SignaturePass } from "./passes.ts";
import { passingOf } from "./places.ts";
import { scan } from "./scan.ts";
import { namedRegisters } from "./variadic-frames.ts";

/** What the passes work on. */
export interface SignatureInference {
  readonly program: CallGraph;
  readonly origins: ValueOrigins;
  readonly log: DemandLog;
}

/** A pass counts as a change if some value is needed further after it. */
function scheduleOf(passes: readonly SignaturePass[]): StepManager<SignatureInference> {
  return new StepManager(
    passes.map(({ name, after, confidence, refreshesOrigins, run }) => ({
      name,
      dependencies: Object.keys(after),
      run({ program, origins, log }: SignatureInference) {
        const { changes } = log;
        const demand = new RegisterDemand(program, log, confidence);
        if (refreshesOrigins) origins.refresh(changes);
        run(program, origins, demand);
        demand.settle();
        return log.changes > changes;
      },
    })),
  );
}

const GUESSING = scheduleOf(GUESSING_PASSES);
const CAUTIOUS = scheduleOf(CAUTIOUS_PASSES);

export function inferSignatures(
  code: CodeMap,
  declarations: Declarations,
  watch?: RunOptions<SignatureInference>,
): SignatureInference {
  const program = new CallGraph(code, declarations);
  for (const contract of program.contracts) {
    const { routine, slots } = contract;
    declare(contract, routine && declarations.of(routine, slots));
    contract.symbol = routine && declarations.symbolOf(routine, slots);
    if (contract.symbol?.result)
      contract.statedResults = passingOf(contract.symbol.readings[0].places, slots).results;
  }
  if (!scanAll(program)) return inferSignatures(code, declarations, watch);
  readGoFrames(program);
  for (const contract of program.functions)
    if (contract.goFrame === undefined) contract.named ??= namedRegisters(contract, program.graph);
  const inference = { program, origins: new ValueOrigins(program), log: new DemandLog() };
  GUESSING.run(inference, watch);
  return inference;
}

/** Goes on from the best guess to all that could pass, and changes the contracts to say that. */
export function beCautious(inference: SignatureInference, watch?: RunOptions<SignatureInference>): void {
  CAUTIOUS.run(inference, watch);
}

/** False if a scan failed. Its body then has a `failure`, and the graph, which holds half of it, is useless. */
function scanAll(program: CallGraph): boolean {
  let isWhole = true;
  for (const [index, { routine }] of program.functions.entries()) {
    const body = routine?.body;
    if (body === undefined || body.failure) continue;
    try {
      scan(program, index, body);
    } catch (error) {
      body.failure = reasonFor(error);
      isWhole = false;
    }
  }
  return isWhole;
}

function declare(contract: Contract, declaration: Declaration | undefined): void {
  contract.declared = declaration?.passing;
  contract.trustsSizes = declaration?.isFromCompiler === true;
  contract.isPlaceInDoubt =
    declaration?.isDisputed === true && contract.slots.convention.alignsPairs === true;
  contract.floatStackResults = declaration?.passing?.floatStackResults ?? 0;
  contract.named =
    declaration?.isVariadic && declaration.passing
      ? contract.slots.countsIn(declaration.passing.arguments)
      : undefined;
}
