/** Ties what the addresses of a function resolve to back to its instructions. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import type { CType } from "../../c/tree/types.ts";
import type { Value } from "../../ir/value.ts";
import type { ValueTrace } from "../value-trace.ts";
import type { AccessTarget } from "./best-traversal.ts";
import type { AccessRoute } from "./inference.ts";
import { isSum } from "./pointer-arithmetic.ts";

/** An address that an instruction accesses, passes or computes. */
export interface ResolvedAddress {
  readonly instruction: Value;
  /** What its base points to. */
  readonly pointee: CType;
  readonly target: AccessTarget;
  readonly route: AccessRoute;
}

export class ExpressionOrigins {
  private readonly instructions = new Map<Expression, Value>();

  /** Only for a caller who wants the value of every expression. */
  constructor(readonly trace?: ValueTrace) {}

  /** A load or a store, as the dereference that spells it. */
  noteAccess(place: Expression, instruction: Value): void {
    if (place.kind === "unary") this.instructions.set(place, instruction);
  }

  /** An operand that may turn out to be the address of a field: a sum, or a pointer that is cast. */
  noteAddress(operand: Expression, instruction: Value): void {
    const key = keyOf(operand);
    if (key.kind === "conversion" || isSum(key)) this.instructions.set(key, instruction);
  }

  instructionOf(expression: Expression): Value | undefined {
    return this.instructions.get(keyOf(expression));
  }
}

/** A sum stays the same node under whichever casts it gets. */
function keyOf(expression: Expression): Expression {
  const bare = withoutBitCast(expression);
  return isSum(bare) ? bare : expression;
}
