/**
 * Makes `try` blocks of the edges from calls to their handlers. One node before the calls gets those edges in their
 * place, so that the handlers nest as the arms of a branch do. It also gets an edge to whatever must not be inside
 * the block, which so comes after it.
 */
import { reference } from "../../c/tree/expressions.ts";
import type { Statement } from "../../c/tree/nodes.ts";
import { CATCHES, CAUGHT, isIntrinsic } from "../../machine/exceptions.ts";
import { Dominators } from "../../support/dominators.ts";
import { present } from "../../support/errors.ts";
import { groupBy } from "../../support/group-by.ts";
import { intrinsicName } from "../emit/helpers.ts";
import type { Variables } from "../emit/variables.ts";
import type { FlowGraph, FlowNode, TryBlock } from "../structure/flow-node.ts";
import { markFinal } from "../tidy/jumps.ts";
import { countCalls } from "../tidy/walk.ts";
import { hoistCopies, positionOfCall } from "./edge-copies.ts";
import type { Handlers } from "./handlers.ts";
import { asArgument, TRY_AND_CATCH } from "./macros.ts";
import type { Exceptions } from "./model.ts";

/** Code that cannot throw stays in the block that leads to it, up to this many lines. */
const MAX_TRAILING_LINES = 4;

interface Clause {
  readonly type: string;
  readonly node: FlowNode;
}

/** The clauses that the same calls end their lists with. Those of inner blocks come before, and are tried first. */
class Group implements TryBlock {
  readonly clauses: Clause[] = [];
  readonly inner: Group[] = [];
  /** The calls directly in it, and the starts of the blocks in it. */
  readonly members: FlowNode[] = [];
  isFormed = false;

  constructor(readonly outer: Group | undefined) {}

  get types(): string[] {
    return this.clauses.map(({ type }) => asArgument(type));
  }

  isIn(group: Group): boolean {
    return this === group || this.outer?.isIn(group) === true;
  }
}

function isCallOf(helper: string, statement: Statement): boolean {
  const expression = statement.kind === "expression" ? statement.expression : undefined;
  const pointer = expression?.kind === "call" ? expression.callee : undefined;
  const callee = pointer?.kind === "conversion" ? pointer.operand : pointer;
  return callee?.kind === "variable" && callee.variable.role === "helper" && callee.variable.name === helper;
}

export function formTryBlocks(
  graph: FlowGraph,
  variables: Variables,
  handlers: Handlers,
  exceptions: Exceptions,
): void {
  new TryFormer(graph, variables, handlers, exceptions).run();
}

class TryFormer {
  /** The edges to handlers that no block has taken yet. */
  private readonly pending = new Map<FlowNode, Clause[]>();
  /** The nodes that the tables leave unguarded, and that cannot throw all the same. */
  private readonly harmless = new Set<FlowNode>();
  private predecessors = new Map<FlowNode, FlowNode[]>();
  private dominators!: Dominators<FlowNode>;

  constructor(
    private readonly graph: FlowGraph,
    private readonly variables: Variables,
    private readonly handlers: Handlers,
    private readonly exceptions: Exceptions,
  ) {}

  run(): void {
    const { graph, variables, exceptions } = this;
    const blocks = variables.cfg.order;
    const sites: FlowNode[][] = [];
    blocks.forEach((block, index) => {
      const node = graph.nodes[index];
      const calls = block.instructions().filter((value) => exceptions.isListed(value));
      if (calls.length > 0) node.within = null;
      if (
        calls.length > 0 &&
        calls.every((call) => this.handlers.destructors.has(call.operands[0]) || exceptions.cannotThrow(call))
      )
        this.harmless.add(node);
      if (this.clauseOf(node) && !this.isOnlyTest(node)) sites.push(this.testsFrom(node));
    });
    hoistCopies(
      sites.flatMap((tests) => tests.map((test) => ({ site: tests[0], test }))),
      ({ id }) => id >= blocks.length,
      (type) => reference(variables.locals.addTemporary(type)),
    );
    for (const tests of sites) this.takeTests(tests);
    for (const node of graph.nodes)
      node.statements = node.statements.filter(
        (statement) => !isCallOf(intrinsicName(CAUGHT, [], []), statement),
      );
    const root = new Group(undefined);
    this.addGroups(root, [...this.pending], 0);
    this.form(root);
    variables.environment.require(TRY_AND_CATCH);
  }

