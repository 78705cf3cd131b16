/**
 * Drives the three phases and propagation over an expression.
 *
 * A propagated type gives the enclosing address a new base, so that address must be run again. Working
 * from the innermost access outwards does so at once: when a walk ends nothing is left to propagate, and
 * it ends because it meets each node once.
 */

import { bitCast, withoutBitCast } from "../../c/tree/conversions.ts";
import { addressOf, dereference } from "../../c/tree/expressions.ts";
import type { Binary, Expression, Unary } from "../../c/tree/nodes.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import {
  BOOL,
  type CType,
  isInteger,
  isNativePointer,
  isPointer,
  pointeeOf,
  pointerTo,
  qualified,
  qualifiersOf,
  sameType,
  unqualified,
  VOID,
  VOLATILE,
} from "../../c/tree/types.ts";
import { mapOperands, rebuiltFrom, takesPlace } from "../../c/tree/walk.ts";
import type { AccessTarget } from "./best-traversal.ts";
import { type AccessRoute, findRoute } from "./inference.ts";
import type { ExpressionOrigins, ResolvedAddress } from "./origins.ts";
import {
  computePointerArithmetic,
  isBase,
  isSum,
  type PointerArithmetic,
  toSum,
} from "./pointer-arithmetic.ts";
import { areInterchangeable, propagate } from "./propagation.ts";
import { placeOf, replaceAddress } from "./replacement.ts";
import { inDerivedVtable } from "./vtables.ts";

/** A memory access that is not simply a whole field, with what the clean-up needs to do better. */
export interface PartialAccess {
  readonly arithmetic: PointerArithmetic;
  readonly route: AccessRoute | undefined;
  /** The lvalue at the route's end. */
  readonly place: Expression | undefined;
}

function targetOf({ offset, terms }: PointerArithmetic, size: number, type: CType | undefined): AccessTarget {
  return { offset, strides: terms.map((term) => term.stride), size, type };
}

export class Rewriter {
  /** By the dereference that it became. */
  readonly accesses = new Map<Expression, PartialAccess>();
  /** Whether the statement has an access of 16 bytes or more. */
  hasWideAccess = false;

  readonly resolved: ResolvedAddress[] = [];
  private readonly anyPointer: CType;

  constructor(
    private readonly table: TypeTable,
    private readonly origins: ExpressionOrigins | undefined,
  ) {
    this.anyPointer = pointerTo(VOID, table.dataModel.pointerSize);
  }

  /** Rewrites a statement's expression, and forgets the accesses of the one before. */
  start(expression: Expression): Expression {
    if (this.accesses.size > 0) this.accesses.clear();
    this.hasWideAccess = false;
    return this.rewrite(expression);
  }

  private readonly rewrite = (expression: Expression): Expression => this.value(expression, expression.type);

  /** `wanted` is the type in which the value is used. */
  private value(expression: Expression, wanted: CType): Expression {
    return rebuiltFrom(expression, this.respell(expression, wanted));
  }

  private respell(expression: Expression, wanted: CType): Expression {
    switch (expression.kind) {
      case "integer":
      case "variable":
        return expression;
      case "conversion":
        if (expression.conversion !== "bitCast") break;
        if (isNativePointer(expression.type) && isPointer(expression.operand.type))
          return this.address(expression, wanted);
        return bitCast(this.value(expression.operand, wanted), expression.type);
      case "unary":
        if (expression.operator === "*") return this.indirection(expression, wanted, true);
        if (takesPlace(expression))
          return mapOperands(expression, (operand) => this.lvalue(operand, operand.type));
        break;
      case "member":
        return this.lvalue(expression, wanted);
      case "conditional":
        return mapOperands(expression, (operand) =>
          operand === expression.condition ? this.rewrite(operand) : this.value(operand, wanted),
        );
      case "binary":
        if (expression.operator === "=") return this.assignment(expression);
        if (isSum(expression, this.anyPointer.size)) return this.address(expression, wanted);
        if (isComparison(expression)) return this.comparison(expression);
    }
    if (expression.kind === "conversion" && expression.conversion === "decay")
      return mapOperands(expression, (operand) => this.lvalue(operand, operand.type));
    return mapOperands(expression, this.rewrite);
  }

  /** A pointer that meets one to its first member becomes that member's address. */
  private comparison(comparison: Binary): Expression {
    // A compiler would take the address of a member for something that is never a small number.
    if (comparison.right.kind === "integer")
      return mapOperands(comparison, (operand) => this.indices(operand, false));
    const [left, right] = [this.rewrite(comparison.left), this.rewrite(comparison.right)];
    const like = (value: Expression, other: Expression): Expression | undefined => {
      const [own, wanted] = [withoutBitCast(value), withoutBitCast(other).type];
      if (!isNativePointer(own.type) || !isNativePointer(wanted) || sameType(own.type, wanted))
        return undefined;
      const retyped = this.richAddress(undefined, { base: own, offset: 0, terms: [] }, wanted);
      return retyped && sameType(withoutBitCast(retyped).type, wanted)
        ? bitCast(retyped, value.type)
        : undefined;
    };
    const first = like(left, right);
    const second = first === undefined ? like(right, left) : undefined;
    return {
      kind: "binary",
      type: BOOL,
      operator: comparison.operator,
      left: first ?? left,
      right: second ?? right,
    };
  }

