/** Spells values as C expressions. Each has its value's size, in whichever type comes naturally. */

import {
  asInteger,
  bitCast,
  convert,
  convertNumber,
  extend,
  integer,
  truncate,
} from "../../c/tree/conversions.ts";
import { binary, compare, float, logical, not, unary } from "../../c/tree/expressions.ts";
import type { ArithmeticOperator, ComparisonOperator, Expression } from "../../c/tree/nodes.ts";
import {
  BOOL,
  type CType,
  I32,
  integerType,
  isInteger,
  isPointer,
  isSigned,
  LONG_DOUBLE,
  qualified,
  U8,
  U128,
  VOLATILE,
} from "../../c/tree/types.ts";
import { floatToNumber, isNaNBits, numberToFloat } from "../../ir/float.ts";
import { isAddressLeaf, isComparison, isSignedComparison, Op } from "../../ir/opcodes.ts";
import { F80, BOOL as IR_BOOL, type IRType } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { ExpressionOrigins } from "../access/origins.ts";
import type { Anchor, Environment } from "../environment.ts";
import type { TypeInference } from "../values/inference.ts";
import { defaultType, plainType } from "../values/machine-types.ts";
import { accessAt, displaced, resized } from "./bits.ts";
import { asRange, either } from "./choices.ts";
import { spellFloatBits } from "./float-bits.ts";
import { spellOperation } from "./operations.ts";

/** What spelling a value needs from the rest of the function. */
export interface ValueScope {
  readonly environment: Environment;
  readonly types: TypeInference;
  readonly origins: ExpressionOrigins | undefined;
  /** What a parameter, or an instruction that is not inline, is read as. */
  held(value: Value): Expression | undefined;
  anchor(leaf: Value): Anchor;
  /** A call, an intrinsic or one of their results. */
  called(value: Value): Expression;
}

const ARITHMETIC = new Map<Op, ArithmeticOperator>([
  [Op.Add, "+"],
  [Op.Sub, "-"],
  [Op.Mul, "*"],
  [Op.And, "&"],
  [Op.Or, "|"],
  [Op.Xor, "^"],
]);

const UNDEF = "UNDEF";
const ORDERINGS: readonly ComparisonOperator[] = ["==", "!=", "<", "<=", ">", ">=", "<", "<=", ">", ">="];
const FLOAT_OPERATORS: readonly ArithmeticOperator[] = ["+", "-", "*", "/"];

export class ExpressionBuilder {
  constructor(private readonly scope: ValueScope) {}

  /** A value where it is used. */
  use(value: Value): Expression {
    const held = this.scope.held(value);
    return held === undefined ? this.define(value) : this.traced(held, value);
  }

  /** The computation of a value. */
  define(value: Value): Expression {
    return this.traced(this.spell(value), value);
  }

  /** The expression to use for one that spells `value`. */
  traced(expression: Expression, value: Value): Expression {
    return this.scope.origins?.trace?.note(expression, value) ?? expression;
  }

