import type { GraphStep } from "../analysis.ts";
import { isRecord } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { OPEN_ENDED, Part, type Shape } from "../graph/shape.ts";
import { NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** An index may be this many elements off, as in `a[i + 1]`, and still be into the same array. */
const NEIGHBOURS = 1;

export const findArrays: GraphStep = {
  name: "find-arrays",
  doc: "Turns indexed accesses into arrays that reach to the next field.",
  dependencies: ["resolve-overlaps"],
  run({ graph }) {
    let changed = false;
    graph.forEachShape((shape) => {
      if (shape.known !== undefined || !shape.parts.some((part) => isIndexed(graph, shape, part))) return;
      const { parts } = shape;
      const result: Part[] = [];
      for (let index = 0; index < parts.length; ) {
        if (isIndexed(graph, shape, parts[index])) index = takeArray(graph, shape, index, result);
        else result.push(parts[index++]);
      }
      shape.parts = result;
      changed = true;
    });
    return changed;
  },
};

function isIndexed(graph: LayoutGraph, shape: Shape, part: Part): boolean {
  const { stride, size } = part;
  // What steps over a whole class indexes an array of it, and none in it.
  const whole = shape.period || (shape.identity ? shape.size || shape.extent : 0);
  if (stride === 0 || (whole > 0 && stride >= whole)) return false;
  if (size > 0) return stride >= size;
  const element = elementOf(graph, part, stride);
  return element !== undefined && !(shape.identity && element === shape);
}

/** The struct of a member that can be an element of this size. */
function elementOf(graph: LayoutGraph, member: Part, stride: number): Shape | undefined {
  const target = member.size === 0 ? graph.targetOf(member) : NO_NODE;
  const shape = target === NO_NODE ? undefined : graph.ownShape(target);
  return shape &&
    isRecord(shape) &&
    (shape.period || shape.size || stride) === stride &&
    shape.extent <= stride &&
    stride <= (shape.limit || stride)
    ? shape
    : undefined;
}

/** Replaces the array that starts with one part by a single part, and gives the index of the next. */
function takeArray(graph: LayoutGraph, shape: Shape, first: number, result: Part[]): number {
  const { parts } = shape;
  const { offset: start, stride } = parts[first];
  let member = elementOf(graph, parts[first], stride) && parts[first];
  while (result.length > 0 && result[result.length - 1].offset === start) {
    const earlier = result.pop();
    if (earlier && elementOf(graph, earlier, stride)) member = earlier;
  }
  let next = first;
  const isInside = ({ offset, end, traits }: Part): boolean =>
    offset < start + stride && end <= start + stride && (offset === start || (traits & Trait.Boundary) === 0);
  while (next < parts.length && isInside(parts[next])) next++;
  const fields = parts.slice(first, next).filter(({ size }) => size > 0);
  let reached = 1;
  for (; next < parts.length; next++) {
    const part = parts[next];
    const element = Math.floor((part.offset - start) / stride);
    const twin = fields.find(
      ({ offset, size }) => offset === part.offset - element * stride && size === part.size,
    );
    const isNear = element <= (part.stride === stride ? NEIGHBOURS : stride === 1 ? reached : 1);
    if (part.traits & Trait.Boundary) break;
    // Clearing and copying cut an array into pieces of any size.
    if (
      part.size > 0 &&
      !part.isFirm &&
      part.stride === 0 &&
      !(graph.traitsOfValues(part) & Trait.Pointer) &&
      part.offset - start <= (reached + 1) * stride + graph.wordSize &&
      !shape.isArea
    ) {
      reached = Math.ceil((part.end - start) / stride);
      continue;
    }
    if (part.size === 0 && (graph.targetOf(part) === NO_NODE || !isRecord(graph.shapeOf(part.value)))) {
      if (!shape.isArea || isNear) continue;
    }
    if (!isNear || (twin === undefined && part.size > 0 && part.stride !== stride)) break;
    twin?.absorb(part);
    reached = element + 1;
  }
  const end = next < parts.length ? parts[next].offset : shape.period || shape.size;
  const sibling = result.at(-1);
  // The last of several arrays that one loop walks is as long as the one before it.
  const isLastSibling =
    next === parts.length && end === 0 && sibling?.stride === stride && sibling.length > 1;
  const length = isLastSibling ? sibling.length : Math.floor((end - start) / stride);
  if (length < 1 && next < parts.length) {
    for (let index = first; index < Math.max(next, first + 1); index++) result.push(parts[index]);
    return Math.max(next, first + 1);
  }
  const array =
    member ??
    (fields.length === 1 && fields[0].size === stride ? fields[0] : newElement(graph, fields, start));
  if (array.size === 0 && graph.touch(array.value).known === undefined)
    graph.touch(array.value).size = stride;
  array.stride = stride;
  array.length = length < 1 ? OPEN_ENDED : length;
  result.push(array);
  return next;
}

function newElement(graph: LayoutGraph, fields: readonly Part[], start: number): Part {
  const member = new Part(start, 0, 0, Trait.None, 1);
  member.addValue(graph.addNode(Trait.Pointer));
  for (const field of fields) {
    const copy = field.copyTo(field.offset - start);
    copy.stride = 0;
    graph.touch(member.value).add(copy);
  }
  return member;
}
