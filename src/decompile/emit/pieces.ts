/** Moves between a C parameter or result and the machine values that carry it. */

import { PART_SIZE } from "../../abi/place.ts";
import { asInteger, convert, integer } from "../../c/tree/conversions.ts";
import { addressOf, assign, binary, compound, member } from "../../c/tree/expressions.ts";
import type { Expression } from "../../c/tree/nodes.ts";
import { realOf } from "../../c/tree/primitives.ts";
import {
  type CType,
  integerType,
  isFloat,
  isPointer,
  LONG_DOUBLE,
  type RecordField,
  U8,
  VOLATILE,
} from "../../c/tree/types.ts";
import { F80, type IRType } from "../../ir/types.ts";
import { defaultType, holds } from "../values/machine-types.ts";
import type { BoundPiece } from "./binding.ts";
import { accessAt, displaced, resized } from "./bits.ts";
import { isUnspecified, unspecifiedWhole } from "./expressions.ts";
import { tupleHelper } from "./helpers.ts";

/** Whether the C value is a scalar that travels whole, or as its low bytes. */
export function isWhole(type: CType, pieces: readonly BoundPiece[]): boolean {
  const { resolved } = type;
  const isScalar =
    resolved.kind !== "record" && !(resolved.kind === "float" && realOf(resolved) !== resolved);
  return isScalar && type.size <= PART_SIZE && pieces.length <= 1 && (pieces[0]?.offset ?? 0) === 0;
}

/** A scalar as the machine value that carries it. */
export function asMachineValue(value: Expression, type: IRType): Expression {
  return holds(value.type, type) ? value : convert(value, defaultType(type));
}

/** The sizes in which `size` bytes are moved. */
function chunks(size: number): { offset: number; size: number }[] {
  const list: { offset: number; size: number }[] = [];
  for (let offset = 0; offset < size; ) {
    const chunk = 2 ** Math.floor(Math.log2(size - offset));
    list.push({ offset, size: chunk });
    offset += chunk;
  }
  return list;
}

/** One machine value out of a variable. */
export function readPiece(variable: Expression, { offset }: BoundPiece, type: IRType): Expression {
  const record = variable.type.resolved;
  const field =
    record.kind === "record" ? record.fields.find((candidate) => candidate.offset === offset) : undefined;
  if (field?.bitSize === 0 && holds(field.type, type)) return member(variable, field);
  const at = (start: number, accessed: CType): Expression =>
    accessAt(displaced(addressOf(variable), offset + start), accessed);
  const available = variable.type.size - offset;
  if (type.size <= available) return at(0, defaultType(type));
  const whole = integerType(type === F80 ? 16 : type.size, false);
  const parts = chunks(available).map((chunk) => {
    const part = convert(at(chunk.offset, integerType(chunk.size, false)), whole);
    return chunk.offset === 0 ? part : binary("<<", part, integer(chunk.offset * 8, U8));
  });
  return convert(
    parts.reduce((low, high) => binary("|", low, high)),
    defaultType(type),
  );
}

/** Where values wait that C cannot build in an expression. */
export interface Scratch {
  temporary(type: CType, qualifiers?: number): Expression;
  /** Runs an assignment before the statement that is being built. */
  prepare(assignment: Expression): void;
}

/** A C value from the machine values that carry it. Bytes that none carries are unspecified. */
export function assemble(
  type: CType,
  pieces: readonly BoundPiece[],
  values: readonly Expression[],
  scratch: Scratch,
): Expression {
  if (isWhole(type, pieces)) {
    const value = pieces.length === 0 ? undefined : values[pieces[0].index];
    return value === undefined || isUnspecified(value) ? unspecifiedWhole(type) : resized(value, type);
  }
  const record = type.resolved;
  if (record.kind === "record" && !record.isUnion && record.fields.length === pieces.length) {
    const { fields } = record;
    const fits = ({ index, offset }: BoundPiece, position: number): boolean => {
      const field = fields[position];
      const isScalar = isWhole(field.type, []) && field.type.resolved.kind !== "array";
      return (
        isScalar &&
        field.offset === offset &&
        field.bitSize === 0 &&
        field.type.size === values[index].type.size
      );
    };
    // The model's structs spell their holes as members, which a list of values would fill.
    const hasHoles = fields.some(
      ({ offset }, position) => offset !== (position === 0 ? 0 : endOf(fields[position - 1])),
    );
    if (fields.length > 0 && (!hasHoles || tupleHelper(type) !== undefined) && pieces.every(fits))
      return compound(
        type,
        pieces.map(({ index }) => values[index]),
      );
  }
  const isRisky = isExtendedComplex(type) && pieces.some(({ index }) => !isFloat(values[index].type));
  const target = scratch.temporary(type, isRisky ? VOLATILE : 0);
  for (const { index, offset } of pieces) {
    let value = values[index];
    const store = (start: number, part: Expression): void =>
      scratch.prepare(assign(accessAt(displaced(addressOf(target), offset + start), part.type), part));
    if (offset + value.type.size <= type.size) {
      store(0, value);
      continue;
    }
    const parts = chunks(type.size - offset);
    if (isFloat(value.type) || isPointer(value.type)) value = asInteger(value, false);
    if (parts.length > 1) {
      const copy = scratch.temporary(value.type);
      scratch.prepare(assign(copy, value));
      value = copy;
    }
    for (const part of parts) {
      const shifted = part.offset === 0 ? value : binary(">>", value, integer(part.offset * 8, U8));
      store(part.offset, convert(shifted, integerType(part.size, false)));
    }
  }
  return target;
}

/** gcc keeps such a value in x87 registers unless it is volatile, and then loses words that are stored in it. */
function isExtendedComplex({ resolved, size }: CType): boolean {
  if (resolved.kind === "float") return size === 2 * LONG_DOUBLE.size && realOf(resolved) !== resolved;
  const parts = resolved.kind === "record" ? resolved.fields.map(({ type }) => type) : [];
  if (resolved.kind === "array") parts.push(resolved.element);
  return parts.some((part) => part.size === size && isExtendedComplex(part));
}

function endOf({ offset, type }: RecordField): number {
  return offset + type.size;
}
