/**
 * Compilers reach a bit-field through whichever bytes suit them, so its accesses overlap as a union's would. Where code
 * assigns a computed value to some bits of a word, and never uses that word whole, each run of bits that it uses is a field.
 * Bits that are only tested, set and cleared look just like an integer's flags, and stay one.
 */
import { lowMask, runsOf } from "../../support/bits.ts";
import type { GraphStep, LayoutAnalysis } from "../analysis.ts";
import { isRecord } from "../graph/forms.ts";
import { type BitField, firstFrom, MAX_PART_SIZE, Part, type Shape } from "../graph/shape.ts";
import { BitColumn, BitUse } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** Bit-fields are looked for in aligned words of this size, and an assignment speaks for its own half. */
const WORD = 8;
const HALF_BITS = 32;

/** `start` counts from the start of the word. */
interface Run {
  readonly start: number;
  readonly width: number;
  readonly use: BitUse;
}

export const findBitFields: GraphStep = {
  name: "find-bit-fields",
  doc: "Makes bit-fields of the words in which code assigns some bits, and that it never uses whole.",
  dependencies: ["find-polymorphism"],
  run(analysis) {
    let changed = false;
    for (const [root, words] of runsByWord(analysis))
      for (const [offset, runs] of words)
        if (runs.some(isAssignment) && divide(analysis.graph.touch(root), offset, runs)) changed = true;
    return changed;
  },
};

function runsByWord({ graph, bodies }: LayoutAnalysis): Map<number, Map<number, Run[]>> {
  const classes = new Map<number, Map<number, Run[]>>();
  const records = new Map<number, boolean>();
  for (const body of bodies) {
    const { bits } = body.tables;
    for (let row = 0; row < bits.length; row++) {
      const root = graph.find(body.node(bits.get(row, BitColumn.Base)));
      const shape = graph.ownShape(root);
      if (shape === undefined || shape.known !== undefined) continue;
      if (!records.has(root)) records.set(root, isRecord(shape));
      const position = 8 * shape.fold(bits.get(row, BitColumn.Offset)) + bits.get(row, BitColumn.Start);
      if (position < 0 || !records.get(root)) continue;
      const start = position % (8 * WORD);
      const offset = (position - start) / 8;
      const words = classes.get(root) ?? new Map<number, Run[]>();
      const runs = words.get(offset) ?? [];
      runs.push({ start, width: bits.get(row, BitColumn.Width), use: bits.get(row, BitColumn.Use) });
      classes.set(root, words.set(offset, runs));
    }
  }
  return classes;
}

/** Whole bytes are also replaced under a mask, where a compiler merges the stores to neighbouring fields. */
function isAssignment({ start, width, use }: Run): boolean {
  return use === BitUse.Assigned && (start % 8 !== 0 || width % 8 !== 0);
}

function maskOf({ start, width }: Pick<Run, "start" | "width">): bigint {
  return (lowMask(width) << BigInt(start)) & lowMask(8 * WORD);
}

/** Returns whether the word at an offset has got bit-fields. */
function divide(shape: Shape, offset: number, runs: readonly Run[]): boolean {
  const near = shape.parts
    .slice(firstFrom(shape.parts, offset - MAX_PART_SIZE), firstFrom(shape.parts, offset + WORD))
    .filter(({ size, end }) => size > 0 && end > offset);
  const bitsOf = (part: Part): bigint => maskOf({ start: 8 * (part.offset - offset), width: 8 * part.size });
  const whole = near.reduce((mask, part) => (part.traits & Trait.Whole ? mask | bitsOf(part) : mask), 0n);
  let open = 0n;
  for (const run of runs.filter(isAssignment))
    if ((maskOf(run) & whole) === 0n)
      open |= maskOf(run) | maskOf({ start: run.start - (run.start % HALF_BITS), width: HALF_BITS });
  const units = unitsOf(fieldsOf(runs, open & ~whole), offset).filter((unit) => !(bitsOf(unit) & whole));
  const replaced = new Set<Part>();
  for (const unit of units)
    for (const part of near) {
      const isWiderMove = part.size > unit.size && !part.isFirm && !(part.traits & Trait.Bits);
      if (isWiderMove || !(bitsOf(part) & bitsOf(unit))) continue;
      replaced.add(part);
      if (part.support > unit.support)
        [unit.support, unit.stride, unit.indexed] = [part.support, part.stride, part.indexed];
    }
  shape.parts = shape.parts.filter((part) => !replaced.has(part));
  shape.addAll(units);
  return units.length > 0;
}

/** One mask may span several fields. So the surest and narrowest runs come first, and the others get the bits that are left. */
function fieldsOf(runs: readonly Run[], open: bigint): BitField[] {
  const isMasked = ({ use }: Run): number => Number(use === BitUse.Masked);
  const fields: BitField[] = [];
  let free = open;
  for (const run of runs.toSorted((a, b) => isMasked(a) - isMasked(b) || a.width - b.width)) {
    for (const { start, width } of runsOf(maskOf(run) & free)) {
      const isSigned = runs.some(
        (other) => other.use === BitUse.SignExtended && other.start === start && other.width === width,
      );
      fields.push({ start, width, isSigned });
    }
    free &= ~maskOf(run);
  }
  return fields;
}

/** The smallest aligned integers that hold the fields of the word at an offset. */
function unitsOf(fields: readonly BitField[], offset: number): Part[] {
  const sizeOf = ({ start, width }: BitField): number =>
    [1, 2, 4].find((size) => (start % (8 * size)) + width <= 8 * size) ?? WORD;
  const units: Part[] = [];
  for (const field of fields.toSorted((a, b) => sizeOf(b) - sizeOf(a))) {
    const byte = offset + Math.floor(field.start / 8);
    let unit = units.find((each) => each.offset <= byte && byte < each.end);
    if (unit === undefined) {
      const traits = Trait.Read | Trait.Write | Trait.Firm | Trait.Unsigned | Trait.Number;
      unit = new Part(byte - (byte % sizeOf(field)), sizeOf(field), 0, traits, 1);
      units.push(unit);
    }
    unit.bitFields = [
      ...(unit.bitFields ?? []),
      { ...field, start: field.start - 8 * (unit.offset - offset) },
    ];
  }
  return units;
}
