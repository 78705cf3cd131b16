// Makes one type of all the copies that units hold, and replaces declarations by what they declare.
import { equivalenceClasses } from "./partition.ts";
import { memberOf, NO_DEFINITION, newTypeShape, type TypeShape } from "./shape.ts";
import type { TypeGraph } from "./type-graph.ts";

interface MergedTypes {
  readonly shapes: TypeShape[];
  /** By node of the graph: its index in `shapes`, or `NO_DEFINITION` for a declaration that was replaced. */
  readonly indexOf: Int32Array;
}

const AMBIGUOUS = -2;

/** Candidates for what a declaration means. They agree if they have one label. */
class Candidates {
  private readonly nodes = new Map<string, number>();

  constructor(private readonly labels: readonly number[]) {}

  offer(key: string, node: number): void {
    const known = this.nodes.get(key);
    if (known === undefined) this.nodes.set(key, node);
    else if (known !== AMBIGUOUS && this.labels[known] !== this.labels[node]) this.nodes.set(key, AMBIGUOUS);
  }

  choose(key: string): number {
    return this.nodes.get(key) ?? NO_DEFINITION;
  }
}

function forEachEdge(graph: TypeGraph, visit: (source: number, slot: number, edge: number) => void): void {
  for (let node = 0; node < graph.labels.length; node++) {
    const first = graph.firstTargets[node];
    const count = graph.shape(node).members.length;
    for (let slot = 0; slot < count; slot++)
      if (graph.targets[first + slot] !== NO_DEFINITION) visit(node, slot, first + slot);
  }
}

/**
 * A declaration stands for the complete type of its name, if all of those have the same fields. If they
 * differ, a member that uses it can still take the one that the same member has in other units.
 * Returns which nodes are declarations that nothing uses any more.
 */
function resolveDeclarations(graph: TypeGraph): Uint8Array {
  const { shapes, labels, targets } = graph;
  const names = shapes.map(({ kind, name }) => (name && kind !== "typedef" ? `${kind} ${name}` : ""));
  const byName = new Candidates(labels);
  for (const [node, label] of labels.entries())
    if (names[label] && !shapes[label].isIncomplete) byName.offer(names[label], node);
  const meanings = names.map((name) => byName.choose(name));

  const byUse = new Candidates(labels);
  const useKey = (source: number, slot: number, target: number) =>
    `${labels[source]} ${slot} ${names[labels[target]]}`;
  forEachEdge(graph, (source, slot, edge) => {
    const target = targets[edge];
    const isTelling = meanings[labels[target]] === AMBIGUOUS && !graph.shape(target).isIncomplete;
    if (isTelling && (graph.shape(source).name || graph.shape(source).alias))
      byUse.offer(useKey(source, slot, target), target);
  });

  const isUnused = Uint8Array.from(labels, (label) => Number(shapes[label].isIncomplete));
  forEachEdge(graph, (source, slot, edge) => {
    const target = targets[edge];
    if (!graph.shape(target).isIncomplete) return;
    const named = meanings[labels[target]];
    const meaning = named === AMBIGUOUS ? byUse.choose(useKey(source, slot, target)) : named;
    if (meaning >= 0) targets[edge] = meaning;
    else isUnused[target] = 0;
  });
  return isUnused;
}

export function mergeTypes(graph: TypeGraph): MergedTypes {
  const isUnused = resolveDeclarations(graph);
  const edges = { sources: [] as number[], slots: [] as number[], targets: [] as number[] };
  forEachEdge(graph, (source, slot, edge) => {
    edges.sources.push(source);
    edges.slots.push(slot);
    edges.targets.push(graph.targets[edge]);
  });
  const classes = equivalenceClasses(graph.labels, edges);

  const representatives: number[] = [];
  const indexOfClass = new Int32Array(classes.length).fill(NO_DEFINITION);
  const indexOf = classes.map((nodeClass, node) => {
    if (isUnused[node]) return NO_DEFINITION;
    if (indexOfClass[nodeClass] === NO_DEFINITION) indexOfClass[nodeClass] = representatives.push(node) - 1;
    return indexOfClass[nodeClass];
  });
  const shapes = representatives.map((node) => {
    const shape = newTypeShape(graph.shape(node).kind, graph.shape(node));
    shape.members = shape.members.map(({ spelling, name, bitOffset, bitSize, isBase }, slot) => {
      const target = graph.targets[graph.firstTargets[node] + slot];
      const definition = target === NO_DEFINITION ? target : indexOf[target];
      return memberOf({ spelling, definition }, name, bitOffset, bitSize, isBase);
    });
    return shape;
  });
  return { shapes, indexOf };
}
