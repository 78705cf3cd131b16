import { MAX_TYPE_BYTES } from "../dwarf/entries.ts";
import { Layers, type TypeShape, type TypeUse } from "./shape.ts";

/** What matters about a type where a value of it is stored or passed. */
export interface Measure {
  readonly category: "integer" | "scalar" | "record" | "array" | "incomplete" | "function" | "void";
  readonly size: number;
  /** Whether it holds no data, as an empty C++ class of size 1 does not. */
  readonly isEmpty: boolean;
  readonly passing: TypeShape["passing"];
}

export function measureOf(category: Measure["category"], size = 0): Measure {
  return { category, size, isEmpty: false, passing: "value" };
}

export function isComplete({ category }: Measure): boolean {
  return category !== "incomplete" && category !== "function" && category !== "void";
}

const INTEGER_KINDS: readonly string[] = ["Signed", "Unsigned", "Char", "Bool"];

/** The measures of uses, from those of the definitions that have been settled. */
export class Measures {
  readonly ofShape: Measure[] = [];
  readonly layers = new Layers();

  /** `from` skips outer layers. An array that cannot exist measures as `incomplete`. */
  of({ spelling, definition }: TypeUse, from = 0): Measure {
    const layers = this.layers.of(spelling);
    let [at, count] = [from, 1];
    while (layers[at].kind === "array") count *= layers[at++].size;
    const { kind, size } = layers[at];
    let element: Measure;
    if (kind === "defined") element = this.ofShape[definition];
    else if (kind === "vector") element = measureOf("scalar", size * layers[at + 1].size);
    else if (kind === "Void") element = measureOf("void");
    else element = measureOf(INTEGER_KINDS.includes(kind) ? "integer" : "scalar", size);
    if (at === from) return element;
    if (!isComplete(element) || !(count * element.size <= MAX_TYPE_BYTES)) return measureOf("incomplete");
    return { category: "array", size: count * element.size, isEmpty: count === 0, passing: element.passing };
  }
}
