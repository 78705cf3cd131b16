// What prototypes tell signature inference. Most say just where their values go. Where compilers differ, or
// debug info leaves something out, the code is read first, and a prototype counts only if the code bears it out.

import type { Binary, CABIFunctionDefinition, Type } from "../../generated/typescript/model.ts";
import type { Callable } from "../../mixins/base/function.ts";
import { primitive, prototypeOf } from "../../mixins/base/types.ts";
import { Alignments } from "../abi/alignment.ts";
import type { CallingConvention } from "../abi/calling-convention.ts";
import { conventionNamed, conventionOf, placesOf } from "../abi/conventions.ts";
import { dataModelOf } from "../abi/data-model.ts";
import type { Place, PlaceAssignment, PlacedPart } from "../abi/place.ts";
import { argumentPosition } from "../abi/positions.ts";
import type { RunOptions } from "../steps/index.ts";
import { present } from "../support/errors.ts";
import type { CodeMap } from "./flow/code-map.ts";
import { type Routine, TracedCall } from "./flow/routine.ts";
import { disownMisdeclared } from "./namesakes.ts";
import type { PlacedSignature } from "./prototypes.ts";
import type { Declaration, Declarations } from "./signatures/call-graph.ts";
import { type Contract, type Passing, PRESENT } from "./signatures/contract.ts";
import { inferSignatures, type SignatureInference } from "./signatures/infer.ts";
import { FRESH } from "./signatures/origins.ts";
import { passingOf } from "./signatures/places.ts";
import { maskOf, type Slots } from "./signatures/slots.ts";
import type { ValueGraph } from "./signatures/value-graph.ts";
import { namedRegisters } from "./signatures/variadic-frames.ts";
import { SymbolReader, type SymbolReadings } from "./symbol-readings.ts";

/** Each round of inference finds the conventions that those of the last one show. */
const MAX_ROUNDS = 5;

export class PrototypeEvidence implements Declarations {
  private readonly alignments: Alignments;
  private readonly symbols: SymbolReader;
  private readonly assignments = new Map<
    CallingConvention,
    Map<CABIFunctionDefinition, PlaceAssignment | undefined>
  >();
  /** The conventions that the code has shown. */
  private readonly found = new Map<Routine | TracedCall, CallingConvention>();
  /** Those whose disputed prototypes the code has borne out. */
  private readonly confirmed = new Set<Routine | undefined>();

  constructor(
    private readonly model: Binary,
    private readonly code: CodeMap,
    private readonly entityOf: (routine: Routine | undefined) => Callable | undefined,
  ) {
    this.alignments = new Alignments(dataModelOf(model));
    this.symbols = new SymbolReader(model);
  }

  /** Infers all signatures, and again if that settles a convention, or how a prototype is to be read. */
  infer(watch?: RunOptions<SignatureInference>): SignatureInference {
    const run = () => inferSignatures(this.code, this, watch);
    let inference = run();
    for (let round = 1; round < MAX_ROUNDS && this.adopt(inference.program.foundConventions); round++)
      inference = run();
    const incomplete = inference.program.contracts.filter(
      (contract) =>
        this.dropIncomplete(contract, inference.program.graph) || this.dropRefuted(contract, inference),
    );
    const settled = inference.program.contracts.filter((contract) => this.settle(contract));
    const hasNamesakes = disownMisdeclared(this.model, inference.program);
    return incomplete.length + settled.length === 0 && !hasNamesakes ? inference : run();
  }

  /** gcc's debug info names no convention, so there the platform's is only a default. */
  conventionOf(subject: Routine | TracedCall, caller?: Routine): CallingConvention | undefined {
    const { go, defaultAbi } = this.code.image;
    if (go !== undefined) {
      const routine = subject instanceof TracedCall ? caller : subject;
      const isGo = routine !== undefined && go.functionContaining(routine.entry) !== undefined;
      return isGo ? this.code.convention : conventionNamed(defaultAbi);
    }
    const found = this.found.get(subject);
    const prototype = this.prototypeOf(subject, caller);
    if (found !== undefined || prototype === undefined || prototype.origin === "Inferred") return found;
    const usual = this.code.convention;
    const stated = conventionOf(prototype, usual);
    if (prototype.origin !== "DebugInfo" || prototype.abi === "Other") return stated;
    // clang puts a `__float128` in the next free vector register, even one that the convention lacks.
    const mayStray = stated.sharesPositions && prototype.arguments.some(({ type }) => isQuad(type));
    return stated === usual || mayStray ? undefined : stated;
  }

