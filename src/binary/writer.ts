import type { Address } from "../support/address.ts";
import type { Encoding } from "./reader.ts";

/** The counterpart of `ByteReader`: a buffer that grows at its end. Negative numbers are written in two's complement. */
export class ByteWriter {
  length = 0;
  private buffer = Buffer.alloc(64);

  constructor(readonly encoding: Encoding) {}

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  u8(value: number): this {
    const start = this.reserve(1);
    this.buffer[start] = value;
    return this;
  }

  u16(value: number): this {
    return this.integer(value, 2);
  }

  u32(value: number): this {
    return this.integer(value, 4);
  }

  /** A number of the size of a pointer. */
  word(value: number | bigint): this {
    if (this.encoding.pointerSize === 4) return this.u32(Number(value));
    const [start, bits] = [this.reserve(8), BigInt.asUintN(64, BigInt(value))];
    if (this.encoding.isBigEndian) this.buffer.writeBigUInt64BE(bits, start);
    else this.buffer.writeBigUInt64LE(bits, start);
    return this;
  }

  address(address: Address): this {
    return this.word(BigInt(address) + (BigInt(this.encoding.addressBias) << 32n));
  }

  uleb(value: number | bigint): this {
    if (value < 0x80) return this.u8(Number(value));
    return this.u8(Number(BigInt(value) & 0x7fn) | 0x80).uleb(BigInt(value) >> 7n);
  }

  sleb(value: number | bigint): this {
    if (value >= -0x40 && value < 0x40) return this.u8(Number(value) & 0x7f);
    return this.u8(Number(BigInt(value) & 0x7fn) | 0x80).sleb(BigInt(value) >> 7n);
  }

  /** UTF-8, and a final zero. */
  string(text: string): this {
    return this.append(Buffer.from(text)).u8(0);
  }

  append(bytes: Uint8Array): this {
    const start = this.reserve(bytes.length);
    this.buffer.set(bytes, start);
    return this;
  }

  /** Adds zeros up to a multiple of `alignment`. */
  align(alignment: number): this {
    this.reserve(-this.length & (alignment - 1));
    return this;
  }

  /** Writes what `write` does, after its length in 32 bits. */
  counted(write: () => void): this {
    const start = this.reserve(4);
    write();
    const length = this.length - start - 4;
    return this.overwrite(start, () => this.u32(length));
  }

  /** Lets `write` replace bytes from `position`. */
  overwrite(position: number, write: () => void): this {
    const end = this.length;
    this.length = position;
    write();
    this.length = end;
    return this;
  }

  private integer(value: number, size: number): this {
    const start = this.reserve(size);
    if (this.encoding.isBigEndian) this.buffer.writeUIntBE(value >>> 0, start, size);
    else this.buffer.writeUIntLE(value >>> 0, start, size);
    return this;
  }

  private reserve(size: number): number {
    const start = this.length;
    this.length += size;
    if (this.length > this.buffer.length)
      this.buffer = Buffer.concat([this.buffer], Math.ceil(1.5 * this.length));
    return start;
  }
}
