/** After propagation: stores to whole fields, bit-fields, wide moves, and the arithmetic that is left. */

import { bitCast, decay, integer, withoutBitCast } from "../../c/tree/conversions.ts";
import { addressOf, assign, compare, conditional, dereference, subscript } from "../../c/tree/expressions.ts";
import type { Binary, Expression } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  CHAR,
  charOf,
  I32,
  isInteger,
  isNativePointer,
  pointeeOf,
  pointerTo,
  U128,
} from "../../c/tree/types.ts";
import { mapOperands, rebuiltFrom, takesPlace } from "../../c/tree/walk.ts";
import { compareText, copyBytes, zeroBytes } from "../emit/memory-calls.ts";
import { bytesOfNumber } from "../prepare/stored-text.ts";
import { readBitField, readPart, testBits, writeBits } from "./bit-fields.ts";
import { countElements, pairPointers } from "./differences.ts";
import { computePointerArithmetic, isSum, toSum } from "./pointer-arithmetic.ts";
import { areInterchangeable } from "./propagation.ts";
import { advance, sumOf } from "./replacement.ts";
import type { PartialAccess } from "./rewriter.ts";
import { WideMoves } from "./wide-moves.ts";

function wholePlace(access: PartialAccess | undefined, size: number): Expression | undefined {
  const traversal = access?.route?.traversal;
  const isWhole =
    traversal?.leftoverOffset === 0 && traversal.leftoverTerms === 0 && traversal.type.size === size;
  return isWhole ? access?.place : undefined;
}

export class CleanUp {
  private readonly wideMoves: WideMoves;
  private readonly char: typeof CHAR;

  constructor(
    private readonly accesses: ReadonlyMap<Expression, PartialAccess>,
    table: TypeTable | undefined,
    private readonly trustsTypes: boolean,
  ) {
    this.char = table ? charOf(table.dataModel) : CHAR;
    this.wideMoves = new WideMoves(accesses, table);
  }

  /** An expression whose value nobody reads, as one or more. */
  effects(expression: Expression): Expression[] {
    if (expression.kind !== "binary") return [this.value(expression)];
    if (expression.operator === ",")
      return [...this.effects(expression.left), ...this.effects(expression.right)];
    const access = expression.operator === "=" ? this.accesses.get(expression.left) : undefined;
    if (access === undefined) return [this.value(expression)];
    const whole = this.wholeStore(expression, access);
    const stores = whole
      ? [whole]
      : (writeBits(expression, access, this.accesses, this.trustsTypes) ??
        (this.trustsTypes
          ? (this.wideMoves.split(expression, access) ?? this.asLibraryCall(expression))
          : undefined));
    return (stores ?? [expression]).map((store) => rebuiltFrom(expression, this.value(store)));
  }

  /** A move of 16 bytes that no fields cover. */
  private asLibraryCall({ left, right }: Binary): Expression[] | undefined {
    const { size } = left.type;
    if (size !== U128.size || !isInteger(left.type)) return undefined;
    const value = withoutBitCast(right);
    if (value.kind === "integer" && value.value === 0n) return [zeroBytes(this.addressIn(left), size)];
    return this.accesses.has(value)
      ? [copyBytes(this.addressIn(left), this.addressIn(value), size, true)]
      : undefined;
  }

  /** `*(int *)s == 0x50545448` as `!memcmp(s, "HTTP", 4)`. */
  private asTextComparison({ operator, left, right }: Binary): Expression | undefined {
    if ((operator !== "==" && operator !== "!=") || right.kind !== "integer" || left.type.size < 4)
      return undefined;
    const read = withoutBitCast(left);
    const bytes = this.accesses.has(read) ? bytesOfNumber(right.value, left.type.size) : "";
    return /^[ -~\n\t]{3,}\0?$/.test(bytes)
      ? compare(operator, compareText(this.addressIn(read), bytes), integer(0, I32))
      : undefined;
  }

  /** The address of a partial access, without the cast that gave it its width. */
  private addressIn(access: Expression): Expression {
    const address = withoutBitCast(addressOf(access));
    return isNativePointer(address.type)
      ? address
      : bitCast(address, pointerTo(this.char, address.type.size));
  }

  readonly value = (expression: Expression): Expression => rebuiltFrom(expression, this.respell(expression));