  /** Of a node that ends in the test for one. */
  private clauseOf({ id, successors }: FlowNode): Clause | undefined {
    const test = this.variables.cfg.order.at(id)?.terminator.operands.at(0);
    return test !== undefined && isIntrinsic(test, CATCHES)
      ? { type: this.handlers.types[test.operands[0].imm], node: successors[0] }
      : undefined;
  }

  private isOnlyTest({ id }: FlowNode): boolean {
    const first = this.variables.cfg.order.at(id)?.first;
    return first != null && isIntrinsic(first, CATCHES);
  }

  /** The node of a call, and those of the further tests after it. */
  private testsFrom(site: FlowNode): FlowNode[] {
    const tests = [site];
    for (let [, next] = site.successors; this.isOnlyTest(next); [, next] = next.successors) tests.push(next);
    return tests;
  }

  /** Leaves the call alone in a node, with no tests after it. */
  private takeTests(tests: readonly FlowNode[]): void {
    const [site] = tests;
    const clauses = tests.map((test) => present(this.clauseOf(test)));
    const next = present(tests.at(-1)).successors[1];
    site.condition = undefined;
    site.successors = [next];
    const position = positionOfCall(site);
    if (next.statements.length === 1 && isCallOf("__builtin_unreachable", next.statements[0])) {
      site.successors = [];
      markFinal(present(site.statements.at(-1)));
    }
    const call = this.split(site, position);
    site.within = undefined;
    this.harmless.delete(site);
    this.pending.set(call, clauses);
  }

  /** Moves a node's exit, and its statements from a position, to a new one that follows it. */
  private split(node: FlowNode, position: number): FlowNode {
    const { condition, selection, successors, exitAddress } = node;
    const rest = Object.assign(this.graph.add(node.address), {
      condition,
      selection,
      successors,
      exitAddress,
    });
    rest.statements = node.statements.splice(position);
    Object.assign(node, { condition: undefined, selection: undefined, successors: [rest] });
    return rest;
  }

  /** Sorts calls whose last `depth` clauses are those of `group` and of the groups around it. */
  private addGroups(group: Group, sites: readonly [FlowNode, Clause[]][], depth: number): void {
    const clauseAt = (clauses: readonly Clause[], skipped: number) => clauses.at(-1 - skipped);
    for (const [node, sharers] of groupBy(sites, ([, clauses]) => clauseAt(clauses, depth)?.node)) {
      if (node === undefined) {
        for (const [site] of sharers) group.members.push(Object.assign(site, { within: group }));
        continue;
      }
      const inner = new Group(group);
      group.inner.push(inner);
      for (;;) {
        const [next, ...others] = sharers.map(([, clauses]) =>
          clauseAt(clauses, depth + inner.clauses.length),
        );
        if (next === undefined || others.some((other) => other?.node !== next.node)) break;
        inner.clauses.unshift(next);
      }
      this.addGroups(inner, sharers, depth + inner.clauses.length);
    }
  }

  /** Inner blocks first. Calls that no one block can hold get several, which share their handlers. */
  private form(group: Group): void {
    for (const inner of group.inner.toSorted((a, b) => a.members.length - b.members.length)) this.form(inner);
    if (group.outer === undefined) return;
    this.analyse();
    const members = group.members.filter((node) => this.predecessors.has(node));
    let regions = [members];
    if (members.length === 0) return;
    if (this.regionOf(members, group) === undefined) {
      regions = [];
      for (const member of members.toSorted((a, b) => a.address - b.address)) {
        const joined = regions.findLast((region) => this.regionOf([...region, member], group));
        if (joined) joined.push(member);
        else regions.push([member]);
      }
    }
    for (const region of regions) {
      group.outer.members.push(this.enclose(region, group));
      this.analyse();
    }
    group.isFormed = true;
  }

  private successorsOf(node: FlowNode): FlowNode[] {
    return [...node.successors, ...(this.pending.get(node) ?? []).map((clause) => clause.node)];
  }

  private analyse(): void {
    const [entry] = this.graph.nodes;
    const predecessors = new Map<FlowNode, FlowNode[]>([[entry, []]]);
    for (const source of predecessors.keys())
      for (const target of this.successorsOf(source)) {
        if (!predecessors.has(target)) predecessors.set(target, []);
        predecessors.get(target)?.push(source);
      }
    this.predecessors = predecessors;
    this.dominators = new Dominators(
      this.graph.nodes.length,
      [entry],
      (node) => this.successorsOf(node),
      (node) => predecessors.get(node) ?? [],
    );
  }

