/** Constructors of expressions. Each checks its typing rule, and throws on a bug of ours. */
import { convert, decay, illTyped, pointerSizeOf, resizePointer } from "./conversions.ts";
import type { ArithmeticOperator, Call, ComparisonOperator, Expression, Variable } from "./nodes.ts";
import {
  BOOL,
  CHAR,
  type CType,
  integerType,
  isFloat,
  isInteger,
  isScalar,
  isSigned,
  isValueType,
  pointeeOf,
  pointerTo,
  qualified,
  qualifiersOf,
  type RecordField,
  sameType,
  U8,
  unqualified,
} from "./types.ts";
import { rebuiltFrom } from "./walk.ts";

/** `value` must be exact in `type`. For a NaN whose payload matters, bit-cast an integer instead. */
export function float(value: number, type: CType): Expression {
  if (!isFloat(type)) throw illTyped("a floating literal", type);
  return { kind: "float", type, value };
}

/** A `char *` to these bytes (latin1, without the final zero). */
export function string(bytes: string, pointerSize: number, char = CHAR, isAlsoWide = false): Expression {
  return { kind: "string", type: pointerTo(char, pointerSize), bytes, isAlsoWide };
}

export function reference(variable: Variable): Expression {
  return { kind: "variable", type: variable.type, variable };
}

function isLvalue(expression: Expression): boolean {
  switch (expression.kind) {
    case "variable":
    case "subscript":
      return true;
    case "member":
      return isLvalue(expression.record);
    default:
      return expression.kind === "unary" && expression.operator === "*";
  }
}

/** The type that arithmetic on a value gives: an enum or a `bool` stops being one. */
function arithmeticType(type: CType): CType {
  const { resolved } = type;
  if (resolved.kind === "enum") return resolved.underlying;
  return resolved === BOOL ? U8 : unqualified(type);
}

/** `-` on integers and floats, `~` on integers. */
export function unary(operator: "-" | "~", operand: Expression): Expression {
  if (!isInteger(operand.type) && !(operator === "-" && isFloat(operand.type)))
    throw illTyped(operator, operand.type);
  return { kind: "unary", type: arithmeticType(operand.type), operator, operand };
}

/**
 * An operation in the left operand's type, on integers of one size or floats of one type. `/` and `%`
 * need one signedness too. `>>` is arithmetic if the left is signed. A shift's count is any integer, and
 * must be less than the width, or than 32 for narrower types.
 */
export function binary(operator: ArithmeticOperator, left: Expression, right: Expression): Expression {
  if (!isLegalArithmetic(operator, left.type, right.type)) throw illTyped(operator, left.type, right.type);
  return { kind: "binary", type: arithmeticType(left.type), operator, left, right };
}

function isLegalArithmetic(operator: ArithmeticOperator, left: CType, right: CType): boolean {
  if (isFloat(left)) return sameType(left, right) && "+-*/".includes(operator);
  if (!isInteger(left) || !isInteger(right)) return false;
  if (operator === "<<" || operator === ">>") return true;
  if (left.size !== right.size) return false;
  return (operator !== "/" && operator !== "%") || isSigned(left) === isSigned(right);
}

/**
 * A `bool`, from floats of one type, or integers and pointers of one size. An ordering needs one
 * signedness; pointers are unsigned.
 */
export function compare(operator: ComparisonOperator, left: Expression, right: Expression): Expression {
  const [a, b] = [left.type, right.type];
  const isLegal = isFloat(a)
    ? sameType(a, b)
    : isScalar(a) &&
      isScalar(b) &&
      a.size === b.size &&
      (operator === "==" || operator === "!=" || isSigned(a) === isSigned(b));
  if (!isLegal) throw illTyped(operator, a, b);
  return { kind: "binary", type: BOOL, operator, left, right };
}

export function logical(operator: "&&" | "||", left: Expression, right: Expression): Expression {
  if (!isScalar(left.type) || !isScalar(right.type)) throw illTyped(operator, left.type, right.type);
  return { kind: "binary", type: BOOL, operator, left, right };
}

const OPPOSITES: Partial<Record<string, ComparisonOperator>> = {
  "==": "!=",
  "!=": "==",
  "<": ">=",
  ">=": "<",
  ">": "<=",
  "<=": ">",
};

/** The opposite of a condition, as a `bool`. Comparisons flip, and `&&` and `||` follow De Morgan. */
export function not(condition: Expression): Expression {
  return rebuiltFrom(condition, oppositeOf(condition));
}

function oppositeOf(condition: Expression): Expression {
  if (!isScalar(condition.type)) throw illTyped("!", condition.type);
  if (condition.kind === "unary" && condition.operator === "!" && condition.operand.type === BOOL)
    return condition.operand;
  if (condition.kind === "binary") {
    const { operator, left, right } = condition;
    if (operator === ",") return comma(left, not(right));
    if (operator === "&&") return logical("||", not(left), not(right));
    if (operator === "||") return logical("&&", not(left), not(right));
    const opposite = OPPOSITES[operator];
    // With a NaN, an ordering and its opposite are both false.
    if (opposite !== undefined && (!isFloat(left.type) || operator === "==" || operator === "!="))
      return compare(opposite, left, right);
  }
  return { kind: "unary", type: BOOL, operator: "!", operand: condition };
}

