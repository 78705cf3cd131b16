// Lays the two functions of a pair side by side: their instructions, parameters, frame slots and field accesses.
import { diffArrays } from "diff/lib/diff/array.js";
import { attempt } from "../decompile/index.ts";
import { baseOf, offsetOf } from "../ir/analysis/addresses.ts";
import { isAddressLeaf, Op } from "../ir/opcodes.ts";
import { NO_ADDRESS, type Value } from "../ir/value.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";
import { mix } from "./features.ts";
import { bare, DEEPEST, isAccess, kindOf, Leaves, Shapes } from "./shapes.ts";
import { winners } from "./votes.ts";

/** Something that an instruction does, with a number that may be another in the next build. */
export interface Site {
  readonly address: Address;
  /** It does not depend on the number. */
  readonly shape: number;
  readonly number: number;
}

export interface Outline {
  /** Their numbers are their addresses. */
  readonly instructions: Site[];
  /** Uses of parameters, with their positions. */
  readonly parameters: Site[];
  /** Uses of the frame, with their offsets. They are read before slots become values. */
  readonly slots: Site[];
  /** Loads, stores and arguments, with their distances from a pointer. */
  readonly accesses: Site[];
}

function* instructionsOf({ fn }: Leaves): Generator<Value> {
  for (const block of fn.blocks)
    for (let value = block.first; value !== null; value = value.next)
      if (value.address !== NO_ADDRESS && value.op !== Op.Jump) yield value;
}

function readSlots(leaves: Leaves, { slots }: Outline): void {
  const shapes = new Shapes(leaves, false);
  for (const value of instructionsOf(leaves))
    for (const [index, { op, imm }] of value.operands.entries())
      if (op === Op.Frame)
        slots.push({ address: value.address, shape: shapes.contextOf(value, index), number: imm });
}

function readCode(leaves: Leaves, { instructions, parameters, accesses }: Outline): void {
  const shapes = new Shapes(leaves, false);
  for (const value of instructionsOf(leaves)) {
    const { op, operands, address } = value;
    const shape = mix(op === Op.Call ? shapes.contextOf(value, 0) : shapes.of(value, DEEPEST), op);
    instructions.push({ address, shape, number: address });
    for (const [index, operand] of operands.entries()) {
      const [base, use] = [baseOf(operand), mix(kindOf(value), index)];
      if (bare(base).op === Op.Param && op !== Op.Phi)
        parameters.push({
          address,
          shape: mix(use, offsetOf(operand)),
          number: leaves.positionOf(bare(base)),
        });
      const isPointer =
        operand.type === leaves.fn.addressType && !isAddressLeaf(base.op) && base.op !== Op.Const;
      if (isPointer && (isAccess(value) || op === Op.Return || (op === Op.Call && index > 0)))
        accesses.push({
          address,
          shape: mix(mix(shape, index), shapes.of(base, 2)),
          number: offsetOf(operand),
        });
    }
  }
}

/** A job for any thread. The outline of a function that cannot be lifted is empty. */
export function outlineJob(program: Program, entry: Address): Outline {
  const outline: Outline = { instructions: [], parameters: [], slots: [], accesses: [] };
  attempt(() => {
    const fn = program.lift(entry);
    readSlots(new Leaves(program, fn), outline);
    program.optimise(fn);
    readCode(new Leaves(program, fn), outline);
  });
  return outline;
}

export const haveSameShapes = (old: readonly Site[], fresh: readonly Site[]): boolean =>
  old.length === fresh.length && old.every(({ shape }, index) => shape === fresh[index].shape);

/** Aligning takes time in the square of the differences. Past this many, only shapes that both have as often count. */
const MOST_DIFFERENCES = 600;

function* align(old: readonly Site[], fresh: readonly Site[]): Generator<[Site, Site]> {
  const [left, right] = [old, fresh].map((sites) => sites.map(({ shape }) => shape));
  const changes = diffArrays(left, right, { maxEditLength: MOST_DIFFERENCES });
  const rest: [Site[], Site[]] = changes ? [[], []] : [[...old], [...fresh]];
  let [before, after] = [0, 0];
  for (const { added, removed, count } of changes ?? [])
    for (let step = 0; step < count; step++)
      if (removed) rest[0].push(old[before++]);
      else if (added) rest[1].push(fresh[after++]);
      else yield [old[before++], fresh[after++]];
  // What is left may only have been put in another order.
  const theirs = groupBy(rest[1], ({ shape }) => shape);
  for (const [shape, sites] of groupBy(rest[0], (site) => site.shape)) {
    const others = theirs.get(shape);
    if (others?.length === sites.length) for (const [nth, site] of sites.entries()) yield [site, others[nth]];
  }
}

/** Which number of the old sites has become which of the new. */
export function renumbering(old: readonly Site[], fresh: readonly Site[]): Map<number, number> {
  return winners(Array.from(align(old, fresh), ([was, is]) => [was.number, is.number] as const));
}
