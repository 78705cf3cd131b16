// Parameters, calls and returns, by the machine signatures in the model.

import type { MachineSignature } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import type { CallingConvention } from "../../abi/calling-convention.ts";
import { passedPlaces } from "../../abi/passed-places.ts";
import { parsePlace, splitWideVectors } from "../../abi/place.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import { Op } from "../../ir/opcodes.ts";
import { F32, F64, F80, type IRType, integerType, MAX_INTEGER_SIZE } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { MachineInstruction } from "../architecture.ts";
import type { CallFacts } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import { isOnFloatStack, NO_REGISTER, type RegisterFile } from "../register-file.ts";
import { Piece, ZERO } from "../registers/content.ts";
import { sideTransferName } from "../side-results.ts";
import type { Processor } from "./processor.ts";

/** A place of a signature, with the type that the IR gives its value. */
interface TypedPlace {
  readonly register: number;
  readonly offset: number;
  readonly type: IRType;
}

export interface Signature {
  readonly convention: CallingConvention;
  readonly arguments: readonly TypedPlace[];
  readonly results: readonly TypedPlace[];
  readonly argumentLabels: readonly string[];
  readonly resultLabels: readonly string[];
  readonly resultTypes: readonly IRType[];
  /** Those of the arguments that a definition reads through an intrinsic. */
  readonly sideArguments: readonly string[];
  /** The address of a result, if a caller sets it and a definition reads it through an intrinsic. */
  readonly sidePointer: string | undefined;
  /** As the model spells them, with wide vectors whole. */
  readonly sideLabels: readonly string[];
  readonly isVariadic: boolean;
  /** The registers that a call changes. */
  readonly clobbered: RegisterSet;
  /** The size of the stack's arguments and results, in whole slots, with any shadow space. */
  readonly stackBytes: number;
}

const FLOAT_TYPES: Readonly<Record<number, IRType | undefined>> = { 4: F32, 8: F64 };

function typedPlace(file: RegisterFile, label: string): TypedPlace {
  const place = parsePlace(label);
  const register = place?.register === undefined ? NO_REGISTER : file.registerNames.indexOf(place.register);
  const size = place?.size ?? 0;
  const isKnown =
    place?.register === undefined ||
    (register >= 0 && register < file.passingCount && register !== file.stackPointer);
  const limit = register >= 0 && register < file.generalCount ? file.wordSize : MAX_INTEGER_SIZE;
  const isWhole = size === F80.size || Number.isInteger(Math.log2(size));
  if (place === undefined || !isKnown || !isWhole || size > limit)
    throw new LiftError(`a signature has the place "${label}", which the architecture does not have`);
  const float = size === F80.size ? F80 : register >= file.generalCount ? FLOAT_TYPES[size] : undefined;
  return { register, offset: place.offset, type: float ?? integerType(size) };
}

/** All that a `Signature` is read from. */
function textOf(source: MachineSignature): string {
  const {
    abi,
    isVariadic,
    arguments: args,
    results,
    cautiousArguments,
    cautiousResults,
    preservedRegisters,
  } = source;
  return JSON.stringify([
    abi,
    isVariadic,
    args,
    results,
    cautiousArguments,
    cautiousResults,
    preservedRegisters,
  ]);
}

/** Reads the model's signatures, each once. */
export class MachineSignatures {
  private readonly known = new Map<MachineSignature | undefined, Signature>();
  /** Most functions have one of a few signatures. */
  private readonly byText = new Map<string, Signature>();
  private readonly places = new Map<string, TypedPlace>();

  constructor(
    private readonly registerFile: RegisterFile,
    private readonly convention: CallingConvention,
    private readonly isCautious: boolean,
  ) {}

  of(source: MachineSignature | undefined): Signature {
    let signature = this.known.get(source);
    if (signature === undefined) {
      const text = source === undefined ? "" : textOf(source);
      signature = this.byText.get(text) ?? this.read(source);
      this.byText.set(text, signature);
      this.known.set(source, signature);
    }
    return signature;
  }

