import type { CallingConvention } from "../../abi/calling-convention.ts";
import { conventionOf } from "../../abi/conventions.ts";
import type { Builder } from "../../ir/builder.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { InstructionSet, MachineInstruction } from "../architecture.ts";
import type { MachineBlock, MachineCode } from "../blocks.ts";
import { type Caution, CautiousBuilder } from "../caution.ts";
import type { Program } from "../program.ts";
import { isOnFloatStack, type RegisterFile } from "../register-file.ts";
import { type Content, Piece, UNDEFINED, ZERO } from "../registers/content.ts";
import type { ContentReader } from "../registers/reader.ts";
import { Addresses } from "./addresses.ts";
import type { Flags } from "./flags.ts";
import { Stack } from "./stack.ts";
import { State } from "./state.ts";

/** The code that a processor runs, and where its IR goes. */
export interface Workplace<Instruction extends MachineInstruction = MachineInstruction> {
  readonly architecture: InstructionSet;
  readonly blocks: readonly MachineBlock<Instruction>[];
  readonly builder: Builder;
  readonly reader: ContentReader;
  /** The function that the blocks are of. An instruction that is lifted alone, for its `Meaning`, has none. */
  readonly subject?: {
    readonly program: Program;
    readonly code: MachineCode<Instruction>;
    readonly allocaSites: ReadonlySet<Address>;
  };
}

/** The registers, flags and stack of a function while it is lifted. An architecture adds its kinds of operand. */
export class Processor<
  Instruction extends MachineInstruction = MachineInstruction,
  Condition extends string = string,
> {
  readonly architecture: InstructionSet;
  readonly registerFile: RegisterFile;
  /** The type of a general register, and of an address. */
  readonly word: IRType;
  readonly blocks: readonly MachineBlock<Instruction>[];
  readonly builder: Builder;
  readonly reader: ContentReader;
  readonly fn: IRFunction;
  stack: Stack;
  readonly addresses: Addresses;
  /** Whether the function's own instructions change or read the floating-point environment. */
  usesFloatEnvironment = false;
  /** The block being lifted. */
  block: MachineBlock<Instruction>;
  state: State;
  private readonly subject: Workplace<Instruction>["subject"];

  /** `unsetFlags` are those on entry and after a call. Only the first `registerCount` registers are followed. */
  constructor(
    { architecture, blocks, builder, reader, subject }: Workplace<Instruction>,
    readonly unsetFlags: Flags<Condition>,
    registerCount = architecture.registerFile.registerNames.length,
  ) {
    this.subject = subject;
    this.architecture = architecture;
    this.registerFile = architecture.registerFile;
    this.word = integerType(this.registerFile.wordSize);
    this.blocks = blocks;
    this.builder = builder;
    this.reader = reader;
    this.fn = builder.fn;
    this.block = blocks[0];
    this.state = new State(this.registerFile.unset.slice(0, registerCount), unsetFlags, 0, undefined, 0);
    this.stack = new Stack(this, subject?.allocaSites);
    this.addresses = new Addresses(subject?.program, builder);
  }

  get program(): Program {
    return present(this.subject).program;
  }

  get code(): MachineCode<Instruction> {
    return present(this.subject).code;
  }

  /** The function's own. */
  get convention(): CallingConvention {
    return conventionOf(this.code.facts.entity.signature, this.program.platform.convention);
  }

  get caution(): Caution | undefined {
    return this.builder instanceof CautiousBuilder ? this.builder.caution : undefined;
  }

  /** The instructions of the block, for those whose meaning depends on the others. */
  get neighbours(): readonly Instruction[] {
    return this.block.instructions;
  }

  /** Unoptimised code has a frame pointer, and saves at most one register besides that and the return address. */
  get seemsUnoptimised(): boolean {
    const { frame } = this.stack;
    return frame.hasFramePointer && frame.lowestSaved >= frame.top - 3 * this.word.size;
  }

  /** Does all that an instruction does, short of passing control on. */
  execute(instruction: MachineInstruction): void {
    if (instruction.parts !== undefined) for (const part of instruction.parts) this.execute(part);
    else if (instruction.flow === "next") this.architecture.semantics.execute(this, instruction);
  }

  set flags(flags: Flags<Condition>) {
    this.state.flags = flags;
  }

  get flags(): Flags<Condition> {
    return this.state.flags;
  }

  test(condition: Condition): Value {
    return this.state.flags.test(this.builder, condition);
  }

  contentOf(register: number): Content {
    return this.state.registers[register] ?? UNDEFINED;
  }

  /** The register that holds the value of one which code names. They differ only on the floating-point stack. */
  holderOf(register: number): number {
    const { floatStack } = this.registerFile;
    if (floatStack === undefined || !isOnFloatStack(this.registerFile, register)) return register;
    const { first, count } = floatStack;
    return first + ((this.state.floatDepth - 1 - (register - first)) & (count - 1));
  }

  /** The low bytes of a register. */
  get(register: number, type: IRType): Value {
    if (register === this.registerFile.stackPointer)
      return this.builder.extract(this.stack.addressAt(0), 0, type);
    return this.reader.read(this.contentOf(register), 0, type);
  }

  /** Writes the low bytes of a register, and clears the rest. */
  set(register: number, value: Value): void {
    if (register === this.registerFile.stackPointer) this.stack.assign(this.builder.resize(value, this.word));
    else this.state.registers[register] = new Piece(0, value, ZERO);
  }

  load(type: IRType, address: Value): Value {
    let known: Value | undefined;
    if (type === this.word && address.op === Op.Global) known = this.addresses.constantPointerAt(address.imm);
    else if (type === this.word && address.op === Op.Frame) known = this.stack.specialSlot(address.imm);
    return known ?? this.builder.load(type, address);
  }
}
