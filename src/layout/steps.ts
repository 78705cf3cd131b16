// Data layout analysis as steps of the project's schedule: the front end, the graph steps, the back end.
import { LayoutGraph } from "../../generated/typescript/layout.ts";
import type { Binary } from "../../generated/typescript/model.ts";
import type { Program } from "../machine/program.ts";
import type { Step } from "../steps/index.ts";
import { type Address, formatAddress, fromMetaAddress } from "../support/address.ts";
import { reasonFor } from "../support/containment.ts";
import type { Root } from "../tree/index.ts";
import type { Analysis, GraphStep } from "./analysis.ts";
import { writeTypes } from "./back/write.ts";
import { Exposure } from "./exposure.ts";
import { collect } from "./front/collect.ts";
import { carryCopies } from "./steps/carry-copies.ts";

import { findAllocators } from "./steps/find-allocators.ts";
import { findArrays } from "./steps/find-arrays.ts";
import { findPolymorphism } from "./steps/find-polymorphism.ts";
import { matchShapes } from "./steps/match-shapes.ts";
import { mergeFlows } from "./steps/merge-flows.ts";
import { nestMembers } from "./steps/nest-members.ts";
import { resolveOverlaps } from "./steps/resolve-overlaps.ts";
import { shareMembers } from "./steps/share-members.ts";
import { splitWideMoves } from "./steps/split-wide-moves.ts";
import { spreadKinds } from "./steps/spread-kinds.ts";
import { summariseFunction } from "./summary/summarise.ts";

/** Runs a job on each entry, perhaps on other threads, and keeps the order. */
type MapFunctions = <Options, Result>(
  job: (program: Program, entry: Address, options: Options) => Result,
  entries: readonly Address[],
  options: Options,
) => Result[];

export interface LayoutInputs {
  program(model: Binary): Program;
  map(model: Binary): MapFunctions;
  warn(text: string): void;
}

export interface LayoutStep extends Step<Binary> {
  readonly doc: string;
  /**
   * Right after the step has run, hands `use` the graph and takes back what it changes. The graph is empty
   * for an architecture that is not lifted. The last step, which leaves no graph, lacks this.
   */
  expose?<Result>(use: (graph: Root) => Result): Result;
}

export const GRAPH_STEPS: readonly GraphStep[] = [
  findAllocators,
  spreadKinds,
  findPolymorphism,
  mergeFlows,
  shareMembers,
  matchShapes,
  mergeFlows,
  carryCopies,
  shareMembers,
  splitWideMoves,
  resolveOverlaps,
  findArrays,
  nestMembers,
];

/** The graph of more code, and the model of its types, would not fit in Node's default heap. */
const MOST_CODE_MEGABYTES = 32;

/** The first functions, as many as have at most `bytes` of code together. */
function entriesWithin(program: Program, bytes: number): Address[] {
  let left = bytes;
  return program.model.functions
    .map(({ entry }) => fromMetaAddress(entry))
    .filter((entry) => {
      left -= program.codeSize(entry);
      return left >= 0;
    });
}

/** They change nothing for an architecture that is not lifted. */
export function layoutSteps(inputs: LayoutInputs): LayoutStep[] {
  let analysis: Analysis | undefined;
  let isEdited = false;
  const expose = <Result>(use: (graph: Root) => Result): Result => {
    if (analysis === undefined) return use(new LayoutGraph());
    const exposure = new Exposure(analysis);
    const result = use(exposure.model);
    if (exposure.takeBack()) isEdited = true;
    return result;
  };
  /** A step that fails leaves the graph in any state, so the later ones do nothing. The rest of the model stands. */
  const contained = (name: string, run: () => boolean): boolean => {
    try {
      return run();
    } catch (error) {
      analysis = undefined;
      inputs.warn(`layouts are missing, because ${name} failed: ${reasonFor(error)}`);
      return true;
    }
  };
  const onGraph = (name: string, run: (current: Analysis) => boolean): boolean =>
    contained(name, () => analysis !== undefined && run(analysis));
  const front: LayoutStep = {
    expose,
    name: "collect-evidence",
    doc: "Builds the layout graph from every function's accesses and calls, and from the declared types.",
    dependencies: ["find-data"],
    run(model) {
      analysis = undefined;
      isEdited = false;
      const program = inputs.program(model);
      if (!program.platform.canLift) return false;
      const entries = entriesWithin(program, MOST_CODE_MEGABYTES * 2 ** 20);
      if (entries.length < model.functions.length)
        inputs.warn(
          `layouts come from only the first ${MOST_CODE_MEGABYTES} MiB of code, ${entries.length} functions of ${model.functions.length}`,
        );
      // What the caller's progress callback throws must end the run.
      const summaries = inputs
        .map(model)(summariseFunction, entries, undefined)
        .map((summary, index) => {
          if (typeof summary !== "string") return summary;
          inputs.warn(`layouts leave out the function at ${formatAddress(entries[index])}: ${summary}`);
          return undefined;
        });
      return contained(front.name, () => {
        analysis = collect(program, summaries);
        return true;
      });
    },
  };
  const back: LayoutStep = {
    name: "write-types",
    doc: "Writes the recovered types into prototypes, globals, frames, locals and call sites.",
    dependencies: [nestMembers.name],
    run: (model) =>
      onGraph(back.name, (current) => {
        // An edit may have made fields overlap, or outgrow their struct.
        if (isEdited) for (const step of [resolveOverlaps, nestMembers]) step.run(current);
        writeTypes(model, current);
        // The steps outlive the analysis, and the graph is large.
        analysis = undefined;
        return true;
      }),
  };
  const middle = GRAPH_STEPS.map(
    (step): LayoutStep => ({
      ...step,
      expose,
      run: () => onGraph(step.name, (current) => step.run(current)),
    }),
  );
  return [front, ...middle, back];
}
