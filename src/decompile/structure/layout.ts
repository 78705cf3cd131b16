/**
 * Turns a flow graph into nested statements, printing each site once. An edge is, in order of preference:
 * its target in place, nothing, `break`, `continue`, a copy of a small tail, or a `goto`. Loops come out as
 * endless `for`s, which tidying gives their conditions.
 */

import { not } from "../../c/tree/expressions.ts";
import type { CaseClause, Statement } from "../../c/tree/nodes.ts";
import { present } from "../../support/errors.ts";
import { endsInJump } from "../tidy/jumps.ts";
import { placeCases } from "./cases.ts";
import type { FlowGraph, FlowNode, TryBlock } from "./flow-node.ts";
import { placeExits } from "./loop-exits.ts";
import { findNesting, type Site, type SiteLoop } from "./nesting.ts";
import { isLoneExit, placeJoins, type Surroundings } from "./placement.ts";
import { isJump } from "./simplify-graph.ts";
import { stepOf } from "./steps.ts";
import { TailCopier } from "./tails.ts";

/** Anything nested deeper moves to the end of the function, behind a label. This bounds all recursion. */
const MAX_NESTING = 120;
const NOWHERE: Surroundings = { next: undefined, breakTo: undefined, continueTo: undefined };

export interface Edge {
  readonly source: Site;
  readonly target: Site;
}

/** For code that the compiler has shared or moved, so that it is not printed in its own `try` block. */
function strayNote(block: TryBlock | null): Statement {
  const handlers = block?.types.map((type) => `catch (${type})`).join(", ");
  return { kind: "comment", text: `Exceptions from here go to ${handlers ?? "the caller"}.` };
}

export class Layout {
  readonly body: Statement[] = [];
  readonly gotos: Edge[] = [];
  /** The edges that became copies of their targets. */
  readonly copies: Edge[] = [];
  readonly sites: readonly Site[];
  private readonly postponed: Site[] = [];
  private readonly tails: TailCopier;
  /** The latches that are printed as part of their loops' headers. */
  private readonly steps = new Set<Site>();
  private depth = 0;
  private printed = 0;

  /** `labels` must name the target of every `goto`, which an earlier layout of the same graph tells. */
  constructor(
    graph: FlowGraph,
    private readonly labels: ReadonlyMap<FlowNode, string>,
  ) {
    this.sites = findNesting(graph);
    this.tails = new TailCopier(graph.calls);
    this.postponed.push(this.sites[0]);
    for (const site of this.postponed) this.sequence(site, NOWHERE, this.body);
    if (this.printed + this.steps.size !== this.sites.length)
      throw new Error("a block was not printed exactly once");
  }

  /** Prints a site and all that it dominates. `entered` is a loop that is already open. */
  private sequence(first: Site, around: Surroundings, out: Statement[], entered?: SiteLoop): void {
    this.depth++;
    for (let site: Site | undefined = first; site !== undefined; ) {
      const loop: SiteLoop | undefined = site.headedLoop;
      const isOpen: boolean = loop !== undefined && loop === entered;
      const label = isOpen ? undefined : this.labels.get(site.node);
      if (label !== undefined) out.push({ kind: "label", label });
      site = loop === undefined || isOpen ? this.site(site, around, out) : this.loop(loop, around, out);
    }
    this.depth--;
  }

  /** Each of these returns the site to print next in the same surroundings, if there is one. */
  private site(site: Site, around: Surroundings, out: Statement[]): Site | undefined {
    const { node } = site;
    this.printed++;
    if (node.within !== undefined && node.within !== this.tails.within) out.push(strayNote(node.within));
    for (const statement of node.statements) out.push(statement);
    if (site.successors.length === 0) return undefined;
    const joins = site.joins.filter((join) => !this.steps.has(join));
    if (node.selection !== undefined) return this.switch(site, joins, around, out);
    const sequence = placeJoins(site, joins, around, this.tails.isCheap);
    if (node.opens !== undefined) return this.try(site, node.opens, sequence, around, out);
    const inner = sequence.length === 0 ? around : { ...around, next: sequence[0] };
    const rest = isJump(node)
      ? this.edge(site, site.successors[0], inner, out)
      : this.branch(site, inner, out);
    if (sequence.length === 0) return rest;
    if (rest !== undefined) this.sequence(rest, inner, out);
    return this.allButLast(sequence, around, out);
  }

  private allButLast(sequence: readonly Site[], around: Surroundings, out: Statement[]): Site | undefined {
    for (let index = 0; index + 1 < sequence.length; index++)
      this.sequence(sequence[index], { ...around, next: sequence[index + 1] }, out);
    return sequence.at(-1);
  }

