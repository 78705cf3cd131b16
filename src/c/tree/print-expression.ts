/** Prints expressions. printed.ts states the invariant that every result keeps. */

import type { DataModel } from "../../abi/data-model.ts";
import { mayLeaveArray } from "./bounds.ts";
import { Casts } from "./casts.ts";
import { integer, withoutBitCast } from "./conversions.ts";
import { stepPointer } from "./expressions.ts";
import {
  type LiteralStyle,
  printFloat,
  printNamed,
  printNumber,
  printSpelling,
  quoteBytes,
  quoteUnits,
} from "./literals.ts";
import type { Mark } from "./markup.ts";
import type {
  Binary,
  Call,
  Conversion,
  Expression,
  IntegerLiteral,
  Member,
  Unary,
  Variable,
} from "./nodes.ts";
import { printNegation } from "./print-arithmetic.ts";
import { printChoice, printOperation, printTest } from "./print-operators.ts";
import { infix, Precedence, Printed, prefixed } from "./printed.ts";
import { spellType } from "./spelling.ts";
import {
  BOOL,
  CONST,
  type CType,
  elementOf,
  I32,
  integerType,
  isFloat,
  isInteger,
  isNativePointer,
  isPointer,
  isScalar,
  isSigned,
  pointeeOf,
  qualified,
  qualifiersOf,
  sameType,
  unqualified,
  VOID,
  VOLATILE,
} from "./types.ts";
import { isSamePure } from "./walk.ts";

export class ExpressionPrinter {
  readonly casts: Casts;
  /** Whether it has printed an index that may pass its array's guessed end. */
  mayPassBounds = false;

  constructor(
    private readonly mark: Mark,
    dataModel: DataModel,
    private readonly isInPlace = false,
  ) {
    this.casts = new Casts(mark, dataModel);
  }

  name({ role, name, identity }: Variable): string {
    return this.mark(role === "parameter" ? "local" : role === "helper" ? "function" : role, name, identity);
  }

  /** For its effects alone. */
  effect(expression: Expression): string {
    if (expression.kind !== "binary") return this.print(expression).text;
    if (expression.operator === ",")
      return `${this.effect(expression.left)}, ${this.effect(expression.right)}`;
    return (expression.operator === "=" ? this.assignment(expression, true) : this.print(expression)).text;
  }

  /** As the value given to something of this type. */
  assigned(expression: Expression, type: CType): Printed {
    const value =
      expression.kind === "integer" ? this.constant(expression, "number", type) : this.print(expression);
    return this.casts.assignable(value, type);
  }

  /** As something tested for zero. */
  condition(expression: Expression): Printed {
    if (expression.kind === "integer") return this.constant(expression, "exact", I32);
    const value = this.print(expression);
    return value.truth ?? this.casts.testable(value, expression.type.size);
  }

  exact(expression: Expression): Printed {
    if (expression.kind === "integer" && !isPointer(expression.type))
      return this.casts.exact(this.constant(expression, "exact", I32), expression.type);
    return this.casts.exact(this.print(expression), expression.type);
  }

  /** A literal, by name if it stands beside a value of an enum, `char` or pointer type. */
  constant({ value, type, spelling }: IntegerLiteral, style: LiteralStyle, beside: CType): Printed {
    if (spelling && (style !== "exact" || spelling.value === value))
      return printSpelling(spelling, this.casts.pointerTo(VOID), this.mark);
    if (value === 0n && isNativePointer(beside))
      return new Printed(this.mark("literal", "NULL"), Precedence.postfix, this.casts.pointerTo(VOID));
    const seen = isInteger(beside) && beside.size === type.size ? integer(value, beside).value : value;
    const named = printNamed(seen, beside, this.mark);
    const spelled = named?.literal ?? value;
    const isRight =
      style === "exact" ? spelled === value : BigInt.asIntN(type.size * 8, spelled - value) === 0n;
    return (isRight && named) || printNumber(value, type.size, style, this.mark);
  }

