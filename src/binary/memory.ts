import type { Address, AddressRange } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import { ByteReader, type Encoding, MalformedError } from "./reader.ts";

/** A stretch of memory, of which the first `fileSize` bytes come from the file at `offset`. The rest are zero. */
export interface Segment {
  readonly address: Address;
  readonly memorySize: number;
  readonly offset: number;
  readonly fileSize: number;
  readonly alignment: number;
  readonly isReadable: boolean;
  readonly isWritable: boolean;
  readonly isExecutable: boolean;
}

const NO_BYTES = new Uint8Array(0);

export const addressOf = (item: { readonly address: Address }): Address => item.address;
export const startOf = (range: AddressRange): Address => range.start;

/** A file's bytes at the addresses where they are mapped, before the loader has written to them. */
export abstract class Memory {
  abstract readonly encoding: Encoding;
  /** By address, and without overlap. `fileSize` counts only bytes that the file really has. */
  abstract readonly segments: readonly Segment[];
  #reader: ByteReader | undefined;

  constructor(
    readonly bytes: Uint8Array,
    readonly path: string,
    /** Damage that was worked around. It grows as tables are read for the first time. */
    readonly warnings: string[] = [],
  ) {}

  get pointerSize(): 4 | 8 {
    return this.encoding.pointerSize;
  }

  /** What the offsets of segments refer to. That is the file, unless it had to be linked first. */
  protected get content(): Uint8Array {
    return this.bytes;
  }

  segmentAt(address: Address): Segment | undefined {
    const segment = this.segments[lastAtMost(this.segments, address, addressOf)];
    return segment && address < segment.address + segment.memorySize ? segment : undefined;
  }

  /**
   * A view of the file's bytes from `address`. It is shorter than `length` where the segment's bytes in the
   * file end sooner, and so empty in zero-filled and in unmapped memory.
   */
  bytesAt(address: Address, length = Number.POSITIVE_INFINITY): Uint8Array {
    const segment = this.segmentAt(address);
    if (!segment) return NO_BYTES;
    const start = address - segment.address;
    return this.content.subarray(
      segment.offset + start,
      segment.offset + Math.min(segment.fileSize, start + length),
    );
  }

  readerAt(address: Address, length?: number): ByteReader {
    return new ByteReader(this.bytesAt(address, length), this.encoding);
  }

  /** What the file's own bytes spell there. Scans of all data ask this, so it makes no reader. */
  protected storedPointerAt(address: Address): Address | undefined {
    const segment = this.segmentAt(address);
    if (!segment) return undefined;
    const start = address - segment.address;
    if (start + this.pointerSize > segment.fileSize) return undefined;
    this.#reader ??= new ByteReader(this.content, this.encoding);
    return this.#reader.seek(segment.offset + start).address();
  }

  /** The unsigned value of one of this file's addresses, exact even where an `Address` alone is not. */
  exactAddress(address: Address): bigint {
    const bias = BigInt(this.encoding.addressBias) << 32n;
    return BigInt.asUintN(8 * this.pointerSize, BigInt(address) + bias);
  }

  /** What `read` gives; if the table is damaged, `fallback` and a warning. */
  salvage<T>(table: string, fallback: T, read: () => T): T {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      this.noteDamage(table, error.message);
      return fallback;
    }
  }

  noteDamage(table: string, problem: string): void {
    const warning = `${this.path}: ${table} is damaged: ${problem}`;
    if (!this.warnings.includes(warning)) this.warnings.push(warning);
  }

  /** Passes on the warnings of the tables that `work` is the first to read. */
  reporting<T>(warn: (text: string) => void, work: () => T): T {
    const known = this.warnings.length;
    const result = work();
    for (const warning of this.warnings.slice(known)) warn(warning);
    return result;
  }
}
