/**
 * The pointers that the loader puts into the binary's data are evidence too. A variable whose address is taken
 * gets those that follow as its fields, so a table of functions is a struct like any other.
 */
import type { Hint } from "../analysis.ts";
import { type LayoutGraph, Reason } from "../graph/graph.ts";
import { firstFrom, Part } from "../graph/shape.ts";
import { DATA_NODE, NO_NODE } from "../summary/summary.ts";
import { Trait } from "../traits.ts";

/** A pointer in the binary's data. `callee` stands for the function that it points to, if it does. */
export interface StoredPointer {
  readonly offset: number;
  readonly node: number;
  readonly callee: object | undefined;
}

/** A variable that code does not index is followed for this many pointers. */
const MAX_FIELDS = 512;

/** `pointers` ascend. Gives the pairs of variables that hold one function at one offset. */
export function readTables(graph: LayoutGraph, pointers: readonly StoredPointer[]): Hint[] {
  const { parts } = graph.touch(DATA_NODE);
  const kindred: Hint[] = [];
  const holders = new Map<object, Map<number, number>>();
  let next = 0;
  for (const part of parts) {
    if (
      part.size === 0 ? part.value === NO_NODE : part.stride < graph.wordSize || part.size !== graph.wordSize
    )
      continue;
    const { offset: start, stride } = part;
    while (next < pointers.length && pointers[next].offset < start) next++;
    if (next === pointers.length) break;
    const end = endOf(parts, start, stride);
    const last = stride > 0 ? pointers.length : Math.min(pointers.length, next + MAX_FIELDS);
    if (part.size === 0 && pointers[next].offset < end)
      for (const other of part.others ?? []) graph.join(part.value, other, Reason.Member);
    const fields: Part[] = [];
    for (let index = next; index < last && pointers[index].offset < end; index++) {
      const { node, callee } = pointers[index];
      // `__dso_handle` points to itself, and is no list.
      if (graph.find(node) === graph.find(part.value) && pointers[index].offset === start) continue;
      const distance = pointers[index].offset - start;
      const offset = stride >= graph.wordSize ? distance % stride : distance;
      if (part.size > 0) {
        if (offset === 0) part.addValue(node);
        continue;
      }
      const field = new Part(offset, graph.wordSize, 0, Trait.Pointer | Trait.Firm, 1);
      field.addValue(node);
      fields.push(field);
      if (callee === undefined) continue;
      const byOffset = holders.get(callee) ?? new Map<number, number>();
      const earlier = byOffset.get(offset);
      if (earlier !== undefined) kindred.push({ first: earlier, second: part.value, reason: Reason.Table });
      holders.set(callee, byOffset.set(offset, part.value));
    }
    if (fields.length > 0) graph.touch(part.value).addAll(fields);
  }
  return kindred;
}

/** A variable ends at the next that code or data refers to, unless that is a field of its first element. */
function endOf(parts: readonly Part[], start: number, stride: number): number {
  for (let index = firstFrom(parts, start + 1); index < parts.length; index++) {
    const { offset, size, traits, stride: other } = parts[index];
    if (traits & Trait.Boundary || ((size === 0 || other > 0) && offset >= start + stride)) return offset;
  }
  return Number.POSITIVE_INFINITY;
}
