/** Integer constant expressions, with C's types and conversions. */
import type { DataModel } from "../../abi/data-model.ts";
import type { HeaderSource } from "./source.ts";
import { childOf, DeclarationError, type SyntaxNode } from "./syntax.ts";

export interface IntegerFormat {
  readonly size: number;
  readonly signed: boolean;
  readonly isBool?: boolean;
}

export interface Constant extends IntegerFormat {
  readonly value: bigint;
}

/** What an expression can refer to. */
export interface ConstantScope {
  readonly source: HeaderSource;
  readonly dataModel: DataModel;
  /** The value of an enum constant. */
  constant(name: SyntaxNode): bigint;
  /** The type that a type descriptor, or an identifier that the grammar took for a value, stands for. */
  measure(type: SyntaxNode): { size: number; alignment: number; integer: IntegerFormat | undefined };
  isTypeName(name: string): boolean;
}

const INT: IntegerFormat = { size: 4, signed: true };
const CHARACTERS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 };

function wrap(value: bigint, { size, signed }: IntegerFormat): Constant {
  return { value: signed ? BigInt.asIntN(size * 8, value) : BigInt.asUintN(size * 8, value), size, signed };
}

const promote = (constant: Constant): Constant => (constant.size < 4 ? wrap(constant.value, INT) : constant);
const truth = (holds: boolean): Constant => wrap(holds ? 1n : 0n, INT);

function common(a: IntegerFormat, b: IntegerFormat): IntegerFormat {
  return a.size === b.size ? { size: a.size, signed: a.signed && b.signed } : a.size > b.size ? a : b;
}

/** In the first type that holds it, of those from `leastSize` up with an allowed signedness. */
function fitted(value: bigint, leastSize: number, signs: readonly boolean[]): Constant | undefined {
  const kinds = [4, 8].flatMap((size) => (size < leastSize ? [] : signs.map((signed) => ({ size, signed }))));
  return [...kinds, { size: 8, signed: false }]
    .map((kind) => wrap(value, kind))
    .find((fit) => fit.value === value);
}

function number(node: SyntaxNode, { source, dataModel }: ConstantScope): Constant {
  const text = source.textOf(node);
  const [, sign, digits, suffix] =
    /^([-+]?)(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)([ul]{0,3})$/.exec(
      text.toLowerCase().replaceAll("'", ""),
    ) ?? [];
  if (digits === undefined) throw new DeclarationError(node, `${text} is not an integer`);
  const signs = suffix.includes("u") ? [false] : digits[0] === "0" ? [true, false] : [true];
  const size = suffix.includes("ll") ? 8 : suffix.includes("l") ? dataModel.longSize : 4;
  const constant = fitted(BigInt(digits.replace(/^0(?=\d)/, "0o")), size, signs);
  if (constant === undefined) throw new DeclarationError(node, `${text} does not fit in 64 bits`);
  return sign === "-" ? wrap(-constant.value, constant) : constant;
}

function character(literal: string, { isCharSigned }: DataModel): Constant {
  const parts = literal.slice(literal.indexOf("'") + 1, -1).match(/\\x[\da-f]+|\\[0-7]{1,3}|\\?./gis) ?? [];
  const codes = parts.map((part) => {
    if (part[0] !== "\\") return part.charCodeAt(0);
    if (/^\\[x0-7]/.test(part)) return Number.parseInt(part.replace(/^\\x?/, ""), part[1] === "x" ? 16 : 8);
    return CHARACTERS[part[1]] ?? part.charCodeAt(1);
  });
  const value = codes.reduce((sum, code) => (sum << 8n) | BigInt(code), 0n);
  return wrap(
    isCharSigned && codes.length === 1 && literal[0] === "'" ? BigInt.asIntN(8, value) : value,
    INT,
  );
}

const OPERATIONS: Readonly<Record<string, (a: bigint, b: bigint) => bigint | boolean>> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
};