  private spell(value: Value): Expression {
    const { op, operands, type } = value;
    if (op === Op.Const) return constant(value);
    if (isAddressLeaf(op)) return this.scope.anchor(value).alone ?? this.base(value);
    const [first, second] = operands;
    if (isComparison(op)) return this.comparison(op, first, second);
    if (op >= Op.FEq && op <= Op.FGe)
      return compare(ORDERINGS[op - Op.FEq], this.use(first), this.use(second));
    if (op >= Op.FAdd && op <= Op.FDiv)
      return binary(FLOAT_OPERATORS[op - Op.FAdd], this.use(first), this.use(second));
    if (op >= Op.ZExt && op <= Op.FConvert) return this.conversion(value);
    const operator = ARITHMETIC.get(op);
    if (operator !== undefined)
      return type === IR_BOOL ? this.logic(value) : this.arithmetic(operator, first, second);
    switch (op) {
      case Op.Undef:
        return unspecified(defaultType(type));
      case Op.Load:
        return this.access(value, this.scope.types.typeOf(value));
      case Op.UDiv:
      case Op.URem:
      case Op.SDiv:
      case Op.SRem: {
        const signed = op === Op.SDiv || op === Op.SRem;
        return binary(
          op === Op.UDiv || op === Op.SDiv ? "/" : "%",
          this.signed(first, signed),
          this.signed(second, signed),
        );
      }
      case Op.Shl:
        return binary("<<", this.number(first), this.count(second));
      case Op.LShr:
      case Op.AShr:
        if (op === Op.LShr && second.is(type.bits - 1) && type.size === 4)
          return convert(compare("<", this.signed(first, true), zero(defaultType(type))), defaultType(type));
        return binary(">>", this.signed(first, op === Op.AShr), this.count(second));
      case Op.UMulHigh:
      case Op.SMulHigh:
        return this.highProduct(first, second, op === Op.SMulHigh);
      case Op.Concat: {
        const wide = integerType(type.size, false);
        const high = binary("<<", extend(this.signed(first, false), wide), integer(first.type.bits, U8));
        return binary("|", high, extend(this.signed(second, false), wide));
      }
      case Op.Neg:
        return unary("-", this.number(first));
      case Op.FNeg:
        return unary("-", this.use(first));
      case Op.Not:
        return type === IR_BOOL ? not(this.use(first)) : unary("~", this.number(first));
      case Op.Select:
        return either(this.use(first), this.use(second), this.use(operands[2]));
      case Op.Call:
      case Op.Intrinsic:
      case Op.Result:
        return this.scope.called(value);
      default: {
        const spelled = operands.map((operand) => this.use(operand));
        const operation = spellOperation(value, spelled, this.scope.environment);
        if (operation.kind === "call" && operation.operands.length > 0)
          this.scope.origins?.noteAddress(operation.operands[0], value);
        return operation;
      }
    }
  }

  /** The memory that a load or a store touches. */
  access(instruction: Value, type: CType): Expression {
    const stored = type.resolved === BOOL ? U8 : type;
    const place = accessAt(
      this.base(instruction.operands[0]),
      instruction.isVolatile ? qualified(stored, VOLATILE) : stored,
    );
    this.scope.origins?.noteAccess(place, instruction);
    return this.traced(place, instruction);
  }

  /** A value that an offset may be added to. */
  private base(value: Value): Expression {
    if (!isAddressLeaf(value.op)) return this.use(value);
    const { pointer, offset } = this.scope.anchor(value);
    return displaced(pointer, offset);
  }

  private number(value: Value): Expression {
    const expression = this.base(value);
    return isInteger(expression.type) ? expression : asInteger(expression, false);
  }

  private signed(value: Value, signed: boolean): Expression {
    return asInteger(this.use(value), signed);
  }

  /** A count is below the width, so it is the same number before it was narrowed or extended. */
  private count(value: Value): Expression {
    const count = this.number(value);
    return count.kind === "conversion" && count.conversion === "extend" ? count.operand : count;
  }

  private arithmetic(operator: ArithmeticOperator, first: Value, second: Value): Expression {
    const left = this.number(first);
    const right = this.number(second);
    if (left.kind === "integer") return binary(operator, integer(left.value, right.type), right);
    return binary(
      operator,
      left,
      right.kind === "integer" ? integer(right.value, plainOf(left.type)) : right,
    );
  }

  private logic({ op, operands: [first, second] }: Value): Expression {
    const [left, right] = [this.use(first), this.use(second)];
    return op === Op.Xor ? compare("!=", left, right) : logical(op === Op.And ? "&&" : "||", left, right);
  }

