// The records by which Go's runtime knows each type: for allocating, for interfaces and for reflection.

import type { Address } from "../support/address.ts";
import { alignUp, isPowerOfTwo } from "../support/numbers.ts";
import type { GoTable } from "./go-table.ts";
import type { Image } from "./image.ts";
import { MalformedError } from "./reader.ts";

/** By their numbers, which are those of the package `reflect`. */
// biome-ignore format: a list
const KINDS = [
  undefined, "bool", "int", "int8", "int16", "int32", "int64", "uint", "uint8", "uint16", "uint32", "uint64", "uintptr",
  "float32", "float64", "complex64", "complex128", "array", "chan", "func", "interface", "map", "pointer", "slice",
  "string", "struct", "unsafe pointer",
] as const;
export type Kind = NonNullable<(typeof KINDS)[number]>;
const KIND_BITS = 0x1f;

const Flag = { hasMethods: 1, hasExtraStar: 2, isNamed: 4 } as const;
/** The words that a kind adds to the common part. The record of a type's package and methods follows them. */
const OWN_WORDS: Partial<Record<Kind, number>> = {
  array: 3,
  chan: 2,
  func: 1,
  interface: 4,
  pointer: 1,
  slice: 1,
  struct: 4,
};
const METHODS_RECORD_SIZE = 16;
/** The linker puts this in place of an offset to what it has dropped. */
const DROPPED = -1;
const MAX_TYPE_BYTES = 2 ** 40;

export interface Descriptor {
  readonly address: Address;
  readonly kind: Kind;
  readonly size: number;
  /** As Go prints it, with only the last part of each package's path. */
  readonly spelling: string;
  readonly flags: number;
}

export interface Field {
  readonly name: string;
  readonly offset: number;
  readonly type: Descriptor;
}

export interface Method {
  readonly name: string;
  /** Without the receiver. The linker keeps it only for a method that an interface or reflection may call. */
  readonly type: Descriptor | undefined;
  /** Undefined in an interface, and where the linker has dropped it. */
  readonly entry: Address | undefined;
}

/** Its methods throw `MalformedError` where a record runs out of the file. */
export class Descriptors {
  readonly byAddress = new Map<Address, Descriptor>();
  private readonly wordSize: number;
  private readonly commonSize: number;
  /** Until Go 1.17, the length of a name took two bytes. */
  private readonly hasWideLengths: boolean;
  /** Until Go 1.19, the lowest bit of a field's offset said whether the field is embedded. */
  private offsetScale = 1;

  /** No list has them all, so they are found by their form. */
  constructor(
    private readonly image: Image,
    table: GoTable,
    private readonly module: NonNullable<GoTable["module"]>,
  ) {
    this.wordSize = image.pointerSize;
    this.commonSize = 4 * this.wordSize + 16;
    this.hasWideLengths =
      table.layout === 2 ||
      (table.layout === 16 && !table.functions.some(({ name }) => name === "runtime.printArgs"));
    const { start, end } = module.types;
    const bytes = image.bytesAt(start, end - start);
    for (let offset = 0; offset + this.commonSize <= bytes.length; offset += this.wordSize) {
      const at = offset + 2 * this.wordSize + 4;
      const [alignment, kind] = [bytes[at + 1], KINDS[bytes[at + 3] & KIND_BITS]];
      if (kind !== undefined && alignment === bytes[at + 2] && alignment <= 8 && isPowerOfTwo(alignment))
        this.add(start + offset, kind, bytes[at]);
    }
    const overflows = (type: Descriptor) =>
      type.kind === "struct" &&
      this.fieldsOf(type).some((field) => field.offset + field.type.size > type.size);
    if (table.layout < 20 && [...this.byAddress.values()].some(overflows)) this.offsetScale = 2;
  }

  /** The one that the pointer at an address leads to. */
  through(place: Address): Descriptor | undefined {
    return this.byAddress.get(this.image.pointerAt(place) ?? 0);
  }

  /** With the whole path of its package, as symbols have it: `net/http.Request`. Undefined unless the source names it. */
  nameOf(type: Descriptor): string | undefined {
    if (!(type.flags & Flag.isNamed)) return undefined;
    const record = this.methodsRecordOf(type);
    const offset = record === undefined ? 0 : this.int32At(record);
    const dot = type.spelling.indexOf(".");
    return offset > 0 && dot > 0
      ? this.nameAt(this.module.types.start + offset) + type.spelling.slice(dot)
      : type.spelling;
  }

