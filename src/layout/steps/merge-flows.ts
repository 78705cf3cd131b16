import type { GraphStep } from "../analysis.ts";
import { Merger } from "../graph/merger.ts";
import { settleHubs } from "../graph/settle.ts";

export const mergeFlows: GraphStep = {
  name: "merge-flows",
  doc: "Merges the types that data flow connects, the surest first, unless they conflict.",
  dependencies: ["collect-evidence"],
  run({ graph, hubs }) {
    const before = graph.merges;
    const merger = new Merger(graph, hubs);
    merger.mergeFlows();
    settleHubs(graph, hubs);
    merger.mergeRest();
    return graph.merges > before;
  },
};
