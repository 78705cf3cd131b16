// The passes of signature inference, in order. Evidence is taken strongest first, and each kind is followed
// through the whole program before the next is weighed.

import {
  addIgnoredArguments,
  addIntendedArguments,
  addPossibleArguments,
  findProvided,
  lacksValue,
  supposedVectors,
} from "./arguments.ts";
import type { CallGraph } from "./call-graph.ts";
import { addConceivableValues } from "./caution.ts";
import type { Contract, Passing } from "./contract.ts";
import type { Confidence, RegisterDemand } from "./demand.ts";
import { findConventions } from "./find-conventions.ts";
import { addGoArguments } from "./go-frames.ts";
import type { ValueOrigins } from "./origins.ts";
import { addPeerArguments, findPeers } from "./peers.ts";
import {
  addUnusedResults,
  dropSurplusResults,
  findOffers,
  restoreSurplusResults,
  shareFloatStackResults,
} from "./results.ts";
import { maskOf } from "./slots.ts";
import { addOwnStackArguments, splitSharedWords } from "./stack-arguments.ts";
import { addSymbolArguments, slotsInSymbol } from "./symbols.ts";
import { Kind } from "./value-graph.ts";
import { addVariadicCalls } from "./variadic-calls.ts";

const SELECTOR_SLOT = 1;

export interface SignaturePass {
  readonly name: string;
  /** How good the evidence is for what it demands. All of that is followed before the next pass. */
  readonly confidence: Confidence;
  /** The passes that must come before it, each with the reason. */
  readonly after: Readonly<Record<string, string>>;
  /** Whether the origins of values must first be brought up to date with the demands. */
  readonly refreshesOrigins?: boolean;
  run(program: CallGraph, origins: ValueOrigins, demand: RegisterDemand): void;
}

/** These leave the best guess at each signature. */
export const GUESSING_PASSES: readonly SignaturePass[] = [
  { name: "follow-reads", confidence: "proven", after: {}, run: followReads },
  {
    name: "go-arguments",
    confidence: "proven",
    after: { "follow-reads": "only the reads tell which arguments of a leaf are floats" },
    run: (program, _, demand) => addGoArguments(program, demand),
  },
  {
    name: "find-conventions",
    confidence: "proven",
    after: { "follow-reads": "a value looks meant for a call only if nothing else uses it" },
    run: findConventions,
  },
  {
    name: "note-proven",
    confidence: "proven",
    after: { "follow-reads": "only what the code reads can contradict a prototype" },
    run({ functions }) {
      for (const contract of functions) contract.provenArguments = maskOf(contract.arguments);
    },
  },
  {
    name: "trim-named",
    confidence: "proven",
    after: { "follow-reads": "the named arguments of a variadic function are those that it reads" },
    run({ functions }) {
      for (const contract of functions) trimNamed(contract);
    },
  },
  {
    name: "variadic-calls",
    confidence: "proven",
    after: {
      "trim-named": "a format's arguments follow the named ones",
      "note-proven": "a format is no proof against a prototype",
    },
    run: (program, _, demand) => addVariadicCalls(program, demand),
  },
  { name: "float-stack-results", confidence: "proven", after: {}, run: shareFloatStackResults },
  {
    name: "early-offers",
    confidence: "proven",
    after: { "variadic-calls": "a value that goes to `printf` was not set to be returned" },
    run: findOffers,
  },
  {
    name: "put-off-results",
    confidence: "proven",
    after: { "early-offers": "a result that is read on only some paths counts if the callee can return it" },
    run: (_, __, demand) => demand.reconsiderResults(),
  },
  {
    name: "find-provided",
    confidence: "proven",
    after: {
      "put-off-results": "a result that is handed on is a value that the caller provides",
      "find-conventions": "a gap does not end the arguments where the convention is in doubt",
    },
    refreshesOrigins: true,
    run(program, origins) {
      const supposed = supposedVectors(program);
      findProvided(
        program,
        origins,
        (contract) => supposed(contract) | slotsInSymbol(contract),
        (site, slot) =>
          !(slot === SELECTOR_SLOT && site.callee.routine?.suppliesSelector) &&
          lacksValue(program, origins, site, slot),
      );
    },
  },
  {
    name: "prototypes",
    confidence: "possible",
    after: { "find-provided": "a callee's prototype gives its caller only arguments that somebody passes" },
    run({ functions }, _, demand) {
      for (const contract of functions)
        if (contract.declared) addDeclared(demand, contract, contract.declared);
    },
  },
  {
    name: "symbols",
    confidence: "possible",
    after: { prototypes: "a reading of a symbol must have all that its function hands on" },
    refreshesOrigins: true,
    run: addSymbolArguments,
  },
  {
    name: "intended-arguments",
    confidence: "likely",
    after: {
      prototypes: "a value looks meant for a call only if nothing else uses it",
      symbols: "an import takes no more than its symbol allows",
    },
    refreshesOrigins: true,
    run: addIntendedArguments,
  },
  {
    name: "ignored-arguments",
    confidence: "likely",
    after: { "intended-arguments": "what a function hands to an unknown callee is not ignored" },
    refreshesOrigins: true,
    run: addIgnoredArguments,
  },
  {
    name: "late-offers",
    confidence: "likely",
    after: { "ignored-arguments": "a value that was set for a call was not set to be returned" },
    run: findOffers,
  },
  {
    name: "find-peers",
    confidence: "likely",
    after: { "late-offers": "functions of which some return a value and others do not are of several types" },
    run: findPeers,
  },
  {
    name: "peer-arguments",
    confidence: "possible",
    after: { "find-peers": "it says which functions share a prototype" },
    run: addPeerArguments,
  },
  {
    name: "unused-results",
    confidence: "possible",
    after: {
      "find-peers": "a function returns a value if its peers do",
      "late-offers": "a function returns what it sets for no other purpose",
      "float-stack-results": "a function with such a result has no other",
    },
    run: addUnusedResults,
  },
  {
    name: "note-firm",
    confidence: "possible",
    after: {
      "unused-results": "an argument that is only returned belongs in the prototype",
      "peer-arguments": "so does one that only its peers read",
    },
    run({ contracts }) {
      for (const contract of contracts) {
        contract.firmArguments = maskOf(contract.arguments);
        contract.firmStack = contract.stack.slice();
      }
    },
  },
  {
    name: "possible-arguments",
    confidence: "possible",
    after: { "note-firm": "what merely cannot be ruled out stays out of prototypes" },
    run: addPossibleArguments,
  },
  {
    name: "doubtful-values",
    confidence: "possible",
    after: { "note-firm": "upper bytes and stray pushes stay out of prototypes" },
    run: addDoubtfulValues,
  },
  {
    name: "split-shared-words",
    confidence: "possible",
    after: { "doubtful-values": "every word of the stack that is needed must be known" },
    run: splitSharedWords,
  },
  {
    name: "drop-surplus-results",
    confidence: "possible",
    after: { "doubtful-values": "a later demand would bring a dropped result back" },
    run: dropSurplusResults,
  },
];

