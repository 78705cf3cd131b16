// Brings machine signatures into line with new prototypes. A signature is partly a guess: a function that
// nobody is seen to call may return whatever it leaves in a register. The next analysis would take the
// prototype as evidence, so its inference is run now, on a copy, and what the prototypes change is kept.

import type { Binary, Function, MachineSignature, Type } from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { sameType } from "../../c/tree/types.ts";
import { decompileFunction } from "../../decompile/index.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import { type Callers, findCallers } from "../../discover/listing/callers.ts";
import { discoverySteps } from "../../discover/steps.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Platform } from "../../machine/platform.ts";
import { Program } from "../../machine/program.ts";
import { createPipeline } from "../../opt/pipeline.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { findAt, pathOf, replaceContent } from "../../tree/index.ts";
import { nameOf } from "./name-clashes.ts";
import { ownPrototype } from "./prototypes.ts";

export const INT_SIZE = 4;
const MOST_READERS_NAMED = 5;

const counterpart = (model: Binary, entity: Callable) =>
  findAt(model, pathOf(entity)) as Callable | undefined;

/** Whether C spells a function by its prototype, with a value for each of its parts. */
export function fitsExactly(program: Program, entity: Callable): boolean {
  const symbols = Symbols.of(program);
  const { binding, contradiction } = symbols.function(entity);
  const type = symbols.table.of(entity.prototype).resolved;
  if (contradiction !== undefined || type.kind !== "function") return false;
  const skipped = binding.hasResultPointer ? 1 : 0;
  return (
    (binding.hasResultPointer || sameType(binding.type.result, type.result)) &&
    (binding.result.length === 0) === (type.result.size === 0) &&
    type.parameters.every(
      (parameter, at) =>
        binding.parameters[at + skipped]?.length > 0 &&
        sameType(parameter, binding.type.parameters[at + skipped]),
    )
  );
}

/** Takes the prototypes of `declared` at their word, even recovered ones of which the user changed a part. */
function declare(model: Binary, declared: readonly Callable[]): Binary {
  for (const entity of declared) {
    const own = counterpart(model, entity);
    if (own && prototypeOf(own)?.origin === "Inferred") ownPrototype(model, own).origin = "User";
  }
  return model;
}

function infer(model: Binary, platform: Platform): Binary {
  for (const step of discoverySteps(platform, { warn: () => {} })) {
    step.run(model);
    if (step.name === "infer-signatures") break;
  }
  return model;
}

const differs = (ours: MachineSignature, theirs: MachineSignature | undefined): theirs is MachineSignature =>
  theirs !== undefined && JSON.stringify(ours) !== JSON.stringify(theirs);

/** The signatures of a function and of its calls, by their paths. */
const signaturesOf = (entity: Callable): MachineSignature[] => [
  entity.signature,
  ...("callSites" in entity ? entity.callSites.map(({ signature }) => signature) : []),
];

export interface Refit {
  /** The model with the prototypes as evidence. */
  readonly inferred: Binary;
  /** Copies what they changed into the model. `keep` is told of each entity before it changes. */
  apply(before: () => Binary, keep: (entity: Parameters<typeof nameOf>[0]) => void): void;
}

