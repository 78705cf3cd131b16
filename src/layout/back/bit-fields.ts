/**
 * Finds the bit-fields of recovered structs. Only a compiler writes `*p = *p & ~0x70 | (x & 7) << 4` to a word that
 * nothing reads whole, so such an insertion turns the integers that it touches into bit-fields. A word whose bits are only
 * set and tested stays one field of flags; but where compilers have narrowed all those accesses, so that its width is
 * unknown and there is no field, each of its bits is one.
 */
import { BitField } from "../../../generated/typescript/model.ts";
import { primitive } from "../../../mixins/base/types.ts";
import { type BitRun, lowMask, runsOf } from "../../support/bits.ts";
import type { LayoutAnalysis } from "../analysis.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import type { Part, Shape } from "../graph/shape.ts";
import { BitColumn, BitUse } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

interface UsedRun extends BitRun {
  readonly use: BitUse;
}

const UNIT_SIZES = [1, 2, 4, 8];
const WORD_BITS = 32;

const overlap = (a: BitRun, b: BitRun): boolean => a.start < b.start + b.width && b.start < a.start + a.width;
const wordOf = ({ start }: BitRun): number => Math.floor(start / WORD_BITS);

/** For each shape in which code changes some bits of an integer, the distinct uses of its integers. */
export function gatherBitUses({ graph, bodies }: LayoutAnalysis): Map<Shape, UsedRun[]> {
  const found = new Map<Shape, Map<string, UsedRun>>();
  for (const isFinding of [true, false])
    for (const body of bodies) {
      const { bits } = body.tables;
      for (let row = 0; row < bits.length; row++) {
        const use: BitUse = bits.get(row, BitColumn.Use);
        if (isFinding && use !== BitUse.Insert && use !== BitUse.Update) continue;
        const shape = graph.shapeOf(body.node(bits.get(row, BitColumn.Base)));
        if (shape === undefined || shape.isArea) continue;
        if (isFinding && !found.has(shape)) found.set(shape, new Map());
        const [start, width] = [bits.get(row, BitColumn.Start), bits.get(row, BitColumn.Width)];
        found.get(shape)?.set(`${start} ${width} ${use}`, { start, width, use });
      }
    }
  return new Map([...found].map(([shape, runs]) => [shape, [...runs.values()]]));
}

/** The parts that stay fields, and the bit-fields between them. */
export function carveBitFields(
  graph: LayoutGraph,
  { parts, size }: Shape,
  runs: readonly UsedRun[],
): { parts: Part[]; bitFields: BitField[] } {
  const extentOf = (part: Part): BitRun => ({
    start: part.offset * 8,
    width: part.length === 0 ? Infinity : (graph.endOf(part) - part.offset) * 8,
  });
  const wholes = runs.filter(({ use }) => use === BitUse.Whole);
  const isPartial = (run: UsedRun): boolean => !wholes.some((whole) => overlap(whole, run));
  const insertions = runs.filter((run) => run.use === BitUse.Insert && isPartial(run));
  const isReplaced = (part: Part): boolean =>
    UNIT_SIZES.includes(part.size) &&
    part.length === 1 &&
    !(part.traits & (Trait.Float | Trait.Stated)) &&
    part.asPointer === 0 &&
    insertions.some((run) => overlap(run, extentOf(part)));
  const kept = parts.filter((part) => !isReplaced(part));
  const [taken, freed] = [kept, parts.filter(isReplaced)].map((each) => each.map(extentOf));
  const written = new Set(
    runs.filter(({ use }) => use === BitUse.Insert || use === BitUse.Update).map(wordOf),
  );
  const candidates = runs
    .filter(
      (run) => freed.some((extent) => overlap(extent, run)) || (written.has(wordOf(run)) && isPartial(run)),
    )
    .filter((run) => run.start >= 0 && !taken.some((extent) => overlap(extent, run)))
    .sort((a, b) => a.use - b.use || a.width - b.width || a.start - b.start);

  // The surest and narrowest runs come first, and a later one gets the pieces that are left of it.
  const pieces: BitRun[] = [];
  for (const run of candidates) {
    const left = pieces
      .filter((piece) => overlap(piece, run))
      .reduce(
        (mask, { start, width }) => mask & ~(lowMask(width) << BigInt(start - run.start)),
        lowMask(run.width),
      );
    pieces.push(...runsOf(left).map(({ start, width }) => ({ start: run.start + start, width })));
  }
  const bitFields = pieces.flatMap(({ start, width }) => {
    const unit = UNIT_SIZES.find((bytes) => (start % (bytes * 8)) + width <= bytes * 8);
    if (unit === undefined || (Math.floor(start / (unit * 8)) + 1) * unit > size) return [];
    const isSigned = runs.some(
      (run) => run.use === BitUse.SignedExtract && run.start === start && run.width === width,
    );
    const type = primitive(isSigned ? "Signed" : "Unsigned", unit);
    return new BitField({ bitOffset: BigInt(start), bitSize: width, type });
  });
  return { parts: kept, bitFields };
}
