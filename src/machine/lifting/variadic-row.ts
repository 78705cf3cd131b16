// Where unnamed arguments form a row of words, a `va_list` is one pointer into the row. A variadic function stores those
// that came in registers, if any do, just below those on the stack. The IR reads the row through a `vastart`.

import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { type Content, Piece, ZERO } from "../registers/content.ts";
import { OwnList, redirectFrame } from "./variadic-list.ts";

export class VariadicRow {
  private readonly list: OwnList;
  private readonly row: Value;
  /** The value of each unnamed register, with its offset in the row. */
  private readonly unnamed = new Map<Value, number>();
  /** The frame offset of the first unnamed argument. */
  private readonly first: number;

  /** Fills the `unnamed` registers. `overflow` is the frame offset of the first unnamed stack argument. */
  constructor(
    private readonly builder: Builder,
    unnamed: readonly number[],
    registers: Content[],
    overflow: number,
  ) {
    const { addressType } = builder.fn;
    const { size } = addressType;
    this.first = overflow - unnamed.length * size;
    this.list = new OwnList(builder, size);
    this.row = this.list.pointerAt(0);
    for (const [index, register] of unnamed.entries()) {
      const value = builder.load(addressType, builder.binaryWith(Op.Add, this.row, index * size));
      this.unnamed.set(value, index * size);
      registers[register] = new Piece(0, value, ZERO);
    }
  }

  /** Removes the stores of the registers, and makes what pointed into the row point into the real one. */
  redirect(): void {
    const { builder, first } = this;
    for (const block of builder.fn.blocks)
      for (const value of block.instructions()) {
        const [address, stored] = value.operands;
        if (
          value.op === Op.Store &&
          address.op === Op.Frame &&
          this.unnamed.get(stored) === address.imm - first
        )
          block.remove(value);
      }
    redirectFrame(builder, (offset) => (offset >= first ? [this.row, offset - first] : undefined));
  }

  start(): boolean {
    return this.list.start();
  }
}
