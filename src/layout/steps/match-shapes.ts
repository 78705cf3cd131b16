import type { GraphStep } from "../analysis.ts";
import { Matcher } from "../joining/likeness.ts";
import { Merger } from "../joining/merger.ts";
import { usesOf } from "../joining/neighbours.ts";
import { BARS } from "../weights.ts";

export const matchShapes: GraphStep = {
  name: "match-shapes",
  doc: "Joins types that no data flow connects, where their fields and the functions nearby leave little doubt.",
  dependencies: ["merge-flows"],
  invalidates: ["merge-flows"],
  run(analysis) {
    const { graph } = analysis;
    // Go's structs are made of the same few pairs and triples of words, so that likeness there is mostly chance.
    if (analysis.program.image.go) return false;
    const before = graph.joins.length;
    const uses = usesOf(analysis);
    const merger = new Merger(analysis);
    for (const [round, bar] of BARS.likeness.entries()) {
      // The fields of two classes that were joined lead to more, and those to better matches.
      if (round > 0) merger.run(BARS.flow.slice(-1));
      merger.survey();
      new Matcher(merger, uses).run(bar);
    }
    return graph.joins.length > before;
  },
};