  placesOf(labels: readonly string[]): TypedPlace[] {
    return labels.map((label) => {
      const place = this.places.get(label) ?? typedPlace(this.registerFile, label);
      this.places.set(label, place);
      return place;
    });
  }

  private read(source: MachineSignature | undefined): Signature {
    const { registerNames, wordSize } = this.registerFile;
    const passed = source && passedPlaces(source, this.convention, this.isCautious);
    const convention = passed?.convention ?? this.convention;
    const argumentLabels = splitWideVectors(passed?.arguments ?? []);
    const resultLabels = splitWideVectors(passed?.results ?? []);
    const places = this.placesOf(argumentLabels);
    const results = this.placesOf(resultLabels);
    const preserved = (source?.preservedRegisters ?? []).map((name) => registerNames.indexOf(name));
    const clobbered = convention.callerSaved.difference(
      RegisterSet.of(...preserved.filter((register) => register >= 0)),
    );
    let stackBytes = convention.shadowSpace;
    for (const { register, offset, type } of [...places, ...results])
      if (register === NO_REGISTER)
        stackBytes = Math.max(stackBytes, Math.ceil((offset + type.size) / wordSize) * wordSize);
    return {
      convention,
      sideArguments: passed?.sideArguments ?? [],
      sidePointer: passed?.sidePointer,
      arguments: places,
      results,
      argumentLabels,
      resultLabels,
      resultTypes: results.map(({ type }) => type),
      sideLabels: passed?.sideResults ?? [],
      isVariadic: source?.isVariadic ?? false,
      clobbered,
      stackBytes,
    };
  }
}

/** The calling convention, as one function meets it. */
export class CallLifter {
  /** The intrinsics that read side arguments and side results. */
  readonly takes: Value[] = [];
  /** Whether the tail call just made leaves this function's side results where they belong. */
  private hasHandedOver = false;

  constructor(
    private readonly machine: Processor,
    private readonly signatures: MachineSignatures,
    readonly own: Signature,
  ) {}

  /** Declares the parameters and results, and puts each parameter in its place. */
  enter(): void {
    const { machine, own } = this;
    const { fn, builder } = machine;
    this.take(own.sideArguments);
    if (own.sidePointer !== undefined) this.take([own.sidePointer]);
    const { shadowSpace, linkRegister, stackAlignment } = own.convention;
    if (shadowSpace > 0) machine.stack.allocas.reserved = this.outgoingBytes();
    // There gcc also keeps a word free for its probes of the stack.
    else if (linkRegister !== undefined)
      machine.stack.allocas.reserved = Math.max(this.outgoingBytes(), stackAlignment);
    if (own.convention.go !== undefined) this.enterGo(own.convention.go);
    const sides = splitWideVectors(own.sideArguments);
    own.arguments.forEach(({ register, offset, type }, index) => {
      if (sides.includes(own.argumentLabels[index])) return;
      const parameter = fn.addParameter(type, own.argumentLabels[index]);
      if (register === NO_REGISTER)
        builder.store(fn.frameAddress(machine.stack.frame.top + offset), parameter);
      else this.receive(register, offset, parameter);
    });
    fn.results = own.results.map(({ type }, index) => ({ type, place: own.resultLabels[index] }));
    fn.isVariadic = own.isVariadic;
  }

  return(): void {
    const { machine } = this;
    machine.stack.requireBalance();
    const values = this.own.results.map((place) =>
      place.register === NO_REGISTER
        ? machine.builder.load(place.type, machine.fn.frameAddress(machine.stack.frame.top + place.offset))
        : this.valueIn(place),
    );
    const { resultLabels, sideLabels } = this.own;
    if (sideLabels.length > 0 && !this.hasHandedOver) {
      const sides = this.signatures
        .placesOf(splitWideVectors(sideLabels))
        .map((place) => this.valueIn(place));
      machine.builder.intrinsic(
        sideTransferName("give", [...resultLabels, ...sideLabels]),
        [...values, ...sides],
        [],
      );
    }
    this.hasHandedOver = false;
    machine.builder.return(values);
  }

