/** The order of a switch's cases, and what is printed after it. */
import type { Site } from "./nesting.ts";
import { host, placeJoins, type Surroundings } from "./placement.ts";

interface SwitchPlan {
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
    ({ host, predecessors }) =>
      host !== undefined && host !== site && site.dominates(host) && predecessors.includes(site),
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
