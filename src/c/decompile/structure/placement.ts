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
const MAX_HOST_DEPTH = 64;
/** It is worth a `goto` to keep this many lines from moving into a branch. */
const LINES_PER_GOTO = 30;
/** And it is worth copying this many to save one. */
const LINES_PER_COPY = 8;

export function isFree(target: Site, around: Surroundings): boolean {
  return target === around.next || target === around.breakTo || target === around.continueTo;
}

/**
 * The joins to print one after another below the construct that `owner` starts, and below `first` if that
 * comes before them. The others get hosts.
 */
export function placeJoins(
  owner: Site,
  joins: readonly Site[],
  around: Surroundings,
  isCheapToCopy: (join: Site) => boolean,
  first?: Site,
): readonly Site[] {
  const sequence = first === undefined ? [] : [first];
  const onward = joins.length === 0 ? [] : waysOn(owner, around);
  joins.forEach((join, index) => {
    const previous = sequence.at(-1) ?? owner;
    const later = joins.slice(index + 1, index + LOOKAHEAD);
    if (index + LOOKAHEAD < joins.length) later.push(joins[joins.length - 1]);
    const fallsFrom = (source: Site): boolean =>
      previous.dominates(source) &&
      !join.dominates(source) &&
      !later.some((other) => other.dominates(source));
    const fallingInto = (target: Site): number => count(target.predecessors, fallsFrom);
    let lost = onward.reduce((total, target) => total + fallingInto(target), 0);
    for (const other of later) if (!isLoneExit(other)) lost = Math.max(lost, fallingInto(other));
    const gained = fallingInto(join) + Math.floor(join.weight / LINES_PER_GOTO);
    if (lost > 0 && (lost >= gained || (addedLines(join) <= lost * LINES_PER_COPY && isCheapToCopy(join))))
      host(join, fallsFrom);
    else sequence.push(join);
  });
  return sequence;
}

/** The sites outside a construct that only its end leads to for free: the next, and hosted ones before that. */
function waysOn(owner: Site, { next, breakTo, continueTo }: Surroundings): Site[] {
  if (next === undefined || (owner.headedLoop === undefined && (next === breakTo || next === continueTo)))
    return [];
  if (isLoneExit(next)) return [];
  return owner.frontier.filter(
    (target) => target === next || (target.host !== undefined && target.frontier.includes(next)),
  );
}

function addedLines(join: Site): number {
  return join.weight * (join.predecessors.length - 1);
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
  const source =
    predecessors.findLast((candidate) => isPreferred(candidate) && isLevel(candidate)) ??
    predecessors.findLast(isPreferred) ??
    predecessors[predecessors.length - 1];
  join.host = source;
  // From now on, what holds the host holds the join too.
  for (
    let site = source, steps = 0;
    site !== dominator && steps < MAX_HOST_DEPTH;
    site = site.dominator, steps++
  ) {
    site.weight += join.weight;
    for (const target of join.frontier) if (!site.frontier.includes(target)) site.frontier.push(target);
  }
}

/** The sites to print after a loop. `break` leads to the first. */
export function placeExits(
  loop: Loop,
  around: Surroundings,
  isCheapToCopy: (join: Site) => boolean,
): readonly Site[] {
  const { header } = loop;
  const joins = loop.exits.filter((exit) => exit.host === undefined);
  const follower = chooseFollower(loop, around);
  if (joins.length > 0 && (follower === undefined || !isBetterFirst(follower, loop, joins, isCheapToCopy))) {
    const sequence = placeJoins(header, joins, around, isCheapToCopy);
    if (sequence.length > 0 || follower === undefined) return sequence;
    follower.host = undefined;
    return [follower];
  }
  if (follower === undefined) return [];
  follower.host = undefined;
  const isCopied = (join: Site): boolean => isDeadEnd(join) && isCheapToCopy(join);
  const [copied, others] = [joins.filter(isCopied), joins.filter((join) => !isCopied(join))];
  for (const join of copied) host(join, (source) => follower.dominates(source));
  return placeJoins(header, others, around, isCheapToCopy, follower);
}

/** Whether `break` saves more by leading to this hosted exit than to the best of the joins. */
function isBetterFirst(
  follower: Site,
  loop: Loop,
  joins: readonly Site[],
  isCheapToCopy: (join: Site) => boolean,
): boolean {
  const needed = joins.filter((join) => !isDeadEnd(join) || !isCheapToCopy(join));
  if (needed.length === 0) return isNaturalExit(follower, loop) || follower.weight > SMALL_EXIT;
  const isInside = (source: Site): boolean =>
    !follower.dominates(source) && !joins.some((join) => join.dominates(source));
  const fromInside = Math.max(
    ...needed.slice(0, LOOKAHEAD).map((join) => count(join.predecessors, isInside)),
  );
  const fromFollower = needed
    .slice(0, LOOKAHEAD)
    .map((join) => count(join.predecessors, (source) => follower.dominates(source)));
  // Inside the loop, the follower reaches one join for free; after it, it can be arranged to reach them all.
  const stranded = fromFollower.reduce((total, edges) => total + edges, 0) - Math.max(...fromFollower);
  return fromInside <= stranded + (follower.weight > LINES_PER_GOTO ? 1 : 0);
}

/** A `return` with nothing before it, which any path can have for itself. */
function isLoneExit({ node }: Site): boolean {
  return node.statements.length === 1 && node.statements[0].kind === "return" && node.calls === 0;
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
  for (const exit of loop.exits)
    for (const target of exit.frontier) if (!exits.has(target)) leaving.push(target);
  let best: Site | undefined;
  let bestCost = count(leaving, (target) => target !== around.next);
  let bestRank = -1;
  for (const exit of loop.exits) {
    if (exit.host === undefined) continue;
    const isNested = exit.dominator.loop !== loop || exit.dominator.node.selection !== undefined;
    const cost =
      leaving.length - count(exit.frontier, (target) => isFree(target, around)) + (isNested ? 1 : 0);
    const rank = exit.weight + (isNaturalExit(exit, loop) ? SMALL_EXIT : 0);
    if (cost < bestCost || (cost === bestCost && rank > bestRank))
      [best, bestCost, bestRank] = [exit, cost, rank];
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
  // A case that leaves a loop may have been given a host in another case. It is better off under its label.
  const strays = [...targets].filter(
    ({ host }) => host !== undefined && host !== site && site.dominates(host),
  );
  const regions = [
    ...new Set([...joins, ...strays, ...site.successors.filter((target) => target.host === site)]),
  ];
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
  for (const join of [...joins, ...strays]) {
    if (join === follower) continue;
    if (targets.has(join)) {
      join.host = site;
      const source = reaching
        .get(join)
        ?.find((arm) => targets.has(arm) && arm !== follower && !fallsInto.has(arm));
      if (source !== undefined) fallsInto.set(source, join);
    } else if (follower?.frontier.includes(join)) after.push(join);
    else host(join, () => true);
  }
  const sequence = follower === undefined ? [] : placeJoins(site, after, around, isCheapToCopy, follower);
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