  /** Whether a node must not be printed in a group's block, whose clauses would not see its exceptions. */
  private isForeign(node: FlowNode, group: Group): boolean {
    const { within } = node;
    if (within === undefined) return false;
    if (!(within instanceof Group)) return true;
    // The tables do not list a clause after an inner one that takes all that it would.
    const isTaken = ({ type }: Clause) =>
      within.clauses.some((own) => own.type === type || own.type === "...");
    return !within.isIn(group) && !(within.isFormed && group.clauses.every(isTaken));
  }

  /** The nodes on the ways from `entry` to the `members`, without `entry`. */
  private between(entry: FlowNode, members: readonly FlowNode[]): Set<FlowNode> {
    const inside = new Set(members);
    inside.delete(entry);
    for (const node of inside)
      for (const source of this.predecessors.get(node) ?? []) if (source !== entry) inside.add(source);
    return inside;
  }

  private fits(nodes: Iterable<FlowNode>, group: Group): boolean {
    const isHandler = (node: FlowNode) => group.clauses.some((clause) => clause.node === node);
    return ![...nodes].some(
      (node) => (this.isForeign(node, group) && !this.harmless.has(node)) || isHandler(node),
    );
  }

  /** The least code with one entry that holds the members, and whole loops where it can. */
  private regionOf(
    members: readonly FlowNode[],
    group: Group,
  ): { entry: FlowNode; inside: Set<FlowNode>; holdsLoop: boolean } | undefined {
    const { dominators } = this;
    let entry = members.reduce((one, other) => present(dominators.commonDominator(one, other) ?? undefined));
    let inside = this.between(entry, members);
    const test = entry.condition ?? entry.selection?.value;
    const hasForeignTest = this.isForeign(entry, group) && (test === undefined || countCalls(test) > 0);
    if (!members.includes(entry) && hasForeignTest) return undefined;
    if (members.length > 1 && !this.fits(inside, group)) return undefined;
    let holdsLoop = false;
    for (let header: FlowNode | null = entry; header !== null; header = dominators.parent(header)) {
      const top = header;
      const latches = this.predecessors.get(top)?.filter((source) => dominators.dominates(top, source)) ?? [];
      if (latches.length === 0) continue;
      const loop = this.between(top, latches).add(top);
      if (!loop.has(entry)) continue;
      const whole = this.between(top, [...latches, ...members]).add(top);
      if (!this.fits(whole, group)) break;
      [entry, inside, holdsLoop] = [top, whole, true];
    }
    return { entry, inside, holdsLoop };
  }

  /** Returns the node that starts the new block. */
  private enclose(members: readonly FlowNode[], group: Group): FlowNode {
    const { graph } = this;
    const { entry, inside, holdsLoop } = present(this.regionOf(members, group));
    const start = graph.add(entry.address);
    let body = entry;
    if (holdsLoop || entry.opens || members.includes(entry)) {
      for (const source of this.predecessors.get(entry) ?? [])
        if (!holdsLoop || !inside.has(source))
          source.successors = source.successors.map((target) => (target === entry ? start : target));
    } else {
      body = this.split(entry, entry.statements.length);
      entry.successors = [start];
    }
    inside.add(body);
    for (const node of inside) if (this.harmless.has(node)) node.within = undefined;
    start.opens = group;
    start.exitAddress = members[0].exitAddress;
    start.successors = [body, ...group.clauses.map(({ node }) => node)];
    // The calls in inner blocks have lost those blocks' clauses already, so these come first.
    for (const node of inside) {
      const clauses = this.pending.get(node);
      if (clauses?.[0]?.node === group.clauses[0].node) clauses.splice(0, group.clauses.length);
    }
    this.analyse();
    const exits = new Set([...inside].flatMap(({ successors }) => successors));
    for (const exit of exits)
      if (!inside.has(exit) && this.dominators.dominates(body, exit) && !this.mayTrail(exit, body, group))
        start.successors.push(exit);
    return start;
  }

  /** Whether the code from `exit`, as far as only the block leads to it, may be printed in the block. */
  private mayTrail(exit: FlowNode, body: FlowNode, group: Group): boolean {
    const reached = new Set([exit]);
    let lines = 0;
    for (const node of reached) {
      lines += node.weight;
      if (lines > MAX_TRAILING_LINES || this.isForeign(node, group)) return false;
      for (const target of this.successorsOf(node))
        if (target !== body && this.dominators.dominates(body, target)) reached.add(target);
    }
    return true;
  }
}
