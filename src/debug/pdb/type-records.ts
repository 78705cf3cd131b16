// CodeView's type records, decoded as they are asked for. The layouts are those of Microsoft's `cvinfo.h`.
import { forEachRecord } from "../../binary/codeview.ts";
import { type ByteReader, MalformedError } from "../../binary/reader.ts";

/** Below `FIRST_RECORD`, it spells a built-in type. */
export type TypeIndex = number;
export const FIRST_RECORD = 0x1000;

export interface TagRecord {
  readonly kind: "struct" | "union" | "enum";
  /** Empty if the source gave it none. */
  readonly name: string;
  /** What joins a declaration to its definition. */
  readonly uniqueName: string;
  readonly isDeclaration: boolean;
  /** Whether it has a constructor, a destructor or an assignment operator. */
  readonly hasSpecialMethods: boolean;
  readonly fields: TypeIndex;
  /** An enum has none, but an `underlying` type. */
  readonly size: number;
  readonly underlying: TypeIndex;
}

export interface ProcedureRecord {
  readonly kind: "procedure";
  readonly result: TypeIndex;
  /** 0 unless it is a method that is not static. */
  readonly self: TypeIndex;
  readonly isStatic: boolean;
  readonly convention: number;
  readonly hasResultPointer: boolean;
  readonly isConstructor: boolean;
  readonly constructsVirtualBases: boolean;
  /** A last 0 stands for `...`. */
  readonly parameters: readonly TypeIndex[];
}

export type TypeRecord =
  | TagRecord
  | ProcedureRecord
  | {
      readonly kind: "modifier";
      readonly inner: TypeIndex;
      readonly isConst: boolean;
      readonly isVolatile: boolean;
    }
  | {
      readonly kind: "pointer";
      readonly inner: TypeIndex;
      readonly form: "pointer" | "reference" | "member";
      readonly size: number;
      readonly isConst: boolean;
      readonly isVolatile: boolean;
    }
  | { readonly kind: "array"; readonly inner: TypeIndex; readonly size: number }
  | {
      readonly kind: "bit-field";
      readonly inner: TypeIndex;
      readonly width: number;
      readonly position: number;
    }
  | { readonly kind: "other" };

export type FieldRecord =
  | {
      readonly kind: "member" | "base";
      readonly name: string;
      readonly type: TypeIndex;
      readonly offset: number;
      readonly isPublic: boolean;
    }
  /** The pointer to the table of virtual functions, or to that of virtual bases. */
  | { readonly kind: "table"; readonly name: "vtable" | "vbtable"; readonly offset: number }
  | { readonly kind: "method"; readonly name: string; readonly types: () => TypeIndex[] }
  | { readonly kind: "enumerator"; readonly name: string; readonly value: bigint };

const Leaf = {
  modifier: 0x1001,
  pointer: 0x1002,
  procedure: 0x1008,
  methodType: 0x1009,
  argumentList: 0x1201,
  fieldList: 0x1203,
  bitField: 0x1205,
  methodList: 0x1206,
  base: 0x1400,
  virtualBase: 0x1401,
  indirectVirtualBase: 0x1402,
  continuation: 0x1404,
  vtable: 0x1409,
  friendClass: 0x140a,
  enumerator: 0x1502,
  array: 0x1503,
  class: 0x1504,
  struct: 0x1505,
  union: 0x1506,
  enum: 0x1507,
  friendFunction: 0x150c,
  member: 0x150d,
  staticMember: 0x150e,
  overloads: 0x150f,
  nestedType: 0x1510,
  method: 0x1511,
  interface: 0x1519,
  // These have 32 bits of properties, and their count of members after the types.
  wideClass: 0x1608,
  wideStruct: 0x1609,
  wideUnion: 0x160a,
} as const;

const Property = { specialMethods: 0x22, declaration: 0x80, hasUniqueName: 0x200 } as const;
const PUBLIC = 3;
const FIRST_PADDING = 0xf0;
const OTHER: TypeRecord = { kind: "other" };
const UNNAMED = /(^|::)(<(unnamed|anonymous)-[^:]*>|__unnamed)$/;

/** By leaf from 0x8000: the size of the number that follows, negative if it is signed. */
const NUMBER_SIZES = [-1, -2, 2, -4, 4, 0, 0, 0, 0, -8, 8];