  /** A call instruction, or an indirect jump that leaves the function. Gives the size of its stack arguments. */
  callAt(instruction: MachineInstruction, facts: CallFacts): number {
    const { machine } = this;
    const { semantics } = machine.architecture;
    const isTail = instruction.flow === "indirect-jump";
    if (facts.callee !== undefined) return this.call(machine.addresses.of(facts.callee), facts, isTail);
    if (instruction.flow === "call")
      return this.call(machine.fn.global(instruction.destination), facts, isTail);
    const slot = semantics.addressReadBy(machine, instruction);
    const found = slot?.op === Op.Global ? machine.addresses.resultOfDescriptor(slot.imm) : undefined;
    if (found === undefined) return this.call(semantics.destinationOf(machine, instruction), facts, isTail);
    machine.set(machine.convention.integerResults[0], found);
    return 0;
  }

  call(callee: Value, facts: CallFacts, isTail: boolean): number {
    const { machine } = this;
    const { builder, state, stack } = machine;
    const signature = this.signatureOf(facts, isTail);
    if (!isTail && machine.program.isFunctionThat(callee, "CountsCalls")) return 0;
    const threadLocal = this.threadLocalFrom(callee);
    if (threadLocal !== undefined) {
      this.clobber(signature.clobbered);
      machine.set(machine.convention.integerResults[0], threadLocal);
      return 0;
    }
    if (!isTail) stack.noteArguments(signature.stackBytes, signature.convention.shadowSpace);
    const onStack = (offset: number) => stack.addressAt(offset + (isTail ? stack.frame.top : 0));
    const values = signature.arguments.map((place) =>
      place.register === NO_REGISTER ? builder.load(place.type, onStack(place.offset)) : this.valueIn(place),
    );
    const declared = facts.callee?.entity.signature;
    const named = declared === undefined ? 1 : this.signatures.of(declared).arguments.length;
    if (signature.sidePointer !== undefined) this.givePointer(signature.sidePointer);
    const call = builder.call(callee, values, signature.resultTypes, {
      argumentPlaces: signature.argumentLabels,
      resultPlaces: signature.resultLabels,
      fixedArguments: signature.isVariadic ? Math.min(named, values.length) : -1,
      noReturn: facts.noReturn && !this.isGuarded(),
      returnsTwice: facts.returnsTwice || machine.program.isFunctionThat(callee, "ReturnsTwice"),
      abi:
        signature.convention === machine.program.platform.convention ? undefined : signature.convention.abi,
    });
    // Of local code that the model lacks, only its callers tell what it leaves alone: whatever they read later.
    const isUnlisted = facts.callee === undefined && callee.op === Op.Global;
    this.clobber(
      isUnlisted
        ? RegisterSet.NONE
        : declared
          ? this.signatures.of(declared).clobbered
          : signature.convention.callerSaved,
    );
    const sides = this.signatures.placesOf(splitWideVectors(signature.sideLabels));
    state.floatDepth = [...signature.results, ...sides].filter(({ register }) =>
      isOnFloatStack(machine.registerFile, register),
    ).length;
    for (const [index, { register, offset }] of signature.results.entries())
      if (register === NO_REGISTER) builder.store(onStack(offset), builder.result(call, index));
      else this.receive(machine.holderOf(register), offset, builder.result(call, index));
    if (facts.noReturn) return signature.stackBytes;
    if (isTail && this.givesOwnResults(signature)) this.hasHandedOver = true;
    else this.take(signature.sideLabels);
    return signature.stackBytes;
  }

  /** How many arguments a call must have, if it is to a function of the C library. */
  libraryArguments({ operands: [callee] }: Value): number {
    const entity = this.machine.program.callableOf(callee);
    const isKnown = prototypeOf(entity)?.origin === "Library";
    return isKnown && callee.op === Op.Import ? this.signatures.of(entity?.signature).arguments.length : 0;
  }

  private enterGo({ goroutine, zero }: NonNullable<CallingConvention["go"]>): void {
    const { machine } = this;
    const running = machine.builder.intrinsic("goroutine", [], [machine.word]);
    this.takes.push(running);
    machine.set(goroutine, running);
    if (zero !== undefined) machine.state.registers[zero] = ZERO;
    machine.stack.frame.ownsCallersRoom = true;
  }

