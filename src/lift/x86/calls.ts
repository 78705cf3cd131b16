// Parameters, calls and returns, by the machine signatures in the model.
import type { MachineSignature } from "../../../generated/typescript/model.ts";
import { Op } from "../../ir/opcodes.ts";
import { F32, F64, F80, I64, type IRType, integerType, MAX_INTEGER_SIZE } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { CallFacts } from "../facts.ts";
import { LiftError } from "../lift-error.ts";
import { parsePlace, splitWideVectors } from "../place.ts";
import { Piece, UNDEFINED } from "../registers/content.ts";
import { UNDEFINED_FLAGS } from "./flags.ts";
import type { Instruction } from "./flow/instruction.ts";
import { K0, NO_REGISTER, RAX, RDI, REGISTER_NAMES, RSP, ST0, XMM0 } from "./flow/registers.ts";
import { FIRST_ARGUMENT, SLOT } from "./frame.ts";
import { CALL_CLOBBERED } from "./loops.ts";
import type { Machine } from "./machine.ts";
import { UNSET } from "./state.ts";

/** A place of a signature, with the type that the IR gives its value. */
interface TypedPlace {
  readonly register: number;
  readonly offset: number;
  readonly type: IRType;
}

export interface Signature {
  readonly arguments: readonly TypedPlace[];
  readonly results: readonly TypedPlace[];
  readonly argumentLabels: readonly string[];
  readonly resultLabels: readonly string[];
  readonly resultTypes: readonly IRType[];
  readonly isVariadic: boolean;
  /** The mask of the registers that a call changes. */
  readonly clobbered: number;
  /** The size of the stack arguments, in whole slots. */
  readonly stackBytes: number;
}

const FLOAT_TYPES: Readonly<Record<number, IRType | undefined>> = { 4: F32, 8: F64 };
const typedPlaces = new Map<string, TypedPlace>();

function typedPlace(label: string): TypedPlace {
  let typed = typedPlaces.get(label);
  if (typed === undefined) {
    const place = parsePlace(label);
    const register = place?.register === undefined ? NO_REGISTER : REGISTER_NAMES.indexOf(place.register);
    const size = place?.size ?? 0;
    const isKnown = place?.register === undefined || (register >= 0 && register < K0 && register !== RSP);
    const limit = register >= 0 && register < XMM0 ? SLOT : MAX_INTEGER_SIZE;
    const isWhole = size === F80.size || Number.isInteger(Math.log2(size));
    if (place === undefined || !isKnown || !isWhole || size > limit)
      throw new LiftError(`a signature has the place "${label}", which x86-64 does not have`);
    const float = size === F80.size ? F80 : register >= XMM0 ? FLOAT_TYPES[size] : undefined;
    typed = { register, offset: place.offset, type: float ?? integerType(size) };
    typedPlaces.set(label, typed);
  }
  return typed;
}

/** Reads the model's signatures, each once. */
export class Signatures {
  private readonly known = new Map<MachineSignature | undefined, Signature>();

  of(source: MachineSignature | undefined): Signature {
    let signature = this.known.get(source);
    if (signature === undefined) {
      signature = readSignature(source);
      this.known.set(source, signature);
    }
    return signature;
  }
}

function readSignature(source: MachineSignature | undefined): Signature {
  const argumentLabels = splitWideVectors(source?.arguments ?? []);
  const resultLabels = splitWideVectors(source?.results ?? []);
  const places = argumentLabels.map(typedPlace);
  const results = resultLabels.map(typedPlace);
  let clobbered = CALL_CLOBBERED;
  for (const name of source?.preservedRegisters ?? []) {
    const register = REGISTER_NAMES.indexOf(name);
    if (register >= 0 && register < 32) clobbered &= ~(1 << register);
  }
  let stackBytes = 0;
  for (const { register, offset, type } of places)
    if (register === NO_REGISTER)
      stackBytes = Math.max(stackBytes, Math.ceil((offset + type.size) / SLOT) * SLOT);
  return {
    arguments: places,
    results,
    argumentLabels,
    resultLabels,
    resultTypes: results.map(({ type }) => type),
    isVariadic: source?.isVariadic ?? false,
    clobbered,
    stackBytes,
  };
}

/** The calling convention, as one function meets it. */
export class Calls {
  constructor(
    private readonly machine: Machine,
    private readonly signatures: Signatures,
    readonly own: Signature,
  ) {}

  /** Declares the parameters and results, and puts each parameter in its place. */
  enter(): void {
    const { machine, own } = this;
    const { fn, builder } = machine;
    own.arguments.forEach(({ register, offset, type }, index) => {
      const parameter = fn.addParameter(type, own.argumentLabels[index]);
      if (register === NO_REGISTER) builder.store(fn.frameAddress(FIRST_ARGUMENT + offset), parameter);
      else this.receive(register, offset, parameter);
    });
    fn.results = own.results.map(({ type }, index) => ({ type, place: own.resultLabels[index] }));
    fn.isVariadic = own.isVariadic;
  }

