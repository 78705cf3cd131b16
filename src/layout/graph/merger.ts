// Merges classes along data flow, the surest merges first.
import { NO_NODE } from "../summary/summary.ts";

import type { LayoutGraph } from "./graph.ts";
import { Demand, type Hubs } from "./hubs.ts";
import { Junction } from "./junction.ts";
import { foldPeriods } from "./periods.ts";
import { type Part, type Shape, UNIFORM } from "./shape.ts";

/** What two classes in a junction must have in common, in the rounds before whole junctions are merged. */
const AGREEMENTS = [5, 2.5];
/** A round is repeated while it merges something, up to this many times. */
const MAX_SWEEPS = 4;

enum Round {
  Similar,
  /** Whole junctions, once something is known of all that flows in. */
  Informed,
  Shaped,
  /** Also those of bytes, which fit nearly anything, and those of which nothing is known. */
  All,
}

export class Merger {
  private readonly junction: Junction;
  private readonly isDone: Uint8Array;
  private round = Round.Similar;
  private agreement = 0;

  constructor(
    private readonly graph: LayoutGraph,
    private readonly hubs: Hubs,
  ) {
    this.junction = new Junction(graph);
    this.isDone = new Uint8Array(graph.nodeCount);
  }

  /** Merges within the junctions that are not polymorphic, and marks those that turn out to be. */
  mergeFlows(): void {
    for (const agreement of AGREEMENTS) this.repeat(Round.Similar, agreement);
    this.repeat(Round.Informed, 0);
    this.repeat(Round.Shaped, 0);
  }

  mergeRest(): void {
    this.repeat(Round.All, 0);
  }

  private repeat(round: Round, agreement: number): void {
    const { graph } = this;
    this.round = round;
    this.agreement = agreement;
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      const before = graph.merges;
      foldPeriods(graph);
      for (const hub of this.hubs.order) if (this.isDone[hub] === 0) this.visitHub(hub);
      for (let node = 0; node < graph.nodeCount; node++) {
        const shape = graph.ownShape(node);
        if (shape !== undefined) this.visitShape(node, shape);
      }
      if (graph.merges === before) return;
    }
  }

  private visitHub(hub: number): void {
    const { graph, hubs, junction } = this;
    junction.clear();
    let isInformed = true;
    let sources = NO_NODE;
    let hasOneSource = true;
    for (let index = hubs.spokeCount(hub) - 1; index >= 0; index--) {
      const spoke = graph.find(hubs.spoke(hub, index));
      junction.add(spoke);
      if (!hubs.isSource(hub, index) || spoke === graph.find(hub) || graph.isIsolated(spoke)) continue;
      if (graph.isBlank(spoke)) isInformed = false;
      if (sources !== NO_NODE && sources !== spoke) hasOneSource = false;
      sources = spoke;
    }
    junction.add(hub);
    const prefix = graph.prefixOf(hub);
    const canAdopt =
      prefix === UNIFORM &&
      hasOneSource &&
      isInformed &&
      sources !== NO_NODE &&
      junction.numbers.length === 0;
    if (junction.classCount <= 1 || graph.isIsolated(hub)) this.isDone[hub] = 1;
    else if (canAdopt && graph.isBlank(hub)) graph.merge(hub, sources);
    else if (hubs.demandOf(hub) !== Demand.Whole) return;
    else if (!graph.isNumber(hub) || junction.shaped.length === 0)
      graph.setPrefix(hub, this.join(prefix, isInformed));
  }

  private visitShape(root: number, shape: Shape): void {
    const { parts, slots, period } = shape;
    // A merge may add to the list, or replace it. What is then missed is visited in the next sweep.
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      const isElement = period > 0 && part.size === 0 && part.offset === 0;
      if (isElement) this.visitElement(root, part);
      else if (part.others !== undefined) this.visitPart(part, part.others);
    }
    if (slots !== undefined)
      for (const slot of slots) if (slot.others !== undefined) this.visitPart(slot, slot.others);
  }

  private visitPart(part: Part, others: readonly number[]): void {
    const { junction } = this;
    junction.clear();
    junction.add(part.value);
    for (const node of others) junction.add(node);
    junction.sort();
    part.value = NO_NODE;
    part.others = undefined;
    for (const node of junction.shaped) part.addValue(node);
    for (const node of junction.blank) part.addValue(node);
    for (const node of junction.numbers) part.addValue(node);
    for (const node of junction.isolated) part.addValue(node);
    if (junction.classCount > 1) part.prefix = this.join(part.prefix, junction.blank.length === 0);
  }

  /** The addresses of an array's other elements have its own type, each for itself. */
  private visitElement(root: number, part: Part): void {
    const { graph, junction } = this;
    const values = [part.value, ...(part.others ?? [])];
    part.value = root;
    part.others = undefined;
    for (const value of values) {
      if (value === NO_NODE || graph.find(value) === graph.find(root)) continue;
      junction.clear();
      junction.add(root);
      junction.add(value);
      if (this.join(UNIFORM, true) === UNIFORM && graph.find(value) !== graph.find(root))
        part.addValue(value);
    }
  }

  /** Does this round's work on the junction, and gives its prefix. */
  private join(prefix: number, isInformed: boolean): number {
    const { graph, junction, round } = this;
    if (round === Round.Similar || prefix !== UNIFORM) {
      junction.mergeSimilar(this.agreement, prefix);
      return prefix;
    }
    if (round === Round.Informed && !isInformed) return prefix;
    if (round !== Round.All && junction.shaped.every((node) => graph.touch(node).period === 1)) return prefix;
    return junction.mergeAll();
  }
}
