import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import { I8, I16, I32, I64, type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { LiftError } from "../../machine/lift-error.ts";
import { Processor, type Workplace } from "../../machine/lifting/processor.ts";
import { CANARY } from "../../machine/lifting/stack.ts";
import { type Condition, UNDEFINED_FLAGS } from "../../machine/lifting/status-flags.ts";
import { NO_REGISTER } from "../../machine/register-file.ts";
import { type Content, Piece, ZERO } from "../../machine/registers/content.ts";
import { formatAddress } from "../../support/address.ts";
import { UNKNOWN } from "./decoding/forms.ts";
import type { Instruction, Operand } from "./decoding/instruction.ts";
import { holds } from "./flags.ts";
import { isUnoptimised } from "./idioms/unoptimised.ts";
import { SP, V0 } from "./registers.ts";

/** Lifts one form of instruction. */
export type Handler = (machine: AArch64Machine, instruction: Instruction) => void;
/** By mnemonic. */
export type Handlers = Record<string, Handler>;

export const SHIFT_OPS: Readonly<Record<string, Op>> = {
  lsl: Op.Shl,
  lsr: Op.LShr,
  asr: Op.AShr,
  ror: Op.RotR,
};
const EXTENDED_TYPES: Readonly<Record<string, IRType>> = { b: I8, h: I16, w: I32, x: I64 };

/** The processor, as instructions see it while they are lifted: they read and write operands through it. */
export class AArch64Machine extends Processor<Instruction, Condition> {
  /** What each `rbit` and `cnt` made, and from what. With a later instruction, each is one operation of the source. */
  readonly prepared = new Map<Content, { readonly mnemonic: string; readonly source: Content }>();
  /** What a register holds once the thread pointer is read into it. */
  threadPointer: Content | undefined;

  constructor(workplace: Workplace<Instruction>) {
    const { blocks, subject } = workplace;
    const needs = needsOf(blocks);
    if (subject !== undefined && needs.unknown !== undefined)
      throw new LiftError(`Osteon does not know the instruction at ${formatAddress(needs.unknown.address)}`);
    super(workplace, UNDEFINED_FLAGS, needs.hasRareRegisters || subject === undefined ? undefined : V0 + 8);
    this.usesFloatEnvironment = needs.usesFloatEnvironment;
  }

  override get seemsUnoptimised(): boolean {
    return isUnoptimised(this.blocks);
  }

  holds({ name }: Operand): Value {
    return holds(this.builder, this.flags, name);
  }

  /** An immediate or a register, after any extension and shift. */
  read(operand: Operand, type: IRType = integerType(operand.size)): Value {
    const { builder, fn } = this;
    const { kind, register, modifier, amount, value, wideValue } = operand;
    if (kind === "immediate")
      return wideValue === undefined ? fn.constant(type, value) : fn.constantBits(type, wideValue);
    if (register === NO_REGISTER) return fn.constantBits(type, 0n);
    if (modifier === "") return this.get(register, type);
    const source = this.extended(register, modifier, type);
    return amount === 0
      ? source
      : builder.binary(SHIFT_OPS[modifier] ?? Op.Shl, source, fn.constant(I8, amount));
  }

  /** A register, as `sxtw` or its like extends it. */
  extended(register: number, modifier: string, type: IRType): Value {
    if (register === NO_REGISTER) return this.fn.constant(type, 0);
    const from = modifier[1] === "x" ? EXTENDED_TYPES[modifier[3]] : type;
    if (from.size >= type.size) return this.get(register, type);
    return this.builder.convert(modifier[0] === "s" ? Op.SExt : Op.ZExt, this.get(register, from), type);
  }

  /** Clears the bytes above the value. */
  write({ register }: Operand, value: Value): void {
    if (register !== NO_REGISTER) this.set(register, value);
  }

  contentIn({ register }: Operand): Content {
    if (register === SP) return this.stack.allocas.copyPointer();
    return register === NO_REGISTER ? new Piece(0, this.fn.constant(I64, 0), ZERO) : this.contentOf(register);
  }

  setContent({ register }: Operand, content: Content): void {
    if (register === SP) this.stack.assign(this.reader.read(content, 0, I64));
    else if (register !== NO_REGISTER) this.state.registers[register] = content;
  }

  /** Whether an instruction compares with the canary. The other side is the canary too, even if that cannot be seen. */
  checksCanary(left: Operand, right: Operand): boolean {
    if (left.register === NO_REGISTER || right.register === NO_REGISTER) return false;
    return this.contentOf(left.register) === CANARY || this.contentOf(right.register) === CANARY;
  }

  plus(value: Value, bytes: number): Value {
    if (bytes === 0) return value;
    return isAddressLeaf(value.op)
      ? this.fn.displaced(value, bytes)
      : this.builder.binaryWith(Op.Add, value, bytes);
  }

  /** Where a memory operand points, before its base moves. */
  address({ register, index, modifier, amount, value, update }: Operand): Value {
    if (register === NO_REGISTER) return this.addresses.at(value);
    const displacement = update === "after" ? 0 : value;
    const base =
      register === SP ? this.stack.addressAt(displacement) : this.plus(this.get(register, I64), displacement);
    if (modifier === "") return base;
    const count = this.extended(index, modifier, I64);
    return this.addresses.sum(
      base,
      amount === 0 ? count : this.builder.binaryWith(Op.Mul, count, 2 ** amount),
    );
  }

  /** Runs `use` on the address of a memory operand, and moves the base if the operand asks for that. */
  access(memory: Operand, use: (address: Value) => void): void {
    const { register, index, value, update } = memory;
    if (update === "") use(this.address(memory));
    else if (register === SP && index === NO_REGISTER) {
      if (update === "before") this.stack.move(value);
      use(this.stack.addressAt(0));
      if (update === "after") this.stack.move(value);
    } else {
      const address = this.address(memory);
      use(address);
      const step = index === NO_REGISTER ? this.fn.constant(I64, value) : this.get(index, I64);
      this.set(register, update === "before" ? address : this.builder.binary(Op.Add, address, step));
    }
  }
}

function needsOf(blocks: Workplace<Instruction>["blocks"]) {
  let [hasRareRegisters, usesFloatEnvironment] = [false, false];
  let unknown: Instruction | undefined;
  for (const { instructions } of blocks)
    for (const instruction of instructions) {
      const { mnemonic, operands, parts } = instruction;
      if (mnemonic === UNKNOWN) unknown ??= instruction;
      hasRareRegisters ||= parts !== undefined || instruction.operation.isExclusive;
      for (const { register, name } of operands)
        if (register >= V0 + 8) hasRareRegisters = true;
        else if (name === "fpcr" || name === "fpsr") usesFloatEnvironment = true;
    }
  return { hasRareRegisters, usesFloatEnvironment, unknown };
}