  /** Where calls need shadow space, or nothing is pushed, gcc makes room for the arguments of all of them once. */
  private outgoingBytes(): number {
    const { blocks, code, convention } = this.machine;
    const most = blocks
      .flatMap(({ instructions }) =>
        instructions.filter(({ flow }) => flow === "call" || flow === "indirect-call"),
      )
      .reduce(
        (bytes, call) => Math.max(bytes, this.signatures.of(code.callFacts(call).signature).stackBytes),
        0,
      );
    return Math.ceil(most / convention.stackAlignment) * convention.stackAlignment;
  }

  private givesOwnResults({ resultLabels, sideLabels }: Signature): boolean {
    const { own } = this;
    return `${resultLabels} ${sideLabels}` === `${own.resultLabels} ${own.sideLabels}`;
  }

  private givePointer(label: string): void {
    const values = this.signatures.placesOf([label]).map((place) => this.valueIn(place));
    this.machine.builder.intrinsic(sideTransferName("give", [label]), values, []);
  }

  private take(sideLabels: readonly string[]): void {
    if (sideLabels.length === 0) return;
    const { builder } = this.machine;
    const places = this.signatures.placesOf(splitWideVectors(sideLabels));
    const take = builder.intrinsic(
      sideTransferName("take", sideLabels),
      [],
      places.map(({ type }) => type),
    );
    // A value on the floating-point stack must be popped, even if it goes unused.
    if (!places.some(({ register }) => isOnFloatStack(this.machine.registerFile, register)))
      this.takes.push(take);
    for (const [index, { register, offset }] of places.entries())
      this.receive(this.machine.holderOf(register), offset, builder.result(take, index));
  }

  private valueIn({ register, offset, type }: TypedPlace): Value {
    const { machine } = this;
    return machine.reader.read(machine.contentOf(machine.holderOf(register)), offset, type);
  }

  /** The parts of a wide vector arrive lowest first. */
  private receive(register: number, offset: number, value: Value): void {
    const { registers } = this.machine.state;
    const { unset } = this.machine.registerFile;
    registers[register] = new Piece(offset, value, offset > 0 ? registers[register] : unset[register]);
  }

  /** An unknown function that takes this one's place must give all of this one's results. */
  private signatureOf({ signature, callee }: CallFacts, isTail: boolean): Signature {
    const stated = this.signatures.of(signature);
    if (!isTail) return stated;
    const { results, resultLabels, resultTypes, sideLabels } = this.own;
    if (callee?.kind !== "function" && stated.sideLabels.length > 0)
      return { ...stated, results, resultLabels, resultTypes, sideLabels };
    if (callee !== undefined) return stated;
    const covers = results.every(({ register, offset, type }) =>
      stated.results.some(
        (result) => result.register === register && result.offset === offset && result.type.size >= type.size,
      ),
    );
    return covers ? stated : { ...stated, results, resultLabels, resultTypes };
  }

  /** A call with a landing pad may be left by an exception, even if it never returns. */
  private isGuarded(): boolean {
    return this.machine.code.facts.handlersOf(this.machine.builder.address).length > 0;
  }

  private threadLocalFrom(callee: Value): Value | undefined {
    if (!this.machine.program.isFunctionThat(callee, "FindsThreadLocal")) return undefined;
    const slot = this.machine.get(this.machine.convention.integerArguments[0], this.machine.word);
    return slot.op === Op.Global ? this.machine.addresses.threadLocalOfModule(slot.imm) : undefined;
  }

  /** Registers that no convention names hold no results. Code that reads one after a call knows that the callee leaves it alone. */
  private clobber(clobbered: RegisterSet): void {
    const { state, registerFile, unsetFlags } = this.machine;
    const { registers } = state;
    for (let register = 0; register < registers.length; register++)
      if (clobbered.has(register) || isOnFloatStack(registerFile, register))
        registers[register] = registerFile.unset[register];
    const { linkRegister } = registerFile;
    if (linkRegister !== undefined) registers[linkRegister] = registerFile.unset[linkRegister];
    state.flags = unsetFlags;
  }
}