  print(expression: Expression): Printed {
    const { type } = expression;
    switch (expression.kind) {
      case "integer":
        return this.constant(expression, "number", type);
      case "float": {
        const literal = printFloat(expression.value, type, this.mark);
        return sameType(literal.type, type) ? literal : this.numeric(literal, type);
      }
      case "string": {
        const quote = pointeeOf(type)?.size === 1 ? quoteBytes : quoteUnits;
        return new Printed(this.mark("literal", quote(expression.bytes)), Precedence.postfix, type);
      }
      case "variable":
        return lvalue(this.name(expression.variable), Precedence.postfix, type, expression);
      case "verbatim":
        return new Printed(expression.text, Precedence.postfix, type);
      case "type":
        return new Printed(spellType(type, this.casts.spelling), Precedence.postfix, VOID);
      case "conversion":
        return this.conversion(expression);
      case "unary":
        return this.unary(expression);
      case "binary":
        return this.binary(expression);
      case "conditional":
        return printChoice(this, expression);
      case "member":
        return this.member(expression);
      case "subscript": {
        const pointer = this.pointer(expression.pointer);
        const row = pointer.at(Precedence.postfix);
        const mayLeave = mayLeaveArray(expression, this.isInPlace);
        const hidesBounds = mayLeave && this.isInPlace;
        this.mayPassBounds ||= mayLeave && !hidesBounds;
        const text = `${hidesBounds ? `(&${row}[0])` : row}[${this.index(expression.index).text}]`;
        return lvalue(text, Precedence.postfix, pointeeOf(pointer.type) ?? type, expression);
      }
      case "call":
        return this.call(expression);
      case "compound": {
        const values = expression.operands.map((operand) => this.assigned(operand, operand.type));
        const text = `(${spellType(type, this.casts.spelling)}){ ${listOf(values)} }`;
        return new Printed(text, Precedence.postfix, type);
      }
    }
  }

  pointer(expression: Expression): Printed {
    const value =
      expression.kind === "integer" ? this.constant(expression, "mask", I32) : this.print(expression);
    return this.casts.pointer(value, expression.type);
  }

  index(index: Expression): Printed {
    if (index.type.size !== this.casts.word.size) return this.exact(index);
    return this.casts.integral(this.print(index));
  }

  private numeric(operand: Printed, type: CType): Printed {
    const printed = this.casts.cast(operand, type);
    printed.uncast = operand;
    return printed;
  }

  private conversion({ conversion, operand, type }: Conversion): Printed {
    switch (conversion) {
      case "decay": {
        const { text, precedence, type: decayed } = this.print(operand);
        return new Printed(text, precedence, this.casts.pointerTo(elementOf(decayed) ?? decayed));
      }
      case "numeric":
        return this.numeric(isFloat(operand.type) ? this.print(operand) : this.exact(operand), type);
      case "bitCast":
        if (isScalar(type) && isScalar(operand.type)) return this.print(operand);
        return this.casts.bitCast(this.print(operand), operand.type, type);
      default:
        return type.size > operand.type.size ? this.exact(operand) : this.casts.integral(this.print(operand));
    }
  }

  private unary(expression: Unary): Printed {
    const { operator, operand, type } = expression;
    switch (operator) {
      case "!":
        return prefixed("!", this.condition(operand), BOOL);
      case "*": {
        const once = this.isInPlace ? this.once(expression) : undefined;
        if (once !== undefined) return once;
        const plain = this.pointer(operand);
        const losesVolatile = qualifiersOf(type) & ~qualifiersOf(pointeeOf(plain.type) ?? type) & VOLATILE;
        const pointer = losesVolatile ? this.casts.cast(plain, operand.type) : plain;
        const text = `*${pointer.at(Precedence.prefix)}`;
        return lvalue(text, Precedence.prefix, pointeeOf(pointer.type) ?? type, expression);
      }
      case "&": {
        if (operand.kind === "subscript" && mayLeaveArray(operand, this.isInPlace))
          return this.print(stepPointer("+", operand.pointer, operand.index));
        const target = this.print(operand);
        return prefixed("&", target, this.casts.pointerTo(target.type));
      }
      case "++":
      case "--":
        return new Printed(
          this.writable(operand).at(Precedence.postfix) + operator,
          Precedence.postfix,
          type,
        );
      default:
        if (isFloat(type)) return prefixed(operator, this.print(operand), type);
        return printNegation(this.casts, operator, this.print(operand), type);
    }
  }

  /** `*(volatile int *)&p->count` as `osteon_once(p->count)`, for output in which most accesses may be volatile. */
  private once(access: Unary): Printed | undefined {
    const pointer = withoutBitCast(access.operand);
    if (!(qualifiersOf(access.type) & VOLATILE) || pointer.kind !== "unary" || pointer.operator !== "&")
      return undefined;
    const { operand: place } = pointer;
    if (!sameType(place.type, access.type) || qualifiersOf(place.type) & CONST) return undefined;
    const text = `${this.mark("keyword", "osteon_once")}(${this.print(place).text})`;
    return lvalue(text, Precedence.postfix, access.type, access);
  }

