// Data layout analysis as steps of the project's schedule: the front end, the graph steps, the back end.
import { LayoutGraph } from "../../generated/typescript/layout.ts";
import type { Binary } from "../../generated/typescript/model.ts";
import type { Program } from "../machine/program.ts";
import type { Step } from "../steps/index.ts";
import { bindStages, Handover, type Stage } from "../steps/stage.ts";
import { type Address, formatAddress, fromMetaAddress } from "../support/address.ts";
import { reasonFor } from "../support/containment.ts";
import type { Root } from "../tree/index.ts";
import type { GraphStep, LayoutAnalysis } from "./analysis.ts";
import { typeTables } from "./back/tables.ts";
import { writeTypes } from "./back/write.ts";
import { bindClasses } from "./classes/bind.ts";
import { inheritFields } from "./classes/inherit.ts";
import { Exposure } from "./exposure.ts";
import { collect } from "./front/collect.ts";
import { carryCopies } from "./steps/carry-copies.ts";
import { embedLibrary, outlineLibrary } from "./steps/embed-library.ts";
import { findAllocators } from "./steps/find-allocators.ts";
import { findArrays } from "./steps/find-arrays.ts";
import { findBitFields } from "./steps/find-bit-fields.ts";
import { findPolymorphism } from "./steps/find-polymorphism.ts";
import { matchShapes } from "./steps/match-shapes.ts";
import { mergeFlows, mergeFlowsAgain } from "./steps/merge-flows.ts";
import { nestMembers } from "./steps/nest-members.ts";
import { resolveOverlaps } from "./steps/resolve-overlaps.ts";
import { shareMembers } from "./steps/share-members.ts";
import { splitWideMoves } from "./steps/split-wide-moves.ts";
import { spreadKinds } from "./steps/spread-kinds.ts";
import { weighFields } from "./steps/weigh-fields.ts";
import { summariseFunction } from "./summary/summarise.ts";
import type { Summary } from "./summary/summary.ts";

/** Runs a job on each entry, perhaps on other threads, and keeps the order. */
type MapFunctions = <Options, Result>(
  job: (program: Program, entry: Address, options: Options) => Result,
  entries: readonly Address[],
  options: Options,
) => Result[];

export interface LayoutInputs {
  program(model: Binary): Program;
  map(model: Binary): MapFunctions;
  /** For a caller who reads more from the code than its summaries, in the same pass. */
  summarise?(model: Binary, entries: readonly Address[]): ReturnType<typeof summariseFunction>[];
  /** Runs `write`, which changes the types of the model and nothing that lifting reads. */
  retyping(model: Binary, write: () => void): void;
  warn(text: string): void;
}

export interface LayoutStep extends Step<Binary> {
  /**
   * Right after the step has run on `model`, hands `use` the graph and takes back what it changes. The graph is empty
   * for an architecture that is not lifted. The last step, which leaves no graph, lacks this.
   */
  expose?<Result>(model: Binary, use: (graph: Root) => Result): Result;
}

export const GRAPH_STEPS: readonly GraphStep[] = [
  findAllocators,
  spreadKinds,
  bindClasses,
  outlineLibrary,
  mergeFlows,
  matchShapes,
  mergeFlowsAgain,
  inheritFields,
  findPolymorphism,
  findBitFields,
  carryCopies,
  splitWideMoves,
  weighFields,
  shareMembers,
  resolveOverlaps,
  findArrays,
  embedLibrary,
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

/** What the caller's progress callback throws must end the run, so this is not contained. */
function summariesOf(
  program: Program,
  { map, summarise, warn }: Pick<LayoutInputs, "map" | "summarise" | "warn">,
): (Summary | undefined)[] {
  const { model } = program;
  const entries = entriesWithin(program, MOST_CODE_MEGABYTES * 2 ** 20);
  if (entries.length < model.functions.length)
    warn(
      `layouts come from only the first ${MOST_CODE_MEGABYTES} MiB of code, ${entries.length} functions of ${model.functions.length}`,
    );
  const summaries = summarise?.(model, entries) ?? map(model)(summariseFunction, entries, undefined);
  return summaries.map((summary, index) => {
    if (typeof summary !== "string") return summary;
    warn(`layouts leave out the function at ${formatAddress(entries[index])}: ${summary}`);
    return undefined;
  });
}

/** The graph of an analysed model, as far as the last join. */
export function joinAgain(program: Program, map: MapFunctions, warn: (text: string) => void): LayoutAnalysis {
  const analysis = collect(
    program,
    program.platform.canLift ? summariesOf(program, { map: () => map, warn }) : [],
  );
  for (const step of GRAPH_STEPS.slice(0, GRAPH_STEPS.indexOf(findPolymorphism))) step.run(analysis);
  return analysis;
}

interface Graph {
  readonly analysis: LayoutAnalysis;
  /** Whether a user's step has changed it. */
  isEdited: boolean;
}

type LayoutStage = Stage<Binary, LayoutInputs, Graph, Graph>;
type Outcome = ReturnType<LayoutStage["run"]>;

const GRAPH = new Handover<Graph>();

/** A step that fails leaves the graph in any state, so it gives none. The rest of the model stands. */
function contained(name: string, { warn }: LayoutInputs, run: () => Outcome): Outcome {
  try {
    return run();
  } catch (error) {
    warn(`layouts are missing, because ${name} failed: ${reasonFor(error)}`);
    return { changed: true };
  }
}

const front: LayoutStage = {
  name: "collect-evidence",
  doc: "Builds the layout graph from every function's accesses and calls, and from the declared types.",
  dependencies: ["find-data"],
  gives: GRAPH,
  run(model, inputs) {
    const program = inputs.program(model);
    if (!program.platform.canLift) return { changed: false };
    const summaries = summariesOf(program, inputs);
    return contained(front.name, inputs, () => ({
      changed: true,
      output: { analysis: collect(program, summaries), isEdited: false },
    }));
  },
};

const onGraph = (step: GraphStep): LayoutStage => ({
  ...step,
  takes: GRAPH,
  gives: GRAPH,
  run: (_, inputs, graph) =>
    contained(step.name, inputs, () => ({ changed: step.run(graph.analysis), output: graph })),
});

const back: LayoutStage = {
  name: "write-types",
  doc: "Writes the recovered types into prototypes, globals, frames, locals and call sites.",
  dependencies: [nestMembers.name],
  takes: GRAPH,
  run: (model, inputs, { analysis, isEdited }) =>
    contained(back.name, inputs, () => {
      // An edit may have made fields overlap, or outgrow their struct.
      if (isEdited) for (const step of [resolveOverlaps, nestMembers]) step.run(analysis);
      inputs.retyping(model, () => {
        writeTypes(model, analysis);
        typeTables(analysis.program);
      });
      return { changed: true };
    }),
};

/** They change nothing for an architecture that is not lifted. */
export const LAYOUT_STAGES: readonly LayoutStage[] = [front, ...GRAPH_STEPS.map(onGraph), back];

function lend<Result>(graph: Graph | undefined, use: (graph: Root) => Result): Result {
  if (graph === undefined) return use(new LayoutGraph());
  const exposure = new Exposure(graph.analysis);
  const result = use(exposure.model);
  if (exposure.takeBack()) graph.isEdited = true;
  return result;
}

export function layoutSteps(inputs: LayoutInputs): LayoutStep[] {
  return bindStages(LAYOUT_STAGES, inputs).map(
    (step): LayoutStep =>
      step.name === back.name ? step : { ...step, expose: (model, use) => lend(step.outputFor(model), use) },
  );
}
