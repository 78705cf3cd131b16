import type { GraphStep } from "../analysis.ts";
import { cutBridges } from "../joining/cuts.ts";
import { closeForeignHubs, openForeignHubs } from "../joining/foreign-bases.ts";
import { Merger } from "../joining/merger.ts";
import { BARS } from "../weights.ts";

export const mergeFlows: GraphStep = {
  name: "merge-flows",
  doc: "Joins the types that data flow connects, the surest first, and cuts the joins that hindsight refutes.",
  dependencies: ["collect-evidence"],
  run(analysis) {
    const { graph } = analysis;
    const before = graph.joins.length;
    graph.seal();
    closeForeignHubs(analysis);
    new Merger(analysis).run(BARS.flow);
    cutBridges(graph);
    new Merger(analysis).run(BARS.afterCuts);
    if (openForeignHubs(analysis)) new Merger(analysis).run(BARS.afterCuts);
    graph.release();
    return graph.joins.length > before;
  },
};

/** Follows what `match-shapes`, or a user's step after it, has joined. */
export const mergeFlowsAgain: GraphStep = {
  ...mergeFlows,
  run(analysis) {
    const before = analysis.graph.joins.length;
    new Merger(analysis).run(BARS.flow.slice(-1));
    return analysis.graph.joins.length > before;
  },
};
