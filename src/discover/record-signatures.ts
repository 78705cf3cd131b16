// Between the model and signature inference: prototypes go in as evidence, and signatures come out.

import type { Binary, MachineSignature, StructDefinition } from "../../generated/typescript/model.ts";
import type { Callable } from "../../mixins/base/function.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { goConventionFor } from "../abi/conventions.ts";
import { formatLocation, formatPlace, type Place } from "../abi/place.ts";
import type { RunOptions } from "../steps/index.ts";
import { formatAddress } from "../support/address.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { Routine } from "./flow/routine.ts";
import { PrototypeEvidence } from "./prototype-evidence.ts";
import { type PlacedSignature, PrototypeMaker } from "./prototypes.ts";
import { callSiteAt } from "./record-functions.ts";
import type { Contract, SignatureSite } from "./signatures/contract.ts";
import { beCautious, type SignatureInference } from "./signatures/infer.ts";
import { argumentPlaces, resultPlaces, splitPackedWords, variadicPlaces } from "./signatures/places.ts";
import { maskOf } from "./signatures/slots.ts";
import { readingOf } from "./signatures/symbols.ts";

/** A signature in the model, what inference now says of it, and whose preserved registers it lists. */
type Recorded = readonly [MachineSignature, () => PlacedSignature, Contract | undefined];

/** Contradictions in debug info beyond this number are only counted. */
const MAX_WARNINGS = 5;

export function recordSignatures(
  model: Binary,
  code: CodeMap,
  warn: (text: string) => void,
  watch?: RunOptions<SignatureInference>,
): void {
  const entityOf = (routine: Routine | undefined): Callable | undefined => {
    if (routine?.importName !== undefined) return model.importedDynamicFunctions.get(routine.importName);
    return routine?.body === undefined ? undefined : model.functionAt(routine.entry);
  };
  const evidence = new PrototypeEvidence(model, code, entityOf);
  const inference = evidence.infer(watch);
  const { program } = inference;
  const usual = program.usual.convention;
  const contradictions: string[] = [];
  const recorded: Recorded[] = [];
  const sharedResults = new Map<string, StructDefinition>();
  for (const contract of program.contracts) {
    const entity = entityOf(contract.routine);
    if (entity === undefined) continue;
    if ("entry" in entity && contract.routine?.body?.failure) entity.failure = contract.routine.body.failure;
    const maker = new PrototypeMaker(model, conventionShown(contract), sharedResults);
    const mainCount = entity.prototype === undefined ? fitMain(contract) : undefined;
    if (mainCount !== undefined) entity.prototype = maker.makeMain("main", mainCount);
    const placed = () => withGoFrame(contract, evidence.tidy(contract, signatureOf(contract)));
    const signature = placed();
    write(entity.signature, signature, contract, usual);
    recorded.push([entity.signature, placed, contract]);
    if (entity.prototype === undefined && (contract.code !== undefined || contract.sites.length > 0))
      entity.prototype = maker.make(
        "entry" in entity ? entity.entry : entity.name,
        firmPart(contract, signature),
        readingOf(contract),
        contract.symbol?.result,
      );
    const problem = contradiction(contract);
    if (problem === undefined) continue;
    const text = `the prototype of ${entity.name || formatAddress(contract.routine?.entry ?? 0)} contradicts the code, ${problem}`;
    if (evidence.prototypeOf(contract.routine)?.origin === "User") warn(text);
    else contradictions.push(text);
  }
  for (const text of contradictions.slice(0, MAX_WARNINGS)) warn(text);
  if (contradictions.length > MAX_WARNINGS)
    warn(`${contradictions.length - MAX_WARNINGS} more prototypes contradict the code`);
  for (const site of program.sites) {
    const record = recordSite(model, usual, site, entityOf(site.callee.routine) !== undefined);
    if (record !== undefined) recorded.push(record);
  }
  // No Go program is recompiled.
  if (usual.go === undefined) beCautious(inference, watch);
  for (const [signature, placed, callee] of recorded) {
    writeCautious(signature, placed());
    if (callee !== undefined) writePreserved(signature, callee);
  }
}

/** If this is `main` and its code agrees, gives it the standard places, and returns its number of arguments. */
function fitMain(contract: Contract): number | undefined {
  const { slots } = contract;
  const { integers, vectors } = slots.countsIn(contract.arguments);
  if (contract.routine?.role !== "main" || integers > 3 || vectors > 0 || contract.stack.length > 0)
    return undefined;
  const count = integers === 1 ? 2 : integers;
  contract.arguments.fill(slots.convention.wordSize, 0, count).fill(4, 0, Math.min(count, 1));
  contract.results.fill(0).fill(4, 0, 1);
  return count;
}

function signatureOf(contract: Contract): PlacedSignature {
  return {
    arguments: splitPackedWords(
      contract,
      argumentPlaces(contract.slots, contract.arguments, contract.stack, contract.declared),
    ),
    results: resultPlaces(contract),
    isVariadic: contract.named !== undefined,
  };
}

