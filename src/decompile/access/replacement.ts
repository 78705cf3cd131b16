import { asInteger, bitCast, decay, integer } from "../../c/tree/conversions.ts";
import {
  addressOf,
  binary,
  call,
  dereference,
  member,
  reference,
  stepPointer,
  subscript,
  unary,
} from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import {
  type CType,
  FunctionType,
  integerType,
  isSigned,
  pointeeOf,
  pointerTo,
  sameType,
  VOID,
} from "../../c/tree/types.ts";
import type { TraversalStep } from "./best-traversal.ts";
import type { Container } from "./containers.ts";
import type { AccessRoute } from "./inference.ts";
import type { IndexTerm, PointerArithmetic } from "./pointer-arithmetic.ts";

/** `start + Σ (stride / unit) · index + constant`, as an integer. With no `start`, give the size of one instead. */
export function sumOf(
  start: Expression | number,
  terms: readonly IndexTerm[],
  unit: number,
  constant: number,
): Expression {
  const word = integerType(typeof start === "number" ? start : start.type.size, true);
  let sum = typeof start === "number" ? undefined : start;
  const ordered =
    terms.length < 2 ? terms : [...terms].sort((a, b) => Number(a.stride < 0) - Number(b.stride < 0));
  let rest = constant;
  if (sum === undefined && rest > 0 && ordered[0]?.stride < 0) [sum, rest] = [integer(rest, word), 0];
  for (const { stride, index } of ordered) {
    const value = asInteger(index, isSigned(index.type));
    const factor = Math.abs(stride / unit);
    const scaled = factor === 1 ? value : binary("*", value, integer(factor, value.type));
    if (sum !== undefined) sum = binary(stride < 0 ? "-" : "+", sum, scaled);
    else sum = stride < 0 ? unary("-", scaled) : scaled;
  }
  if (sum === undefined) return integer(rest, word);
  return rest === 0 ? sum : binary("+", sum, integer(rest, sum.type));
}

function selectTerms(terms: readonly IndexTerm[], mask: number): readonly IndexTerm[] {
  return mask === 0 ? [] : terms.filter((_, position) => mask & (1 << position));
}

/** Within the bounds of an array, `i + 1` cannot overflow, so an `int` index need not be widened first. */
function boundedIndex(terms: readonly IndexTerm[], unit: number, constant: number): Expression | undefined {
  const index = terms.length === 1 && terms[0].stride === unit ? terms[0].index : undefined;
  if (index?.kind !== "conversion" || index.conversion !== "extend" || Math.abs(constant) >= 2 ** 30)
    return undefined;
  const { operand } = index;
  // The array may be misplaced, so that the index is really negative: an unsigned one would wrap.
  const isSafe = constant > 0 || (constant < 0 && isSigned(operand.type));
  return isSafe && operand.type.size === 4
    ? binary("+", operand, integer(constant, operand.type))
    : undefined;
}

function containerOf(pointer: Expression, { record, field }: Container): Expression {
  if (field.offset === 0) return bitCast(pointer, pointerTo(record, pointer.type.size));
  const type = new FunctionType(pointerTo(record, pointer.type.size), [], true);
  return call(reference({ role: "helper", name: "container_of", type, identity: "", pointerSize: 0 }), [
    pointer,
    { kind: "type", type: record },
    { kind: "verbatim", type: VOID, text: field.name },
  ]);
}

function follow(step: TraversalStep, base: Expression, allTerms: readonly IndexTerm[]): Expression {
  const previous = step.previous && follow(step.previous, base, allTerms);
  if (step.field !== undefined) return member(previous ?? dereference(base), step.field);
  const { elementSize, constant } = step;
  const terms = selectTerms(allTerms, step.terms);
  if (previous === undefined && constant === 0 && terms.length === 0) return dereference(base);
  const isBounded = previous !== undefined && previous.type.size > elementSize;
  const index =
    (isBounded && boundedIndex(terms, elementSize, constant)) ||
    sumOf(base.type.size, terms, elementSize, constant);
  return subscript(previous ?? base, index);
}

/** The lvalue at the end of the route. */
export function placeOf(
  { base, terms }: PointerArithmetic,
  { container, traversal }: AccessRoute,
): Expression {
  return follow(traversal.step, container === undefined ? base : containerOf(base, container), terms);
}

/** The address of an lvalue as people write it: `p + 1`, `s->name` for an array, `&s->v[i]`. */
function addressOfPlace(place: Expression, wanted: CType | undefined): Expression {
  if (place.type.resolved.kind === "array" && !(wanted !== undefined && sameType(place.type, wanted)))
    return decay(place);
  if (place.kind !== "subscript") return addressOf(place);
  const { pointer, index } = place;
  if (index.kind === "integer" && index.value === 0n) return pointer;
  if (pointer.kind === "conversion" && pointer.conversion === "decay") return addressOf(place);
  return advance(pointer, index);
}

/** `p + i`, or `p - i` for a negated index. */
export function advance(pointer: Expression, index: Expression): Expression {
  const isNegated = index.kind === "unary" && index.operator === "-" && index.type.size === pointer.type.size;
  return isNegated ? stepPointer("-", pointer, index.operand) : stepPointer("+", pointer, index);
}

/** The address that `arithmetic` computes, as a pointer of type `type`, given the place on its route. */
export function replaceAddress(
  arithmetic: PointerArithmetic,
  route: AccessRoute,
  place: Expression,
  type: CType,
): Expression {
  const { leftoverOffset, leftoverTerms } = route.traversal;
  const rich = addressOfPlace(place, pointeeOf(type));
  if (leftoverOffset === 0 && leftoverTerms === 0) return bitCast(rich, type);
  return bitCast(
    sumOf(asInteger(rich, false), selectTerms(arithmetic.terms, leftoverTerms), 1, leftoverOffset),
    type,
  );
}