  private branch(site: Site, around: Surroundings, out: Statement[]): Site | undefined {
    const [whenTrue, whenFalse] = site.successors;
    const weigh = (target: Site): number =>
      target.host === site ? target.weight : target === around.next ? 0.5 : 0;
    const isTrueSmaller = weigh(whenTrue) <= weigh(whenFalse);
    const [small, large] = isTrueSmaller ? [whenTrue, whenFalse] : [whenFalse, whenTrue];
    const test = present(site.node.condition);
    const condition = isTrueSmaller ? test : not(test);
    const address = site.node.exitAddress;
    const body = this.arm(site, small, around);
    if (endsInJump(body)) {
      out.push({ kind: "if", condition, body, otherwise: [], address });
      return this.edge(site, large, around, out);
    }
    const otherwise = this.arm(site, large, around);
    if (small.order < large.order) out.push({ kind: "if", condition, body, otherwise, address });
    else out.push({ kind: "if", condition: not(condition), body: otherwise, otherwise: body, address });
    return undefined;
  }

  private arm(source: Site, target: Site, around: Surroundings): Statement[] {
    const out: Statement[] = [];
    const hosted = this.edge(source, target, around, out);
    if (hosted !== undefined) this.sequence(hosted, around, out);
    return out;
  }

  private edge(source: Site, target: Site, around: Surroundings, out: Statement[]): Site | undefined {
    if (target.host === source) {
      if (this.depth < MAX_NESTING) return target;
      target.host = undefined;
      this.postponed.push(target);
    } else if (this.tails.jump(target, around, out)) return undefined;
    else if (this.tails.copy(target, around, out)) {
      this.copies.push({ source, target });
      return undefined;
    }
    this.gotos.push({ source, target });
    out.push({ kind: "goto", label: this.labels.get(target.node) ?? "", address: source.node.exitAddress });
    return undefined;
  }

  private loop(loop: SiteLoop, around: Surroundings, out: Statement[]): Site | undefined {
    const { header } = loop;
    const sequence = placeExits(loop, around, this.tails.isCheap);
    const breakTo = sequence[0] ?? around.next;
    const step = stepOf(loop, breakTo);
    if (step !== undefined) this.steps.add(step.latch);
    const continueTo = step?.latch ?? header;
    const body: Statement[] = [];
    this.sequence(header, { next: continueTo, breakTo, continueTo }, body, loop);
    const label = step && this.labels.get(step.latch.node);
    if (label !== undefined) body.push({ kind: "label", label });
    const condition = step?.condition;
    const address = header.node.address;
    if (condition !== undefined) out.push({ kind: "do", condition, body, address });
    else out.push({ kind: "for", step: step?.expression, body, address });
    return this.allButLast(sequence, around, out);
  }

  private try(
    site: Site,
    block: TryBlock,
    joins: readonly Site[],
    around: Surroundings,
    out: Statement[],
  ): Site | undefined {
    const [first, ...others] = site.successors;
    const arms = others.slice(0, block.types.length);
    // What other paths lead to as well is no part of the block, wherever it would have been hosted.
    const isInBlock = (host: Site | undefined): boolean => host !== undefined && first.dominates(host);
    const later = new Set([
      ...first.frontier.filter((target) => target !== first && isInBlock(target.host) && !isLoneExit(target)),
      ...others.filter((target, index) => target.host === site && arms.indexOf(target) !== index),
    ]);
    for (const target of later) target.host = undefined;
    const sequence = [...joins, ...later].sort((a, b) => a.order - b.order);
    const inner = sequence.length === 0 ? around : { ...around, next: sequence[0] };
    const outer = this.tails.within;
    this.tails.within = block;
    const body = this.arm(site, first, inner);
    this.tails.within = outer;
    const handlers = block.types.map((type, index) => ({ type, body: this.arm(site, arms[index], inner) }));
    out.push({ kind: "try", body, handlers, address: site.node.exitAddress });
    return this.allButLast(sequence, around, out);
  }

  private switch(
    site: Site,
    joins: readonly Site[],
    around: Surroundings,
    out: Statement[],
  ): Site | undefined {
    const { value, values, hasDefault } = present(site.node.selection);
    const { arms, sequence } = placeCases(site, joins, around, this.tails.isCheap);
    const breakTo = sequence[0] ?? around.next;
    const caseOf = new Map<Site, CaseClause>();
    site.successors.forEach((target, index) => {
      const entry = caseOf.get(target) ?? { values: [], isDefault: false, body: [] };
      entry.values = entry.values.concat(values[index]).sort((a, b) => Number(a - b));
      entry.isDefault ||= hasDefault && index === 0;
      caseOf.set(target, entry);
    });
    // Values that only leave need no case, unless a default would catch them.
    const leavingIsDefault = !hasDefault || site.successors[0] === breakTo;
    const printed = arms.filter((arm) => arm !== breakTo || !leavingIsDefault);
    const cases = printed.map((arm, index) => {
      const following = printed.at(index + 1);
      const next = following?.host === site && arm.frontier.includes(following) ? following : undefined;
      const entry = present(caseOf.get(arm));
      if (entry.isDefault) entry.values = [];
      entry.body = this.arm(site, arm, { next: next ?? breakTo, breakTo, continueTo: around.continueTo });
      if (!endsInJump(entry.body))
        entry.body.push(next === undefined ? { kind: "break" } : { kind: "comment", text: "fall through" });
      return entry;
    });
    out.push({ kind: "switch", value, cases, address: site.node.exitAddress });
    return this.allButLast(sequence, around, out);
  }
}