  mentions({ abi }: CallingConvention): boolean {
    return this.model.typeDefinitions.some(
      (each) => each.kind === "CABIFunctionDefinition" && each.abi === abi && each.origin !== "Inferred",
    );
  }

  of(routine: Routine, slots: Slots): Declaration | undefined {
    const prototype = this.prototypeOf(routine);
    if (prototype === undefined) return undefined;
    const assignment = this.assignmentOf(prototype, slots);
    const isDisputed = assignment?.isDisputed === true && prototype.origin !== "Library";
    const counts = assignment !== undefined && (!isDisputed || this.confirmed.has(routine));
    return {
      passing: counts ? passingOf(assignment, slots) : undefined,
      isVariadic: prototype.isVariadic,
      isFromCompiler: prototype.origin !== "User" && !isDisputed,
      isDisputed,
    };
  }

  symbolOf(routine: Routine, { convention }: Slots): SymbolReadings | undefined {
    const entity = this.entityOf(routine);
    const isOpen = entity !== undefined && (prototypeOf(entity)?.origin ?? "Inferred") === "Inferred";
    return isOpen ? this.symbols.readingsOf(entity, convention) : undefined;
  }

  callbackOf(routine: Routine, slots: Slots, slot: number): Passing | undefined {
    const prototype = this.prototypeOf(routine);
    const register = slots.convention.registerNames[slots.arguments[slot]];
    const places = prototype && this.assignmentOf(prototype, slots)?.arguments;
    const index = places?.findIndex(([first]) => first?.place.register === register) ?? -1;
    const pointer = index < 0 ? undefined : prototype?.arguments.at(index)?.type?.resolved();
    const callback =
      pointer?.kind === "PointerType" ? prototypeOf({ prototype: pointer.pointeeType }) : undefined;
    const assignment = callback && !callback.isVariadic ? this.assignmentOf(callback, slots) : undefined;
    return assignment && passingOf(assignment, slots);
  }

