import { comma, not } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import type { Site, SiteLoop } from "./nesting.ts";
import { isJump } from "./simplify-graph.ts";

const MAX_STEP_STATEMENTS = 3;

/** A loop's latch as part of its header, so that `continue` leads to it: a `for`'s step or a `do`'s test. */
export interface LoopStep {
  readonly latch: Site;
  readonly expression?: Expression;
  readonly condition?: Expression;
}

/** The only latch of a loop, if several paths meet in it. */
export function joinedLatch(loop: SiteLoop): Site | undefined {
  const [latch] = loop.latches;
  const isJoined = latch !== loop.header && latch.loop === loop && latch.dominator.joins.includes(latch);
  return loop.latches.length === 1 && isJoined ? latch : undefined;
}

export function stepOf(loop: SiteLoop, breakTo: Site | undefined): LoopStep | undefined {
  const latch = joinedLatch(loop);
  if (latch === undefined) return undefined;
  const { statements, condition, calls } = latch.node;
  if (condition !== undefined) {
    const leavingSide = latch.successors[0] === loop.header ? 1 : 0;
    if (statements.length > 0 || latch.successors[leavingSide] !== breakTo) return undefined;
    return { latch, condition: leavingSide === 1 ? condition : not(condition) };
  }
  if (!isJump(latch.node) || statements.length > (calls > 0 ? 1 : MAX_STEP_STATEMENTS)) return undefined;
  let expression: Expression | undefined;
  for (const statement of statements) {
    if (statement.kind !== "expression") return undefined;
    expression = expression === undefined ? statement.expression : comma(expression, statement.expression);
  }
  return { latch, expression };
}
