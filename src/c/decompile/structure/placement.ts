/**
 * Where the sites that several paths reach are printed. Each is either *after* a construct, where falling
 * out of the construct or `break` reaches it, or *hosted* on one of its edges, which leaves the others to
 * be copies or `goto`s. These functions choose so as to leave the fewest.
 */
import type { Loop, Site } from "./nesting.ts";

/** Where control gets to without a `goto`. */
export interface Surroundings {
  /** By running off the end of the statements. */
  readonly next: Site | undefined;
  readonly breakTo: Site | undefined;
  readonly continueTo: Site | undefined;
}

/** How many later joins a choice looks at. */
const LOOKAHEAD = 6;

export function isFree(target: Site, around: Surroundings): boolean {
  return target === around.next || target === around.breakTo || target === around.continueTo;
}

/** The joins to print one after another below a construct. The others get hosts. */
export function placeJoins(
  joins: readonly Site[],
  around: Surroundings,
  isCheapToCopy: (join: Site) => boolean,
): readonly Site[] {
  if (joins.length === 0 || (joins.length === 1 && around.next === undefined)) return joins;
  const sequence: Site[] = [];
  joins.forEach((join, index) => {
    const previous = sequence.at(-1);
    const later = joins.slice(index, index + LOOKAHEAD);
    const fallsFrom = (source: Site): boolean =>
      !later.some((other) => other.dominates(source)) &&
      (previous === undefined ? join.dominator.dominates(source) : previous.dominates(source));
    const fallingInto = (target: Site): number => count(target.predecessors, fallsFrom);
    let lost = 0;
    for (const other of later.slice(1)) lost = Math.max(lost, fallingInto(other));
    const { next } = around;
    if (next !== undefined && next !== around.breakTo && next !== around.continueTo)
      lost = Math.max(lost, fallingInto(next));
    const gained = fallingInto(join);
    if (lost > 0 && (lost >= gained || isCheapToCopy(join))) host(join, fallsFrom);
    else sequence.push(join);
  });
  return sequence;
}

function count<T>(items: readonly T[], test: (item: T) => boolean): number {
  let total = 0;
  for (const item of items) if (test(item)) total++;
  return total;
}

/** Hosts a join on its last edge, so that the others jump forwards; on a preferred one if there is any. */
function host(join: Site, isPreferred: (source: Site) => boolean): void {
  const { predecessors, dominator } = join;
  const isLevel = (source: Site): boolean => source.loop === dominator.loop || source.loop === join.loop;
  join.host =
    predecessors.findLast((source) => isPreferred(source) && isLevel(source)) ??
    predecessors.findLast(isPreferred) ??
    predecessors.at(-1);
}

/** The sites to print after a loop. `break` leads to the first. */
export function placeExits(
  loop: Loop,
  around: Surroundings,
  isCheapToCopy: (join: Site) => boolean,
): readonly Site[] {
  const joins = loop.exits.filter((exit) => exit.host === undefined);
  const natural = loop.exits.find((exit) => exit.host !== undefined && isNaturalExit(exit, loop));
  const areCopied = natural !== undefined && joins.every((join) => isDeadEnd(join) && isCheapToCopy(join));
  if (joins.length > 0 && !areCopied) {
    const sequence = placeJoins(joins, around, isCheapToCopy);
    if (sequence.length > 0) return sequence;
  } else for (const join of joins) host(join, () => true);
  const follower = chooseFollower(loop, around);
  if (follower === undefined) return [];
  follower.host = undefined;
  return [follower];
}

function isDeadEnd(site: Site): boolean {
  return site.frontier.length === 0;
}

/** Whether leaving by it makes the loop a `while` or a `do`. */
function isNaturalExit(exit: Site, loop: Loop): boolean {
  const source = exit.dominator;
  if (source.node.condition === undefined) return false;
  return source === loop.header ? source.node.statements.length === 0 || isLatch(source) : isLatch(source);

  function isLatch(site: Site): boolean {
    return loop.latches.length === 1 && loop.latches[0] === site;
  }
}