/** These go on from the best guess to all that could pass. */
export const CAUTIOUS_PASSES: readonly SignaturePass[] = [
  {
    name: "drop-doubted-prototypes",
    confidence: "conceivable",
    after: {},
    run({ contracts }) {
      for (const contract of contracts)
        if (contract.doubted !== undefined || contract.isPlaceInDoubt) contract.declared = undefined;
    },
  },
  { name: "restore-surplus-results", confidence: "conceivable", after: {}, run: restoreSurplusResults },
  {
    name: "conceivable-values",
    confidence: "conceivable",
    after: {
      "restore-surplus-results": "it only adds to the results that there are",
      "drop-doubted-prototypes": "in another convention, their values would be elsewhere",
    },
    refreshesOrigins: true,
    run: addConceivableValues,
  },
  {
    name: "split-conceivable-words",
    confidence: "conceivable",
    after: { "conceivable-values": "every word of the stack that is needed must be known" },
    run: splitSharedWords,
  },
];

function followReads(program: CallGraph, _: ValueOrigins, demand: RegisterDemand): void {
  const { code } = program;
  for (const contract of program.contracts) {
    // What the kernel leaves on the stack for the entry point are no arguments.
    if (contract.routine?.entry === code.image.entry && code.image.entry !== undefined) continue;
    if (contract.code !== undefined) addOwnStackArguments(program, demand, contract, contract.code.frame);
    else if (contract.declared !== undefined) addDeclared(demand, contract, contract.declared);
  }
  demand.seed();
}

function addDoubtfulValues(program: CallGraph, _: ValueOrigins, demand: RegisterDemand): void {
  const { graph, wordSize } = program;
  for (const value of program.doubtful) {
    if (graph.kinds[value] === Kind.merged) demand.value(graph.firsts[value], graph.demands[value]);
    else demand.value(value, wordSize);
  }
}

/** Where a variadic function saves no register of a kind, its named arguments are those that it reads. */
function trimNamed(contract: Contract): void {
  const { named, declared, slots } = contract;
  if (named === undefined || declared !== undefined || slots.convention.variadic.kind === "row of words")
    return;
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

function addDeclared(demand: RegisterDemand, contract: Contract, declared: Passing): void {
  for (const [slot, size] of declared.arguments.entries()) demand.argument(contract, slot, size);
  for (const [word, size] of declared.stack.entries()) demand.stackWord(contract, word, size);
  for (const [slot, size] of declared.results.entries()) demand.result(contract, slot, size);
}
