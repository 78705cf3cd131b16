// Under System V, a variadic function saves the argument registers that it does not name, and builds its `va_list` by hand.
// The IR has no such registers: it reads them, and the further stack arguments, through a `vastart` of its own.
// Then the saves are needless, and where the code builds a whole fresh `va_list`, that becomes a `vastart` too.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import { instructionsIn } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I8, I64, I128, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { Blank, type Content, Piece, ZERO } from "../registers/content.ts";
import type { FrameFacts } from "./frame.ts";
import { collapseList, OwnList, redirectFrame } from "./variadic-list.ts";

/** The fields of a `va_list`, after the offsets of the next integer and the next float. */
const OVERFLOW_FIELD = 8;
const SAVE_AREA_FIELD = 16;
const VA_LIST_SIZE = 24;

export class VariadicDefinition {
  private readonly list: OwnList;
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
    this.list = new OwnList(builder, VA_LIST_SIZE);
    this.overflowPointer = this.list.pointerAt(OVERFLOW_FIELD);
    this.areaPointer = this.list.pointerAt(SAVE_AREA_FIELD);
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
    const stores = instructionsIn(builder.fn.blocks).filter(({ op }) => op === Op.Store);
    const [start, end] = this.removeSaves(stores);
    // Compilers leave room for the named integer registers too, unless they save none.
    if (this.area !== undefined) frame.saveArea = start < this.area + this.vectorsStart ? this.area : start;
    for (const store of stores) if (store.block !== null) this.collapse(store);
    redirectFrame(builder, (offset, isAccessed) => {
      if ((offset >= start && offset < end) || (offset === this.area && !isAccessed))
        return [this.areaPointer, offset - (this.area ?? 0)];
      return offset >= this.overflow ? [this.overflowPointer, offset - this.overflow] : undefined;
    });
  }

  start(): boolean {
    return this.list.start();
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
    const stored = store.operands[1];
    if (stored.op === Op.Frame && stored.imm === this.area)
      collapseList(
        this.builder,
        store,
        SAVE_AREA_FIELD,
        VA_LIST_SIZE,
        (field, value) => this.isInitial(field, value),
        (initial) => initial.some(({ field }) => field === 0),
      );
  }

  private isInitial(field: number, value: Value): boolean {
    if (value.op === Op.Frame) return value.imm === (field === OVERFLOW_FIELD ? this.overflow : this.area);
    if (value.type === I64) return field === 0 && value.is(this.integerOffset + this.floatOffset * 2 ** 32);
    return field < OVERFLOW_FIELD && value.is(field === 0 ? this.integerOffset : this.floatOffset);
  }
}
