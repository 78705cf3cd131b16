// Finds the classes whose pointers step or are indexed, and so point into arrays.
import { NO_NODE } from "../summary/summary.ts";
import { greatestCommonDivisor, Trait } from "../traits.ts";
import type { LayoutGraph } from "./graph.ts";
import { clashWith, Shape } from "./shape.ts";

const MAX_ATTEMPTS = 4;
const FREE_REACHES = 4;
/** An access this many elements on is to another array, or to a field behind this one. */
export const FAR_ELEMENTS = 16;

/**
 * The size of a class's elements if it is an array, or else 0. This is a guess from the evidence so far, which a
 * later join may refute, so nothing is folded until the joins are over.
 */
export function periodOf(graph: LayoutGraph, root: number, shape: Shape): number {
  if (shape.period > 0 || shape.isArea || !(graph.traitsOf(root) & Trait.Pointer)) return shape.period;
  // A wrong guess would fold a base onto itself, and with it all that derive from it.
  if (shape.identity && !shape.identity.isLeaf) return 0;
  const least = shape.identity ? Math.max(shape.size, shape.wordSize + 1) : 1;
  let best = 0;
  let steps = 0;
  const refused: number[] = [];
  for (const part of shape.parts) {
    const { offset, stride, value } = part;
    if (stride === 0 && part.size > 0) continue;
    const isStep = part.size === 0 && value !== NO_NODE && graph.find(value) === root;
    if (isStep) steps = greatestCommonDivisor(steps, greatestCommonDivisor(offset, stride));
    const isCut =
      !isStep &&
      part.size === 0 &&
      stride < shape.wordSize &&
      value !== NO_NODE &&
      (graph.shapeOf(value)?.extent ?? 0) > stride;
    if (isCut) continue;
    const candidate = isStep
      ? Math.abs(offset) || stride
      : offset < stride || (offset <= 2 * stride && shape.parts.length === 1)
        ? stride
        : 0;
    const isBetter = candidate >= least && candidate < (best || Number.POSITIVE_INFINITY);
    if (!isBetter || refused.length >= MAX_ATTEMPTS || refused.includes(candidate)) continue;
    if (folds(graph, root, shape, candidate)) best = candidate;
    else refused.push(candidate);
  }
  return steps >= least && steps < best && folds(graph, root, shape, steps) ? steps : best;
}

/** Whether the fields beyond one element repeat those within it. */
function folds(graph: LayoutGraph, root: number, shape: Shape, period: number): boolean {
  if (shape.known !== undefined) return period === shape.size;
  if (shape.size % period !== 0) return false;
  const folded = new Shape(shape.wordSize);
  folded.period = period;
  let stepping = 0;
  for (const { offset, size, stride, support, indexed, value, others = [] } of shape.parts) {
    if (stride > 0 && stride % period === 0) stepping += Math.min(support, indexed);
    else if (size === 0 && Math.abs(offset) === period && value !== NO_NODE)
      stepping += Math.min(support, [value, ...others].filter((node) => graph.find(node) === root).length);
  }
  let [fitting, clashing, distant, later] = [0, 0, 0, 0];
  for (const part of shape.parts) {
    if (!part.isFirm) continue;
    const offset = folded.fold(part.offset);
    const twin = folded.partAt(offset, part.size);
    const isNew = offset !== part.offset && !shape.partAt(offset, part.size);
    const clash = twin === undefined && (isNew || part.offset < 0) && clashWith(folded, offset, part);
    const differs =
      twin !== undefined && part.size === shape.wordSize && isPointerAndNumber(twin.traits, part.traits);
    if (offset + part.size > period || clash || differs) clashing += part.support;
    else fitting += part.support;
    if (isNew && part.offset > 0 && part.indexed < part.support) distant++;
    if (part.offset >= period) later += Math.max(0, part.support - part.indexed);
    if (part.offset >= FAR_ELEMENTS * period && period > 1) return false;
    if (twin === undefined && !clash) folded.add(part.inherit(offset, 0));
  }
  // Code that walks an array seldom reaches into other elements than the one at hand.
  if (later > (period === 1 ? 4 : 1) * (FREE_REACHES + stepping / 2)) return false;
  if (period === 1)
    return clashing * 2 <= fitting && !shape.parts.some(({ traits }) => traits & Trait.Pointer);
  return clashing * 8 <= fitting && distant < 3;
}

function isPointerAndNumber(first: Trait, second: Trait): boolean {
  const mask = Trait.Pointer | Trait.Number;
  return (first & mask) !== 0 && (second & mask) !== 0 && (first & second & mask) === 0;
}
