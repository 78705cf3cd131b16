import type { Address } from "../support/address.ts";
import { InputError } from "../support/errors.ts";

/** A table that breaks its format. The message gives the cause; whoever catches it adds the file and the table. */
export class MalformedError extends InputError {}

/** How one file spells its numbers. */
export interface Encoding {
  readonly isBigEndian: boolean;
  readonly pointerSize: 4 | 8;
  /**
   * Subtracted from the upper half of each 64-bit address. It is 0 unless the file is loaded more than 2^53
   * from both ends of the address space, where only this keeps an `Address` exact.
   */
  readonly addressBias: number;
}

export const LITTLE_ENDIAN_64: Encoding = { isBigEndian: false, pointerSize: 8, addressBias: 0 };

const TWO_TO_32 = 2 ** 32;

/** The `addressBias` of a file that is loaded at about this address. */
export const biasFor = (base: number): number =>
  Math.abs(base) < 2 ** 52 ? 0 : Math.floor(base / TWO_TO_32);

/** Longer names are cut. */
const MAX_STRING_BYTES = 1 << 16;

/** A cursor over bytes. Reading past the end throws `MalformedError`. */
export class ByteReader {
  readonly bytes: Uint8Array;
  readonly length: number;
  private readonly buffer: Buffer;
  private readonly view: DataView;
  private readonly isLittleEndian: boolean;

  constructor(
    bytes: Uint8Array,
    readonly encoding: Encoding,
    public position = 0,
  ) {
    this.buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.bytes = this.buffer;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    this.length = bytes.byteLength;
    this.isLittleEndian = !encoding.isBigEndian;
  }

  get atEnd(): boolean {
    return this.position >= this.length;
  }

  seek(position: number): this {
    this.position = position;
    return this;
  }

  /** Steps over `count` bytes, and gives the position of the first. */
  skip(count: number): number {
    const start = this.position;
    if (!(start >= 0 && count >= 0 && start + count <= this.length))
      throw new MalformedError("it is cut short, or points past its end");
    this.position = start + count;
    return start;
  }

  take(count: number): Uint8Array {
    const start = this.skip(count);
    return this.bytes.subarray(start, start + count);
  }

  /** A reader of all from here on. */
  rest(): ByteReader {
    return new ByteReader(this.take(this.length - this.position), this.encoding);
  }

  u8(): number {
    return this.bytes[this.skip(1)];
  }

  u16(): number {
    return this.view.getUint16(this.skip(2), this.isLittleEndian);
  }

  u32(): number {
    return this.view.getUint32(this.skip(4), this.isLittleEndian);
  }

  /** Rounded above 2^53, which no size or offset of a real file reaches. */
  u64(): number {
    return this.upperHalf() * TWO_TO_32 + this.lowerHalf();
  }

  exactU64(): bigint {
    return this.view.getBigUint64(this.skip(8), this.isLittleEndian);
  }

  /** An unsigned integer of 1, 2, 3, 4 or 8 bytes. */
  unsigned(size: number): number {
    if (size === 4) return this.u32();
    if (size === 1) return this.u8();
    if (size === 2) return this.u16();
    if (size === 8) return this.u64();
    const start = this.skip(3);
    return this.isLittleEndian ? this.buffer.readUIntLE(start, 3) : this.buffer.readUIntBE(start, 3);
  }

  /** A signed integer of 1, 2, 4 or 8 bytes. */
  signed(size: number): number {
    if (size === 8) return (this.upperHalf() | 0) * TWO_TO_32 + this.lowerHalf();
    const unused = 32 - 8 * size;
    return (this.unsigned(size) << unused) >> unused;
  }

  /** A size or an offset that is as wide as an address. */
  word(): number {
    return this.encoding.pointerSize === 8 ? this.u64() : this.u32();
  }

  address(size: number = this.encoding.pointerSize): Address {
    if (size !== 8) return this.unsigned(size);
    const upper = (this.upperHalf() - this.encoding.addressBias) | 0;
    const lower = this.lowerHalf();
    return upper === 0 ? lower : upper * TWO_TO_32 + lower;
  }

  uleb(): number {
    let byte = this.u8();
    if (byte < 0x80) return byte;
    let value = byte & 0x7f;
    for (let scale = 128; byte >= 0x80; scale *= 128) {
      byte = this.u8();
      if (scale < 2 ** 64) value += (byte & 0x7f) * scale;
    }
    return value;
  }

  sleb(): number {
    const start = this.position;
    const value = this.uleb();
    const length = this.position - start;
    if (length > 7) return Number(this.seek(start).exactLeb(true));
    return this.bytes[this.position - 1] & 0x40 ? value - 128 ** length : value;
  }

  /** A LEB128 number of up to 128 bits. */
  exactLeb(isSigned: boolean): bigint {
    let value = 0n;
    let bits = 0;
    for (let byte = 0x80; byte >= 0x80; ) {
      byte = this.u8();
      if (bits >= 128) continue;
      value |= BigInt(byte & 0x7f) << BigInt(bits);
      bits += 7;
    }
    return isSigned ? BigInt.asIntN(bits, value) : value;
  }

  skipString(): void {
    const { bytes, length } = this;
    let end = this.position;
    while (end < length && bytes[end] !== 0) end++;
    this.skip(end + 1 - this.position);
  }

  /** A string that ends in a zero. */
  string(): string {
    const start = this.position;
    this.skipString();
    return this.stringAt(start);
  }

  /** The string at `offset`, without moving; empty if that is out of range. */
  stringAt(offset: number): string {
    const { bytes } = this;
    if (!(offset >= 0 && offset < this.length)) return "";
    const limit = Math.min(this.length, offset + MAX_STRING_BYTES);
    let end = offset;
    while (end < limit && bytes[end] !== 0) end++;
    return this.buffer.toString("utf8", offset, end);
  }

  /** Steps over eight bytes. `lowerHalf` then gives the rest of them. */
  private upperHalf(): number {
    return this.view.getUint32(this.skip(8) + (this.isLittleEndian ? 4 : 0), this.isLittleEndian);
  }

  private lowerHalf(): number {
    return this.view.getUint32(this.position - (this.isLittleEndian ? 8 : 4), this.isLittleEndian);
  }
}
