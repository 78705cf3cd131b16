import { isAddressLeaf, Op } from "../../ir/opcodes.ts";
import { I32, I64, type IRType, integerType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Processor, type Workplace } from "../../machine/lifting/processor.ts";
import { type Condition, UNDEFINED_FLAGS } from "../../machine/lifting/status-flags.ts";
import { beneath, type Content, isLayer, Piece, ZERO } from "../../machine/registers/content.ts";
import { touchesEnvironment, usesEnvironment } from "./float-environment.ts";
import type { Instruction } from "./flow/instruction.ts";
import type { Operand } from "./flow/operand.ts";
import { CANARY_OFFSET, FS, GS, NO_REGISTER, RSP, ST0, XMM0 } from "./flow/registers.ts";

/** Lifts one form of instruction. */
export type Handler = (machine: X86Machine, instruction: Instruction) => void;
/** By mnemonic. */
export type Handlers = Record<string, Handler>;

/** The general registers and the first sixteen vectors, which are all that most functions use. */
const COMMON_REGISTERS = 32;

/** The processor, as instructions see it while they are lifted: they read and write operands through it. */
export class X86Machine extends Processor<Instruction, Condition> {
  /** Whether any operand of the function is, or may be, a ymm or zmm register. */
  readonly hasWideVectors: boolean;
  /** The contents of rax and rdx just after the last `cdq` or `cqo`, and the size that it extended. */
  signExtension: { readonly low: Content; readonly high: Content; readonly size: number } | undefined;
  /** The x87's status word, between an instruction that answers in it and the store that follows. */
  floatStatus: Value | undefined;
  private baseHolders: ReadonlySet<number> | undefined;
  private lastOperand: Operand | undefined;
  private lastAddress: Value | undefined;

  constructor(workplace: Workplace<Instruction>) {
    const { blocks, subject } = workplace;
    const needs = needsOf(blocks);
    super(workplace, UNDEFINED_FLAGS, needs.hasRareRegisters ? undefined : COMMON_REGISTERS);
    this.hasWideVectors = needs.hasWideVectors || subject === undefined;
    this.usesFloatEnvironment = needs.touchesEnvironment && usesEnvironment(blocks);
  }

  /** The register that holds st(`index`). */
  floatRegister(index: number): number {
    return this.holderOf(ST0 + (index & 7));
  }

  /** Writes a general register as the processor does: four bytes clear the rest, and fewer keep it. */
  override set(register: number, value: Value, offset = 0): void {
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

  /** Where a memory operand points. It is computed once, before its instruction changes any register. */
  address(operand: Operand): Value {
    if (operand === this.lastOperand) return this.lastAddress as Value;
    let address = operand.isNarrowAddress
      ? this.builder.convert(Op.ZExt, this.offset(operand, I32), I64)
      : this.offset(operand, I64);
    if (operand.segment === FS) address = this.fromThreadPointer(address);
    else if (operand.segment === GS)
      address = this.builder.binary(Op.Add, this.builder.intrinsic("gs_base", [], [I64]), address);
    this.lastOperand = operand;
    this.lastAddress = address;
    return address;
  }

  /** The address at an offset from the thread pointer. */
  fromThreadPointer(offset: Value): Value {
    const { builder } = this;
    // What lies from the pointer upwards is the C library's record of the thread.
    if (offset.op === Op.Const && offset.imm >= 0)
      return builder.binary(Op.Add, builder.intrinsic("thread_pointer", [], [I64]), offset);
    const pointer = this.addresses.threadPointer();
    if (offset.op === Op.Add && offset.operands[1].op === Op.Const && pointer.op === Op.ThreadLocal)
      return builder.binary(Op.Add, builder.binary(Op.Add, pointer, offset.operands[1]), offset.operands[0]);
    return this.addresses.sum(pointer, offset);
  }

  /**
   * MSVC indexes a table as `lea rdx, [__ImageBase]; mov eax, [rdx + 4*rcx + offset]`. In a loop, what rdx holds is
   * not known yet. So the sum is spelled `table + 4*rcx + (rdx - __ImageBase)`, whose last term folds away later.
   */
  private fromImageBase(register: number, index: number, scale: number, offset: number): Value | undefined {
    const { builder, fn } = this;
    const base = this.addresses.imageBaseFor(offset);
    if (base === undefined || register === NO_REGISTER) return undefined;
    this.baseHolders ??= holdersOf(this.blocks, base);
    const holdsBase = (each: number): boolean => {
      const value = this.baseHolders?.has(each) ? this.get(each, I64) : undefined;
      return value === fn.global(base) || value?.op === Op.Phi;
    };
    const [holder, counter] = holdsBase(register)
      ? [register, index]
      : scale === 1 && holdsBase(index)
        ? [index, register]
        : [];
    if (holder === undefined || counter === undefined) return undefined;
    const element = builder.binary(
      Op.Add,
      builder.binaryWith(Op.Mul, this.get(counter, I64), scale),
      fn.global(base + offset),
    );
    return builder.binary(Op.Add, element, builder.binary(Op.Sub, this.get(holder, I64), fn.global(base)));
  }

  /** Base plus scaled index plus displacement, computed in `type`. */
  offset({ register, index, scale, value, wideValue, isRipRelative }: Operand, type: IRType): Value {
    const { builder, fn } = this;
    if (isRipRelative) return builder.resize(this.addresses.at(value), type);
    if (wideValue !== undefined) return this.addresses.wideImmediate(wideValue, type);
    const inTable =
      type === I64 && index !== NO_REGISTER ? this.fromImageBase(register, index, scale, value) : undefined;
    if (inTable !== undefined) return inTable;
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

function needsOf(blocks: readonly { readonly instructions: readonly Instruction[] }[]) {
  const needs = { hasRareRegisters: false, hasWideVectors: false, touchesEnvironment: false };
  for (const { instructions } of blocks)
    for (const instruction of instructions) {
      const { operands, form } = instruction;
      needs.touchesEnvironment ||= touchesEnvironment(instruction);
      if (form.x87Pushes !== 0 || form.encoding === "evex") needs.hasRareRegisters = true;
      for (const { register, size } of operands)
        if (register >= ST0) needs.hasRareRegisters = true;
        else if (register >= XMM0 && size > 16) needs.hasWideVectors = true;
    }
  return needs;
}

/** The registers into which a function loads an address. */
function holdersOf(
  blocks: readonly { readonly instructions: readonly Instruction[] }[],
  address: number,
): Set<number> {
  const loads = ({ form, operands: [, source] }: Instruction) =>
    form.mnemonic === "lea" && source.isRipRelative && source.value === address;
  return new Set(
    blocks.flatMap(({ instructions }) =>
      instructions.filter(loads).map(({ operands }) => operands[0].register),
    ),
  );
}

function isPartial(content: Content): content is Piece {
  return isLayer(content) && content.size < 4;
}

/** The canary reads as zero, here and in its frame slot, so that its check folds away. */
export function isCanary({ segment, register, index, value }: Operand): boolean {
  return segment === FS && value === CANARY_OFFSET && register === NO_REGISTER && index === NO_REGISTER;
}
