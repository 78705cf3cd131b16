// Merges classes along data flow, the surest merges first.
import { NO_NODE } from "../summary/summary.ts";
import type { LayoutGraph } from "./graph.ts";
import { type Hubs, PointeeDemand } from "./hubs.ts";
import { Junction } from "./junction.ts";
import { foldPeriod } from "./periods.ts";
import { type Part, type Shape, UNIFORM } from "./shape.ts";

/** A round is repeated up to this many times, while it merges more than this share of the junctions left. */
const MAX_SWEEPS = 4;
const NEGLIGIBLE = 0.005;

enum Round {
  /** Pairs of classes that have much in common. */
  Alike,
  /** Whole junctions, once something is known of all that flows in. */
  Informed,
  Shaped,
  /** Also those of bytes, which fit nearly anything, and those of which nothing is known. */
  All,
}

/** What two classes must have in common to be merged in the first round. */
const AGREEMENT = 5;

export class Merger {
  private readonly junction: Junction;
  private round = Round.Alike;
  /** The hubs, and the classes with parts, whose junctions may have more to merge. */
  private openHubs: number[];
  private readonly openClasses = new Set<number>();

  constructor(
    private readonly graph: LayoutGraph,
    private readonly hubs: Hubs,
  ) {
    this.junction = new Junction(graph);
    this.openHubs = Array.from(hubs.order).filter((hub) => !graph.isIsolated(hub));
    graph.takeGrown();
    graph.forEachShape((shape, root) => {
      foldPeriod(graph, root, shape);
      if (shape.period > 0 || shape.slots !== undefined || shape.parts.some(hasOthers))
        this.openClasses.add(root);
    });
  }

  /** Merges within the junctions that are not polymorphic, and marks those that turn out to be. */
  mergeFlows(): void {
    for (const round of [Round.Alike, Round.Informed, Round.Shaped]) this.repeat(round);
  }

  mergeRest(): void {
    this.repeat(Round.All);
  }

  private repeat(round: Round): void {
    const { graph, openClasses } = this;
    this.round = round;
    for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
      const before = graph.merges;
      this.openHubs = this.openHubs.filter((hub) => this.visitHub(hub));
      for (const root of graph.takeGrown()) {
        foldPeriod(graph, root, graph.touch(root));
        openClasses.add(root);
      }
      for (const root of openClasses) {
        const shape = graph.ownShape(root);
        if (shape === undefined || !this.visitShape(root, shape)) openClasses.delete(root);
      }
      if (graph.merges - before <= Math.floor(NEGLIGIBLE * (this.openHubs.length + openClasses.size))) return;
    }
  }

  /** Returns whether it is still open. */
  private visitHub(hub: number): boolean {
    const { graph, hubs, junction } = this;
    if (graph.prefixOf(hub) !== UNIFORM) return false;
    const isDemanding = hubs.demandOf(hub) === PointeeDemand.Whole;
    const own = graph.find(hub);
    const isBlank = junction.isBlank(own) && !graph.isNumber(own);
    if (!isDemanding && !isBlank) return false;
    const waitsForSources = isDemanding && this.round === Round.Informed;
    let isInformed = true;
    let source = NO_NODE;
    let hasOneSource = true;
    let isOneClass = true;
    for (let index = hubs.spokeCount(hub) - 1; index >= 0; index--) {
      const spoke = graph.find(hubs.spoke(hub, index));
      if (spoke === own || graph.isIsolated(spoke)) continue;
      isOneClass = false;
      const mayAdopt = isBlank && hasOneSource;
      if (!isInformed || (!mayAdopt && !waitsForSources)) break;
      if (spoke === source || !hubs.isSource(hub, index)) continue;
      if (junction.isBlank(spoke)) isInformed = false;
      if (source !== NO_NODE) hasOneSource = false;
      source = spoke;
    }
    if (isOneClass) return false;
    if (isBlank && hasOneSource && isInformed && source !== NO_NODE && !graph.isNumber(source))
      graph.merge(hub, source);
    else if (isDemanding && (isInformed || !waitsForSources)) {
      junction.gatherHub(hubs, hub);
      if (!graph.isNumber(hub) || junction.shaped.length === 0) graph.setPrefix(hub, this.join());
    }
    return true;
  }

  /** Returns whether it is still open. */
  private visitShape(root: number, { parts, slots, period }: Shape): boolean {
    let isOpen = false;
    // A merge may add to the list, or replace it. The class has then grown, and is visited again.
    for (let index = 0; index < parts.length; index++) {
      const part = parts[index];
      if (period > 0 && part.size === 0 && part.offset === 0)
        isOpen = this.visitElement(root, part) || isOpen;
      else if (part.others !== undefined && part.prefix === UNIFORM) isOpen = this.visitPart(part) || isOpen;
    }
    if (slots !== undefined)
      for (const slot of slots)
        if (slot.others !== undefined && slot.prefix === UNIFORM) isOpen = this.visitPart(slot) || isOpen;
    return isOpen;
  }

  private visitPart(part: Part): boolean {
    const { junction } = this;
    junction.gatherPart(part);
    if (junction.classCount <= 1) return false;
    if (junction.blank.length === 0 || this.round !== Round.Informed) part.prefix = this.join();
    return true;
  }

  /** The addresses of an array's other elements have its own type, each for itself. */
  private visitElement(root: number, part: Part): boolean {
    const { graph, junction } = this;
    const values = part.takeValues();
    part.value = root;
    for (const value of values) {
      if (graph.find(value) === graph.find(root)) continue;
      junction.gatherPair(root, value);
      if (junction.classCount > 1 && this.join() === UNIFORM && graph.find(value) !== graph.find(root))
        part.addValue(value);
    }
    return part.others !== undefined;
  }

  /** Does this round's work on the junction, and gives its prefix. */
  private join(): number {
    const { graph, junction, round } = this;
    if (round === Round.Alike) junction.mergeAlike(AGREEMENT);
    else if (round === Round.All || junction.shaped.some((node) => graph.touch(node).period !== 1))
      return junction.mergeAll();
    return UNIFORM;
  }
}

function hasOthers({ others }: Part): boolean {
  return others !== undefined;
}
