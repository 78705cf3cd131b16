// A variadic function saves the argument registers that it does not name, and builds its `va_list` by hand.
// The IR has no such registers: it reads them, and the further stack arguments, through a `vastart` of its own.
// Then the saves are needless, and where the code builds a whole fresh `va_list`, that becomes a `vastart` too.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import { baseOf, offsetOf } from "../../ir/analysis/addresses.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I8, I64, I128, type IRType, VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Blank, type Content, Piece, ZERO } from "../registers/content.ts";
import type { FrameFacts } from "./frame.ts";

/** The fields of a `va_list`, after the offsets of the next integer and the next float. */
const OVERFLOW_FIELD = 8;
const SAVE_AREA_FIELD = 16;
const VA_LIST_SIZE = 24;

export class VariadicDefinition {
  /** Loads of the two pointers in the function's own `va_list`, which has no address until `start`. */
  private readonly overflowPointer: Value;
  private readonly areaPointer: Value;
  /** The value of each unnamed register, with its offset in the register save area. */
  private readonly unnamed = new Map<Value, number>();
  /** The first two fields of a fresh `va_list`. */
  private integerOffset: number;
  private floatOffset: number;
  /** Where the vectors start in the save area. */
  private readonly vectorsStart: number;
  /** The frame offset of the code's own save area. */
  private area: number | undefined;

  /**
   * Fills the argument registers that no parameter took. `overflow` is the frame offset of the first unnamed
   * stack argument.
   */
  constructor(
    private readonly builder: Builder,
    { integerArguments, vectorArguments, variadic: { vectorCount } }: CallingConvention,
    registers: Content[],
    private readonly overflow: number,
  ) {
    const { fn } = builder;
    this.vectorsStart = 8 * integerArguments.length;
    this.integerOffset = this.vectorsStart;
    this.floatOffset = this.vectorsStart + 16 * vectorArguments.length;
    this.overflowPointer = builder.emit(Op.Load, I64, [fn.undef(I64)]);
    this.areaPointer = builder.emit(Op.Load, I64, [fn.undef(I64)]);
    const fill = (register: number, type: IRType, offset: number) => {
      const value = builder.load(type, builder.binaryWith(Op.Add, this.areaPointer, offset));
      this.unnamed.set(value, offset);
      registers[register] = new Piece(0, value, ZERO);
      return offset;
    };
    for (
      let index = integerArguments.length - 1;
      registers[integerArguments[index]] instanceof Blank;
      index--
    )
      this.integerOffset = fill(integerArguments[index], I64, 8 * index);
    for (
      let index = vectorArguments.length - 1;
      index >= 0 && registers[vectorArguments[index]] instanceof Blank;
      index--
    )
      this.floatOffset = fill(vectorArguments[index], I128, this.vectorsStart + 16 * index);
    if (vectorCount !== undefined)
      registers[vectorCount] = new Piece(0, fn.constant(I8, vectorArguments.length), ZERO);
  }

  /** Makes what pointed at the saved registers, or at the further stack arguments, point at the real ones. */
  redirect(frame: FrameFacts): void {
    const { builder } = this;
    const values = builder.fn.blocks.flatMap((block) => block.instructions());
    const stores = values.filter(({ op }) => op === Op.Store);
    const [start, end] = this.removeSaves(stores);
    // Compilers leave room for the named integer registers too, unless they save none.
    if (this.area !== undefined) frame.saveArea = start < this.area + this.vectorsStart ? this.area : start;
    for (const store of stores) if (store.block !== null) this.collapse(store);
    for (const value of values)
      value.operands.forEach(({ op, imm }, index) => {
        if (op !== Op.Frame || value.block === null) return;
        const isAccess = index === 0 && (value.op === Op.Load || value.op === Op.Store);
        const isSaved = (imm >= start && imm < end) || (imm === this.area && !isAccess);
        if (!isSaved && imm < this.overflow) return;
        builder.before(value.op === Op.Phi ? value.block.predecessors[index].terminator : value);
        value.operands[index] = isSaved
          ? builder.binaryWith(Op.Add, this.areaPointer, imm - (this.area ?? 0))
          : builder.binaryWith(Op.Add, this.overflowPointer, imm - this.overflow);
      });
  }

  /** Once dead code is gone: starts a `va_list` below the rest of the frame, if one is needed, and says so. */
  start(): boolean {
    const { builder } = this;
    const { fn } = builder;
    const first = [this.overflowPointer, this.areaPointer].find(({ block }) => block !== null);
    if (first === undefined) return false;
    const list = Math.floor(fn.frame.objects[0].offset / 8) * 8 - VA_LIST_SIZE;
    builder.before(first).emit(Op.VaStart, VOID, [fn.frameAddress(list)]);
    this.overflowPointer.operands[0] = fn.frameAddress(list + OVERFLOW_FIELD);
    this.areaPointer.operands[0] = fn.frameAddress(list + SAVE_AREA_FIELD);
    return true;
  }

  /** Finds the save area, whose address goes into a `va_list`. Gives the frame offsets that the saves covered. */
  private removeSaves(stores: readonly Value[]): [number, number] {
    const storedAddresses = new Set(stores.map(({ operands }) => operands[1]));
    let [start, end] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for (const store of stores) {
      const [address, value] = store.operands;
      const offset = this.unnamed.get(value);
      if (offset === undefined || address.op !== Op.Frame) continue;
      const area = address.imm - offset;
      if (area !== (this.area ?? area) || !storedAddresses.has(this.builder.fn.frameAddress(area))) continue;
      this.area = area;
      start = Math.min(start, address.imm);
      end = Math.max(end, address.imm + value.type.size);
      store.block?.remove(store);
    }
    return [start, end];
  }

  /** If `store` writes the save area's address into a `va_list` that its block starts afresh, uses `vastart`. */
  private collapse(store: Value): void {
    const { builder } = this;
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
      if (value.op === Op.Load || !this.isInitial(offset - list, value.operands[1])) break;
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

  private isInitial(field: number, value: Value): boolean {
    if (value.op === Op.Frame) return value.imm === (field === OVERFLOW_FIELD ? this.overflow : this.area);
    if (value.type === I64) return field === 0 && value.is(this.integerOffset + this.floatOffset * 2 ** 32);
    return field < OVERFLOW_FIELD && value.is(field === 0 ? this.integerOffset : this.floatOffset);
  }
}

/** An address as a base and a constant. The frame has no base. */
function split(address: Value): [Value | undefined, number] {
  if (address.op === Op.Frame) return [undefined, address.imm];
  return [baseOf(address), offsetOf(address)];
}
