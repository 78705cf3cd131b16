/** Gives endless loops their conditions, and counting loops their headers. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import { comma, logical, not } from "../../c/tree/expressions.ts";
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import { hasSideEffects } from "../../c/tree/walk.ts";
import { soleJump } from "./branches.ts";
import { embedAssignment } from "./embed.ts";
import { shapeEnding } from "./endings.ts";
import { hasBreak, hasContinue, hasLabel, isJump } from "./jumps.ts";
import { definitionIn, definitionOf, isLargerThan, isRegister, mentions, type Of } from "./walk.ts";

const MAX_CONDITION_SIZE = 60;
/** How far before a loop its counter may be set, and how many counters a `for` steps. */
const MAX_DISTANCE = 4;
const MAX_STEPS = 2;
const MAX_MOVED = 12;
const MAX_START_SIZE = 12;

/** Appends a loop whose body is tidy. */
export function appendLoop(out: Statement[], loop: Of<"for">): void {
  const { body, address } = loop;
  if (loop.step !== undefined && !hasContinue(body)) {
    body.push(...statementsOf(loop.step));
    loop.step = undefined;
  }
  const after = takeSoleExit(body);
  takeLeadingTest(loop);
  if (loop.condition === undefined && loop.step === undefined && !hasContinue(body)) {
    const last = body.at(-1);
    if (last?.kind === "if" && soleJump(last)?.kind === "break") {
      body.pop();
      shapeEnding(body, { kind: "continue" });
      out.push({ kind: "do", condition: not(last.condition), body, address: last.address }, ...after);
      return;
    }
  }
  if (loop.step === undefined && !hasContinue(body)) takeSteps(loop);
  shapeEnding(body, { kind: "continue" });
  if (loop.step !== undefined) takeStart(out, loop, loop.step);
  const { condition } = loop;
  out.push(
    condition !== undefined && loop.step === undefined ? { kind: "while", condition, body, address } : loop,
  );
  out.push(...after);
}

function statementsOf(expression: Expression): Statement[] {
  if (expression.kind !== "binary" || expression.operator !== ",")
    return [{ kind: "expression", expression }];
  return [...statementsOf(expression.left), ...statementsOf(expression.right)];
}

/**
 * If a test that opens or closes the body could be the only `break`, leaves it just that, and returns the
 * statements that must then follow the loop.
 */
function takeSoleExit(body: Statement[]): Statement[] {
  for (const test of [body[0], body[body.length - 1]]) {
    if (test?.kind !== "if" || test.otherwise.length > 0) continue;
    const last = test.body.at(-1);
    if (last === undefined || !isJump(last) || soleJump(test)?.kind === "break") continue;
    const moved = last.kind === "break" ? test.body.slice(0, -1) : test.body;
    if (moved.length > MAX_MOVED || hasBreak(moved) || hasContinue(moved)) continue;
    if (hasBreak(body.filter((statement) => statement !== test))) continue;
    test.body = [{ kind: "break" }];
    return moved;
  }
  return [];
}

/** Makes the tests that open the body the loop's condition. */
function takeLeadingTest(loop: Of<"for">): void {
  const { body } = loop;
  const [first, second] = body;
  if (
    first?.kind === "expression" &&
    second?.kind === "if" &&
    soleJump(second)?.kind === "break" &&
    body.length > 2
  ) {
    const condition = embedAssignment(first.expression, second.condition);
    if (condition !== undefined) body.splice(0, 2, { ...second, condition });
  }

  for (let test = body[0]; test?.kind === "if" && soleJump(test)?.kind === "break"; test = body[0]) {
    if (loop.condition !== undefined && isLargerThan(loop.condition, MAX_CONDITION_SIZE)) break;
    const stays = not(test.condition);
    if (loop.condition === undefined) loop.address = test.address;
    loop.condition = loop.condition === undefined ? stays : logical("&&", loop.condition, stays);
    body.shift();
  }
}

/** Whether it moves a variable on from its own value, as `i += 2` and `p = p->next` do. */
function isStep(expression: Expression): boolean {
  const definition = definitionIn(expression);
  return (
    definition !== undefined &&
    mentions(definition.value, definition.variable) &&
    !hasSideEffects(definition.value)
  );
}

function isCounting(expression: Expression): boolean {
  const value = withoutBitCast(definitionIn(expression)?.value ?? expression);
  return (
    isStep(expression) &&
    value.kind === "binary" &&
    (value.operator === "+" || value.operator === "-") &&
    value.right.kind === "integer"
  );
}

/** Moves the step of what the condition tests, and of a counter beside it, from the end of the body. */
function takeSteps(loop: Of<"for">): void {
  const { body, condition } = loop;
  if (condition === undefined) return;
  const steps: Expression[] = [];
  for (let count = 1; count <= MAX_STEPS; count++) {
    const statement = body.at(-count);
    if (statement?.kind !== "expression" || !isStep(statement.expression)) return;
    // A variable of the body would have to be declared outside the loop.
    const isOfBody = (other: Statement): boolean => {
      const own = other === statement ? undefined : definitionOf(other);
      return own !== undefined && !isStep(own.assignment) && mentions(statement.expression, own.variable);
    };
    if (body.some(isOfBody)) return;
    steps.unshift(statement.expression);
    const definition = definitionIn(statement.expression);
    if (definition !== undefined && mentions(condition, definition.variable)) {
      if (count === body.length) return;
      body.length -= count;
      loop.step = steps.reduce(comma);
      return;
    }
    if (!isCounting(statement.expression)) return;
  }
}

/** Moves the setting of the stepped variable into the header, past other settings that it commutes with. */
function takeStart(out: Statement[], loop: Of<"for">, step: Expression): void {
  if (hasLabel(loop.body)) return;
  for (let distance = 1; distance <= MAX_DISTANCE; distance++) {
    const start = definitionOf(out.at(-distance));
    if (start === undefined) return;
    const { variable, value } = start;
    if (!mentions(step, variable) || (loop.condition !== undefined && !mentions(loop.condition, variable)))
      continue;
    if (isLargerThan(value, MAX_START_SIZE)) return;
    const commutes = (statement: Statement): boolean => {
      const other = definitionOf(statement);
      if (other === undefined || mentions(other.assignment, variable) || mentions(value, other.variable))
        return false;
      return hasSideEffects(other.value) ? isPlain(value) : !hasSideEffects(value) || isPlain(other.value);
    };
    if (out.slice(out.length - distance + 1).every(commutes)) [loop.start] = out.splice(-distance, 1);
    return;
  }
}

/** Whether it is a constant or a variable that no call changes. */
function isPlain(expression: Expression): boolean {
  const bare = withoutBitCast(expression);
  return bare.kind === "integer" || (bare.kind === "variable" && isRegister(bare.variable));
}
