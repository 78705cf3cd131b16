// Lifts one instruction by itself, on a processor whose registers and flags are parameters, and with no binary around it.
import { Builder } from "../../ir/builder.ts";
import { IRFunction } from "../../ir/function.ts";
import { isComparison, Op } from "../../ir/opcodes.ts";
import { BOOL, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Architecture, MachineInstruction } from "../architecture.ts";
import { MachineBlock } from "../blocks.ts";
import type { Flags } from "../lifting/flags.ts";
import { Stack } from "../lifting/stack.ts";
import { type Content, Merge } from "../registers/content.ts";
import { ContentReader } from "../registers/reader.ts";
import { Sample } from "./sample.ts";

/** One read of a register's bytes, as they were before the instruction. */
export interface Input {
  readonly register: number;
  readonly offset: number;
}

export interface Access {
  readonly address: Value;
  readonly size: number;
  /** What a store writes, if it has a value. */
  readonly value?: Value;
}

/** All that one instruction does. A `frame` address counts from the stack pointer, and a `Merge` is a register as it was. */
export class Outcome {
  readonly sample: Sample;
  readonly inputs = new Map<Value, Input>();
  /** The registers that it changes, other than the stack pointer. */
  readonly results = new Map<number, Content>();
  readonly loads: Access[] = [];
  readonly stores: Access[] = [];
  /** The IR that touches memory in bulk, or that is not modelled. */
  readonly others: Value[] = [];
  /** If it gives the stack pointer a new value, that value; an `undef` if it has none. */
  readonly newStack: Value | undefined;
  /** What it then adds to the stack pointer. */
  readonly stackChange: number;
  /** How many values it pushes on the stack of floats. */
  readonly floatChange: number;
  readonly readsFlags: boolean;
  /** The flags, if it sets any. */
  readonly flags: Flags | undefined;
  /** A branch's condition, or an indirect transfer's destination. That of the flags is a parameter, named for it. */
  readonly control: Value | undefined;
  /** The address of its memory operand, if it is not modelled. */
  readonly opaqueAddress: Value | undefined;
  readonly builder = new LiteralBuilder(new IRFunction(""));
  readonly reader = new ContentReader(this.builder, {
    read: ({ register }: Merge, offset: number, type: IRType) => {
      const input = this.builder.fn.addParameter(type);
      this.inputs.set(input, { register, offset });
      return input;
    },
  });

  constructor(
    readonly architecture: Architecture,
    instruction: MachineInstruction,
  ) {
    const { builder, reader } = this;
    const { fn } = builder;
    const { semantics, registerFile } = architecture;
    this.sample = new Sample(instruction);
    const block = new MachineBlock("code", instruction.address);
    block.instructions.push(instruction);
    const machine = semantics.start({ architecture, builder, reader, blocks: [block] });
    const stack = new LoneStack(machine);
    machine.stack = stack;
    // Nothing shows that a change to the floating-point environment is only a part of a cast.
    machine.usesFloatEnvironment = true;
    const { state } = machine;
    for (const register of registerFile.registerNames.keys())
      state.registers[register] = new Merge(fn.entry, register, false);
    state.flags = { test: (_, condition) => fn.addParameter(BOOL, condition) };
    const before = state.copy();

    const { flow } = instruction;
    if (flow === "next") semantics.execute(machine, instruction);
    else if (flow === "branch") this.control = semantics.fork(machine).condition;
    else if (flow === "indirect-call" || flow === "indirect-jump")
      this.control = semantics.destinationOf(machine, instruction);

    for (const [register, content] of state.registers.entries())
      if (content !== before.registers[register]) this.results.set(register, content);
    const isAllocation = this.results.delete(registerFile.stackPointer);
    this.newStack = isAllocation ? fn.undef(machine.word) : stack.assigned;
    this.stackChange = state.stackOffset;
    this.floatChange = state.floatDepth;
    this.readsFlags = fn.parameters.some(({ type }) => type === BOOL);
    this.flags = state.flags === before.flags ? undefined : state.flags;
    for (const { first } of fn.blocks)
      for (let value = first; value !== null; value = value.next) this.note(value);
    machine.state = before;
    if (this.isOpaque && this.loads.length + this.stores.length === 0)
      this.opaqueAddress = semantics.addressReadBy(machine, instruction);
  }

  get isOpaque(): boolean {
    return this.others.some(({ op }) => op === Op.Intrinsic);
  }

  get movesStack(): boolean {
    return this.newStack !== undefined || this.stackChange !== 0;
  }

  private note(instruction: Value): void {
    const { op, type, operands } = instruction;
    const [address, value] = operands;
    const isAtomic = op >= Op.AtomicExchange && op <= Op.CompareExchange;
    if (op === Op.Load || isAtomic) this.loads.push({ address, size: type.size });
    if (op === Op.Store) this.stores.push({ address, size: value.type.size, value });
    else if (isAtomic) this.stores.push({ address, size: type.size });
    else if (op === Op.MemCopy || op === Op.MemFill || op === Op.Intrinsic) this.others.push(instruction);
  }
}

/** Leaves comparisons as they are written, so that `x > 127` is still a bound, and no test of a sign. */
class LiteralBuilder extends Builder {
  override binary(op: Op, left: Value, right: Value): Value {
    const isKept = isComparison(op) && left.op !== Op.Const;
    return isKept ? this.emit(op, BOOL, [left, right]) : super.binary(op, left, right);
  }
}

/** With no frame to judge by, a new value of the stack pointer is only noted. */
class LoneStack extends Stack {
  assigned: Value | undefined;

  override align(): void {
    this.assigned = this.machine.fn.undef(this.machine.word);
  }

  override assign(value: Value): void {
    if (value.op === Op.Frame) super.assign(value);
    else this.assigned = value;
  }
}
