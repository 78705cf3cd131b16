import { PART_SIZE } from "../../abi/place.ts";
import type { Block } from "../../ir/block.ts";
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import { I128, type IRType, integerType, MAX_INTEGER_SIZE } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { combineBits } from "./bitwise.ts";
import { Bitwise, Blank, type Content, isLayer, Merge, Piece } from "./content.ts";
import type { Merges } from "./merges.ts";
import { readUnset, upperLanesOf } from "./unset.ts";

/** Turns bytes of a register's content into values, at the end of the builder's block. */
export class ContentReader {
  /** Where the bytes that `locate` was asked for start, in the content that it returned. */
  private located = 0;

  constructor(
    private readonly builder: Builder,
    private readonly merges: Pick<Merges, "read">,
  ) {}

  read(whole: Content, start: number, type: IRType): Value {
    if (whole instanceof Piece && whole.value.type === type && whole.offset === start) return whole.value;
    const { builder } = this;
    const content = this.locate(whole, start, type.size);
    const offset = this.located;
    if (content instanceof Merge) return this.merges.read(content, offset, type);
    if (content instanceof Blank) {
      if (content.isZero) return builder.fn.constantBits(type, 0n);
      const { register } = content;
      if (register === undefined || (offset > 0 && offset < PART_SIZE)) return builder.fn.undef(type);
      return readUnset(builder, offset === 0 ? register : upperLanesOf(register), type);
    }
    if (content instanceof Bitwise) {
      const left = this.read(content.left, offset, type);
      return combineBits(builder, content.operation, left, this.read(content.right, offset, type));
    }
    if (content instanceof Piece && covers(content, offset, type.size))
      return this.extract(content.value, offset - content.offset, type);
    return builder.convert(Op.BitCast, this.assemble(content, offset, integerType(type.size)), type);
  }

  /**
   * Some bytes as the values that they were made from, in order, and none wider than an integer can be. Bytes
   * that have no type of their own are read as `guess` if that is their size, and else as integers.
   */
  parts(content: Content, offset: number, size: number, guess?: IRType): Value[] {
    const fallback = guess?.size === size ? guess : integerType(size);
    const type = size <= MAX_INTEGER_SIZE ? this.naturalType(content, offset, fallback) : undefined;
    if (type !== undefined) return [this.read(content, offset, type)];
    const half = size / 2;
    return [...this.parts(content, offset, half, guess), ...this.parts(content, offset + half, half, guess)];
  }

  /** The type of the one value that `fallback.size` bytes come from; undefined if they come from several. */
  private naturalType(whole: Content, start: number, fallback: IRType): IRType | undefined {
    const { size } = fallback;
    const content = this.locate(whole, start, size);
    const offset = this.located;
    if (content instanceof Bitwise) {
      const left = this.naturalType(content.left, offset, fallback);
      const right = this.naturalType(content.right, offset, fallback);
      return left && right && (left.isFloat ? left : right);
    }
    if (!isLayer(content)) return fallback;
    if (!covers(content, offset, size)) return undefined;
    return content instanceof Piece && content.size === size ? content.value.type : fallback;
  }

  /** Looks through the layers that either miss a range or only pass it on. */
  private locate(whole: Content, start: number, size: number): Content {
    let content = whole;
    let offset = start;
    while (isLayer(content)) {
      if (offset >= content.offset + content.size || offset + size <= content.offset) content = content.rest;
      else if (content instanceof Piece || !covers(content, offset, size)) break;
      else {
        offset += content.sourceOffset - content.offset;
        content = content.source;
      }
    }
    this.located = offset;
    return content;
  }

  /** An integer whose bytes come from several layers. */
  private assemble(content: Content, offset: number, type: IRType): Value {
    const { builder } = this;
    if (content instanceof Piece && content.offset >= offset) {
      const { value, rest, size } = content;
      const above = offset + type.size - content.offset - size;
      if (content.offset === offset && this.locate(rest, offset + size, above) instanceof Blank)
        return builder.convert(Op.ZExt, builder.convert(Op.BitCast, value, integerType(size)), type);
      if (above >= 0 && size < 4 && type.size <= 8)
        return builder.insert(this.read(rest, offset, type), content.offset - offset, value);
    }
    const half = integerType(type.size / 2);
    const low = this.read(content, offset, half);
    const high = this.read(content, offset + half.size, half);
    if (high.op === Op.Undef || high.is(0)) return builder.convert(Op.ZExt, low, type);
    return builder.binary(Op.Concat, high, low);
  }

  /** A lane of a vector load becomes a load of its own, beside the wide one. */
  private extract(value: Value, offset: number, type: IRType): Value {
    const { builder } = this;
    if (value.op !== Op.Load || value.type !== I128 || type === I128)
      return builder.extract(value, offset, type);
    const block: Block = builder.block;
    const { address } = builder;
    const lane = builder.before(value).load(type, builder.binaryWith(Op.Add, value.operands[0], offset));
    builder.atEnd(block).address = address;
    return lane;
  }
}

function covers(layer: { offset: number; size: number }, offset: number, size: number): boolean {
  return offset >= layer.offset && offset + size <= layer.offset + layer.size;
}
