import type { GraphStep } from "../analysis.ts";
import { Jury } from "../fields/jury.ts";
import { isBytes } from "../graph/forms.ts";
import { Comparer } from "../joining/comparison.ts";
import { placesOf } from "../joining/places.ts";

/** A field is an array if at least this share of the functions that access it index it. */
const INDEXED_SHARE = 0.2;

export const weighFields: GraphStep = {
  name: "weigh-fields",
  doc: "Keeps the accesses that are likely to be a type's own fields, and adds those that its containers show.",
  dependencies: ["split-wide-moves"],
  run({ graph }) {
    const places = placesOf(new Comparer(graph));
    // Each class is judged by the others' evidence, and not by what was made of it.
    const verdicts = new Map<number, ReturnType<Jury["choose"]>>();
    graph.forEachShape((shape, root) => {
      if (shape.known === undefined && !shape.isArea && shape.extent > 0 && !isBytes(shape))
        verdicts.set(root, new Jury(graph, root, shape, places.get(root) ?? []).choose());
    });
    for (const [root, { parts, isTrimmed }] of verdicts) {
      const shape = graph.touch(root);
      shape.parts = parts;
      for (const part of parts) if (part.indexed < INDEXED_SHARE * part.support) part.stride = 0;
      if (shape.allocations === undefined) continue;
      const { extent } = shape;
      const size = shape.allocations.reduce(
        (least, each) => (each >= extent ? Math.min(least, each) : least),
        shape.size,
      );
      shape.size = size < extent || (isTrimmed && size > 2 * extent) ? 0 : size;
    }
    return verdicts.size > 0;
  },
};
