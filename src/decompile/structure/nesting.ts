/**
 * Loops and dominators of a flow graph, in the form that the layout reads. An edge into the middle of a
 * loop is left out, to be a `goto`, so what remains is reducible.
 */

import { Dominators } from "../../support/dominators.ts";
import { growLoop, postorder } from "../../support/graph.ts";
import type { FlowGraph, FlowNode } from "./flow-node.ts";

export class SiteLoop {
  parent: SiteLoop | undefined;
  /** The sources of its back edges. */
  readonly latches: Site[] = [];
  /** The sites outside it whose immediate dominator is inside, for which it is the outermost such loop. */
  readonly exits: Site[] = [];
  /** Where edges lead straight from its own sites to the outside. */
  readonly destinations: Site[] = [];

  constructor(readonly header: Site) {}
}

/** A node's place in the nesting. */
export class Site {
  successors: Site[] = [];
  /** The sources of forward edges. */
  predecessors: Site[] = [];
  /** Its position in reverse post-order. */
  order = 0;
  /** The depth-first numbers of itself and its last descendant. */
  first = -1;
  last = -1;
  /** The sites that the depth-first search first reached from it, in that order. */
  readonly children: Site[] = [];
  dominator: Site = this;
  /** Shared by all the sites of a graph. */
  dominators: Dominators<Site> | undefined;
  /** The innermost loop that holds it. */
  loop: SiteLoop | undefined;
  /** The sites with several predecessors that it immediately dominates, within its loops, in order. */
  readonly joins: Site[] = [];
  /** Where edges lead from the sites that it dominates, to one that it does not. */
  readonly frontier: Site[] = [];
  /** The total weight of the sites that it dominates, itself included. */
  weight = 0;
  /** The predecessor whose edge it is printed on. Undefined if it is printed after a construct. */
  host: Site | undefined;

  constructor(readonly node: FlowNode) {}

  get id(): number {
    return this.first;
  }

  get headedLoop(): SiteLoop | undefined {
    return this.loop?.header === this ? this.loop : undefined;
  }

  dominates(other: Site): boolean {
    return this.dominators?.dominates(this, other) === true;
  }

  isIn(loop: SiteLoop): boolean {
    let around = this.loop;
    while (around !== undefined && around !== loop) around = around.parent;
    return around === loop;
  }
}

/** The reachable sites in reverse post-order. */
export function findNesting(graph: FlowGraph): Site[] {
  const { preOrder, order } = search(graph);
  findLoops(preOrder);
  findDominators(order);
  for (const site of order) {
    classify(site);
    findFrontiers(site);
  }
  return order;
}

function search(graph: FlowGraph): { preOrder: Site[]; order: Site[] } {
  const sites = new Array<Site | undefined>(graph.nodes.length);
  const siteOf = (node: FlowNode): Site => {
    const site = sites[node.id] ?? new Site(node);
    sites[node.id] = site;
    return site;
  };
  const preOrder: Site[] = [];
  const pending: Site[][] = [];
  const enter = (site: Site, source: Site | undefined): boolean => {
    if (site.first >= 0) return false;
    site.first = preOrder.push(site) - 1;
    source?.children.push(site);
    site.successors = site.node.successors.map(siteOf);
    for (const successor of site.successors) successor.predecessors.push(site);
    // The highest address is visited first, which keeps reverse post-order close to the order of the code.
    pending.push(site.successors.toSorted((a, b) => a.node.address - b.node.address));
    return true;
  };
  const order = postorder(siteOf(graph.nodes[0]), (site) => pending[site.first].pop(), enter);
  for (const site of order) site.last = site.children.at(-1)?.last ?? site.first;
  order.reverse();
  for (let index = 0; index < order.length; index++) order[index].order = index;
  return { preOrder, order };
}

/** Innermost first. It also takes back edges and side entries out of `predecessors`. */
function findLoops(preOrder: readonly Site[]): void {
  for (let index = preOrder.length - 1; index >= 0; index--) {
    const header = preOrder[index];
    const isBelow = (site: Site): boolean => site.first >= header.first && site.first <= header.last;
    if (!header.predecessors.some(isBelow)) continue;
    const loop = new SiteLoop(header);
    for (const source of header.predecessors) if (isBelow(source)) loop.latches.push(source);
    header.predecessors = header.predecessors.filter((source) => !isBelow(source));
    const claim = (site: Site): SiteLoop | undefined => {
      const inner = site.loop;
      site.loop ??= loop;
      return inner;
    };
    growLoop(loop, claim, (member) => {
      member.predecessors = member.predecessors.filter(isBelow);
      return member.predecessors;
    });
  }
}

function findDominators(order: readonly Site[]): void {
  // No edge of the search's tree was left out, so those edges lead to the same search again.
  const dominators = new Dominators(
    order.length,
    [order[0]],
    (site) => site.children,
    (site) => site.predecessors,
  );
  for (let index = order.length - 1; index >= 0; index--) {
    const site = order[index];
    site.dominators = dominators;
    if (index === 0) break;
    if (site.predecessors.length > 1) site.predecessors.sort((a, b) => a.order - b.order);
    site.dominator = dominators.parent(site) ?? site;
    site.weight += site.node.weight;
    site.dominator.weight += site.weight;
  }
}

/** The innermost loop that holds both sites. An inner loop's header comes later in the depth-first search. */
function sharedLoop({ loop: left }: Site, { loop: right }: Site): SiteLoop | undefined {
  while (left !== undefined && right !== undefined && left !== right) {
    if (left.header.first > right.header.first) left = left.parent;
    else right = right.parent;
  }
  return left === right ? left : undefined;
}

function classify(site: Site): void {
  if (site.order === 0) return;
  const { predecessors } = site;
  if (predecessors[0] === predecessors[predecessors.length - 1]) site.host = predecessors[0];
  let left: SiteLoop | undefined;
  const shared = sharedLoop(site.dominator, site);
  for (let loop = site.dominator.loop; loop !== undefined && loop !== shared; loop = loop.parent) left = loop;
  if (left !== undefined) left.exits.push(site);
  else if (site.host === undefined) site.dominator.joins.push(site);
}

function findFrontiers(target: Site): void {
  for (const source of target.predecessors) addFrontier(source, target, target.dominator);
  for (const source of target.headedLoop?.latches ?? []) addFrontier(source, target, target);
}

function addFrontier(source: Site, target: Site, above: Site): void {
  const shared = sharedLoop(source, target);
  for (let loop = source.loop; loop !== undefined && loop !== shared; loop = loop.parent)
    loop.destinations.push(target);
  for (let site = source; site !== above && site.frontier.at(-1) !== target; site = site.dominator)
    site.frontier.push(target);
}