  /** A cast is no lvalue, so the left side keeps its type. */
  private assignment(assignment: Binary): Expression {
    const right = this.rewrite(assignment.right);
    const left = this.lvalue(assignment.left, withoutBitCast(right).type);
    return { kind: "binary", type: assignment.type, operator: "=", left, right };
  }

  private lvalue(expression: Expression, wanted: CType): Expression {
    if (expression.kind === "unary" && expression.operator === "*")
      return rebuiltFrom(expression, this.indirection(expression, wanted, false));
    if (expression.kind === "member")
      return mapOperands(expression, (record) => this.lvalue(record, record.type));
    return expression.kind === "subscript" ? mapOperands(expression, this.rewrite) : this.rewrite(expression);
  }

  /** Rewrites what a sum is made of, but not the sum. `lacksBase` makes a union give up a pointer. */
  private indices(expression: Expression, lacksBase: boolean): Expression {
    if (isSum(expression, this.anyPointer.size))
      return mapOperands(expression, (operand) => this.indices(operand, lacksBase));
    if (expression.kind === "conversion" && expression.conversion === "bitCast")
      return bitCast(this.indices(expression.operand, lacksBase), expression.type);
    return this.value(
      expression,
      lacksBase && !isPointer(expression.type) ? this.anyPointer : expression.type,
    );
  }

  /** Phase 1, run again if rewriting the accesses inside the address changed it. */
  private analyse(
    original: Expression,
    wanted: CType,
  ): { address: Expression; arithmetic: PointerArithmetic | undefined } {
    const sum = toSum(original);
    const isPlain = sum.terms.every(({ index }) => index.kind === "variable");
    const address = isPlain ? original : this.indices(original, isPointer(wanted) && !sum.terms.some(isBase));
    const arithmetic = computePointerArithmetic(
      address === original ? sum : toSum(address),
      pointeeOf(wanted),
    );
    return { address, arithmetic: arithmetic && inDerivedVtable(this.table, arithmetic) };
  }

  private address(original: Expression, wanted: CType): Expression {
    const { address, arithmetic } = this.analyse(original, wanted);
    const rich = arithmetic && this.richAddress(original, arithmetic, wanted);
    return rich === undefined ? address : bitCast(rich, original.type);
  }

  /** Where the result is used as a number, only a path with nothing left over is worth spelling. */
  private richAddress(
    original: Expression | undefined,
    arithmetic: PointerArithmetic,
    wanted: CType,
  ): Expression | undefined {
    const pointee = pointeeOf(arithmetic.base.type) ?? VOID;
    const route = this.resolve(original, pointee, targetOf(arithmetic, 0, pointeeOf(wanted)));
    if (route === undefined) return undefined;
    const { leftoverOffset, leftoverTerms } = route.traversal;
    if ((leftoverOffset !== 0 || leftoverTerms !== 0) && isInteger(wanted)) return undefined;
    return replaceAddress(arithmetic, route, placeOf(arithmetic, route), wanted);
  }

  private resolve(
    original: Expression | undefined,
    pointee: CType,
    target: AccessTarget,
  ): AccessRoute | undefined {
    const route = findRoute(pointee, target, this.table);
    const instruction = route && original && this.origins?.instructionOf(original);
    if (route && instruction) this.resolved.push({ instruction, pointee, target, route });
    return route;
  }

  private indirection(original: Unary, wanted: CType, isRead: boolean): Expression {
    const pointer = original.operand;
    const { address, arithmetic } = this.analyse(pointer, pointer.type);
    const accessed = pointeeOf(pointer.type) ?? VOID;
    this.hasWideAccess ||= accessed.size >= 16;
    const pointee = arithmetic && pointeeOf(arithmetic.base.type);
    if (arithmetic === undefined || pointee === undefined || accessed.size === 0) return dereference(address);
    const route = this.resolve(original, pointee, targetOf(arithmetic, accessed.size, wanted));
    const place = route && placeOf(arithmetic, route);
    const isExact = route?.traversal.leftoverOffset === 0 && route.traversal.leftoverTerms === 0;
    // It must stay one access of just this width, so it is not offered to the clean-up.
    if (qualifiersOf(accessed) & VOLATILE) {
      if (place && isExact && (isRead ? areInterchangeable : sameType)(place.type, accessed))
        return bitCast(
          dereference(
            bitCast(
              addressOf(place),
              pointerTo(qualified(unqualified(place.type), VOLATILE), address.type.size),
            ),
          ),
          accessed,
        );
      return dereference(route && place ? replaceAddress(arithmetic, route, place, pointer.type) : address);
    }
    if (place && isExact) {
      const typed = sameType(place.type, accessed) ? place : isRead ? propagate(place, accessed) : undefined;
      if (typed !== undefined) return typed;
    }
    // With no type to go by, read it as what it is used as.
    const isRetyped = isRead && route === undefined && wanted !== this.anyPointer && wanted.resolved !== BOOL;
    if (isRetyped && !sameType(accessed, wanted) && areInterchangeable(accessed, wanted))
      return bitCast(
        dereference(bitCast(address, pointerTo(unqualified(wanted), address.type.size))),
        accessed,
      );
    const result = dereference(
      route && place ? replaceAddress(arithmetic, route, place, pointer.type) : address,
    );
    this.accesses.set(result, { arithmetic, route, place });
    return result;
  }
}

function isComparison({ operator, type }: Binary): boolean {
  return type === BOOL && operator !== "&&" && operator !== "||" && operator !== ",";
}