  /** Of an array, a pointer or a slice. */
  elementOf(type: Descriptor): Descriptor | undefined {
    return this.through(this.own(type, 0));
  }

  fieldsOf(struct: Descriptor): Field[] {
    const { image, wordSize } = this;
    return this.elementsAt(this.own(struct, 1), 3 * wordSize).flatMap((field) => {
      const type = this.through(field + wordSize);
      const offset = Math.floor(image.readerAt(field + 2 * wordSize, wordSize).word() / this.offsetScale);
      return type ? { name: this.nameAt(image.pointerAt(field) ?? 0), offset, type } : [];
    });
  }

  /** Undefined if a type is missing. */
  signatureOf(fn: Descriptor): { parameters: Descriptor[]; results: Descriptor[] } | undefined {
    if (fn.kind !== "func") return undefined;
    const counts = this.image.readerAt(this.own(fn, 0), 4);
    // The top bit marks a variadic function, whose last parameter is a slice.
    const [inputs, outputs] = [counts.u16(), counts.u16() & 0x7fff];
    const first = this.own(fn, 1) + (fn.flags & Flag.hasMethods ? METHODS_RECORD_SIZE : 0);
    const types: Descriptor[] = [];
    while (types.length < inputs + outputs) {
      const type = this.through(first + types.length * this.wordSize);
      if (type === undefined) return undefined;
      types.push(type);
    }
    return { parameters: types.slice(0, inputs), results: types.slice(inputs) };
  }

  /** Those of an interface are in the order of its tables. */
  methodsOf(type: Descriptor): Method[] {
    const { types, text } = this.module;
    const methodAt = (place: Address, entry = DROPPED): Method => ({
      name: this.nameAt(types.start + this.int32At(place)),
      type: this.byAddress.get(types.start + this.int32At(place + 4)),
      entry: entry === DROPPED ? undefined : text + entry,
    });
    if (type.kind === "interface")
      return this.elementsAt(this.own(type, 1), 8).map((place) => methodAt(place));
    const record = this.methodsRecordOf(type);
    if (record === undefined) return [];
    const first = record + this.int32At(record + 8);
    return Array.from({ length: this.image.readerAt(record + 4, 2).u16() }, (_, index) =>
      methodAt(first + 16 * index, this.int32At(first + 16 * index + 12)),
    );
  }

  private add(address: Address, kind: Kind, flags: number): void {
    const common = this.image.readerAt(address, this.commonSize);
    const [size, withPointers] = [common.word(), common.word()];
    const { start, end } = this.module.types;
    const name = start + common.seek(this.commonSize - 8).signed(4);
    if (withPointers > size || size > MAX_TYPE_BYTES || name <= start || name >= end) return;
    const spelling = this.nameAt(name);
    if (!/^[\p{L}*[<_][^\p{Cc}\ufffd]*$/u.test(spelling)) return;
    this.byAddress.set(address, {
      address,
      kind,
      size,
      flags,
      spelling: spelling.slice(flags & Flag.hasExtraStar ? 1 : 0),
    });
  }

  /** A map's own part differs with almost every version, so its methods are not read. */
  private methodsRecordOf(type: Descriptor): Address | undefined {
    if (!(type.flags & Flag.hasMethods) || type.kind === "map") return undefined;
    return alignUp(this.own(type, OWN_WORDS[type.kind] ?? 0), 4);
  }

  private own({ address }: Descriptor, word: number): Address {
    return address + this.commonSize + word * this.wordSize;
  }

  /** The addresses of the elements of the slice at `place`. */
  private elementsAt(place: Address, size: number): Address[] {
    const { image, wordSize } = this;
    const first = image.pointerAt(place) ?? 0;
    const { length } = image.bytesAt(first, size * image.readerAt(place + wordSize, wordSize).word());
    return Array.from({ length: Math.floor(length / size) }, (_, index) => first + index * size);
  }

  private int32At(address: Address): number {
    return this.image.readerAt(address, 4).signed(4);
  }

  /** A byte of flags, a length and the text. Empty if it does not fit. */
  private nameAt(address: Address): string {
    const name = this.image.readerAt(address + 1, 1 << 16);
    try {
      return Buffer.from(
        name.take(this.hasWideLengths ? 256 * name.u8() + name.u8() : name.uleb()),
      ).toString();
    } catch (error) {
      if (error instanceof MalformedError) return "";
      throw error;
    }
  }
}
