// What prototypes tell signature inference. Most say just where their values go. Where compilers differ, or
// debug info leaves something out, the code is read first, and a prototype counts only if the code bears it out.

import type { Binary, CABIFunctionDefinition } from "../../generated/typescript/model.ts";
import { primitive } from "../../mixins/base/types.ts";
import { Alignments } from "../abi/alignment.ts";
import { conventionOf, placesOf } from "../abi/conventions.ts";
import { dataModelOf } from "../abi/data-model.ts";
import { MICROSOFT_X64 } from "../abi/microsoft-x64.ts";
import type { Place, PlaceAssignment } from "../abi/place.ts";
import { SYSTEM_V } from "../abi/system-v-x64.ts";
import type { RunOptions } from "../steps/index.ts";
import type { CodeMap } from "./flow/code-map.ts";
import type { Routine } from "./flow/routine.ts";
import { disownMisdeclared } from "./namesakes.ts";
import type { PlacedSignature } from "./prototypes.ts";
import { type Contract, type Passing, PRESENT } from "./signatures/contract.ts";
import { type Declaration, type Inference, inferSignatures } from "./signatures/infer.ts";
import { passingOf } from "./signatures/places.ts";
import { maskOf } from "./signatures/results.ts";
import type { Slots } from "./signatures/slots.ts";

export class PrototypeEvidence {
  private readonly alignments: Alignments;
  private readonly assignments = new Map<CABIFunctionDefinition, PlaceAssignment | undefined>();
  /** Those whose disputed prototypes the code has borne out. */
  private readonly confirmed = new Set<Routine | undefined>();

  constructor(
    private readonly model: Binary,
    private readonly prototypeOf: (routine: Routine | undefined) => CABIFunctionDefinition | undefined,
  ) {
    this.alignments = new Alignments(dataModelOf(model));
  }

  /** Infers all signatures; twice, if the first time settles how a prototype is to be read. */
  infer(code: CodeMap, watch?: RunOptions<Inference>): Inference {
    const run = () => inferSignatures(code, (routine, slots) => this.declarationOf(routine, slots), watch);
    const first = run();
    const settled = first.program.contracts.filter((contract) => this.settle(first.program.slots, contract));
    const hasNamesakes = disownMisdeclared(this.model, first.program);
    return settled.length === 0 && !hasNamesakes ? first : run();
  }

  /**
   * The signature that was found, in the places of its prototype where that accounts for all of it. Words that
   * only align an argument on the stack are then left out, and so are registers that its convention skips.
   */
  tidy({ routine, declared }: Contract, found: PlacedSignature, { convention }: Slots): PlacedSignature {
    const prototype = this.prototypeOf(routine);
    const assignment = declared && prototype && this.assignmentOf(prototype);
    if (!assignment) return found;
    const said = assignment.arguments.flat().map(({ place }) => place);
    if (assignment.resultPointer) said.unshift(assignment.resultPointer.argument);
    const isOnStack = ({ register }: Place) => register === undefined;
    const widened = (place: Place): Place => {
      const same = found.arguments.find(
        ({ register, offset }) => register === place.register && offset === place.offset,
      );
      return same && (!isOnStack(place) || (same.size > place.size && same.size <= convention.wordSize))
        ? same
        : place;
    };
    if (conventionOf(prototype, SYSTEM_V) !== SYSTEM_V) return { ...found, arguments: said.map(widened) };
    const onStack = said.filter(isOnStack);
    const end = Math.max(0, ...onStack.slice(-1).map(({ offset, size }) => offset + size));
    const first = found.arguments.findIndex(isOnStack);
    const foundOnStack = found.arguments.filter(isOnStack);
    if (first < 0 || foundOnStack.some(({ offset }) => offset >= end)) return found;
    return {
      ...found,
      arguments: found.arguments.toSpliced(first, foundOnStack.length, ...onStack.map(widened)),
    };
  }

  private assignmentOf(prototype: CABIFunctionDefinition): PlaceAssignment | undefined {
    if (!this.assignments.has(prototype))
      this.assignments.set(
        prototype,
        prototype.origin === "Inferred" || (prototype.isVariadic && prototype.abi === MICROSOFT_X64.abi)
          ? undefined
          : placesOf(prototype, conventionOf(prototype, SYSTEM_V), this.alignments),
      );
    return this.assignments.get(prototype);
  }

  private declarationOf(routine: Routine, slots: Slots): Declaration | undefined {
    const prototype = this.prototypeOf(routine);
    if (prototype === undefined) return undefined;
    const assignment = this.assignmentOf(prototype);
    const isDisputed = assignment?.isDisputed === true && prototype.origin !== "Library";
    const counts = assignment !== undefined && (!isDisputed || this.confirmed.has(routine));
    return {
      passing: counts ? passingOf(assignment, slots) : undefined,
      isVariadic: prototype.isVariadic,
      isFromCompiler: prototype.origin !== "User" && !isDisputed,
      keeps: SYSTEM_V.callerSaved.difference(conventionOf(prototype, SYSTEM_V).callerSaved),
    };
  }

