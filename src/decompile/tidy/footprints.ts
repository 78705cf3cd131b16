/** What expressions of the C tree read and write, and whether two of them may trade places. No type counts as evidence. */
import { withoutBitCast } from "../../c/tree/conversions.ts";
import type { Call, Expression, Statement, Variable } from "../../c/tree/nodes.ts";
import { isFloat, pointeeOf, qualifiersOf, VOLATILE } from "../../c/tree/types.ts";
import { isSamePure, operandsOf, takesPlace } from "../../c/tree/walk.ts";
import { Local } from "../emit/locals.ts";
import type { TextOrder } from "./text-order.ts";
import { forEachExpression, isRegister } from "./walk.ts";

/** Bytes of a variable, or at a pointer; with neither, any that a callee can reach. An unknown offset is NaN. */
export interface Touch {
  readonly variable?: Variable;
  readonly pointer?: Expression;
  readonly offset: number;
  readonly size: number;
  readonly isWrite: boolean;
}

export const ANYTHING: Touch = { offset: Number.NaN, size: 0, isWrite: true };
const PURE_HELPER = /^((rot[lr]|c[lt]z|popcount|__builtin_bswap)\d+|container_of)$/;
const NONE: readonly Touch[] = [];

function helperOf({ callee }: Call): string {
  const target = callee.kind === "conversion" ? callee.operand : callee;
  return target.kind === "variable" && target.variable.role === "helper" ? target.variable.name : "";
}

/** What a `memset`, `memcpy` or `memmove` of a known length touches. */
function blockTouches(call: Call): Touch[] | undefined {
  const kind = /^__builtin_mem(set|cpy|move)$/.exec(helperOf(call))?.[1];
  if (kind === undefined) return undefined;
  const [to, from, length] = call.operands;
  if (length.kind !== "integer") return undefined;
  const size = Number(length.value);
  const written = touchAt(to, 0, size, true);
  return kind === "set" ? [written] : [written, touchAt(from, 0, size, false)];
}

/** The place that a pointer is spelled as the address of. */
function placeAt(pointer: Expression): Expression | undefined {
  const bare = withoutBitCast(pointer);
  const isAddress =
    bare.kind === "unary" ? bare.operator === "&" : bare.kind === "conversion" && bare.conversion === "decay";
  return isAddress ? operandsOf(bare)[0] : undefined;
}

function bytesStepped(pointer: Expression, index: Expression): number {
  return index.kind === "integer"
    ? Number(BigInt.asIntN(64, index.value)) * (pointeeOf(pointer.type)?.size ?? 0)
    : Number.NaN;
}

function touchAt(address: Expression, offset: number, size: number, isWrite: boolean): Touch {
  const place = placeAt(address);
  if (place !== undefined) return touchOf(place, isWrite, offset, size);
  const pointer = withoutBitCast(address);
  if (pointer.kind === "binary" && pointer.operator === "+" && pointeeOf(pointer.type) !== undefined)
    return touchAt(pointer.left, offset + bytesStepped(pointer.left, pointer.right), size, isWrite);
  return { pointer, offset, size, isWrite };
}

export function touchOf(place: Expression, isWrite: boolean, offset = 0, size = place.type.size): Touch {
  switch (place.kind) {
    case "variable":
      return { variable: place.variable, offset, size, isWrite };
    case "member":
      return touchOf(place.record, isWrite, offset + place.field.offset, size);
    case "subscript":
      return touchAt(place.pointer, offset + bytesStepped(place.pointer, place.index), size, isWrite);
    default:
      return place.kind === "unary" ? touchAt(place.operand, offset, size, isWrite) : ANYTHING;
  }
}

function isPlace(expression: Expression): boolean {
  const { kind } = expression;
  return kind === "unary"
    ? expression.operator === "*"
    : kind === "variable" || kind === "member" || kind === "subscript";
}

/** What must be evaluated to find a place. */
function locatorsOf(place: Expression): readonly Expression[] {
  if (place.kind === "member") return locatorsOf(place.record);
  return isPlace(place) ? operandsOf(place) : [place];
}

