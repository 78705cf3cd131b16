// What a register holds, as a persistent description of its bytes. Nothing is converted, masked or joined
// until an instruction reads it, so a 32-bit value stays 32 bits wide, and a double drags no upper lane.
import type { Block } from "../../ir/block.ts";
import type { Value } from "../../ir/value.ts";

export type Content = Piece | ByteSlice | Bitwise | Merge | Blank;

/** Bytes that hold no value of the function's. Each constant below is told from the others by identity. */
export class Blank {
  constructor(
    readonly isZero: boolean,
    /** The register, if this is all that it holds on entry or after a call. */
    readonly register?: string,
  ) {}
}

export const ZERO = new Blank(true);
export const UNDEFINED = new Blank(false);

/** A value at some offset, over other content. */
export class Piece {
  readonly size: number;

  constructor(
    readonly offset: number,
    readonly value: Value,
    readonly rest: Content,
  ) {
    this.size = value.type.size;
  }
}

/** Bytes taken from other content, whatever their type, over a third. */
export class ByteSlice {
  constructor(
    readonly offset: number,
    readonly size: number,
    readonly source: Content,
    readonly sourceOffset: number,
    readonly rest: Content,
  ) {}
}

/** `and-not` complements its left side. */
export type BitwiseOperation = "and" | "and-not" | "or" | "xor";

/** A bitwise operation on whole vectors. Only its reader knows whether they hold floats or integers. */
export class Bitwise {
  constructor(
    readonly operation: BitwiseOperation,
    readonly left: Content,
    readonly right: Content,
  ) {}
}

/** A phi for some bytes of a merge. */
export interface View {
  readonly merge: Merge;
  readonly offset: number;
  readonly phi: Value;
}

/** A register at the start of a block whose predecessors may leave different things in it. */
export class Merge {
  views: View[] | undefined = undefined;
  /** Whether no predecessor leaves anything above the low four bytes. Undefined until it is asked. */
  isNarrow: boolean | undefined = undefined;

  constructor(
    readonly block: Block,
    readonly register: number,
    /** Whether it is read as one integer, rather than as independent lanes. */
    readonly isScalar: boolean,
  ) {}
}

/** `content`, less any top layers that new bytes in this range would hide. */
export function beneath(content: Content, offset: number, size: number): Content {
  let rest = content;
  while (isLayer(rest) && rest.offset >= offset && rest.offset + rest.size <= offset + size) rest = rest.rest;
  return rest;
}

export function isLayer(content: Content): content is Piece | ByteSlice {
  return content instanceof Piece || content instanceof ByteSlice;
}

/** `content`, with `value` written at `offset`. */
export function withValue(content: Content, offset: number, value: Value): Piece {
  return new Piece(offset, value, beneath(content, offset, value.type.size));
}

/** Values side by side from offset 0, with zeros above them. */
export function fromValues(values: readonly Value[]): Content {
  let content: Content = ZERO;
  let offset = 0;
  for (const value of values) {
    content = new Piece(offset, value, content);
    offset += value.type.size;
  }
  return content;
}