function binary(node: SyntaxNode, scope: ConstantScope): Constant {
  const [left, { type: operator }, right] = node.children;
  const cast = castType(left, scope);
  if (cast !== undefined && (operator === "-" || operator === "+")) {
    const { value } = evaluate(right, scope);
    return castTo(cast, operator === "-" ? -value : value, scope);
  }
  const a = promote(evaluate(left, scope));
  if (operator === "&&") return truth(a.value !== 0n && evaluate(right, scope).value !== 0n);
  if (operator === "||") return truth(a.value !== 0n || evaluate(right, scope).value !== 0n);
  const b = promote(evaluate(right, scope));
  if (operator === "<<" || operator === ">>") {
    if (b.value < 0n || b.value >= a.size * 8)
      throw new DeclarationError(node, `cannot shift ${a.size * 8} bits by ${b.value}`);
    return wrap(operator === "<<" ? a.value << b.value : a.value >> b.value, a);
  }
  if ((operator === "/" || operator === "%") && b.value === 0n)
    throw new DeclarationError(node, "division by zero");
  const kind = common(a, b);
  const result = OPERATIONS[operator](wrap(a.value, kind).value, wrap(b.value, kind).value);
  return typeof result === "boolean" ? truth(result) : wrap(result, kind);
}

/** The name in `(name)`, if it is a type's: the grammar cannot tell such a cast from a value. */
function castType(node: SyntaxNode, scope: ConstantScope): SyntaxNode | undefined {
  const inner = node.type === "parenthesized_expression" ? node.children[0] : undefined;
  return inner?.type === "identifier" && scope.isTypeName(scope.source.textOf(inner)) ? inner : undefined;
}

function castTo(type: SyntaxNode, value: bigint, scope: ConstantScope): Constant {
  const { integer } = scope.measure(type);
  if (integer === undefined)
    throw new DeclarationError(type, "a constant can be cast only to an integer type");
  return wrap(integer.isBool ? BigInt(value !== 0n) : value, integer);
}

/** The arm of `?:` that is not taken may divide by zero, or shift too far. */
function kindOfUnevaluated(node: SyntaxNode, scope: ConstantScope): IntegerFormat {
  try {
    return promote(evaluate(node, scope));
  } catch (error) {
    if (error instanceof DeclarationError) return INT;
    throw error;
  }
}

export function evaluate(node: SyntaxNode, scope: ConstantScope): Constant {
  const [first, second, third] = node.children;
  const sizeKind = { size: scope.dataModel.pointerSize, signed: false };
  switch (node.type) {
    case "number_literal":
      return number(node, scope);
    case "char_literal":
      return character(scope.source.textOf(node), scope.dataModel);
    case "true":
    case "false": {
      // The grammar takes TRUE and FALSE for these too, though a header may define them as it likes.
      const isKeyword = scope.source.textOf(node) === node.type;
      return isKeyword ? truth(node.type === "true") : wrap(scope.constant(node), INT);
    }
    case "identifier": {
      const value = scope.constant(node);
      return fitted(value, 4, [true, false]) ?? wrap(value, INT);
    }
    case "parenthesized_expression":
      return evaluate(first, scope);
    case "binary_expression":
      return binary(node, scope);
    case "unary_expression": {
      const operand = promote(evaluate(second, scope));
      if (first.type === "!") return truth(operand.value === 0n);
      return wrap(
        first.type === "-" ? -operand.value : first.type === "~" ? ~operand.value : operand.value,
        operand,
      );
    }
    case "conditional_expression": {
      const arms = third ? [second, third] : [first, second];
      if (evaluate(first, scope).value === 0n) arms.reverse();
      const chosen = promote(evaluate(arms[0], scope));
      return wrap(chosen.value, common(chosen, kindOfUnevaluated(arms[1], scope)));
    }
    case "cast_expression":
      return castTo(first, evaluate(second, scope).value, scope);
    case "call_expression": {
      const type = castType(first, scope);
      if (type !== undefined && second.children.length === 1)
        return castTo(type, evaluate(second.children[0], scope).value, scope);
      break;
    }
    case "sizeof_expression": {
      const type = childOf(node, "type") ?? castType(first, scope);
      return wrap(BigInt((type ? scope.measure(type) : evaluate(first, scope)).size), sizeKind);
    }
    case "alignof_expression":
      return wrap(BigInt(scope.measure(first).alignment), sizeKind);
  }
  throw new DeclarationError(node, `"${scope.source.textOf(node).slice(0, 40)}" is not an integer constant`);
}