/** The values that an expression is computed from. A place that it names is not one, but what locates that place is. */
export function inputsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "member":
      return locatorsOf(expression);
    case "unary":
      return takesPlace(expression) ? locatorsOf(expression.operand) : [expression.operand];
    case "conversion":
      return expression.conversion === "decay" ? locatorsOf(expression.operand) : [expression.operand];
    case "binary":
      return expression.operator === "="
        ? [...locatorsOf(expression.left), expression.right]
        : [expression.left, expression.right];
    default:
      return operandsOf(expression);
  }
}

function access(place: Expression, isWrite: boolean): Touch[] {
  return qualifiersOf(place.type) & VOLATILE ? [touchOf(place, true), ANYTHING] : [touchOf(place, isWrite)];
}

/** What it touches once its inputs are known. What may trap, or depends on the rounding mode, counts as a call. */
export function ownTouches(expression: Expression): readonly Touch[] {
  if (isPlace(expression)) return access(expression, false);
  switch (expression.kind) {
    case "unary":
      return expression.operator === "++" || expression.operator === "--"
        ? access(expression.operand, true)
        : NONE;
    case "binary": {
      const { operator, left, right } = expression;
      if (operator === "=") return access(left, true);
      const mayTrap =
        (operator === "/" || operator === "%") && !(right.kind === "integer" && right.value > 0n);
      return mayTrap || isFloat(left.type) ? [ANYTHING] : NONE;
    }
    case "conversion":
      return expression.conversion === "numeric" ? [ANYTHING] : NONE;
    case "call":
      return PURE_HELPER.test(helperOf(expression)) ? NONE : (blockTouches(expression) ?? [ANYTHING]);
    default:
      return NONE;
  }
}

export function allTouches(expression: Expression, touches: Touch[] = []): Touch[] {
  for (const input of inputsOf(expression)) allTouches(input, touches);
  touches.push(...ownTouches(expression));
  return touches;
}

/** No pointer leads to a local before its address has been taken. */
export class Aliases {
  /** By local: the first position in the text at which a pointer to it may exist. */
  private readonly escapes = new Map<Variable, number>();

  /** `variables` are all that the statements mention. */
  constructor(
    private readonly order: TextOrder,
    variables: readonly Variable[],
  ) {
    if (!variables.some((variable) => variable instanceof Local && variable.isInMemory)) return;
    for (const statement of order.statements)
      forEachExpression(statement, (expression) => this.noteEscapes(expression, statement));
  }

  /** Whether it matters which of the two comes first, in or just before a statement. */
  conflict(first: Touch, second: Touch, statement: Statement): boolean {
    if (!first.isWrite && !second.isWrite) return false;
    const one = first.variable;
    const other = second.variable;
    const isSameBase =
      one === undefined
        ? first.pointer !== undefined &&
          second.pointer !== undefined &&
          isSamePure(first.pointer, second.pointer)
        : one === other;
    if (isSameBase)
      return !(first.offset + first.size <= second.offset || second.offset + second.size <= first.offset);
    if (one === undefined || other === undefined) return this.isReachable(one ?? other, statement);
    // An index may run past the guessed end of a global.
    return one.role === "global" && other.role === "global" && !(staysInside(first) && staysInside(second));
  }

  private isReachable(variable: Variable | undefined, statement: Statement): boolean {
    if (variable === undefined) return true;
    if (isRegister(variable)) return false;
    if (!(variable instanceof Local)) return true;
    return (this.escapes.get(variable) ?? Number.POSITIVE_INFINITY) <= this.order.startOf(statement);
  }

  private noteEscapes(expression: Expression, statement: Statement): void {
    if (expression.kind === "variable" || expression.kind === "integer") return;
    const taken =
      expression.kind === "unary" || expression.kind === "conversion" ? placeAt(expression) : undefined;
    const local = taken && touchOf(taken, false).variable;
    if (local instanceof Local && !this.escapes.has(local))
      this.escapes.set(local, this.order.earliestAfter(statement));
    const isBlockMove = expression.kind === "call" && expression.type.size === 0 && blockTouches(expression);
    for (const input of inputsOf(expression)) {
      const moved = isBlockMove ? placeAt(input) : undefined;
      if (moved === undefined) this.noteEscapes(input, statement);
      else for (const part of locatorsOf(moved)) this.noteEscapes(part, statement);
    }
  }
}

function staysInside({ variable, offset, size }: Touch): boolean {
  return offset >= 0 && offset + size <= (variable?.type.size ?? 0);
}