export function refit({ model, platform }: Program, changed: readonly Callable[]): Refit {
  const inferred = infer(declare(model.clone(), changed), platform);
  const signatureIn = (other: Binary, ours: MachineSignature) =>
    findAt(other, pathOf(ours)) as MachineSignature | undefined;
  const apply: Refit["apply"] = (before, keep) => {
    let baseline: Binary | undefined;
    /** Any other difference is an edit of the user's, or waits for the next analysis. */
    const isOurs = (signature: MachineSignature, fresh: MachineSignature): boolean => {
      baseline ??= infer(declare(before(), changed), platform);
      return differs(fresh, signatureIn(baseline, signature));
    };
    for (const entity of [...model.functions, ...model.importedDynamicFunctions])
      for (const signature of signaturesOf(entity)) {
        const fresh = signatureIn(inferred, signature);
        const isOwn = signature === entity.signature;
        if (!differs(signature, fresh) || !((isOwn && changed.includes(entity)) || isOurs(signature, fresh)))
          continue;
        keep(entity);
        replaceContent(signature, fresh);
        // It only passed on a result that there no longer is.
        const isForwarder = isOwn && fresh.results.length === 0 && !changed.includes(entity);
        const prototype = prototypeOf(entity);
        if (!isForwarder || prototype?.origin !== "Inferred") continue;
        keep(prototype);
        ownPrototype(model, entity).returnType = undefined;
      }
  };
  return { inferred, apply };
}

/** The functions that do something with the result of a call to `callee`, or failing those, that return it. */
function readersOf(program: Program, callee: Callable, callers: readonly Function[]): string[] {
  const [readers, forwarders] = [new Set<string>(), new Set<string>()];
  for (const caller of callers) {
    const fn = program.lift(fromMetaAddress(caller.entry));
    createPipeline().run(fn, { memory: program });
    const isResult = ({ op, operands }: Value): boolean =>
      op === Op.Call && program.callableOf(operands[0]) === callee;
    for (const block of fn.blocks)
      for (let user = block.first; user !== null; user = user.next)
        if (user.operands.some(isResult)) (user.op === Op.Return ? forwarders : readers).add(nameOf(caller));
  }
  return [...(readers.size > 0 ? readers : forwarders)];
}

const isNarrow = (type: Type | undefined): boolean => type !== undefined && type.byteSize() < INT_SIZE;

/** Code moves such a value as 32 bits, so only the IR of a function and its callers shows whether it fits. */
export function hasNarrowPart(entity: Callable): boolean {
  const prototype = prototypeOf(entity);
  return (
    isNarrow(prototype?.returnType) || (prototype?.arguments.some(({ type }) => isNarrow(type)) ?? false)
  );
}

function tooNarrow(program: Program, entity: Callable, callers: readonly Function[]): string | undefined {
  const subject = `the prototype of ${Symbols.of(program).function(entity).reference.identifier}: `;
  for (const fn of "entry" in entity ? [entity, ...callers] : callers) {
    const { warnings } = decompileFunction(program, fromMetaAddress(fn.entry));
    const cause = warnings.find((warning) => warning.includes(subject))?.split(subject)[1];
    if (cause !== undefined) return `the code of ${nameOf(fn)} contradicts ${subject}${cause}`;
  }
  return undefined;
}

/** Why the code contradicts a prototype even with that as evidence, if it does. */
export function contradictionOf(
  { inferred }: Refit,
  platform: Platform,
): (entity: Callable) => string | undefined {
  const program = new Program(inferred, platform);
  let callers: Callers["callers"] | undefined;
  const callersOf = (callee: Callable): Function[] => {
    callers ??= findCallers(
      program,
      program.model.functions.filter(({ failure }) => !failure),
    ).callers;
    return [...(callers.get(callee) ?? [])];
  };
  return (entity) => {
    const own = counterpart(inferred, entity);
    const cause = own && Symbols.of(program).function(own).contradiction;
    if (own === undefined) return undefined;
    if (cause === undefined) return hasNarrowPart(own) ? tooNarrow(program, own, callersOf(own)) : undefined;
    const readers = /\bresult\b/.test(cause) ? readersOf(program, own, callersOf(own)) : [];
    const others =
      readers.length > MOST_READERS_NAMED ? ` and ${readers.length - MOST_READERS_NAMED} more` : "";
    const named =
      readers.length === 0
        ? ""
        : `, and is used by ${readers.slice(0, MOST_READERS_NAMED).join(", ")}${others}`;
    return `the code of ${nameOf(entity)} contradicts that prototype: ${cause}${named}`;
  };
}
