import type { AnalysedFunction, GraphStep } from "../analysis.ts";
import { isBytes } from "../graph/forms.ts";
import type { LayoutGraph } from "../graph/graph.ts";
import { clashWith, firstFrom, type Part, type Shape } from "../graph/shape.ts";
import { CopyColumn } from "../summary/summary.ts";

export const carryCopies: GraphStep = {
  name: "carry-copies",
  doc: "Gives each side of a block copy the fields that the other side has there.",
  dependencies: ["merge-flows"],
  run({ graph, bodies }) {
    const gains = new Map<Shape, Part[]>();
    for (const body of bodies) carryIn(graph, body, gains);
    for (const [shape, parts] of gains) shape.addAll(parts);
    return gains.size > 0;
  },
};

function carryIn(graph: LayoutGraph, body: AnalysedFunction, gains: Map<Shape, Part[]>): void {
  const { copies } = body.tables;
  const carry = (from: Shape, start: number, to: Shape, target: number, size: number): void => {
    if (to.known !== undefined || to.isArea || isBytes(to)) return;
    const { parts } = from;
    for (
      let index = firstFrom(parts, start);
      index < parts.length && parts[index].offset < start + size;
      index++
    ) {
      const part = parts[index];
      const offset = to.fold(part.offset - start + target);
      if (
        !part.isFirm ||
        part.end > start + size ||
        part.stride === 1 ||
        to.partAt(offset, part.size)?.isFirm ||
        clashWith(to, offset, part)
      )
        continue;
      const list = gains.get(to) ?? [];
      list.push(part.inherit(offset, 0));
      gains.set(to, list);
    }
  };
  for (let row = 0; row < copies.length; row++) {
    const [from, to] = [CopyColumn.From, CopyColumn.To].map((column) => body.node(copies.get(row, column)));
    const [source, target] = [graph.touch(from), graph.touch(to)];
    const [start, end] = [
      source.fold(copies.get(row, CopyColumn.FromOffset)),
      target.fold(copies.get(row, CopyColumn.ToOffset)),
    ];
    if (source === target && start === end) continue;
    carry(source, start, target, end, copies.get(row, CopyColumn.Size));
    carry(target, end, source, start, copies.get(row, CopyColumn.Size));
  }
}