  /**
   * The signature that was found, in the places of its prototype where that accounts for all of it. Words that
   * only align an argument on the stack are then left out, and so are those of a row of unnamed ones.
   */
  tidy({ routine, declared, slots }: Contract, found: PlacedSignature): PlacedSignature {
    const { convention } = slots;
    const prototype = this.prototypeOf(routine);
    const assignment = declared && prototype && this.assignmentOf(prototype, slots);
    if (!assignment) return found;
    const said = assignment.arguments.flat().map(({ place }) => place);
    if (assignment.resultPointer) said.unshift(assignment.resultPointer.argument);
    const isOnStack = ({ register }: Place) => register === undefined;
    const widened = (place: Place): Place => {
      const same = found.arguments.find(
        ({ register, offset }) => register === place.register && offset === place.offset,
      );
      return same &&
        (!isOnStack(place) ||
          (!convention.packsStack && same.size > place.size && same.size <= convention.wordSize))
        ? same
        : place;
    };
    if (convention.sharesPositions && found.isVariadic) return { ...found, arguments: said.map(widened) };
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

  prototypeOf(
    subject: Routine | TracedCall | undefined,
    caller?: Routine,
  ): CABIFunctionDefinition | undefined {
    const { model } = this;
    const owner =
      subject instanceof TracedCall
        ? caller && model.functionAt(caller.entry)?.callSites.get(model.codeAddress(subject.address))
        : this.entityOf(subject);
    return prototypeOf(owner);
  }

  /**
   * Unoptimised clang leaves an unused parameter out of its debug info if that is passed by reference, so that the
   * later ones move up. Such a prototype says nothing but the convention.
   */
  private dropIncomplete(contract: Contract, graph: ValueGraph): boolean {
    const { routine, code, slots, provenArguments, stack } = contract;
    const [entity, prototype] = [this.entityOf(routine), this.prototypeOf(routine)];
    if (
      !routine ||
      !entity ||
      !code ||
      prototype?.origin !== "DebugInfo" ||
      !slots.convention.sharesPositions
    )
      return false;
    const assignment = this.assignmentOf(prototype, slots);
    if (assignment === undefined) return false;
    const said = passingOf(assignment, slots);
    const named = slots.countsIn(said.arguments).integers;
    const isComplete = prototype.isVariadic
      ? named > 0 && named === (namedRegisters(contract, graph)?.integers ?? named)
      : stack.length <= said.stack.length;
    if (isComplete && (provenArguments & ~maskOf(said.arguments) & ~(1 << slots.chain)) === 0) return false;
    this.found.set(routine, slots.convention);
    entity.prototype = undefined;
    return true;
  }

  /**
   * Drops a prototype that the code contradicts because of what clang's debug info leaves out. Before version 15, a
   * bit-field of no width makes a struct of floats go in integer registers. And a static function may get the members
   * of a struct in place of its address, or the address of its result in `x0`.
   */
  private dropRefuted(contract: Contract, { origins }: SignatureInference): boolean {
    const { routine, code, slots, declared, provenArguments, readResults } = contract;
    const [entity, prototype] = [this.entityOf(routine), this.prototypeOf(routine)];
    if (!entity || !declared || prototype?.origin !== "DebugInfo" || !slots.convention.hasHomogeneousResults)
      return false;
    const assignment = present(this.assignmentOf(prototype, slots));
    const isInVectors = (type: Type | undefined, [first]: readonly PlacedPart[]) =>
      type?.resolved()?.kind === "StructDefinition" &&
      first !== undefined &&
      argumentPosition(slots.convention, first.place).isVector;
    const beyond = provenArguments & ~maskOf(declared.arguments);
    const givesInteger =
      readResults & 1 || (code && origins.flags[code.exits[0]] & FRESH) || beyond & slots.resultPointerMask;
    const isRefuted =
      (beyond !== 0 && (assignment.byReference.length > 0 || assignment.resultPointer !== undefined)) ||
      (givesInteger && isInVectors(prototype.returnType, assignment.result)) ||
      (beyond & slots.integers &&
        prototype.arguments.some(({ type, index }) => isInVectors(type, assignment.arguments[index] ?? [])));
    if (isRefuted) entity.prototype = undefined;
    return Boolean(isRefuted);
  }

  private assignmentOf(
    prototype: CABIFunctionDefinition,
    { convention }: Slots,
  ): PlaceAssignment | undefined {
    if (prototype.origin === "Inferred") return undefined;
    const known =
      this.assignments.get(convention) ?? new Map<CABIFunctionDefinition, PlaceAssignment | undefined>();
    this.assignments.set(convention, known);
    if (!known.has(prototype)) known.set(prototype, placesOf(prototype, convention, this.alignments));
    return known.get(prototype);
  }

  /** Whether any of them is new. */
  private adopt(conventions: ReadonlyMap<Routine | TracedCall, CallingConvention>): boolean {
    const news = [...conventions].filter(([subject]) => !this.found.has(subject));
    for (const [subject, convention] of news) {
      this.found.set(subject, convention);
      const prototype = this.prototypeOf(subject);
      if (prototype !== undefined) prototype.abi = convention.abi;
    }
    return news.length > 0;
  }

  /** Whether the code has shown something new of how the prototype is to be read. */
  private settle(contract: Contract): boolean {
    const { routine, slots } = contract;
    const prototype = this.prototypeOf(routine);
    const assignment = prototype && this.assignmentOf(prototype, slots);
    if (!assignment) return false;
    if (prototype.origin === "DebugInfo" && promoteFloats(contract, prototype, assignment)) {
      for (const known of this.assignments.values()) known.delete(prototype);
      return true;
    }
    if (contract.declared !== undefined || !bearsOut(contract, passingOf(assignment, slots))) return false;
    this.confirmed.add(routine);
    return true;
  }
}

function isQuad(type: Type | undefined): boolean {
  const resolved = type?.resolved();
  return resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Quad";
}

/**
 * An old-style definition takes a `double` for each `float`. After a prototype such as `f(double)`, its debug
 * info says `f(float)` all the same, and only the code tells.
 */
function promoteFloats(
  contract: Contract,
  prototype: CABIFunctionDefinition,
  assignment: PlaceAssignment,
): boolean {
  const floats = prototype.arguments.filter(({ type }) => {
    const resolved = type?.resolved();
    return resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Float" && resolved.size === 4;
  });
  const { slots } = contract;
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
function bearsOut(contract: Contract, said: Passing): boolean {
  const { convention } = contract.slots;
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
