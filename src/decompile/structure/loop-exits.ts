/** Which of a loop's exits are printed after it, and which inside it. */
import type { Site, SiteLoop } from "./nesting.ts";
import {
  count,
  host,
  isFree,
  LINES_PER_GOTO,
  LOOKAHEAD,
  placeJoins,
  type Surroundings,
} from "./placement.ts";

/** An exit this small reads as well inside the loop as after it. */
const SMALL_EXIT = 8;

/** The sites to print after a loop. `break` leads to the first. */
export function placeExits(
  loop: SiteLoop,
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
  loop: SiteLoop,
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

function isDeadEnd(site: Site): boolean {
  return site.frontier.length === 0;
}

/** Whether leaving by it makes the loop a `while` or a `do`. */
function isNaturalExit(exit: Site, loop: SiteLoop): boolean {
  const source = exit.dominator;
  if (source.node.condition === undefined) return false;
  const isOnlyLatch = loop.latches.length === 1 && loop.latches[0] === source;
  return isOnlyLatch || (source === loop.header && source.node.statements.length === 0);
}

/** The hosted exit that is better printed after the loop, if any is. */
function chooseFollower(loop: SiteLoop, around: Surroundings): Site | undefined {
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
