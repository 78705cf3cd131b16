// Under AAPCS64, a variadic function saves the integer and the vector registers that it does not name in two areas, and
// its `va_list` holds the end of each, with negative offsets from there. The IR reads those registers through a `vastart`
// of its own. Where the code builds a whole fresh `va_list`, that becomes a `vastart` too, and the saves mostly go.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import { instructionsIn } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I64, I128, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { alignUp } from "../../support/numbers.ts";
import { Blank, type Content, Piece, ZERO } from "../registers/content.ts";
import { collapseList, isAccess, OwnList, redirectFrame } from "./variadic-list.ts";

/** The fields of a `va_list`. The two offsets have four bytes each. */
const STACK_FIELD = 0;
const INTEGER_TOP_FIELD = 8;
const VECTOR_TOP_FIELD = 16;
const OFFSETS_FIELD = 24;
const VA_LIST_SIZE = 32;
const STACK_ALIGNMENT = 16;

/** The unnamed registers of one kind. */
class SaveArea {
  /** The value of each, with its offset from the end of the real area. */
  private readonly unnamed = new Map<Value, number>();
  /** The stores that save them. */
  readonly saves: Value[] = [];
  /** The frame offsets that those cover. Both are NaN if there are none. */
  start = Number.NaN;
  end = Number.NaN;
  /** The size of all the unnamed registers, of which gcc may save only the first. */
  readonly size: number;

  /** `top` is the end of the real area. */
  constructor(
    builder: Builder,
    readonly top: Value,
    private readonly type: IRType,
    argumentRegisters: readonly number[],
    registers: Content[],
  ) {
    const named = argumentRegisters.findLastIndex((register) => !(registers[register] instanceof Blank)) + 1;
    this.size = (argumentRegisters.length - named) * type.size;
    for (const [index, register] of argumentRegisters.slice(named).entries()) {
      const offset = index * type.size - this.size;
      const value = builder.load(type, builder.binaryWith(Op.Add, top, offset));
      this.unnamed.set(value, offset);
      registers[register] = new Piece(0, value, ZERO);
    }
  }

  /** Finds the longest run of stores that has the registers in their order, from the first. */
  findSaves(stores: readonly Value[]): void {
    const runs = new Map<number, Value[]>();
    for (const store of stores) {
      const [address, value] = store.operands;
      const offset = this.unnamed.get(value);
      if (offset === undefined || address.op !== Op.Frame) continue;
      const start = address.imm - offset - this.size;
      runs.set(start, [...(runs.get(start) ?? []), store]);
    }
    for (const [start, run] of runs) {
      if (run.length <= this.saves.length) continue;
      this.saves.splice(0, this.saves.length, ...run);
      this.start = start;
      this.end = Math.max(...run.map(({ operands }) => operands[0].imm)) + this.type.size;
    }
  }

  get isWhole(): boolean {
    return this.saves.length === this.unnamed.size;
  }

  /** Removes the loads of the registers that are not `used`, which C that must run would otherwise keep. */
  removeLoads(used: ReadonlySet<Value>): void {
    for (const load of this.unnamed.keys()) if (!used.has(load)) load.block?.remove(load);
  }

  removeSaves(): void {
    for (const store of this.saves) store.block?.remove(store);
  }
}

export class VariadicAreas {
  private readonly list: OwnList;
  private readonly stack: Value;
  private readonly integers: SaveArea;
  private readonly vectors: SaveArea;

  /**
   * Fills the argument registers that no parameter took. `overflow` is the frame offset of the first unnamed
   * stack argument.
   */
  constructor(
    private readonly builder: Builder,
    { integerArguments, vectorArguments }: CallingConvention,
    registers: Content[],
    private readonly overflow: number,
  ) {
    this.list = new OwnList(builder, VA_LIST_SIZE);
    const [stack, integerTop, vectorTop] = [STACK_FIELD, INTEGER_TOP_FIELD, VECTOR_TOP_FIELD].map((field) =>
      this.list.pointerAt(field),
    );
    this.stack = stack;
    this.integers = new SaveArea(builder, integerTop, I64, integerArguments, registers);
    this.vectors = new SaveArea(builder, vectorTop, I128, vectorArguments, registers);
  }

