/** `if (c) { …; x = y; } else x = 0;` as `x = 0; if (c) { …; x = y; }`. */
import type { Statement, Variable } from "../../c/tree/nodes.ts";
import { isSamePure } from "../../c/tree/walk.ts";
import {
  definitionOf,
  forEachExpression,
  type LocalAssignment,
  mentions,
  type Of,
  someStatement,
} from "./walk.ts";

const MAX_DEFAULTS = 3;
/** How far into the other arm the variable may be set. */
const MAX_DISTANCE = 12;

/** If one arm only sets constants that the other overwrites, empties it and returns its statements. */
export function takeDefaults({ condition, body, otherwise }: Of<"if">): Statement[] {
  const [defaults, other] = body.length < otherwise.length ? [body, otherwise] : [otherwise, body];
  if (defaults.length > MAX_DEFAULTS || other.length <= defaults.length) return [];
  const repeated: Statement[] = [];
  for (const statement of defaults) {
    const definition = definitionOf(statement);
    if (definition?.value.kind !== "integer" || mentions(condition, definition.variable)) return [];
    const overwrite = firstOverwrite(other, definition.variable);
    if (overwrite === undefined) return [];
    if (isSamePure(overwrite.definition.value, definition.value)) repeated.push(overwrite.statement);
  }
  for (const statement of repeated) other.splice(other.indexOf(statement), 1);
  return defaults.splice(0);
}

/** The definition that every path through the statements meets before it could see the variable. */
function firstOverwrite(
  body: readonly Statement[],
  variable: Variable,
): { statement: Statement; definition: LocalAssignment } | undefined {
  const maySee = (statement: Statement): boolean => {
    let isSeen = ["label", "goto", "break", "continue"].includes(statement.kind);
    forEachExpression(statement, (expression) => {
      isSeen ||= mentions(expression, variable);
    });
    return isSeen;
  };
  for (const statement of body.slice(0, MAX_DISTANCE)) {
    const definition = definitionOf(statement);
    if (definition?.variable === variable && !mentions(definition.value, variable))
      return { statement, definition };
    if (someStatement([statement], maySee)) break;
  }
  return undefined;
}
