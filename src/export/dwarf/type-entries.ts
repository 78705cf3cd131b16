// One entry for each type.
import type { PrimitiveKind } from "../../../generated/typescript/model.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import { BaseEncoding, CallingConvention, Tag } from "../../debug/dwarf/constants.ts";
import { VAGUE_KINDS } from "../../debug/dwarf/types/scalars.ts";
import { present } from "../../support/errors.ts";
import {
  type ExportedDefinition,
  type ExportedNumber,
  type ExportedPrototype,
  type ExportedType,
  exportDefinitions,
} from "../types.ts";
import { type Attributes, DebugEntry } from "./entries.ts";

const ENCODINGS: Partial<Record<PrimitiveKind, number>> = {
  Signed: BaseEncoding.signed,
  Float: BaseEncoding.float,
  Quad: BaseEncoding.float,
  Bool: BaseEncoding.boolean,
  Complex: BaseEncoding.complexFloat,
  Decimal: BaseEncoding.decimalFloat,
};
const CONVENTIONS: Readonly<Record<string, number | undefined>> = {
  Microsoft_x86_64: CallingConvention.microsoft,
  SystemV_x86_64: CallingConvention.systemV,
};
const DEFINITION_TAGS = {
  struct: Tag.structureType,
  union: Tag.unionType,
  enum: Tag.enumerationType,
  typedef: Tag.typedef,
} as const;

export class TypeEntries {
  readonly all: DebugEntry[] = [];
  private readonly defined = new Map<string, DebugEntry>();
  /** The others, by their JSON. */
  private readonly derived = new Map<string, DebugEntry>();

  constructor(private readonly table: TypeTable) {
    const definitions = exportDefinitions(table);
    for (const [path, { kind }] of definitions)
      this.defined.set(path, this.add(new DebugEntry(DEFINITION_TAGS[kind])));
    for (const [path, definition] of definitions) this.define(present(this.defined.get(path)), definition);
  }

  /** Undefined for `void`. */
  of(type: ExportedType): DebugEntry | undefined {
    if (type.kind === "void") return undefined;
    if (type.kind === "defined") return this.defined.get(type.path);
    const key = JSON.stringify(type);
    const entry = this.derived.get(key) ?? this.add(this.derive(type));
    this.derived.set(key, entry);
    return entry;
  }

  /** The entry of a function or of its type. `more` gives further attributes for each parameter. */
  ofPrototype(
    tag: number,
    { result, parameters, isVariadic, abi }: ExportedPrototype,
    more: (index: number) => Attributes = () => ({}),
  ): DebugEntry {
    const children = parameters.map(
      ({ name, type }, index) =>
        new DebugEntry(Tag.formalParameter, { name, type: this.of(type), ...more(index) }),
    );
    if (isVariadic) children.push(new DebugEntry(Tag.unspecifiedParameters));
    const callingConvention = abi && CONVENTIONS[abi];
    return new DebugEntry(tag, { prototyped: true, type: this.of(result), callingConvention }, children);
  }

  private add(entry: DebugEntry): DebugEntry {
    this.all.push(entry);
    return entry;
  }

  private derive(type: Exclude<ExportedType, { kind: "void" | "defined" }>): DebugEntry {
    switch (type.kind) {
      case "number": {
        const description = VAGUE_KINDS.find((kind) => kind === type.reading);
        const encoding = this.encodingOf(type);
        return new DebugEntry(Tag.baseType, { name: type.name, byteSize: type.size, encoding, description });
      }
      case "pointer":
        return new DebugEntry(Tag.pointerType, { byteSize: type.size, type: this.of(type.base) });
      case "const":
      case "volatile":
        return new DebugEntry(type.kind === "const" ? Tag.constType : Tag.volatileType, {
          type: this.of(type.base),
        });
      case "array":
      case "vector":
        return new DebugEntry(
          Tag.arrayType,
          { type: this.of(type.base), gnuVector: type.kind === "vector" },
          [new DebugEntry(Tag.subrangeType, { upperBound: type.count > 0 && type.count - 1 })],
        );
      case "function":
        return this.ofPrototype(Tag.subroutineType, type);
      default:
        return this.define(new DebugEntry(DEFINITION_TAGS[type.kind]), type);
    }
  }

  private encodingOf({ reading }: ExportedNumber): number {
    if (reading !== "Char") return ENCODINGS[reading] ?? BaseEncoding.unsigned;
    return this.table.dataModel.isCharSigned ? BaseEncoding.signedChar : BaseEncoding.unsignedChar;
  }

  private define(entry: DebugEntry, definition: ExportedDefinition): DebugEntry {
    const named = {
      name: !definition.isAnonymous && definition.name,
      alignment: definition.alignment || undefined,
    };
    if (definition.kind === "typedef")
      entry.attributes = { ...named, name: definition.name, type: this.of(definition.base) };
    else if (definition.kind === "enum") {
      entry.attributes = { ...named, byteSize: definition.size, type: this.of(definition.base) };
      entry.children = definition.entries.map(
        ({ name, value }) => new DebugEntry(Tag.enumerator, { name, constValue: BigInt(value) }),
      );
    } else {
      const { isIncomplete, size, fields } = definition;
      entry.attributes = { ...named, declaration: isIncomplete, byteSize: !isIncomplete && size };
      entry.children = fields.map(({ name, type, bitOffset, bitSize }) => {
        const place =
          bitSize > 0 ? { bitSize, dataBitOffset: bitOffset } : { dataMemberLocation: bitOffset / 8 };
        return new DebugEntry(Tag.member, { name, type: this.of(type), ...place });
      });
    }
    return entry;
  }
}
