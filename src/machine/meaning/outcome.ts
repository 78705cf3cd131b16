// Lifts one instruction by itself, on a processor whose registers and flags are parameters, and with no binary around it.
import type { RegisterSet } from "../../abi/register-set.ts";
import { Builder } from "../../ir/builder.ts";
import { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { BOOL, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import type { InstructionSet, MachineInstruction } from "../architecture.ts";
import { MachineBlock } from "../blocks.ts";
import type { Flags } from "../lifting/flags.ts";
import { Stack } from "../lifting/stack.ts";
import { State } from "../lifting/state.ts";
import { type Content, Merge } from "../registers/content.ts";
import { ContentReader } from "../registers/reader.ts";
import { Sample } from "./sample.ts";

/** What the IR cannot show of an instruction: what compilers mean by it, and the operands of one that is not modelled. */
export interface Hints {
  /** Results that come whether they are wanted or not. */
  readonly byProducts?: RegisterSet;
  /** The position of an operand that only supplies upper lanes, which compilers never mean to keep. */
  readonly falseDependency?: number | undefined;
  /** Whether its result is no value of the program, as after a comparison with the stack canary. */
  readonly leavesNothing?: boolean;
  /** Whether its result is an address that only later displacements count from, and so may point to nothing. */
  readonly isOnlyBase?: boolean;
  /** A register in which a narrow constant is a whole value. In any other, it is a part of one. */
  readonly countRegister?: number;
  /** For an intrinsic, the most bytes of a vector that it uses. */
  readonly vectorSize?: number;
  /** For an intrinsic, what it does with its memory operand. */
  readonly memory?:
    | { readonly size: number; readonly isRead: boolean; readonly isWritten: boolean }
    | undefined;
}

/** One read of a register's bytes, as they were before the instruction. */
export interface Input {
  readonly register: number;
  readonly offset: number;
}

export interface MemoryEffect {
  readonly address: Value;
  readonly size: number;
  /** What a store writes, if it has a value. */
  readonly value?: Value;
}

/** All that one instruction does. A `frame` address counts from the stack pointer, and a `Merge` is a register as it was. */
export class InstructionOutcome {
  readonly sample: Sample;
  readonly inputs = new Map<Value, Input>();
  /** The registers that it changes, other than the stack pointer. */
  readonly results: Map<number, Content>;
  readonly loads: MemoryEffect[] = [];
  readonly stores: MemoryEffect[] = [];
  /** The IR that copies memory in bulk, or that is not modelled. */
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
  readonly builder = new Builder(new IRFunction(""));
  readonly reader = new ContentReader(this.builder, {
    read: ({ register }: Merge, offset: number, type: IRType) => {
      const input = this.builder.fn.addParameter(type);
      this.inputs.set(input, { register, offset });
      return input;
    },
  });

  constructor(
    readonly architecture: InstructionSet,
    instruction: MachineInstruction,
    readonly hints: Hints,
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
    const inputs = registersBefore(registerFile.registerNames.length);
    const flags: Flags = { test: (_, condition) => fn.addParameter(BOOL, condition) };
    const before = new State(inputs, flags, 0, undefined, 0);
    const state = before.copy();
    machine.state = state;

    const { flow } = instruction;
    machine.execute(instruction);
    if (flow === "branch") this.control = semantics.fork(machine).condition;
    else if (flow === "indirect-call" || flow === "indirect-jump")
      this.control = semantics.destinationOf(machine, instruction);

    this.results = changesTo(inputs, state.registers);
    const isAllocation = this.results.delete(registerFile.stackPointer);
    this.newStack = isAllocation ? fn.undef(machine.word) : stack.assigned;
    this.stackChange = state.stackOffset;
    this.floatChange = state.floatDepth;
    this.readsFlags = fn.parameters.some(({ type }) => type === BOOL);
    this.flags = state.flags === flags ? undefined : state.flags;
    for (const { first } of fn.blocks)
      for (let value = first; value !== null; value = value.next) this.note(value);
    machine.state = before;
    const { memory } = hints;
    if (memory === undefined || !this.isOpaque || this.loads.length + this.stores.length > 0) return;
    const access = { address: present(semantics.addressReadBy(machine, instruction)), size: memory.size };
    if (memory.isRead) this.loads.push(access);
    if (memory.isWritten) this.stores.push(access);
  }

  get isOpaque(): boolean {
    return this.others.some(({ op }) => op === Op.Intrinsic);
  }

  get movesStack(): boolean {
    return this.newStack !== undefined || this.stackChange !== 0;
  }

  /** Of a copy or a fill of memory, the first element counts as the access. */
  private note(instruction: Value): void {
    const { loads, stores } = this;
    const { op, type, operands, imm } = instruction;
    const [address, value] = operands;
    if (op === Op.Load) loads.push({ address, size: type.size });
    else if (op === Op.Store) stores.push({ address, size: value.type.size, value });
    else if (op === Op.MemFill) stores.push({ address, size: value.type.size });
    else if (op >= Op.AtomicExchange && op <= Op.CompareExchange) {
      loads.push({ address, size: type.size });
      stores.push({ address, size: type.size });
    } else if (op === Op.MemCopy) {
      loads.push({ address: value, size: imm });
      stores.push({ address, size: imm });
    }
    if (op === Op.MemCopy || op === Op.Intrinsic) this.others.push(instruction);
  }
}

const NOWHERE = new IRFunction("").addBlock();
const merges: Merge[] = [];

/** Nothing changes these, so all instructions share them. */
function registersBefore(count: number): Content[] {
  while (merges.length < count) merges.push(new Merge(NOWHERE, merges.length, false));
  return merges.slice(0, count);
}

function changesTo(before: readonly Content[], after: readonly Content[]): Map<number, Content> {
  const changes = new Map<number, Content>();
  for (let register = 0; register < before.length; register++)
    if (after[register] !== before[register]) changes.set(register, after[register]);
  return changes;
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