  private comparison(op: Op, first: Value, second: Value): Expression {
    const operator = ORDERINGS[op - Op.Eq];
    const isRangeCheck =
      op >= Op.ULt && op <= Op.UGe && first.op === Op.Add && this.scope.held(first) === undefined;
    let left = this.use(first);
    let right = this.use(second);
    const range = isRangeCheck ? asRange(operator, left, right) : undefined;
    if (range !== undefined) return range;
    if (op !== Op.Eq && op !== Op.Ne) {
      const signed = isSignedComparison(op);
      if (signed || !isPointer(left.type)) left = asInteger(left, signed);
      if (signed || !isPointer(right.type)) right = asInteger(right, signed);
    }
    return compare(operator, left, right.kind === "integer" ? integer(right.value, left.type) : right);
  }

  private highProduct(first: Value, second: Value, signed: boolean): Expression {
    const { size, bits } = first.type;
    const wide = integerType(size * 2, signed);
    const product = binary(
      "*",
      extend(this.signed(first, signed), wide),
      extend(this.signed(second, signed), wide),
    );
    return truncate(binary(">>", product, integer(bits, U8)), integerType(size, signed));
  }

  private conversion(value: Value): Expression {
    const { op, type } = value;
    const [source] = value.operands;
    switch (op) {
      case Op.ZExt:
      case Op.SExt:
        return convert(
          this.signed(source, op === Op.SExt),
          plainType(type, op === Op.SExt || type.size === 4),
        );
      case Op.Trunc: {
        const wanted = this.scope.types.typeOf(value);
        return resized(
          this.number(source),
          wanted.resolved.kind === "integer" && wanted.resolved !== BOOL ? wanted : defaultType(type),
        );
      }
      case Op.BitCast:
        return (
          spellFloatBits(value, this.scope, (operand) => this.use(operand)) ??
          bitCast(this.use(source), plainType(type, false))
        );
      case Op.SToF:
      case Op.UToF:
        return convertNumber(this.signed(source, op === Op.SToF), defaultType(type));
      default:
        return convertNumber(this.use(source), plainType(type, op !== Op.FToUClamped));
    }
  }
}

/** The type for a constant beside a value in arithmetic, where it is no character or enum constant. */
function plainOf(type: CType): CType {
  return type.resolved.kind === "enum" ? type : integerType(type.size, isSigned(type));
}

/** A value with no bit set, of a scalar type. */
function zero(type: CType): Expression {
  return type.resolved.kind === "float" ? float(0, type) : integer(0, type);
}

/** Stands where C needs a scalar and the code gives none. */
export function unspecified(type: CType): Expression {
  const name = unspecifiedWhole(I32);
  return type.resolved.kind === "float" ? convertNumber(name, type) : convert(name, type);
}

/** The same for a named argument or a result, which C converts to any scalar type by itself. */
export function unspecifiedWhole(type: CType): Expression {
  const { resolved } = type;
  const isVector = resolved.kind === "float" && /^vector\d+_t$/.test(resolved.name);
  return { kind: "verbatim", type, text: isVector ? `(${resolved.name}){ ${UNDEF} }` : UNDEF };
}

export function isUnspecified(expression: Expression): boolean {
  if (expression.kind === "conversion") return isUnspecified(expression.operand);
  return expression.kind === "verbatim" && expression.text === UNDEF;
}

function constant(value: Value): Expression {
  const { type } = value;
  if (type.isFloat) return floatConstant(type, value.bits);
  return integer(value.isSmallConstant ? value.imm : value.bits, defaultType(type));
}

function floatConstant(type: IRType, bits: bigint): Expression {
  const number = floatToNumber(type, bits);
  if (!isNaNBits(type, bits) && numberToFloat(type, number) === bits) return float(number, defaultType(type));
  if (type !== F80 || !Number.isFinite(number) || number === 0)
    return bitCast(integer(bits, type === F80 ? U128 : integerType(type.size, false)), defaultType(type));
  const exponent = Number((bits >> 64n) & 0x7fffn) - 16383 - 63;
  const text = `0x${BigInt.asUintN(64, bits).toString(16)}p${exponent}L`;
  const magnitude: Expression = { kind: "verbatim", type: LONG_DOUBLE, text };
  return number < 0 ? unary("-", magnitude) : magnitude;
}