  /** Whether the code has shown something new of how the prototype is to be read. */
  private settle(slots: Slots, contract: Contract): boolean {
    const prototype = this.prototypeOf(contract.routine);
    const assignment = prototype && this.assignmentOf(prototype);
    if (!assignment || conventionOf(prototype, SYSTEM_V) !== SYSTEM_V) return false;
    const passing = passingOf(assignment, slots);
    if (prototype.origin === "DebugInfo" && this.isMicrosofts(slots, contract, prototype, passing)) {
      prototype.abi = "Microsoft_x86_64";
      this.assignments.delete(prototype);
      return true;
    }
    if (prototype.origin === "DebugInfo" && promoteFloats(slots, contract, prototype, assignment)) {
      this.assignments.delete(prototype);
      return true;
    }
    if (contract.declared !== undefined || !bearsOut(slots, contract, passing)) return false;
    this.confirmed.add(contract.routine);
    return true;
  }

  /**
   * gcc's debug info does not record `ms_abi`. It shows where the code reads what the platform's convention
   * does not pass, and nothing but the arguments of Microsoft's and the vector registers that it must keep.
   */
  private isMicrosofts(
    slots: Slots,
    contract: Contract,
    prototype: CABIFunctionDefinition,
    usual: Passing,
  ): boolean {
    const { code, provenArguments } = contract;
    if (code === undefined) return false;
    const spilled = [...code.frame.spills.values()].reduce((mask, slot) => mask | (1 << slot), 0);
    const kept = maskOf(slots.arguments.map((register) => Number(!MICROSOFT_X64.callerSaved.has(register))));
    const keptVectors = kept & (-1 << slots.firstVector);
    // A callee's saving of them counts as a read here too.
    const read = provenArguments & ~keptVectors;
    const isUnusual = ((read | (spilled & keptVectors)) & ~maskOf(usual.arguments)) !== 0;
    const assignment =
      isUnusual && !prototype.isVariadic ? placesOf(prototype, MICROSOFT_X64, this.alignments) : undefined;
    return assignment !== undefined && (read & ~maskOf(passingOf(assignment, slots).arguments)) === 0;
  }
}

/**
 * An old-style definition takes a `double` for each `float`. After a prototype such as `f(double)`, its debug
 * info says `f(float)` all the same, and only the code tells.
 */
function promoteFloats(
  slots: Slots,
  contract: Contract,
  prototype: CABIFunctionDefinition,
  assignment: PlaceAssignment,
): boolean {
  const floats = prototype.arguments.filter(({ type }) => {
    const resolved = type?.resolved();
    return resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Float" && resolved.size === 4;
  });
  const { registerNames } = slots.convention;
  const isReadWide = floats.some(({ index }) => {
    const register = assignment.arguments[index]?.[0].place.register;
    const slot = slots.arguments.findIndex((each) => registerNames[each] === register);
    return contract.declared !== undefined && contract.arguments[slot] === 8;
  });
  if (isReadWide) for (const argument of floats) argument.type = primitive("Float", 8);
  return isReadWide;
}

/** Whether what was inferred with no prototype fits this way of passing. */
function bearsOut({ convention }: Slots, contract: Contract, said: Passing): boolean {
  const { code, firmArguments, firmStack, readResults, intended, capable } = contract;
  if (code === undefined && contract.sites.length === 0) return false;
  const results = maskOf(said.results);
  // A function may ignore an argument, but a caller still passes it, and `va_start` still counts it.
  const mayIgnore = code !== undefined && contract.named === undefined;
  const passed =
    maskOf(contract.arguments) | (!mayIgnore ? 0 : contract.sites.length > 0 ? contract.provided : -1);
  // Without AVX, a wide vector goes in memory.
  const showsWideVectors = (found: readonly number[], sizes: readonly number[]) =>
    sizes.every((size, slot) => size <= 2 * convention.wordSize || found[slot] === size);
  const onlyAligns = (word: number) =>
    said.stack[word] === 0 && !(said.stack[word - 1] > convention.wordSize);
  return (
    !firmStack.some((size, word) => size > PRESENT && onlyAligns(word)) &&
    (firmArguments & ~maskOf(said.arguments)) === 0 &&
    (firmStack.length <= said.stack.length || contract.named !== undefined) &&
    ((readResults | intended) & ~results) === 0 &&
    (results & ~capable) === 0 &&
    contract.floatStackResults === said.floatStackResults &&
    (maskOf(said.arguments) & ~passed) === 0 &&
    showsWideVectors(contract.arguments, said.arguments) &&
    showsWideVectors(contract.results, said.results)
  );
}
