/**
 * Where the sites that several paths reach are printed. Each is either *after* a construct, where falling
 * out of the construct or `break` reaches it, or *hosted* on one of its edges, which leaves the others to
 * be copies or `goto`s. These functions choose so as to leave the fewest.
 */
import type { Site } from "./nesting.ts";

/** Where control gets to without a `goto`. */
export interface Surroundings {
  /** By running off the end of the statements. */
  readonly next: Site | undefined;
  readonly breakTo: Site | undefined;
  readonly continueTo: Site | undefined;
}

/** How many later joins a choice looks at. */
export const LOOKAHEAD = 6;
/** How many dominators learn that they hold a hosted join. */
const MAX_HOST_DEPTH = 64;
/** It is worth a `goto` to keep this many lines from moving into a branch. */
export const LINES_PER_GOTO = 30;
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
  if (joins.length === 0) return sequence;
  const onward = waysOn(owner, around);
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

export function count<T>(items: readonly T[], test: (item: T) => boolean): number {
  let total = 0;
  for (const item of items) if (test(item)) total++;
  return total;
}

/** Hosts a join on its last edge, so that the others jump forwards; on a preferred one if there is any. */
export function host(join: Site, isPreferred: (source: Site) => boolean): void {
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

/** A `return` with nothing before it, which any path can have for itself. */
export function isLoneExit({ node }: Site): boolean {
  return node.statements.length === 1 && node.statements[0].kind === "return" && node.calls === 0;
}
