/**
 * Loops and dominators of a flow graph, in the form that the layout reads. An edge into the middle of a
 * loop is left out, to be a `goto`, so what remains is reducible and one pass finds its dominators.
 */
import type { FlowGraph, FlowNode } from "./flow-node.ts";

export class Loop {
  parent: Loop | undefined;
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
  dominator: Site = this;
  /** The innermost loop that holds it. */
  loop: Loop | undefined;
  /** The sites with several predecessors that it immediately dominates, within its loops, in order. */
  readonly joins: Site[] = [];
  /** Where edges lead from the sites that it dominates, to one that it does not. */
  readonly frontier: Site[] = [];
  /** The total weight and number of the sites that it dominates, itself included. */
  weight = 0;
  size = 1;
  /** Its number in a pre-order of the dominator tree. */
  treeIndex = 0;
  /** The predecessor whose edge it is printed on. Undefined if it is printed after a construct. */
  host: Site | undefined;

  constructor(readonly node: FlowNode) {}

  get headedLoop(): Loop | undefined {
    return this.loop?.header === this ? this.loop : undefined;
  }

  dominates(other: Site): boolean {
    return other.treeIndex >= this.treeIndex && other.treeIndex < this.treeIndex + this.size;
  }

  isIn(loop: Loop): boolean {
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
  const order: Site[] = [];
  const stack: { site: Site; pending: Site[] }[] = [];
  const enter = (site: Site): void => {
    site.first = preOrder.push(site) - 1;
    site.successors = site.node.successors.map(siteOf);
    for (const successor of site.successors) successor.predecessors.push(site);
    // The highest address is visited first, which keeps reverse post-order close to the order of the code.
    stack.push({ site, pending: site.successors.toSorted((a, b) => a.node.address - b.node.address) });
  };
  enter(siteOf(graph.nodes[0]));
  while (stack.length > 0) {
    const { site, pending } = stack[stack.length - 1];
    const next = pending.pop();
    if (next === undefined) {
      site.last = preOrder.length - 1;
      order.push(site);
      stack.pop();
    } else if (next.first < 0) enter(next);
  }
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
    const loop = new Loop(header);
    header.loop = loop;
    for (const source of header.predecessors) if (isBelow(source)) loop.latches.push(source);
    header.predecessors = header.predecessors.filter((source) => !isBelow(source));
    const pending = [...loop.latches];
    for (let site = pending.pop(); site !== undefined; site = pending.pop()) {
      let inner = site.loop;
      while (inner?.parent !== undefined) inner = inner.parent;
      if (inner === loop) continue;
      if (inner === undefined) site.loop = loop;
      else inner.parent = loop;
      const member = inner?.header ?? site;
      member.predecessors = member.predecessors.filter(isBelow);
      for (const source of member.predecessors) pending.push(source);
    }
  }
}

function findDominators(order: readonly Site[]): void {
  for (let index = 1; index < order.length; index++) {
    const { predecessors } = order[index];
    // From the last predecessor back, the walks along a chain of tests add up to one.
    if (predecessors.length > 1) predecessors.sort((a, b) => a.order - b.order);
    let dominator = predecessors[predecessors.length - 1];
    for (let position = predecessors.length - 2; position >= 0; position--) {
      let other = predecessors[position];
      while (other !== dominator) {
        if (other.order > dominator.order) other = other.dominator;
        else dominator = dominator.dominator;
      }
    }
    order[index].dominator = dominator;
  }
  for (let index = order.length - 1; index > 0; index--) {
    const site = order[index];
    site.weight += site.node.weight;
    site.dominator.weight += site.weight;
    site.dominator.size += site.size;
  }
  const used = new Int32Array(order.length);
  for (let index = 1; index < order.length; index++) {
    const site = order[index];
    site.treeIndex = site.dominator.treeIndex + 1 + used[site.dominator.order];
    used[site.dominator.order] += site.size;
  }
}

/** The innermost loop that holds both sites. An inner loop's header comes later in the depth-first search. */
function sharedLoop({ loop: left }: Site, { loop: right }: Site): Loop | undefined {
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
  let left: Loop | undefined;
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
