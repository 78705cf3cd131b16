import type { GraphStep } from "../analysis.ts";
import { isStruct, reduceToScalar } from "../fields/form.ts";
import { Jury } from "../fields/jury.ts";
import { isBytes } from "../graph/forms.ts";
import type { Part } from "../graph/shape.ts";
import { Comparer } from "../joining/comparison.ts";
import { placesOf } from "../joining/places.ts";
import { Trait } from "../traits.ts";

/** A field is an array if at least this share of the functions that access it index it. */
const INDEXED_SHARE = 0.2;

export const weighFields: GraphStep = {
  name: "weigh-fields",
  doc: "Tells structs from buffers, and keeps the accesses that are likely to be a struct's own fields.",
  dependencies: ["split-wide-moves"],
  run({ graph }) {
    const places = placesOf(new Comparer(graph));
    const structs: number[] = [];
    graph.forEachShape((shape, root) => {
      if (shape.known !== undefined || shape.isArea || shape.extent === 0) return;
      const isText = isBytes(shape);
      const isStated =
        shape.identity !== undefined || shape.parts.some(({ traits }) => traits & Trait.Stated);
      const isInDoubt = !isStated && shape.parts.some(({ offset, size }) => offset > 0 && size > 0);
      if (isInDoubt ? !isStruct(graph, root, shape, places.get(root)?.length ?? 0) : isText && !isStated)
        reduceToScalar(graph.touch(root), isText);
      else {
        graph.touch(root).isStruct = isInDoubt || isStated;
        structs.push(root);
      }
    });
    // Each class is judged by the others' evidence, and not by what was made of it.
    const verdicts = new Map(
      structs.map((root) => [
        root,
        new Jury(graph, root, graph.touch(root), places.get(root) ?? []).choose(),
      ]),
    );
    for (const [root, { parts, isTrimmed }] of verdicts) {
      const shape = graph.touch(root);
      // An address at the very start is an element's, and a stray one unless fields there are indexed too.
      const isIndexed = parts.some(
        ({ offset, size, indexed, support }) =>
          offset === 0 && size > 0 && indexed >= INDEXED_SHARE * support,
      );
      const isSupported = ({ support }: Part): boolean =>
        isIndexed || support >= INDEXED_SHARE * shape.support;
      shape.parts = parts.filter(
        (part) => part.offset !== 0 || part.size > 0 || shape.period > 0 || isSupported(part),
      );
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
