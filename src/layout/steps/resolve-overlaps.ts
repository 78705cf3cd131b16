import type { GraphStep } from "../analysis.ts";
import { isBytes } from "../graph/forms.ts";
import { Part, type Shape } from "../graph/shape.ts";
import { Trait, WORD } from "../traits.ts";

/** A way to use some bytes that is this many times rarer than another is a cast, and no member of a union. */
const RARITY_OF_CASTS = 12;

/** Afterwards, the fields that still overlap all start at one offset, and are the members of a union. */
export const resolveOverlaps: GraphStep = {
  name: "resolve-overlaps",
  doc: "Chooses between accesses that overlap, and keeps a union where one place is written in two ways.",
  dependencies: ["split-wide-moves"],
  run({ graph }) {
    let changed = false;
    graph.forEachShape((shape) => {
      if (shape.known !== undefined) return;
      const before = shape.parts.length;
      if (!shape.isArea && isBytes(shape)) reduceToByte(shape);
      else shape.parts = withoutOverlaps(shape);
      changed ||= shape.parts.length !== before;
    });
    return changed;
  },
};

function reduceToByte(shape: Shape): void {
  const byte = new Part(0, 1, 0, Trait.Firm, 0);
  for (const part of shape.parts) if (part.size === 1) byte.absorb(part);
  shape.parts = [byte];
  shape.period = 1;
}

function withoutOverlaps({ parts, isArea, period }: Shape): Part[] {
  const kept: Part[] = [];
  let group: Part[] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const part of parts) {
    if ((part.offset < 0 && !isArea) || (period > 0 && part.end > period)) continue;
    if (part.size === 0) kept.push(part);
    else if (part.offset < end) group.push(part);
    else {
      choose(group, kept);
      group = [part];
    }
    if (part.size > 0) end = Math.max(end, part.end);
  }
  choose(group, kept);
  return kept.sort((a, b) => a.offset - b.offset || a.size - b.size);
}

/** Narrow reads truncate or test a wider field, and misaligned ones pick it apart. */
function credit(part: Part): number {
  const weight = part.isFirm ? (part.traits & Trait.Write ? 1 : 0.3) : 0.02;
  return (
    (1 + part.count) *
    weight *
    (part.offset % Math.min(part.size, WORD) === 0 ? 1 : 0.2) *
    Math.sqrt(part.size)
  );
}

function choose(group: Part[], kept: Part[]): void {
  if (group.length <= 1) {
    kept.push(...group);
    return;
  }
  const chosen: Part[] = [];
  const isLowEnd = (part: Part): boolean =>
    (part.traits & Trait.Write) === 0 &&
    group.some(
      (other) =>
        other.isFirm &&
        other.offset === part.offset &&
        other.size > part.size &&
        other.size <= WORD &&
        other.count * 2 >= part.count,
    );
  const ranked =
    group.length > 64 ? group : group.filter((part) => !isLowEnd(part)).sort((a, b) => credit(b) - credit(a));
  for (const part of ranked) {
    const rivals = chosen.slice(-64).filter((other) => other.offset < part.end && part.offset < other.end);
    if (rivals.every((rival) => isAlternative(part, rival))) chosen.push(part);
  }
  for (const part of chosen) kept.push(part);
}

function isAlternative(part: Part, rival: Part): boolean {
  const isUsed = ({ isFirm, traits }: Part): boolean =>
    isFirm && (traits & Trait.Write) !== 0 && (traits & Trait.Read) !== 0;
  return (
    part.offset === rival.offset &&
    isUsed(part) &&
    isUsed(rival) &&
    part.count * RARITY_OF_CASTS >= rival.count
  );
}
