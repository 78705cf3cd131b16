// Infers the signatures of all functions and calls together. Evidence is taken strongest first, and each
// kind is followed through the whole program before the next is weighed.
import { RegisterSet } from "../../abi/register-set.ts";
import { reasonFor } from "../../support/containment.ts";
import type { CodeMap } from "../flow/code-map.ts";
import type { Routine } from "../flow/routine.ts";
import {
  addIgnoredArguments,
  addIntendedArguments,
  addPossibleArguments,
  findProvided,
  lacksValue,
  supposedVectors,
} from "./arguments.ts";
import { CallGraph } from "./call-graph.ts";
import { addConceivableValues } from "./caution.ts";
import type { Contract, Passing } from "./contract.ts";
import { Demand } from "./demand.ts";
import { Origins } from "./origins.ts";
import {
  addUnusedResults,
  dropSurplusResults,
  findOffers,
  maskOf,
  shareFloatStackResults,
} from "./results.ts";
import { scan } from "./scan.ts";
import type { Slots } from "./slots.ts";
import { addOwnStackArguments, splitSharedWords } from "./stack-arguments.ts";
import { Kind } from "./value-graph.ts";
import { addVariadicCalls } from "./variadic-calls.ts";

/** What a prototype says of a function. */
export interface Declaration {
  /** Absent if the code alone must tell. */
  readonly passing: Passing | undefined;
  readonly isVariadic: boolean;
  readonly isFromCompiler: boolean;
  /** The registers that it keeps, beyond those that the convention says. */
  readonly keeps: RegisterSet;
}

export interface Inference {
  readonly program: CallGraph;
  /** Goes on from the best guess to all that could pass, and changes the contracts to say that. */
  beCautious(): void;
}

export function inferSignatures(
  code: CodeMap,
  declarationOf: (routine: Routine, slots: Slots) => Declaration | undefined,
): Inference {
  const program = new CallGraph(code);
  for (const contract of program.contracts)
    declare(program.slots, contract, contract.routine && declarationOf(contract.routine, program.slots));
  if (!scanAll(program)) return inferSignatures(code, declarationOf);
  for (const contract of program.functions)
    contract.named ??= contract.code?.frame.namedRegisters(program.slots);

  const demand = new Demand(program);
  const origins = new Origins(program);
  let refreshedAt = -1;
  const refreshOrigins = () => {
    if (refreshedAt === demand.changes) return;
    refreshedAt = demand.changes;
    for (const contract of program.functions) if (contract.code !== undefined) origins.update(contract.code);
  };
  for (const contract of program.contracts) {
    // What the kernel leaves on the stack for the entry point are no arguments.
    if (contract.routine?.entry === code.elf.entry && code.elf.entry !== undefined) continue;
    if (contract.code !== undefined) addOwnStackArguments(program, demand, contract, contract.code.frame);
    else if (contract.declared !== undefined) addDeclared(demand, contract, contract.declared);
  }
  demand.seed();
  demand.settle();
  for (const contract of program.functions) contract.provenArguments = maskOf(contract.arguments);
  for (const contract of program.functions) trimNamed(program.slots, contract);
  addVariadicCalls(program, demand);
  demand.settle();
  shareFloatStackResults(program);
  findOffers(program, origins);
  refreshedAt = demand.changes;
  demand.reconsiderResults();

  refreshOrigins();
  findProvided(program, origins, supposedVectors(program), (site, slot) =>
    lacksValue(program, origins, site, slot),
  );
  demand.confidence = "possible";
  for (const contract of program.functions)
    if (contract.declared) addDeclared(demand, contract, contract.declared);
  demand.settle();
  demand.confidence = "likely";
  refreshOrigins();
  addIntendedArguments(program, origins, demand);
  refreshOrigins();
  addIgnoredArguments(program, origins, demand);
  findOffers(program, origins);
  demand.confidence = "possible";
  addUnusedResults(program, origins, demand);
  for (const contract of program.contracts) {
    contract.firmArguments = maskOf(contract.arguments);
    contract.firmStack = contract.stack.slice();
  }

  addPossibleArguments(program, origins, demand);
  const { graph, slots } = program;
  for (const value of program.doubtful) {
    if (graph.kinds[value] === Kind.merged) demand.value(graph.firsts[value], graph.demands[value]);
    else demand.value(value, slots.convention.wordSize);
  }
  demand.settle();
  splitSharedWords(program);
  const restoreSurplus = dropSurplusResults(program);
  const beCautious = () => {
    restoreSurplus();
    refreshOrigins();
    addConceivableValues(program, origins, demand);
    splitSharedWords(program);
  };
  return { program, beCautious };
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

function declare(slots: Slots, contract: Contract, declaration: Declaration | undefined): void {
  contract.declared = declaration?.passing;
  contract.trustsSizes = declaration?.isFromCompiler === true;
  contract.floatStackResults = declaration?.passing?.floatStackResults ?? 0;
  contract.named =
    declaration?.isVariadic && declaration.passing
      ? slots.countsIn(declaration.passing.arguments)
      : undefined;
  contract.keeps = declaration?.keeps ?? RegisterSet.NONE;
  contract.clobbered = contract.clobbered.difference(contract.keeps);
}

/** Where a variadic function saves no register of a kind, its named arguments are those that it reads. */
function trimNamed(slots: Slots, contract: Contract): void {
  const { named, declared } = contract;
  if (named === undefined || declared !== undefined) return;
  const read = slots.countsIn(contract.arguments);
  const isStackNamed = contract.stack.length > 0;
  contract.named = {
    integers: named.integers < slots.firstVector || isStackNamed ? named.integers : read.integers,
    vectors: named.vectors < slots.chain - slots.firstVector ? named.vectors : read.vectors,
  };
  // C wants a named argument, even if it goes unread. It can be of a kind that the list never reaches.
  if (contract.named.integers + contract.named.vectors > 0 || isStackNamed) return;
  contract.named = named.integers > 0 ? { integers: 1, vectors: 0 } : { integers: 0, vectors: 1 };
}

function addDeclared(demand: Demand, contract: Contract, declared: Passing): void {
  for (const [slot, size] of declared.arguments.entries()) demand.argument(contract, slot, size);
  for (const [word, size] of declared.stack.entries()) demand.stackWord(contract, word, size);
  for (const [slot, size] of declared.results.entries()) demand.result(contract, slot, size);
}
