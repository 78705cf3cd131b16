/** Follows the statements after a definition, to see whether an expression can stand for its variable at each read. */
import type { Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { bodiesOf } from "../../c/tree/walk.ts";
import { type Aliases, ANYTHING, allTouches, inputsOf, ownTouches, type Touch } from "./footprints.ts";
import { endsInJump, isLoop } from "./jumps.ts";
import { forEachExpression } from "./walk.ts";

/** The search gives up after this many statements and expressions. */
const MAX_STEPS = 400;

/** The statements that hold the variable's `reads` reads, if `value` would mean the same in all of them. */
export function findStandIns(
  following: Iterable<Statement>,
  variable: Variable,
  reads: number,
  value: Expression,
  aliases: Aliases,
): Set<Statement> | undefined {
  const search = new Search(variable, reads, allTouches(value), aliases);
  for (const statement of following) if (!search.statement(statement, true) || search.isOver) break;
  return search.found === reads && !search.hasFailed ? search.readers : undefined;
}

/** Each method takes whether the value still holds before a piece of code, and gives whether it does after. */
class Search {
  readonly readers = new Set<Statement>();
  found = 0;
  hasFailed = false;
  private steps = 0;
  /** How many things that end the value's life have been seen. */
  private hazards = 0;
  /** A loop is searched to its end, since that comes before the next round's reads. */
  private loops = 0;
  /** One that acts must run just once, and on every path. */
  private readonly acts: boolean;

  constructor(
    private readonly variable: Variable,
    private readonly reads: number,
    private readonly touches: readonly Touch[],
    private readonly aliases: Aliases,
  ) {
    this.acts = touches.some(({ isWrite }) => isWrite);
  }

  get isOver(): boolean {
    return this.hasFailed || this.found === this.reads;
  }

  statement(statement: Statement, holds: boolean): boolean {
    if (++this.steps > MAX_STEPS) this.hasFailed = true;
    if (this.hasFailed) return false;
    const { hazards, found } = this;
    let after = holds && !(this.acts && isLoop(statement));
    forEachExpression(statement, (expression) => {
      after = this.expression(expression, after, statement);
    });
    if (statement.kind === "expression") return after;
    after &&= !this.acts;
    if (statement.kind === "if") {
      const arms = bodiesOf(statement).map((arm) => this.body(arm, after) || endsInJump(arm));
      return after && arms.every(Boolean);
    }
    if (statement.kind === "switch") {
      let fallsIn = true;
      for (const { body } of statement.cases) fallsIn = this.body(body, after && fallsIn) || endsInJump(body);
    } else if (isLoop(statement)) {
      this.loops++;
      for (const body of bodiesOf(statement)) this.body(body, after);
      this.loops--;
      this.hasFailed ||= this.hazards > hazards && this.found > found;
    } else if (!["return", "break", "continue", "goto"].includes(statement.kind)) this.hazards++;
    return after && this.hazards === hazards;
  }

  private body(body: readonly Statement[], holds: boolean): boolean {
    let after = holds;
    for (const statement of body) {
      if (this.hasFailed || (this.isOver && this.loops === 0)) break;
      after = this.statement(statement, after);
    }
    return after;
  }

  private expression(expression: Expression, holds: boolean, statement: Statement): boolean {
    this.steps++;
    if (expression.kind === "variable" && expression.variable === this.variable) {
      this.found++;
      this.hasFailed ||= !holds;
      this.readers.add(statement);
      return holds;
    }
    const inputs = inputsOf(expression);
    if (isSequenced(expression)) {
      const after = this.expression(inputs[0], holds, statement) && !this.acts;
      return inputs.slice(1).filter((arm) => !this.expression(arm, after, statement)).length === 0 && after;
    }
    // C evaluates the inputs in any order, so none may end the value's life while another reads it.
    let isRead = false;
    let isEnded = false;
    for (const input of inputs) {
      const { found, hazards } = this;
      this.expression(input, holds, statement);
      const reads = this.found > found;
      const ends = this.hazards > hazards;
      this.hasFailed ||= (reads && isEnded) || (ends && isRead);
      isRead ||= reads;
      isEnded ||= ends;
    }
    for (const own of ownTouches(expression))
      for (const touch of this.touches) {
        if (!this.aliases.conflict(own, touch, statement)) continue;
        this.hazards++;
        isEnded = true;
        // Only a call waits for the `++` or `=` in its inputs.
        this.hasFailed ||= isRead && touch.isWrite && touch !== ANYTHING && expression.kind !== "call";
      }
    return holds && !isEnded;
  }
}

function isSequenced(expression: Expression): boolean {
  return (
    expression.kind === "conditional" ||
    (expression.kind === "binary" && ["&&", "||", ","].includes(expression.operator))
  );
}