/** The arms have one size; the result has the first one's type. */
export function conditional(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const type = unqualified(whenTrue.type);
  if (!isScalar(condition.type) || type.size !== whenFalse.type.size)
    throw illTyped("?:", condition.type, type, whenFalse.type);
  return { kind: "conditional", type, condition, whenTrue, whenFalse: convert(whenFalse, type) };
}

export function comma(left: Expression, right: Expression): Expression {
  return { kind: "binary", type: right.type, operator: ",", left, right };
}

/** Stores `value`, converted as by `convert`. A `const` target is written all the same. */
export function assign(target: Expression, value: Expression): Expression {
  if (!isLvalue(target) || !isValueType(target.type)) throw illTyped("an assignment", target.type);
  const type = unqualified(target.type);
  return { kind: "binary", type, operator: "=", left: target, right: convert(value, type) };
}

/** `target++` or `target--`, for its old value. As a statement, a plain assignment prints so already. */
export function postfix(operator: "++" | "--", target: Expression): Expression {
  if (!isLvalue(target) || !isScalar(target.type)) throw illTyped(operator, target.type);
  return { kind: "unary", type: unqualified(target.type), operator, operand: target };
}

function usablePointer(pointer: Expression): Expression {
  if (!isValueType(pointer.type)) return decay(pointer);
  const { resolved } = pointer.type;
  const isForeign = resolved.kind === "pointer" && resolved.size !== resolved.nativeSize;
  return isForeign ? resizePointer(pointer, resolved.nativeSize) : pointer;
}

/** `*pointer`; `*&x` is `x`. */
export function dereference(pointer: Expression): Expression {
  if (pointer.kind === "unary" && pointer.operator === "&") return pointer.operand;
  const operand = usablePointer(pointer);
  const type = pointeeOf(operand.type);
  if (type === undefined || type.resolved.kind === "void") throw illTyped("a dereference", pointer.type);
  return { kind: "unary", type, operator: "*", operand };
}

/** `&target`; `&*p` is `p`. */
export function addressOf(target: Expression): Expression {
  if (target.kind === "unary" && target.operator === "*") return target.operand;
  if (target.type.resolved.kind === "function") return decay(target);
  if (!isLvalue(target) || (target.kind === "member" && target.field.bitSize > 0))
    throw illTyped("the address", target.type);
  return {
    kind: "unary",
    type: pointerTo(target.type, pointerSizeOf(target)),
    operator: "&",
    operand: target,
  };
}

export function member(record: Expression, field: RecordField): Expression {
  if (record.type.resolved.kind !== "record") throw illTyped("a member", record.type);
  return { kind: "member", type: qualified(field.type, qualifiersOf(record.type)), record, field };
}

function elementStepped(pointer: Expression, index: Expression): CType {
  const element = pointeeOf(pointer.type);
  if (element === undefined || element.size === 0 || !isInteger(index.type))
    throw illTyped("pointer arithmetic", pointer.type, index.type);
  return element;
}

/** `base[index]`, on a pointer or an array. The index is any integer. */
export function subscript(base: Expression, index: Expression): Expression {
  const pointer = usablePointer(base);
  return { kind: "subscript", type: elementStepped(pointer, index), pointer, index };
}

/** `base + index` or `base - index`, in elements. */
export function stepPointer(operator: "+" | "-", base: Expression, index: Expression): Expression {
  const left = usablePointer(base);
  elementStepped(left, index);
  return { kind: "binary", type: unqualified(left.type), operator, left, right: index };
}

/** `end - start`, in elements, of which there must be a whole number between the two. */
export function pointerDifference(end: Expression, start: Expression): Expression {
  const [left, right] = [usablePointer(end), usablePointer(start)];
  const [a, b] = [pointeeOf(left.type), pointeeOf(right.type)];
  if (a === undefined || b === undefined || a.size === 0 || !sameType(a, b))
    throw illTyped("-", end.type, start.type);
  return { kind: "binary", type: integerType(left.type.size, true), operator: "-", left, right };
}

/** Calls a function or a pointer to one. Operands are converted to the parameters' types by `convert`. */
export function call(target: Expression, operands: readonly Expression[]): Call {
  const callee = usablePointer(target);
  const prototype = pointeeOf(callee.type)?.resolved;
  if (prototype?.kind !== "function") throw illTyped("a call", target.type);
  const { parameters, isVariadic, result } = prototype;
  if (isVariadic ? operands.length < parameters.length : operands.length !== parameters.length)
    throw illTyped(`a call with ${operands.length} operands`, prototype);
  const converted = operands.map((operand, position) =>
    position < parameters.length ? convert(operand, parameters[position]) : operand,
  );
  return { kind: "call", type: unqualified(result), callee, operands: converted };
}

/** A struct from one value for each of its fields, converted as by `convert`. */
export function compound(type: CType, operands: readonly Expression[]): Expression {
  const record = type.resolved;
  if (record.kind !== "record" || record.fields.length !== operands.length)
    throw illTyped("a compound literal", type);
  const converted = operands.map((operand, position) => convert(operand, record.fields[position].type));
  return { kind: "compound", type, operands: converted };
}