/** Adds what a Go function passes on the stack. What its source does not name comes last: a dictionary, and a context. */
function withGoFrame(contract: Contract, placed: PlacedSignature): PlacedSignature {
  const { goFrame, arguments: sizes, slots } = contract;
  if (goFrame === undefined) return placed;
  const named = [...placed.arguments];
  const context = sizes[slots.chain] > 0 ? named.splice(-1) : [];
  const position = dictionaryPositionOf(contract);
  const dictionary = position > 0 ? named.splice(position - 1, 1) : [];
  return {
    ...placed,
    arguments: [...named, ...goFrame.arguments, ...dictionary, ...context],
    results: [...placed.results, ...goFrame.results],
  };
}

/** From 1; 0 if it has none. */
function dictionaryPositionOf({ goFrame, arguments: sizes }: Contract): number {
  return goFrame?.dictionary !== undefined && sizes[goFrame.dictionary] > 0 ? goFrame.dictionary + 1 : 0;
}

/** Go's two conventions are inferred as one. Assembly that passes nothing in registers is in ABI0. */
function conventionShown({ slots, goFrame, arguments: sizes, results }: Contract): CallingConvention {
  const isOnStack =
    goFrame?.isOnStack || (goFrame?.isByHand && maskOf(sizes.slice(0, slots.chain)) + maskOf(results) === 0);
  return (isOnStack && goConventionFor(slots.convention.architecture, false)) || slots.convention;
}

/** Without the arguments that are merely possible, and those in registers that no parameter can take. */
function firmPart(contract: Contract, signature: PlacedSignature): PlacedSignature {
  const { slots, goFrame } = contract;
  if (goFrame !== undefined) {
    const dictionaryPosition = dictionaryPositionOf(contract);
    const hidden = Number(dictionaryPosition > 0) + Number(contract.arguments[slots.chain] > 0);
    return {
      ...signature,
      dictionaryPosition,
      arguments: signature.arguments.slice(0, signature.arguments.length - hidden),
    };
  }
  const sizes = contract.arguments.map((size, slot) =>
    contract.firmArguments & (1 << slot) && slot < slots.chain ? size : 0,
  );
  return {
    ...signature,
    arguments: splitPackedWords(
      contract,
      argumentPlaces(slots, sizes, contract.stack.slice(0, contract.firmStack.length)),
    ),
  };
}

function write(
  signature: MachineSignature,
  placed: PlacedSignature,
  contract: Contract,
  usual: CallingConvention,
): void {
  const convention = conventionShown(contract);
  signature.abi = convention === usual ? "Invalid" : convention.abi;
  signature.arguments = placed.arguments.map(formatPlace);
  signature.results = placed.results.map(formatPlace);
  signature.isVariadic = placed.isVariadic;
}

function writeCautious(signature: MachineSignature, placed: PlacedSignature): void {
  const unlessSame = (places: readonly Place[], guessed: readonly string[]) => {
    const labels = places.map(formatPlace);
    return labels.join() === guessed.join() ? [] : labels;
  };
  signature.cautiousArguments = unlessSame(placed.arguments, signature.arguments);
  signature.cautiousResults = unlessSame(placed.results, signature.results);
}

function writePreserved(signature: MachineSignature, { preserved, slots: { convention } }: Contract): void {
  if (!preserved.isEmpty)
    signature.preservedRegisters = preserved.toArray().map((register) => convention.registerNames[register]);
}

function recordSite(
  model: Binary,
  usual: CallingConvention,
  site: SignatureSite,
  hasEntity: boolean,
): Recorded | undefined {
  const { callee, caller, own, call } = site;
  const fn =
    caller.routine && (own !== undefined || !hasEntity || call.callee === undefined)
      ? model.functionAt(caller.routine.entry)
      : undefined;
  if (fn === undefined) return undefined;
  const { signature } = callSiteAt(model, fn, call.address);
  const placed = () =>
    withGoFrame(callee, {
      arguments: own
        ? variadicPlaces(site, own)
        : argumentPlaces(callee.slots, callee.arguments, callee.stack, callee.declared),
      results: resultPlaces(callee),
      isVariadic: own !== undefined,
    });
  write(signature, placed(), callee, usual);
  return [signature, placed, call.isDirect ? callee : undefined];
}

/** What the code uses that the prototype lacks, if anything. */
function contradiction(contract: Contract): string | undefined {
  const { declared, slots } = contract;
  if (declared === undefined || contract.code === undefined) return undefined;
  // Widths prove nothing: compilers copy narrow values with wide moves.
  const beyond = (found: readonly Place[], said: readonly Place[]) =>
    found.filter(
      (place) => !said.some(({ register, offset }) => register === place.register && offset === place.offset),
    );
  const sizes = contract.arguments.with(slots.chain, 0);
  const read = beyond(
    // A variadic function may read its unnamed arguments straight from the stack.
    argumentPlaces(slots, sizes, contract.named === undefined ? contract.stack : []),
    argumentPlaces(slots, declared.arguments, declared.stack),
  );
  const used = beyond(resultPlaces(contract), resultPlaces(declared));
  const names = (places: Place[]) => places.map((place) => formatLocation(place)).join(", ");
  if (read.length > 0) return `which also takes ${names(read)}`;
  return used.length > 0 ? `whose callers use a result in ${names(used)}` : undefined;
}