  /** Makes what pointed at the saved registers, or at the further stack arguments, point at the real ones. */
  redirect(): void {
    const { builder, integers, vectors, overflow } = this;
    const stores = instructionsIn(builder.fn.blocks).filter(({ op }) => op === Op.Store);
    const areas = [integers, vectors];
    for (const area of areas) area.findSaves(stores);
    const isAtTop = areas.some(({ end }) => end === 0);
    const endsAt = (area: SaveArea, end: number) => area.isWhole && (area.size === 0 || area.end === end);
    const isAsReal = endsAt(integers, 0) && endsAt(vectors, -alignUp(integers.size, STACK_ALIGNMENT));
    if (areas.every(({ isWhole }) => isWhole) && (isAsReal || !isAtTop))
      for (const store of stores) if (store.block !== null) this.collapse(store);
    if (isAtTop) this.redirectTop(isAsReal);
    else for (const area of areas) this.redirectArea(area);
    redirectFrame(builder, (offset) => (offset >= overflow ? [this.stack, offset - overflow] : undefined));
    const used = new Set(
      builder.fn.blocks.flatMap((block) => block.instructions().flatMap(({ operands }) => operands)),
    );
    for (const area of areas) area.removeLoads(used);
  }

  start(): boolean {
    return this.list.start();
  }

  /**
   * gcc puts the areas just below the stack arguments, so that one address may be the end of one and the start of the
   * next. The real ones lie there too, and take their place as one block. Saves in another order then go into that.
   */
  private redirectTop(isAsReal: boolean): void {
    const { integers, vectors } = this;
    const [upper, lower] = integers.end === 0 ? [integers, vectors] : [vectors, integers];
    const start = upper.start - lower.end < STACK_ALIGNMENT ? lower.start : upper.start;
    if (integers.isWhole && integers.end === 0) integers.removeSaves();
    if (isAsReal) vectors.removeSaves();
    redirectFrame(this.builder, (offset, isAccessed) => {
      if (offset < start || offset > 0 || (offset === 0 && (isAccessed || this.overflow === 0)))
        return undefined;
      return isAsReal && offset <= vectors.end && offset < integers.start
        ? [vectors.top, offset - vectors.end]
        : [integers.top, offset];
    });
  }

  /** Among the locals, an area's end may also be where one of them starts. In that doubt the saves stay as they are. */
  private redirectArea(area: SaveArea): void {
    const { start, end } = area;
    const mayBeEnd = (user: Value, index: number) =>
      user.operands[index].op === Op.Frame &&
      user.operands[index].imm === end &&
      !isAccess(user, index) &&
      user.op !== Op.Call &&
      user.op !== Op.VaStart;
    const isInDoubt = this.builder.fn.blocks.some((block) =>
      block.instructions().some((user) => user.operands.some((_, index) => mayBeEnd(user, index))),
    );
    if (!area.isWhole || isInDoubt) return;
    area.removeSaves();
    redirectFrame(this.builder, (offset) =>
      offset >= start && offset < end ? [area.top, offset - end] : undefined,
    );
  }

  /** If `store` writes the address of the stack arguments into a `va_list` that its block starts afresh, uses `vastart`. */
  private collapse(store: Value): void {
    const stored = store.operands[1];
    if (stored.op === Op.Frame && stored.imm === this.overflow)
      collapseList(
        this.builder,
        store,
        STACK_FIELD,
        VA_LIST_SIZE,
        (field, value) => this.isInitial(field, value),
        (initial) =>
          initial.reduce((bytes, { value }) => bytes + value.type.size, 0) >=
          VA_LIST_SIZE - this.unusedBytes(),
      );
  }

  /** clang leaves out the end of an area that is empty. */
  private unusedBytes(): number {
    return [this.integers, this.vectors].filter(({ size }) => size === 0).length * I64.size;
  }

  private isInitial(field: number, value: Value): boolean {
    const { integers, vectors } = this;
    if (field === STACK_FIELD) return value.op === Op.Frame && value.imm === this.overflow;
    if (field < OFFSETS_FIELD) {
      const area = field === INTEGER_TOP_FIELD ? integers : vectors;
      return value.op === Op.Frame && (area.size === 0 || value.imm === area.end);
    }
    const constant = value.op === Op.BitCast ? value.operands[0] : value;
    if (constant.op !== Op.Const) return false;
    const offsets =
      BigInt.asUintN(32, BigInt(-integers.size)) | (BigInt.asUintN(32, BigInt(-vectors.size)) << 32n);
    return (
      constant.bits === BigInt.asUintN(constant.type.bits, offsets >> BigInt(8 * (field - OFFSETS_FIELD)))
    );
  }
}
