// An empty `Vec` or `String` of Rust's holds its elements' alignment in place of a pointer, as that is never null.
import { integer, withoutConversions } from "../../c/tree/conversions.ts";
import type { Expression, Statement } from "../../c/tree/nodes.ts";
import { I32, isPointer } from "../../c/tree/types.ts";
import { forEachBody, mapExpressions, mapOperands, rebuiltFrom } from "../../c/tree/walk.ts";
import { isRustAlignment } from "../../runtime/rust/dangling.ts";
import { builtin } from "../emit/helpers.ts";
import type { Environment } from "../environment.ts";

const NAME = "DANGLING";

/** `(struct item *)8` becomes `DANGLING(8)`. */
export function spellDangling(body: Statement[], environment: Environment): void {
  if (!environment.holdsRust || environment.table.names.localScope().has(NAME)) return;
  const spell = (expression: Expression): Expression => {
    const number = withoutConversions(expression);
    if (!isPointer(expression.type) || number.kind !== "integer" || !isRustAlignment(Number(number.value)))
      return expression;
    environment.claimExactly(NAME);
    environment.require({
      name: NAME,
      kind: "constant",
      text: `#define ${NAME}(alignment) ((void *)(alignment))`,
    });
    return rebuiltFrom(expression, builtin(NAME, expression.type, [integer(number.value, I32)]));
  };
  // The macro gives a `void *`, so it stands only where C converts that by itself.
  const inAssignments = (expression: Expression): Expression =>
    expression.kind === "binary" &&
    expression.operator === "=" &&
    withoutConversions(expression.right).kind === "integer"
      ? mapOperands(expression, (operand) => (operand === expression.right ? spell(operand) : operand))
      : mapOperands(expression, inAssignments);
  forEachBody(body, (statements) => {
    for (const statement of statements) mapExpressions(statement, inAssignments);
  });
}