  private member(expression: Member): Printed {
    let { record } = expression;
    while (record.kind === "member" && record.field.name === "") record = record.record;
    const pointer = record.kind === "unary" && record.operator === "*" ? record.operand : undefined;
    const owner = pointer === undefined ? this.print(record) : this.pointer(pointer);
    const { field } = expression;
    const name = this.mark("field", field.name, field.identity);
    const text = `${owner.at(Precedence.postfix)}${pointer === undefined ? "." : "->"}${name}`;
    const type = qualified(expression.type, qualifiersOf(pointeeOf(owner.type) ?? owner.type));
    if (field.bitSize === 0) return lvalue(text, Precedence.postfix, type, expression);
    const bits = field.bitSize - (isSigned(type) ? 1 : 0);
    // A bit-field that fits an `int` is promoted to one, whatever its declared type.
    const promoted = bits < 32 ? I32 : field.bitSize === 32 ? integerType(4, false) : type;
    const printed = lvalue(text, Precedence.postfix, type.size < 4 ? type : promoted, expression);
    return printed.within(bits, isSigned(type));
  }

  private call({ callee, operands, type }: Call): Printed {
    const prototype = pointeeOf(callee.type)?.resolved;
    const parameters = prototype?.kind === "function" ? prototype.parameters : [];
    const values = operands.map((operand, position) => {
      if (position < parameters.length) return this.assigned(operand, parameters[position]);
      const value = this.print(operand);
      return operand.kind === "type" ? value : this.casts.variadic(value, operand.type);
    });
    const text = `${this.pointer(callee).at(Precedence.postfix)}(${listOf(values)})`;
    return new Printed(text, Precedence.postfix, type);
  }

  private binary(expression: Binary): Printed {
    const { operator, left, right } = expression;
    switch (operator) {
      case "=":
        return this.assignment(expression, false);
      case ",": {
        const value = this.print(right);
        const printed = new Printed(`${this.effect(left)}, ${value.text}`, Precedence.comma, value.type);
        return printed.within(value.bits, value.mayBeNegative);
      }
      case "&&":
      case "||":
        return infix(operator, this.condition(left), this.condition(right), BOOL);
      case "==":
      case "!=":
      case "<":
      case "<=":
      case ">":
      case ">=":
        return printTest(this, operator, left, right);
      default:
        return printOperation(this, operator, expression);
    }
  }

  private writable(target: Expression): Printed {
    const printed = this.print(target);
    if ((qualifiersOf(printed.type) & CONST) === 0) return printed;
    const type = unqualified(printed.type);
    if (target.kind === "unary")
      return prefixed("*", this.casts.cast(this.print(target.operand), this.casts.pointerTo(type)), type);
    return prefixed(
      "*",
      this.casts.cast(prefixed("&", printed, this.casts.pointerTo(printed.type)), this.casts.pointerTo(type)),
      type,
    );
  }

  private assignment({ left, right, type }: Binary, isDiscarded: boolean): Printed {
    const target = this.writable(left);
    const value = this.assigned(right, type);
    let text = `${target.text} = ${value.at(Precedence.assignment)}`;
    const { parts } = value;
    const updated = parts?.left.lvalue;
    if (parts && updated && target.lvalue && hasCompoundForm(parts.operator) && isSamePure(updated, left)) {
      const { operator } = parts;
      const isStep =
        parts.right.literal === 1n && (operator === "+" || operator === "-") && type.resolved !== BOOL;
      if (isStep && !isDiscarded) return prefixed(operator + operator, target, target.type);
      text = isStep
        ? target.at(Precedence.postfix) + operator + operator
        : `${target.text} ${operator}= ${parts.right.at(Precedence.assignment)}`;
    }
    return new Printed(text, Precedence.assignment, target.type);
  }
}

function lvalue(text: string, precedence: number, type: CType, expression: Expression): Printed {
  const printed = new Printed(text, precedence, type);
  printed.lvalue = expression;
  // Memory may hold any byte where the model says `bool`.
  return type.resolved === BOOL ? printed.within(8, false) : printed;
}

function listOf(values: readonly Printed[]): string {
  return values.map((value) => value.at(Precedence.assignment)).join(", ");
}

function hasCompoundForm(operator: string): boolean {
  return operator === "<<" || operator === ">>" || (operator.length === 1 && "+-*/%&|^".includes(operator));
}
