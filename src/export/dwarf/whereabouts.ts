// Follows values through machine code: which registers and stack slots still hold each one, at every instruction.
//
//   mov rbx, rdi      a1 is in rdi and rbx
//   call malloc       only in rbx
//   mov [rsp+8], rbx  in rbx and in the frame
//
// It is a forward analysis in which a place keeps a value only if it has that on every path.
import { Op } from "../../ir/opcodes.ts";
import { isCall, type MachineInstruction } from "../../machine/architecture.ts";
import type { MachineBlock, MachineCode } from "../../machine/blocks.ts";
import type { MachineExpression } from "../../machine/meaning/expression.ts";
import type { Platform } from "../../machine/platform.ts";
import type { Address, AddressRange } from "../../support/address.ts";

/** A register by its number, or a slot by its offset from the stack pointer on entry. */
export type Home = { readonly register: number } | { readonly offset: number };

export interface Followed {
  /** In bytes. A copy of fewer does not hold it. */
  readonly size: number;
  /** Where it is on entry. */
  readonly home: Home;
}

export interface Stay extends AddressRange {
  readonly home: Home;
}

/** A followed value, or an address in the frame. */
type Content = Followed | number;

/** These keep the low bytes of their operand. */
const COPIES: readonly Op[] = [Op.ZExt, Op.SExt, Op.Trunc, Op.BitCast];

class State {
  constructor(
    readonly registers = new Map<number, Content>(),
    readonly slots = new Map<number, Followed>(),
  ) {}

  copy(): State {
    return new State(new Map(this.registers), new Map(this.slots));
  }

  /** Forgets what `other` does not say too, and tells whether there was any. */
  meet(other: State): boolean {
    const before = this.registers.size + this.slots.size;
    for (const [key, held] of this.registers)
      if (other.registers.get(key) !== held) this.registers.delete(key);
    for (const [key, held] of this.slots) if (other.slots.get(key) !== held) this.slots.delete(key);
    return this.registers.size + this.slots.size < before;
  }

  at(home: Home): Content | undefined {
    return "register" in home ? this.registers.get(home.register) : this.slots.get(home.offset);
  }

  find(value: Followed): Home | undefined {
    for (const [offset, held] of this.slots) if (held === value) return { offset };
    for (const [register, held] of this.registers) if (held === value) return { register };
    return undefined;
  }

  forgetSlots(start: number, end: number): void {
    for (const [offset, { size }] of this.slots)
      if (offset < end && offset + size > start) this.slots.delete(offset);
  }

  /** What the low bytes of an expression are. */
  valueOf(expression: MachineExpression | undefined): Content | undefined {
    if (expression === undefined) return undefined;
    const { op, source, lowRegister, size } = expression;
    let held: Content | undefined;
    if (source) held = this.slots.get(this.frameOffsetOf(source) ?? Number.NaN);
    else if (COPIES.includes(op)) held = this.valueOf(expression.operand(0));
    else held = this.registers.get(lowRegister);
    if (typeof held === "object") return held.size <= size ? held : undefined;
    return this.frameOffsetOf(expression);
  }

  frameOffsetOf(expression: MachineExpression): number | undefined {
    if (expression.op === Op.Add) {
      const left = this.frameOffsetOf(expression.operand(0));
      const right = left === undefined ? undefined : expression.operand(1).constant;
      return left === undefined || right === undefined ? undefined : left + right;
    }
    if (expression.op !== Op.Frame && expression.op !== Op.Param) return undefined;
    const { terms, offset } = expression.sum;
    const base = this.registers.get(terms[0].value.register);
    return typeof base === "number" ? base + offset : undefined;
  }
}

export class Whereabouts {
  /** For each value, in address order. */
  readonly stays = new Map<Followed, Stay[]>();
  /** Whether the code rounds its stack pointer, after which no local lies at a fixed distance from the entry's. */
  isRealigned = false;

  /** `objects` are the parts of the frame whose address is taken, so that any store or call may change them. */
  constructor(
    private readonly platform: Platform,
    code: MachineCode,
    values: readonly Followed[],
    private readonly objects: readonly AddressRange[],
  ) {
    const initial = new State(new Map([[platform.convention.stackPointer, 0]]));
    for (const value of values) {
      this.stays.set(value, []);
      if ("register" in value.home) initial.registers.set(value.home.register, value);
      else initial.slots.set(value.home.offset, value);
    }
    const states = [...this.solve(code.blocks, initial)].sort(([a], [b]) => a.address - b.address);
    for (const [{ instructions }, state] of states)
      for (const instruction of instructions) {
        // A backtrace asks about the last byte of a call, by which time the callee has used its registers.
        const { address, next } = instruction;
        this.note(state, address, isCall(instruction) ? address + 1 : next);
        this.run(state, instruction);
        if (isCall(instruction)) this.note(state, address + 1, next);
      }
  }

  /** The state at the start of each block. */
  private solve(blocks: readonly MachineBlock[], initial: State): Map<MachineBlock, State> {
    const states = new Map(blocks.slice(0, 1).map((entry) => [entry, initial]));
    for (const pending = new Set(states.keys()); pending.size > 0; )
      for (const block of blocks) {
        const state = pending.delete(block) ? states.get(block)?.copy() : undefined;
        if (state === undefined) continue;
        for (const instruction of block.instructions) this.run(state, instruction);
        for (const successor of block.successors) {
          const known = states.get(successor);
          if (known === undefined) states.set(successor, state.copy());
          if (known?.meet(state) ?? true) pending.add(successor);
        }
      }
    return states;
  }

  /** A value keeps its home for as long as it can, so that the lists stay short. */
  private note(state: State, start: Address, end: Address): void {
    for (const [value, stays] of this.stays) {
      const last = stays.at(-1);
      const home = last && state.at(last.home) === value ? last.home : state.find(value);
      if (last?.end === start && last.home === home) stays[stays.length - 1] = { ...last, end };
      else if (home) stays.push({ start, end, home });
    }
  }

  private run(state: State, instruction: MachineInstruction): void {
    const { registers, slots } = state;
    const { stackPointer, callerSaved } = this.platform.convention;
    if (instruction.flow === "invalid") return;
    if (isCall(instruction)) {
      for (const register of registers.keys()) if (callerSaved.has(register)) registers.delete(register);
      for (const { start, end } of this.objects) state.forgetSlots(start, end);
      const top = registers.get(stackPointer);
      if (typeof top === "number") state.forgetSlots(Number.NEGATIVE_INFINITY, top);
      return;
    }
    const meaning = this.platform.architecture.meaningOf(instruction);
    const set = (register: number, held: Content | undefined) =>
      held === undefined ? registers.delete(register) : registers.set(register, held);

    const newStack = meaning.newStack(instruction);
    if (newStack) set(stackPointer, state.frameOffsetOf(newStack));
    if (newStack?.op === Op.And) this.isRealigned = true;
    const results = meaning
      .written(instruction)
      .map((register) => [register, state.valueOf(meaning.resultIn(instruction, register))] as const);
    const stores = meaning
      .stores(instruction)
      .map(({ address, size, value }) => [state.frameOffsetOf(address), size, state.valueOf(value)] as const);
    for (const [offset, size, held] of stores) {
      if (offset === undefined) for (const { start, end } of this.objects) state.forgetSlots(start, end);
      else state.forgetSlots(offset, offset + size);
      if (offset !== undefined && typeof held === "object") slots.set(offset, held);
    }
    for (const [register, held] of results) set(register, held);
    const top = registers.get(stackPointer);
    set(stackPointer, typeof top === "number" ? top + meaning.stackChange(instruction) : undefined);
  }
}