/** An exit this small reads as well inside the loop as after it. */
const SMALL_EXIT = 8;

/** The hosted exit that is better printed after the loop, if any is. */
function chooseFollower(loop: Loop, around: Surroundings): Site | undefined {
  const exits = new Set(loop.exits);
  const leaving = loop.destinations.filter((target) => !exits.has(target));
  for (const exit of loop.exits) for (const target of exit.frontier) leaving.push(target);
  let best: Site | undefined;
  let bestCost = count(leaving, (target) => target !== around.next);
  let bestRank = -1;
  for (const exit of loop.exits) {
    const isNested = exit.dominator.loop !== loop || exit.dominator.node.selection !== undefined;
    const cost = leaving.length - count(exit.frontier, (target) => isFree(target, around)) + (isNested ? 1 : 0);
    const rank = exit.weight + (isNaturalExit(exit, loop) ? SMALL_EXIT : 0);
    if (cost < bestCost || (cost === bestCost && rank > bestRank)) [best, bestCost, bestRank] = [exit, cost, rank];
  }
  return best;
}

export interface SwitchPlan {
  /** The distinct successors in the order of printing. */
  readonly arms: readonly Site[];
  /** The sites to print after the switch. `break` leads to the first. */
  readonly sequence: readonly Site[];
}

export function placeCases(
  site: Site,
  joins: readonly Site[],
  around: Surroundings,
  isCheapToCopy: (join: Site) => boolean,
): SwitchPlan {
  const targets = new Set(site.successors);
  const regions = [...new Set([...joins, ...site.successors.filter((target) => target.host === site)])];
  const reaching = new Map<Site, Site[]>();
  for (const region of regions)
    for (const target of region.frontier) {
      const sources = reaching.get(target) ?? [];
      sources.push(region);
      reaching.set(target, sources);
    }
  const defaultTarget = site.node.selection?.hasDefault ? site.successors[0] : undefined;
  const { next } = around;
  let follower: Site | undefined;
  let most = next === undefined || next === around.continueTo ? 0 : (reaching.get(next)?.length ?? 0);
  for (const join of joins) {
    // One case can fall into another for free.
    const saved = (reaching.get(join)?.length ?? 0) - (targets.has(join) && join !== defaultTarget ? 1 : 0);
    if (saved > 0 && saved >= most) [follower, most] = [join, saved];
  }
  const after: Site[] = [];
  const fallsInto = new Map<Site, Site>();
  for (const join of joins) {
    if (join === follower) continue;
    if (targets.has(join)) {
      join.host = site;
      const source = reaching.get(join)?.find((arm) => targets.has(arm) && arm !== follower && !fallsInto.has(arm));
      if (source !== undefined) fallsInto.set(source, join);
    } else if (follower?.frontier.includes(join)) after.push(join);
    else host(join, () => true);
  }
  const sequence = follower === undefined ? [] : [follower, ...placeJoins(after, around, isCheapToCopy)];
  return { arms: orderArms(targets, fallsInto, defaultTarget), sequence };
}

/** In the order of the successors, the default last, but each arm directly before the one it falls into. */
function orderArms(targets: Set<Site>, fallsInto: Map<Site, Site>, defaultTarget: Site | undefined): Site[] {
  const fallenInto = new Set(fallsInto.values());
  const arms: Site[] = [];
  let lastChain: Site[] = [];
  for (const head of targets) {
    if (fallenInto.has(head)) continue;
    const chain: Site[] = [];
    for (let arm: Site | undefined = head; arm !== undefined; arm = fallsInto.get(arm)) chain.push(arm);
    if (chain.at(-1) === defaultTarget) lastChain = chain;
    else for (const arm of chain) arms.push(arm);
  }
  return arms.concat(lastChain);
}