  private respell(expression: Expression): Expression {
    if (expression.kind === "variable" || expression.kind === "integer") return expression;
    if (this.accesses.size > 0) {
      const named = this.namedBits(expression);
      if (named !== undefined) return this.value(named);
    }
    switch (expression.kind) {
      case "binary":
        return expression.operator === "="
          ? this.assignment(expression)
          : mapOperands(
              (this.trustsTypes && (countElements(expression) ?? pairPointers(expression))) || expression,
              this.value,
            );
      case "conversion":
        if (expression.conversion === "bitCast" && isNativePointer(expression.type))
          return this.pointer(expression);
        return mapOperands(expression, expression.conversion === "decay" ? this.lvalue : this.value);
      case "unary":
        if (expression.operator === "*") return this.lvalue(expression);
        if (expression.operator === "&" && expression.operand.type.resolved.kind === "array")
          return bitCast(decay(this.lvalue(expression.operand)), expression.type);
        return mapOperands(expression, takesPlace(expression) ? this.lvalue : this.value);
      case "member":
        return this.lvalue(expression);
      case "call":
        return mapOperands(this.wideMoves.joinBytes(expression) ?? expression, this.value);
      default:
        return mapOperands(expression, this.value);
    }
  }

  private readonly lvalue = (expression: Expression): Expression => {
    if (expression.kind === "member") return mapOperands(expression, this.lvalue);
    if (expression.kind !== "unary" || expression.operator !== "*") return this.value(expression);
    const pointer = this.value(expression.operand);
    const isStep = pointer.kind === "binary" && pointer.operator === "+";
    return rebuiltFrom(expression, isStep ? subscript(pointer.left, pointer.right) : dereference(pointer));
  };

  private namedBits(expression: Expression): Expression | undefined {
    const tested =
      expression.kind === "binary"
        ? (testBits(expression, this.accesses, this.trustsTypes) ??
          (this.trustsTypes ? this.asTextComparison(expression) : undefined))
        : undefined;
    const access = this.trustsTypes ? this.accesses.get(expression) : undefined;
    return tested ?? readBitField(expression, this.accesses) ?? (access && readPart(expression, access));
  }

  private assignment(assignment: Binary): Expression {
    const access = this.accesses.get(assignment.left);
    const whole = access && this.wholeStore(assignment, access);
    if (whole !== undefined && areInterchangeable(whole.type, assignment.type))
      return bitCast(this.value(whole), assignment.type);
    return assign(this.lvalue(assignment.left), this.value(assignment.right));
  }

  /** `s->next = n`, with any cast on the right; or `*a = *b` for a record. */
  private wholeStore({ left, right }: Binary, access: PartialAccess): Expression | undefined {
    const place = wholePlace(access, left.type.size);
    if (place === undefined) return undefined;
    if (areInterchangeable(place.type, left.type)) return assign(place, right);
    const value = withoutBitCast(right);
    const source = wholePlace(this.accesses.get(value), left.type.size) ?? value;
    return areInterchangeable(source.type, place.type) ? assign(place, source) : undefined;
  }

  /** Integer arithmetic on a pointer as `(char *)p + 12`, or `(int *)p + 3` where `p` has no type to offer. */
  private pointer(cast: Extract<Expression, { kind: "conversion" }>): Expression {
    const { operand, type } = cast;
    if (operand.kind === "conditional" && !isNativePointer(operand.type))
      return this.value(
        conditional(operand.condition, bitCast(operand.whenTrue, type), bitCast(operand.whenFalse, type)),
      );
    const inner = this.value(operand);
    const arithmetic =
      isSum(inner, cast.type.size) && !isNativePointer(inner.type)
        ? computePointerArithmetic(toSum(inner))
        : undefined;
    if (arithmetic === undefined) return bitCast(inner, cast.type);
    const { base, offset, terms } = arithmetic;
    const size = pointeeOf(cast.type)?.size ?? 0;
    const hasFields = pointeeOf(base.type)?.resolved.kind === "record";
    const stepsWhole =
      size > 0 && !hasFields && offset % size === 0 && terms.every(({ stride }) => stride % size === 0);
    const isBytes = pointeeOf(base.type)?.size === 1;
    const stepped = stepsWhole
      ? bitCast(base, cast.type)
      : isBytes
        ? base
        : bitCast(base, pointerTo(this.char, base.type.size));
    const unit = stepsWhole ? size : 1;
    const indexed =
      terms.length === 0
        ? stepped
        : advance(stepped, sumOf(base.type.size, terms, unit, stepsWhole ? offset / unit : 0));
    const isDone = offset === 0 || (stepsWhole && terms.length > 0);
    return bitCast(
      isDone ? indexed : advance(indexed, sumOf(base.type.size, [], unit, offset / unit)),
      cast.type,
    );
  }
}
