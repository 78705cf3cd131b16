/**
 * What one function's code says about memory, as tables. A *node* is a value, and stands for the memory
 * that the value points to, if it is a pointer. Addresses count from the start of the image.
 */
import type { FrameRange } from "../../ir/function.ts";
import type { ClassKind } from "../../runtime/std/classes.ts";
import { Table } from "../table.ts";

export const NO_NODE = -1;
/** The binary's data as a whole: its offsets are addresses. */
export const DATA_NODE = 0;
/** The function's frame, with the IR's offsets. */
export const FRAME_NODE = 1;
export const RESULT_NODE = 2;
/** The parameters follow, in the order of `Summary.parameters`. */
export const FIRST_PARAMETER_NODE = 3;

export enum NodeColumn {
  Traits,
  /** The instruction whose result the value is, or -1. */
  Address,
}

/** `Size` bytes at `Base + Offset + Stride · i`. With no size, that address itself is the `Value`. */
export enum AccessColumn {
  Base,
  Offset,
  Size,
  Stride,
  Traits,
  Value,
  Address,
}

/** A value that goes into a phi or into the result. */
export enum FlowColumn {
  From,
  To,
}

export enum CallColumn {
  /** The node of the pointer that is called. */
  Target,
  Result,
  ResultSize,
  /** Its rows of arguments start here, and end where the next call's start. */
  FirstArgument,
  Address,
}

/** A number is `Constant + Scale · x`, where `x` is the parameter at position `Source`, unless that is -1. */
export enum ArgumentColumn {
  Position,
  Size,
  Traits,
  Value,
  Constant,
  Scale,
  Source,
}

/** Bytes that are moved without being looked at. */
export enum CopyColumn {
  From,
  FromOffset,
  To,
  ToOffset,
  Size,
}

/** `Width` bits, from bit `Start` of the bytes at `Base + Offset`. */
export enum BitColumn {
  Base,
  Offset,
  Start,
  Width,
  Use,
}

export enum BitUse {
  /** They are replaced with a computed value. */
  Assigned,
  /** They are read, and moved to the bottom of a number. */
  Extracted,
  SignExtended,
  /** They are tested, set or cleared where they are. */
  Masked,
}

/** A node that is the address of a function: its entry, or an import's name. */
export interface FunctionAddress {
  readonly node: number;
  readonly callee: number | string;
}

export interface Parameter {
  readonly position: number;
  readonly size: number;
}

/** An object of C++'s standard library, at an offset from a node. */
export interface LibraryObject {
  readonly kind: ClassKind;
  readonly node: number;
  readonly offset: number;
}

export interface Tables<Rows> {
  readonly nodes: Rows;
  readonly accesses: Rows;
  readonly flows: Rows;
  readonly calls: Rows;
  readonly arguments: Rows;
  readonly copies: Rows;
  readonly bits: Rows;
}

export interface Summary extends Tables<Int32Array> {
  readonly parameters: readonly Parameter[];
  /** 0 if it returns nothing. */
  readonly resultSize: number;
  readonly functions: readonly FunctionAddress[];
  readonly frameObjects: readonly FrameRange[];
  readonly libraryObjects: readonly LibraryObject[];
}

/** A summary's tables, or empty ones. */
export function tablesOf(summary?: Summary): Tables<Table> {
  return {
    nodes: new Table(NodeColumn.Address + 1, summary?.nodes),
    accesses: new Table(AccessColumn.Address + 1, summary?.accesses),
    flows: new Table(FlowColumn.To + 1, summary?.flows),
    calls: new Table(CallColumn.Address + 1, summary?.calls),
    arguments: new Table(ArgumentColumn.Source + 1, summary?.arguments),
    copies: new Table(CopyColumn.Size + 1, summary?.copies),
    bits: new Table(BitColumn.Use + 1, summary?.bits),
  };
}

/** Where the rows of a call's arguments end. */
export function argumentsEnd(tables: Tables<Table>, call: number): number {
  const { calls } = tables;
  return call + 1 < calls.length ? calls.get(call + 1, CallColumn.FirstArgument) : tables.arguments.length;
}
