/**
 * Turns the frame slots that no pointer reaches into SSA values. A slot accessed at several widths
 * becomes integers of up to 8 bytes, which narrower accesses read and write parts of. What stays memory
 * becomes the frame's one object, so that pointer arithmetic across it keeps its meaning.
 */

import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { removeUnreachableBlocks } from "../../ir/edges.ts";
import type { Frame, FrameRange } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { type IRType, integerType } from "../../ir/types.ts";
import { refreshOperands, type Value } from "../../ir/value.ts";
import { isPowerOfTwo } from "../../support/numbers.ts";
import { findFrameUse } from "../frame-escapes.ts";
import { accessedType, planFrame, type StackSlot } from "../frame-slots.ts";
import { findSpills } from "../frame-spills.ts";
import type { Pass } from "../pass.ts";
import { type SsaVariable, SsaVariables } from "../ssa-variables.ts";

/** A slot as consecutive variables of one type. */
interface Cells {
  readonly start: number;
  readonly type: IRType;
  readonly firstVariable: number;
}

export const promoteSlots: Pass = {
  name: "promote-slots",
  summary: "turn stack slots into values, and keep only the memory that pointers may reach",
  preserves: Analyses.ControlFlow,
  run(context: IRContext): boolean {
    const { fn } = context;
    if (fn.frame.objects.length === 0) return false;
    const pruned = removeUnreachableBlocks(fn, context.cfg);
    const use = findFrameUse(context.cfg.order, context.memory);
    const seeksSpills = use.escapes.length > 0 && Number.isFinite(fn.frame.spillLimit);
    const spills = seeksSpills ? findSpills(context.cfg.order, fn.frame.isCrowded) : new Set<number>();
    const { free, kept } = planFrame(fn, use, spills);
    // Once passes have moved loads about, a repeated one says nothing of the compiler.
    fn.frame.spillLimit = Number.NEGATIVE_INFINITY;
    const variables: SsaVariable[] = [];
    const cellsOf = new Array<Cells | undefined>(fn.valueCount);
    for (const slot of free) {
      const type = cellType(slot, fn.addressType.size);
      if (type === undefined) {
        context.onBailOut?.(slot.accesses[0], "the slot's accesses overlap in a way that values cannot hold");
        kept.push({ offset: slot.start, size: slot.end - slot.start });
        continue;
      }
      const cells = { start: slot.start, type, firstVariable: variables.length };
      const variable = { type, writers: writersOf(slot, type) };
      for (let offset = slot.start; offset < slot.end; offset += type.size) variables.push(variable);
      for (const access of slot.accesses) cellsOf[access.id] = cells;
    }
    if (variables.length > 0) rewrite(context, variables, cellsOf);
    return shrink(fn.frame, kept) || variables.length > 0 || pruned;
  },
};

function cellType({ start, end, accesses }: StackSlot, wordSize: number): IRType | undefined {
  const first = accessedType(accesses[0]);
  if (accesses.every((access) => accessedType(access) === first && access.operands[0].imm === start))
    return first;
  const size = end - start >= wordSize ? wordSize : 1 << (32 - Math.clz32(end - start - 1));
  const isSimple = (access: Value): boolean => {
    const type = accessedType(access);
    if (!(type.isInteger || type.isFloat) || !isPowerOfTwo(type.size)) return false;
    const offset = (access.operands[0].imm - start) % size;
    return offset + type.size <= size || (offset === 0 && type.size === 2 * size);
  };
  if (!accesses.every(isSimple)) return undefined;
  const isWhole = accesses.every(
    (access) => accessedType(access).size === end - start && end - start === size,
  );
  return (isWhole && accesses.map(accessedType).find((type) => type.isFloat)) || integerType(size);
}

/** The blocks that store to a slot, or none if its value never outlives the one block that uses it. */
function writersOf({ accesses }: StackSlot, type: IRType): Block[] {
  const [first] = accesses;
  const isLocal =
    first.op === Op.Store &&
    accesses.every(
      (access) =>
        access.block === first.block &&
        accessedType(access) === type &&
        access.operands[0] === first.operands[0],
    );
  return isLocal ? [] : accesses.filter(({ op }) => op === Op.Store).map(({ block }) => block as Block);
}

function rewrite(
  context: IRContext,
  variables: readonly SsaVariable[],
  cellsOf: readonly (Cells | undefined)[],
): void {
  const builder = new Builder(context.fn);
  const ssa = new SsaVariables(context, builder, variables);
  ssa.rewrite((block) => {
    for (let value = block.first; value !== null; value = value.next) {
      refreshOperands(value);
      const cells = cellsOf[value.id];
      if (cells === undefined) continue;
      builder.before(value);
      if (value.op === Op.Load) context.replace(value, read(ssa, cells, value));
      else {
        write(ssa, cells, value);
        context.kill(value);
      }
    }
  });
}

function read(ssa: SsaVariables, cells: Cells, { type, operands }: Value): Value {
  const { builder } = ssa;
  const { size } = cells.type;
  const distance = operands[0].imm - cells.start;
  const variable = cells.firstVariable + Math.floor(distance / size);
  const low = ssa.read(variable);
  const whole = type.size > size ? builder.binary(Op.Concat, ssa.read(variable + 1), low) : low;
  return builder.extract(whole, distance % size, type);
}

function write(ssa: SsaVariables, cells: Cells, { operands: [address, stored] }: Value): void {
  const { builder } = ssa;
  const { type } = cells;
  const distance = address.imm - cells.start;
  const variable = cells.firstVariable + Math.floor(distance / type.size);
  if (stored.type.size < type.size)
    ssa.write(variable, builder.insert(ssa.read(variable), distance % type.size, stored));
  else
    for (let index = 0; index * type.size < stored.type.size; index++)
      ssa.write(variable + index, builder.extract(stored, index * type.size, type));
}

/** Leaves one object around the kept ranges, and the private slots inside it. */
function shrink(frame: Frame, kept: readonly FrameRange[]): boolean {
  const offset = kept.reduce((least, range) => Math.min(least, range.offset), Infinity);
  const end = kept.reduce((most, range) => Math.max(most, range.offset + range.size), -Infinity);
  const { objects, privateSlots } = frame;
  frame.objects = kept.length > 0 ? [{ offset, size: end - offset }] : [];
  frame.privateSlots = privateSlots.filter((slot) => slot.offset >= offset && slot.offset < end);
  const isSame = objects.length === 1 && objects[0].offset === offset && objects[0].size === end - offset;
  return !isSame || frame.privateSlots.length < privateSlots.length;
}
