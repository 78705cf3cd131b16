// Where unnamed arguments form a row of words, a variadic function stores those in registers in its shadow space, just
// below those on the stack, and a `va_list` is one pointer into the row. The IR reads the row through a `vastart`.

import type { CallingConvention } from "../../abi/calling-convention.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { type Content, Piece, ZERO } from "../registers/content.ts";

export class VariadicRow {
  /** A load of the function's own `va_list`, which has no address until `start`. */
  private readonly row: Value;
  /** The value of each unnamed register, with its offset in the row. */
  private readonly unnamed = new Map<Value, number>();
  /** The frame offset of the first unnamed argument. */
  private readonly first: number;

  /** Fills the registers after the `named` positions. `top` is the frame offset of the shadow space. */
  constructor(
    private readonly builder: Builder,
    { integerArguments, wordSize }: CallingConvention,
    registers: Content[],
    top: number,
    named: number,
  ) {
    const { addressType } = builder.fn;
    this.first = top + named * wordSize;
    this.row = builder.emit(Op.Load, addressType, [builder.fn.undef(addressType)]);
    for (const [index, register] of integerArguments.slice(named).entries()) {
      const value = builder.load(addressType, builder.binaryWith(Op.Add, this.row, index * wordSize));
      this.unnamed.set(value, index * wordSize);
      registers[register] = new Piece(0, value, ZERO);
    }
  }

  /** Removes the stores of the registers, and makes what pointed into the row point into the real one. */
  redirect(): void {
    const { builder, first } = this;
    for (const value of builder.fn.blocks.flatMap((block) => block.instructions())) {
      const { block, operands } = value;
      if (block === null) continue;
      const isInRow = ({ op, imm }: Value) => op === Op.Frame && imm >= first;
      if (
        value.op === Op.Store &&
        isInRow(operands[0]) &&
        this.unnamed.get(operands[1]) === operands[0].imm - first
      ) {
        block.remove(value);
        continue;
      }
      for (const [index, operand] of operands.entries()) {
        if (!isInRow(operand)) continue;
        builder.before(value.op === Op.Phi ? block.predecessors[index].terminator : value);
        operands[index] = builder.binaryWith(Op.Add, this.row, operand.imm - first);
      }
    }
  }

  /** Once dead code is gone: starts a `va_list` below the rest of the frame, if one is needed, and says so. */
  start(): boolean {
    const { builder, row } = this;
    const { fn } = builder;
    if (row.block === null) return false;
    const { size } = row.type;
    row.operands[0] = fn.frameAddress((Math.floor(fn.frame.objects[0].offset / size) - 1) * size);
    builder.before(row).emit(Op.VaStart, VOID, [row.operands[0]]);
    return true;
  }
}
