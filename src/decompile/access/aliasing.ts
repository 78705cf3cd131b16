/**
 * Whether a store can change what another expression reads. As for a compiler, different fields of structs
 * are different memory; whatever is less clear may overlap.
 */
import type { Expression } from "../../c/tree/nodes.ts";
import { sameType } from "../../c/tree/types.ts";
import { isSamePure, operandsOf } from "../../c/tree/walk.ts";

/** The array that a subscript indexes, if it is not just a pointer. */
function arrayOf(place: Expression): Expression | undefined {
  const pointer = place.kind === "subscript" ? place.pointer : undefined;
  return pointer?.kind === "conversion" && pointer.conversion === "decay" ? pointer.operand : undefined;
}

/** The place and those that contain it, up to a variable or an indirection. */
export function enclosing(place: Expression): Expression[] {
  const outer = place.kind === "member" ? place.record : arrayOf(place);
  return outer === undefined ? [place] : [place, ...enclosing(outer)];
}

function isInUnion(place: Expression): boolean {
  const owner = place.kind === "member" ? place.record.type.resolved : undefined;
  return owner?.kind === "record" && owner.isUnion;
}

/** `p` and 1 for `p[1]`, and 0 for `*p`. */
function elementOf(place: Expression): { pointer: Expression; index: bigint } | undefined {
  if (place.kind === "unary") return { pointer: place.operand, index: 0n };
  if (place.kind !== "subscript" || place.index.kind !== "integer") return undefined;
  return { pointer: place.pointer, index: place.index.value };
}

/** Whether the two are different members of one struct type, or different elements of one row. */
function areSiblings(a: Expression, b: Expression): boolean {
  if (a.kind === "member" && b.kind === "member")
    return a.field !== b.field && !isInUnion(a) && sameType(a.record.type, b.record.type);
  const [first, second] = [elementOf(a), elementOf(b)];
  if (first === undefined || second === undefined || first.index === second.index) return false;
  const [x, y] = [arrayOf(a), arrayOf(b)];
  return (
    (x?.kind === "member" && y?.kind === "member" && x.field === y.field) ||
    isSamePure(first.pointer, second.pointer)
  );
}

function mayOverlap(read: Expression, written: Expression): boolean {
  const [reads, writes] = [enclosing(read), enclosing(written)];
  const [from, to] = [reads[reads.length - 1], writes[writes.length - 1]];
  if (from.kind === "variable" && to.kind === "variable" && from.variable !== to.variable) return false;
  if (reads.some((a) => writes.some((b) => areSiblings(a, b)))) return false;
  const isScalarField = (place: Expression, path: Expression[]): boolean =>
    place.kind === "member" && place.type.resolved.kind !== "record" && !path.some(isInUnion);
  if (read.kind !== "member" || written.kind !== "member") return true;
  return read.field === written.field || !isScalarField(read, reads) || !isScalarField(written, writes);
}

/** Whether storing to `written` may change where `place` is. */
export function mayMove(place: Expression, written: Expression): boolean {
  if (place.kind === "member") return mayMove(place.record, written);
  return operandsOf(place).some((operand) => mayChange(operand, written));
}

/** Whether storing to `written` may change the value. */
export function mayChange(value: Expression, written: Expression): boolean {
  if (value.kind === "conversion" && value.conversion === "decay") return mayMove(value.operand, written);
  if (value.kind === "unary" && value.operator === "&") return mayMove(value.operand, written);
  if (
    value.kind === "member" ||
    value.kind === "subscript" ||
    (value.kind === "unary" && value.operator === "*")
  )
    return mayOverlap(value, written) || mayMove(value, written);
  if (value.kind === "variable")
    return (
      value.variable.role === "global" && written.kind !== "member" && sameType(value.type, written.type)
    );
  return operandsOf(value).some((operand) => mayChange(operand, written));
}
