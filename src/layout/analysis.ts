// What the steps of one analysis share.
import type { DynamicFunction, Function as ModelFunction } from "../../generated/typescript/model.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import type { ClassGraph } from "./classes/class-graph.ts";
import type { LayoutGraph, Reason } from "./graph/graph.ts";
import type { Hubs } from "./graph/hubs.ts";
import { DATA_NODE, NO_NODE, type Summary, type Tables } from "./summary/summary.ts";
import type { Table } from "./table.ts";

export interface SignatureHub {
  readonly node: number;
  readonly size: number;
}

/** A function or an import, with the hubs of its result and parameters by position. */
export interface CallableHubs {
  readonly entity: ModelFunction | DynamicFunction;
  readonly slots: Map<number, SignatureHub>;
  /** The nodes that are its address, where that is stored or passed. */
  readonly addresses: number[];
}

/** A function whose code is in the graph. */
export class AnalysedFunction implements CallableHubs {
  readonly slots = new Map<number, SignatureHub>();
  readonly addresses: number[] = [];
  /** By row of `tables.calls`; undefined for an indirect call. */
  readonly callees: (CallableHubs | undefined)[] = [];

  constructor(
    readonly entity: ModelFunction,
    readonly entry: Address,
    readonly summary: Summary,
    readonly tables: Tables<Table>,
    /** Its summary's nodes have consecutive numbers in the graph, from here. */
    readonly firstNode: number,
  ) {}

  /** The graph's number for a node of the summary. */
  node(local: number): number {
    return local === NO_NODE || local === DATA_NODE ? local : this.firstNode + local;
  }
}

/** Two nodes that may have one type, although no value goes from one to the other. */
export interface Hint {
  readonly first: number;
  readonly second: number;
  readonly reason: Reason;
}

export interface LayoutAnalysis {
  readonly program: Program;
  readonly graph: LayoutGraph;
  hubs: Hubs;
  /** In the order of their addresses. */
  readonly bodies: readonly AnalysedFunction[];
  /** The imports that the code uses, and the functions that could not be lifted. */
  readonly outsiders: readonly CallableHubs[];
  readonly hints: readonly Hint[];
  /** For a binary from C++, once `bind-classes` has run. */
  classes?: ClassGraph;
}

/** A step that works on the graph. */
export interface GraphStep {
  readonly name: string;
  readonly doc: string;
  readonly dependencies: readonly string[];
  readonly invalidates?: readonly string[];
  run(analysis: LayoutAnalysis): boolean;
}