function readNumber(reader: ByteReader): bigint {
  const leaf = reader.u16();
  if (leaf < 0x8000) return BigInt(leaf);
  const size = NUMBER_SIZES[leaf - 0x8000];
  if (!size) throw new MalformedError("a type holds a number of an unknown form");
  const bits = Math.abs(size) === 8 ? reader.exactU64() : BigInt(reader.unsigned(Math.abs(size)));
  return size < 0 ? BigInt.asIntN(-8 * size, bits) : bits;
}

/** A method that starts a slot of the vtable is followed by the slot's offset. */
const startsSlot = (attributes: number): boolean => [4, 6].includes((attributes >> 2) & 7);

export class TypeRecords {
  /** By record: where it starts, after its kind, and where it ends. */
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];
  private readonly decoded: (TypeRecord | undefined)[] = [];

  constructor(private readonly stream: ByteReader) {
    if (stream.length === 0) return;
    const headerBytes = stream.seek(4).u32();
    if (stream.u32() !== FIRST_RECORD) throw new MalformedError("its types do not start at the first index");
    forEachRecord(stream.seek(headerBytes), (_, end) => {
      this.starts.push(stream.position);
      this.ends.push(end);
    });
  }

  /** One more than the last index. */
  get end(): TypeIndex {
    return FIRST_RECORD + this.starts.length;
  }

  at(index: TypeIndex): TypeRecord {
    if (index < FIRST_RECORD || index >= this.end) return OTHER;
    this.decoded[index - FIRST_RECORD] ??= this.decode(index);
    return this.decoded[index - FIRST_RECORD] ?? OTHER;
  }

  /** Undefined for any other record, which is then not decoded. */
  tagAt(index: TypeIndex): TagRecord | undefined {
    const leaf = this.open(index);
    const record = leaf >= Leaf.class ? this.at(index) : OTHER;
    return "uniqueName" in record ? record : undefined;
  }

  fieldsOf({ fields }: TagRecord): FieldRecord[] {
    const { stream } = this;
    const found: FieldRecord[] = [];
    for (let list = fields; this.open(list) === Leaf.fieldList; ) {
      const end = this.ends[list - FIRST_RECORD];
      let continuation = 0;
      while (stream.position + 4 <= end) {
        const [leaf, attributes] = [stream.u16(), stream.u16()];
        if (leaf === Leaf.continuation) continuation = stream.u32();
        const field = leaf === Leaf.continuation ? undefined : this.readField(leaf, attributes);
        if (field) found.push(field);
        while (stream.position < end && stream.bytes[stream.position] >= FIRST_PADDING) stream.skip(1);
      }
      // A record refers only to earlier ones, which also rules out a circle.
      list = continuation < list ? continuation : 0;
    }
    return found;
  }

  /** Puts the stream at a record's content, and gives its leaf, or 0 if there is no such record. */
  private open(index: TypeIndex): number {
    if (index < FIRST_RECORD || index >= this.end) return 0;
    return this.stream.seek(this.starts[index - FIRST_RECORD] - 2).u16();
  }

  private decode(index: TypeIndex): TypeRecord {
    const { stream } = this;
    const leaf = this.open(index);
    switch (leaf) {
      case Leaf.modifier: {
        const [inner, flags] = [stream.u32(), stream.u16()];
        return { kind: "modifier", inner, isConst: (flags & 1) !== 0, isVolatile: (flags & 2) !== 0 };
      }
      case Leaf.pointer: {
        const [inner, flags] = [stream.u32(), stream.u32()];
        const form = (["pointer", "reference", "member", "member"] as const)[(flags >> 5) & 7] ?? "reference";
        const [isVolatile, isConst] = [(flags & 0x200) !== 0, (flags & 0x400) !== 0];
        return { kind: "pointer", inner, form, size: (flags >> 13) & 0x3f, isConst, isVolatile };
      }
      case Leaf.array: {
        const [inner] = [stream.u32(), stream.u32()];
        return { kind: "array", inner, size: Number(readNumber(stream)) };
      }
      case Leaf.bitField:
        return { kind: "bit-field", inner: stream.u32(), width: stream.u8(), position: stream.u8() };
      case Leaf.procedure:
      case Leaf.methodType:
        return this.readProcedure(leaf === Leaf.methodType);
      case Leaf.class:
      case Leaf.struct:
      case Leaf.interface:
      case Leaf.wideClass:
      case Leaf.wideStruct:
        return this.readTag("struct", leaf >= Leaf.wideClass);
      case Leaf.union:
      case Leaf.wideUnion:
        return this.readTag("union", leaf === Leaf.wideUnion);
      case Leaf.enum:
        return this.readTag("enum", false);
      default:
        return OTHER;
    }
  }

  private readProcedure(isMethod: boolean): ProcedureRecord {
    const { stream } = this;
    const result = stream.u32();
    const [, self] = isMethod ? [stream.u32(), stream.u32()] : [0, 0];
    const [convention, flags, , list] = [stream.u8(), stream.u8(), stream.u16(), stream.u32()];
    const count = this.open(list) === Leaf.argumentList ? stream.u32() : 0;
    if (count > 0 && stream.position + 4 * count > this.ends[list - FIRST_RECORD])
      throw new MalformedError("a list of parameters is cut short");
    return {
      kind: "procedure",
      result,
      self,
      isStatic: isMethod && self === 0,
      convention,
      hasResultPointer: (flags & 1) !== 0,
      isConstructor: (flags & 6) !== 0,
      constructsVirtualBases: (flags & 4) !== 0,
      parameters: Array.from({ length: count }, () => stream.u32()),
    };
  }

  private readTag(kind: TagRecord["kind"], isWide: boolean): TagRecord {
    const { stream } = this;
    const properties = isWide ? stream.u32() : stream.u32() >>> 16;
    const underlying = kind === "enum" ? stream.u32() : 0;
    const fields = stream.u32();
    // The classes derived from it, which no compiler lists, and the shape of its vtable.
    if (kind === "struct") stream.skip(8);
    if (isWide) readNumber(stream);
    const size = kind === "enum" ? 0 : Number(readNumber(stream));
    const name = stream.string();
    return {
      kind,
      name: UNNAMED.test(name) ? "" : name,
      uniqueName: properties & Property.hasUniqueName ? stream.string() : name,
      isDeclaration: (properties & Property.declaration) !== 0,
      hasSpecialMethods: (properties & Property.specialMethods) !== 0,
      fields,
      size,
      underlying,
    };
  }

  /** Undefined for a field that takes no room and says nothing of how the class is passed. */
  private readField(leaf: number, attributes: number): FieldRecord | undefined {
    const { stream } = this;
    if (leaf === Leaf.enumerator)
      return { kind: "enumerator", value: readNumber(stream), name: stream.string() };
    const type = stream.u32();
    const isPublic = (attributes & PUBLIC) === PUBLIC;
    switch (leaf) {
      case Leaf.member:
        return { kind: "member", type, isPublic, offset: Number(readNumber(stream)), name: stream.string() };
      case Leaf.base:
        return { kind: "base", type, isPublic, offset: Number(readNumber(stream)), name: "" };
      case Leaf.virtualBase:
      case Leaf.indirectVirtualBase: {
        const [, offset] = [stream.u32(), readNumber(stream), readNumber(stream)];
        return { kind: "table", name: "vbtable", offset: Number(offset) };
      }
      case Leaf.vtable:
        return { kind: "table", name: "vtable", offset: 0 };
      case Leaf.method:
        if (startsSlot(attributes)) stream.skip(4);
        return { kind: "method", name: stream.string(), types: () => [type] };
      case Leaf.overloads:
        return { kind: "method", name: stream.string(), types: () => this.overloadsIn(type) };
      case Leaf.staticMember:
      case Leaf.nestedType:
      case Leaf.friendFunction:
        stream.skipString();
        return undefined;
      case Leaf.friendClass:
        return undefined;
      default:
        throw new MalformedError(`a type has a member of the unknown kind 0x${leaf.toString(16)}`);
    }
  }

  private overloadsIn(list: TypeIndex): TypeIndex[] {
    const { stream } = this;
    const types: TypeIndex[] = [];
    if (this.open(list) !== Leaf.methodList) return types;
    while (stream.position + 8 <= this.ends[list - FIRST_RECORD]) {
      const attributes = stream.u32();
      types.push(stream.u32());
      if (startsSlot(attributes)) stream.skip(4);
    }
    return types;
  }
}
