// A variadic function saves the argument registers that it does not name, and builds its `va_list` by hand.
// The saves are dropped, and what pointed at them, or at the further stack arguments, is taken from a
// `vastart` instead. Where the code builds a whole fresh `va_list`, that becomes the `vastart`.
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I64, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Blank, type Content } from "../registers/content.ts";
import { R8, R9, RAX, RCX, RDI, RDX, RSI, XMM0 } from "./flow/registers.ts";

const INTEGER_ARGUMENTS = [RDI, RSI, RDX, RCX, R8, R9];
const VECTOR_ARGUMENTS = 8;
const VECTORS_START = 48;
/** The fields of a `va_list`, after the offsets of the next integer and the next float. */
const OVERFLOW_FIELD = 8;
const SAVE_AREA_FIELD = 16;
const VA_LIST_SIZE = 24;

/** An argument register that the function does not name, with its place in the register save area. */
export class UnnamedArgument extends Blank {
  constructor(
    readonly areaOffset: number,
    readonly size: number,
  ) {
    super(false);
  }
}

export class VariadicDefinition {
  /** The frame offset of the register save area. */
  private area: number | undefined;
  /** The frame offsets that the saves cover. */
  private savedStart = Number.POSITIVE_INFINITY;
  private savedEnd = Number.NEGATIVE_INFINITY;
  /** The first two fields of a fresh `va_list`. */
  private integerOffset = VECTORS_START;
  private floatOffset = VECTORS_START + 16 * VECTOR_ARGUMENTS;

  /** Marks the argument registers that no parameter took. al says that all vectors are in use. */
  enter(registers: Content[], count: Content): void {
    registers[RAX] = count;
    INTEGER_ARGUMENTS.forEach((register, index) => {
      if (!(registers[register] instanceof Blank)) return;
      registers[register] = new UnnamedArgument(8 * index, 8);
      this.integerOffset = Math.min(this.integerOffset, 8 * index);
    });
    for (let index = VECTOR_ARGUMENTS - 1; index >= 0 && registers[XMM0 + index] instanceof Blank; index--) {
      this.floatOffset = VECTORS_START + 16 * index;
      registers[XMM0 + index] = new UnnamedArgument(this.floatOffset, 16);
    }
  }

  save({ areaOffset, size }: UnnamedArgument, address: Value): void {
    if (address.op !== Op.Frame) return;
    this.area = address.imm - areaOffset;
    this.savedStart = Math.min(this.savedStart, address.imm);
    this.savedEnd = Math.max(this.savedEnd, address.imm + size);
  }

  /** `overflow` is the frame offset of the first unnamed stack argument; `spare` of a free `va_list`'s end. */
  finish(builder: Builder, overflow: number, spare: number): void {
    const { fn } = builder;
    for (const block of fn.blocks)
      for (const store of block.instructions())
        if (store.op === Op.Store && store.block !== null) this.collapse(builder, store, overflow);

    let list: number | undefined;
    const start = fn.entry.first as Value;
    const field = (offset: number) => {
      builder.before(start);
      if (list === undefined) {
        list = spare - VA_LIST_SIZE;
        builder.emit(Op.VaStart, VOID, [fn.frameAddress(list)]);
      }
      return builder.load(I64, fn.frameAddress(list + offset));
    };
    for (const value of fn.blocks.flatMap((block) => block.instructions()))
      value.operands.forEach(({ op, imm }, index) => {
        if (op !== Op.Frame) return;
        const isAccess = index === 0 && (value.op === Op.Load || value.op === Op.Store);
        const isSaved = (imm >= this.savedStart && imm < this.savedEnd) || (imm === this.area && !isAccess);
        if (imm >= overflow)
          value.operands[index] = builder.binaryWith(Op.Add, field(OVERFLOW_FIELD), imm - overflow);
        else if (isSaved)
          value.operands[index] = builder.binaryWith(Op.Add, field(SAVE_AREA_FIELD), imm - (this.area ?? 0));
      });
  }

  /** If `store` writes the save area's address into a `va_list` that its block starts afresh, uses `vastart`. */
  private collapse(builder: Builder, store: Value, overflow: number): void {
    const [address, stored] = store.operands;
    if (stored.op !== Op.Frame || stored.imm !== this.area) return;
    const [base, areaField] = split(address);
    const list = areaField - SAVE_AREA_FIELD;
    let first = store;
    while (first.previous !== null && first.previous.op !== Op.Call) first = first.previous;
    const initial: Value[] = [];
    let isFresh = false;
    for (let value: Value | null = first; value !== null && value.op !== Op.Call; value = value.next) {
      if (value.op !== Op.Store && value.op !== Op.Load) continue;
      const [otherBase, offset] = split(value.operands[0]);
      if (otherBase !== base || offset < list || offset >= list + VA_LIST_SIZE) continue;
      if (value.op === Op.Load || !this.isInitial(offset - list, value.operands[1], overflow)) break;
      initial.push(value);
      isFresh ||= offset === list;
    }
    if (!isFresh || !initial.includes(store)) return;
    builder.before(initial[0]);
    const target =
      base === undefined ? builder.fn.frameAddress(list) : builder.binaryWith(Op.Add, base, list);
    builder.emit(Op.VaStart, VOID, [target]);
    for (const value of initial) value.block?.remove(value);
  }

  private isInitial(field: number, value: Value, overflow: number): boolean {
    if (value.op === Op.Frame) return value.imm === (field === OVERFLOW_FIELD ? overflow : this.area);
    if (value.type === I64) return field === 0 && value.is(this.integerOffset + this.floatOffset * 2 ** 32);
    return field < OVERFLOW_FIELD && value.is(field === 0 ? this.integerOffset : this.floatOffset);
  }
}

/** An address as a base and a constant. The frame has no base. */
function split(address: Value): [Value | undefined, number] {
  if (address.op === Op.Frame) return [undefined, address.imm];
  const isDisplaced = address.op === Op.Add && address.operands[1].isSmallConstant;
  return isDisplaced ? [address.operands[0], address.operands[1].imm] : [address, 0];
}
