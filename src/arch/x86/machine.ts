import type { Builder } from "../../ir/builder.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import { I32, I64, type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Caution, CautiousBuilder } from "../../machine/caution.ts";
import { Addresses } from "../../machine/lifting/addresses.ts";
import type { MachineBlock, MachineCode } from "../../machine/lifting/blocks.ts";
import { Stack } from "../../machine/lifting/stack.ts";
import type { State } from "../../machine/lifting/state.ts";
import type { Program } from "../../machine/program.ts";
import { beneath, type Content, isLayer, Piece, UNDEFINED, ZERO } from "../../machine/registers/content.ts";
import type { ContentReader } from "../../machine/registers/reader.ts";
import type { Flags } from "./flags.ts";
import type { Condition } from "./flow/form.ts";
import type { Instruction } from "./flow/instruction.ts";
import type { Operand } from "./flow/operand.ts";
import { FS, GS, NO_REGISTER, RSP, ST0 } from "./flow/registers.ts";

/** Lifts one form of instruction. */
export type Handler = (machine: Machine, instruction: Instruction) => void;
/** By mnemonic. */
export type Handlers = Record<string, Handler>;

/** Where the C library keeps the stack canary, from the thread pointer. */
const CANARY_OFFSET = 0x28;

/** The processor, as instructions see it while they are lifted: they read and write operands through it. */
export class Machine {
  readonly fn: IRFunction;
  readonly stack: Stack;
  readonly addresses: Addresses;
  /** The block being lifted. */
  block: MachineBlock;
  /** The contents of rax and rdx just after the last `cdq` or `cqo`, and the size that it extended. */
  signExtension: { readonly low: Content; readonly high: Content; readonly size: number } | undefined;
  /** The x87's status word, between an instruction that answers in it and the store that follows. */
  floatStatus: Value | undefined;
  private lastOperand: Operand | undefined;
  private lastAddress: Value | undefined;

  constructor(
    readonly program: Program,
    readonly code: MachineCode,
    readonly builder: Builder,
    readonly reader: ContentReader,
    public state: State,
    allocaSites: ReadonlySet<number>,
  ) {
    this.fn = builder.fn;
    this.block = code.blocks[0];
    this.stack = new Stack(this, allocaSites);
    this.addresses = new Addresses(program, builder);
  }

  get caution(): Caution | undefined {
    return this.builder instanceof CautiousBuilder ? this.builder.caution : undefined;
  }

  /** The instructions of the block, for those whose meaning depends on the others. */
  get neighbours(): readonly Instruction[] {
    return this.block.instructions;
  }

  set flags(flags: Flags) {
    this.state.flags = flags;
  }

  get flags(): Flags {
    return this.state.flags;
  }

  test(condition: Condition): Value {
    return this.state.flags.test(this.builder, condition);
  }

  contentOf(register: number): Content {
    return this.state.registers[register] ?? UNDEFINED;
  }

  /** The register that holds st(`index`). */
  floatRegister(index: number): number {
    return ST0 + ((this.state.floatDepth - 1 - index) & 7);
  }

  /** The low bytes of a register. */
  get(register: number, type: IRType): Value {
    if (register === RSP) return this.builder.extract(this.stack.addressAt(0), 0, type);
    return this.reader.read(this.contentOf(register), 0, type);
  }

  /** Writes a general register as the processor does: four bytes clear the rest, and fewer keep it. */
  set(register: number, value: Value, offset = 0): void {
    const { registers } = this.state;
    if (register === RSP) this.stack.assign(this.builder.resize(value, I64));
    else if (value.type.size >= 4) registers[register] = new Piece(0, value, ZERO);
    else {
      let rest = beneath(registers[register], offset, value.type.size);
      if (isPartial(rest) && isPartial(rest.rest)) rest = new Piece(0, this.reader.read(rest, 0, I64), ZERO);
      registers[register] = new Piece(offset, value, rest);
    }
  }

  read(operand: Operand, type: IRType = integerType(operand.size)): Value {
    if (operand.kind === "register")
      return operand.isHighByte
        ? this.reader.read(this.state.registers[operand.register], 1, type)
        : this.get(operand.register, type);
    if (operand.kind === "memory")
      return isCanary(operand) ? this.fn.constant(type, 0) : this.load(type, this.address(operand));
    if (operand.wideValue !== undefined) return this.addresses.wideImmediate(operand.wideValue, type);
    return type === I64 ? this.addresses.immediate(operand.value) : this.fn.constant(type, operand.value);
  }

  write(operand: Operand, value: Value): void {
    if (operand.kind === "register") this.set(operand.register, value, operand.isHighByte ? 1 : 0);
    else this.builder.store(this.address(operand), value);
  }

  load(type: IRType, address: Value): Value {
    let known: Value | undefined;
    if (type === I64 && address.op === Op.Global) known = this.addresses.constantPointerAt(address.imm);
    else if (type === I64 && address.op === Op.Frame) known = this.stack.specialSlot(address.imm);
    return known ?? this.builder.load(type, address);
  }

  /** Where a memory operand points. It is computed once, before its instruction changes any register. */
  address(operand: Operand): Value {
    if (operand === this.lastOperand) return this.lastAddress as Value;
    let address = operand.isNarrowAddress
      ? this.builder.convert(Op.ZExt, this.offset(operand, I32), I64)
      : this.offset(operand, I64);
    if (operand.segment === FS) address = this.addresses.fromThreadPointer(address);
    else if (operand.segment === GS)
      address = this.builder.binary(Op.Add, this.builder.intrinsic("gs_base", [], [I64]), address);
    this.lastOperand = operand;
    this.lastAddress = address;
    return address;
  }

  /** Base plus scaled index plus displacement, computed in `type`. */
  offset({ register, index, scale, value, wideValue, isRipRelative }: Operand, type: IRType): Value {
    const { builder, fn } = this;
    if (isRipRelative) return builder.resize(this.addresses.at(value), type);
    if (wideValue !== undefined) return this.addresses.wideImmediate(wideValue, type);
    let displacement = type === I64 ? this.addresses.immediate(value) : fn.constant(type, value);
    let sum: Value | undefined;
    if (register === RSP) {
      sum = builder.resize(this.stack.addressAt(value), type);
      displacement = fn.constant(type, 0);
    } else if (register === index) {
      sum = builder.binaryWith(Op.Mul, this.get(index, type), scale + 1);
    } else if (register !== NO_REGISTER) {
      sum = this.get(register, type);
      if (isAddressLeaf(sum.op) && displacement.op === Op.Const) {
        sum = fn.displaced(sum, value);
        displacement = fn.constant(type, 0);
      }
    }
    if (index !== NO_REGISTER && index !== register) {
      const count = this.get(index, type);
      const scaled = scale === 1 ? count : builder.binaryWith(Op.Mul, count, scale);
      sum = sum === undefined ? scaled : builder.binary(Op.Add, sum, scaled);
    }
    if (sum === undefined) return displacement;
    return displacement.is(0) ? sum : builder.binary(Op.Add, sum, displacement);
  }
}

function isPartial(content: Content): content is Piece {
  return isLayer(content) && content.size < 4;
}

/** The canary reads as zero, here and in its frame slot, so that its check folds away. */
export function isCanary({ segment, register, index, value }: Operand): boolean {
  return segment === FS && value === CANARY_OFFSET && register === NO_REGISTER && index === NO_REGISTER;
}