  return(): void {
    const { machine } = this;
    machine.stack.requireBalance();
    const values = this.own.results.map((place) => this.valueIn(place));
    machine.builder.return(values);
  }

  /** A call instruction, or an indirect jump that leaves the function. Gives the size of its stack arguments. */
  callAt(instruction: Instruction, facts: CallFacts): number {
    const { machine } = this;
    const [operand] = instruction.operands;
    const isTail = instruction.flow === "indirect-jump";
    if (facts.callee !== undefined) return this.call(machine.addresses.of(facts.callee), facts, isTail);
    if (instruction.flow === "call")
      return this.call(machine.fn.global(instruction.destination), facts, isTail);
    const slot = operand.kind === "memory" ? machine.address(operand) : undefined;
    const offset =
      slot?.op === Op.Global ? machine.addresses.threadOffsetAt(slot.imm, "tls-descriptor") : undefined;
    if (offset === undefined) return this.call(machine.read(operand, I64), facts, isTail);
    machine.set(RAX, offset);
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
      machine.set(RAX, threadLocal);
      return 0;
    }
    if (!isTail) stack.noteArguments(signature.stackBytes);
    const values = signature.arguments.map((place) =>
      place.register === NO_REGISTER
        ? builder.load(place.type, stack.addressAt(place.offset + (isTail ? FIRST_ARGUMENT : 0)))
        : this.valueIn(place),
    );
    const declared = facts.callee?.entity.signature;
    const named = declared === undefined ? 1 : this.signatures.of(declared).arguments.length;
    const call = builder.call(callee, values, signature.resultTypes, {
      argumentPlaces: signature.argumentLabels,
      resultPlaces: signature.resultLabels,
      fixedArguments: signature.isVariadic ? Math.min(named, values.length) : -1,
      noReturn: facts.noReturn && !this.isGuarded(),
      returnsTwice: facts.returnsTwice || machine.program.isFunctionThat(callee, "ReturnsTwice"),
    });
    // Of local code that the model lacks, only its callers tell what it leaves alone: whatever they read later.
    const isUnlisted = facts.callee === undefined && callee.op === Op.Global;
    this.clobber(isUnlisted ? 0 : this.signatures.of(facts.callee?.entity.signature).clobbered);
    state.floatDepth = signature.results.filter(({ register }) => register >= ST0).length;
    for (const [index, { register, offset }] of signature.results.entries())
      this.receive(this.holderOf(register), offset, builder.result(call, index));
    return signature.stackBytes;
  }

  /** The x87's registers are named from the top of its stack. */
  private holderOf(register: number): number {
    return register < ST0 ? register : this.machine.floatRegister(register - ST0);
  }

  private valueIn({ register, offset, type }: TypedPlace): Value {
    const { machine } = this;
    return machine.reader.read(machine.contentOf(this.holderOf(register)), offset, type);
  }

  /** The parts of a wide vector arrive lowest first. */
  private receive(register: number, offset: number, value: Value): void {
    const { registers } = this.machine.state;
    registers[register] = new Piece(offset, value, offset > 0 ? registers[register] : UNDEFINED);
  }

  /** An unknown function that takes this one's place must give all of this one's results. */
  private signatureOf({ signature, callee }: CallFacts, isTail: boolean): Signature {
    const stated = this.signatures.of(signature);
    if (!isTail || callee !== undefined) return stated;
    const { results, resultLabels, resultTypes } = this.own;
    const covers = results.every(({ register, offset, type }) =>
      stated.results.some(
        (result) => result.register === register && result.offset === offset && result.type.size >= type.size,
      ),
    );
    return covers ? stated : { ...stated, results, resultLabels, resultTypes };
  }

  /** A call with a landing pad may be left by an exception, even if it never returns. */
  private isGuarded(): boolean {
    return this.machine.code.facts.handlerOf(this.machine.builder.address) !== undefined;
  }

  private threadLocalFrom(callee: Value): Value | undefined {
    if (!this.machine.program.isFunctionThat(callee, "FindsThreadLocal")) return undefined;
    const slot = this.machine.get(RDI, I64);
    return slot.op === Op.Global ? this.machine.addresses.threadLocalOfModule(slot.imm) : undefined;
  }

  private clobber(mask: number): void {
    const { state } = this.machine;
    const { registers } = state;
    for (let register = 0; register < registers.length; register++)
      if (register >= 32 || mask & (1 << register)) registers[register] = UNSET[register];
    state.flags = UNDEFINED_FLAGS;
  }
}
