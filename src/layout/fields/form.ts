// Code that parses a buffer, or picks a few elements of an array, leaves the same marks as code that uses a struct.
import type { LayoutGraph } from "../graph/graph.ts";
import { FAR_ELEMENTS } from "../graph/periods.ts";
import { Part, type Shape } from "../graph/shape.ts";
import { Trait } from "../traits.ts";
import { FORM } from "../weights.ts";

const { at, signs } = FORM;

/** `places` is the number of the class's places. */
export function isStruct(graph: LayoutGraph, root: number, shape: Shape, places: number): boolean {
  const { period, wordSize } = shape;
  const fields = shape.parts.filter(({ size, support }) => size > 0 && support > 0);
  const total = fields.reduce((sum, { support }) => sum + support, 0) || 1;
  const shareOf = (test: (part: Part) => boolean): number =>
    fields.reduce((sum, part) => sum + (test(part) ? part.support : 0), 0) / total;
  const { size: usual } = commonest(shape);
  // An array of scalars is not indexed again from far inside it.
  const isFar = ({ offset, size, stride }: Part): boolean =>
    size > 1 && stride === size && offset >= FAR_ELEMENTS * size;
  if (period === 0 && fields.every(({ size }) => size > 1) && fields.some(isFar)) return true;
  signs[at.struct] = 1;
  signs[at.support] = Math.log1p(shape.support);
  signs[at.fields] = Math.log1p(fields.filter(({ isFirm, size }) => isFirm && size > 1).length);
  signs[at.bytes] = shareOf(({ size }) => size === 1);
  signs[at.text] = Math.sqrt(shareOf(({ traits, offset }) => offset === 0 && (traits & Trait.Text) !== 0));
  signs[at.indexed] =
    fields.reduce(
      (sum, part) =>
        sum + (part.stride > 0 && part.stride <= part.size ? Math.min(part.indexed, part.support) : 0),
      0,
    ) / total;
  signs[at.misaligned] = Math.sqrt(shareOf(({ offset, size }) => offset % Math.min(size, 4) !== 0));
  signs[at.moved] = shareOf(({ isFirm }) => !isFirm);
  signs[at.pointers] = Math.sqrt(
    shareOf(({ offset, asPointer, asNumber }) => offset > 0 && asPointer > asNumber),
  );
  signs[at.uniform] = shareOf(({ size }) => size === usual);
  signs[at.pastFirst] = Math.sqrt(
    shareOf(({ offset, isFirm, size }) => offset >= usual && (isFirm || size <= wordSize)),
  );
  signs[at.noFirst] = Number(fields.every(({ offset }) => offset > 0));
  signs[at.overlapping] = Math.sqrt(
    shareOf(
      (part) =>
        fields.length < MAX_COMPARED &&
        part.size === 1 &&
        part.offset % 4 !== 0 &&
        fields.some((other) => other.size > 1 && other.offset < part.offset && part.offset < other.end),
    ),
  );
  signs[at.byteSteps] = Number(period === 1);
  signs[at.scalarSteps] = Number(period > 1 && period === usual);
  signs[at.largerSteps] = Number(period > usual);
  signs[at.allocated] = Number(
    shape.allocations?.some((size) => size >= shape.extent && size <= 2 * shape.extent) ?? false,
  );
  signs[at.places] = Math.log1p(places);
  signs[at.alsoNumber] = Number((graph.traitsOf(root) & Trait.Number) !== 0);
  FORM.observer?.(signs, FORM.blend, root, root);
  return FORM.logOdds() > 0;
}

const MAX_COMPARED = 256;

/** The first part of the size that has most support. A move counts for little. */
function commonest({ parts }: Shape): Part {
  const weights = new Map<number, number>();
  for (const { size, support, isFirm } of parts)
    if (size > 0) weights.set(size, (weights.get(size) ?? 0) + (isFirm ? 4 : 1) * support);
  const [[size]] = [...weights].sort((a, b) => b[1] - a[1]);
  return parts.find((part) => part.size === size) ?? parts[0];
}

/** Makes the shape that of an array of its commonest scalar, or of bytes if it has no plausible one. */
export function reduceToScalar(shape: Shape, isText: boolean): void {
  const usual = commonest(shape);
  const size = isText || usual.size > shape.wordSize || usual.offset % usual.size !== 0 ? 1 : usual.size;
  const scalar = new Part(0, size, 0, Trait.Firm, 0);
  for (const part of shape.parts) if (part.size === size) scalar.absorb(part);
  scalar.stride = 0;
  shape.parts = [scalar];
  shape.period = size;
}
