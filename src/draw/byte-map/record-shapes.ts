import { spellType } from "../../c/tree/spelling.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { CType, RecordField, RecordType } from "../../c/tree/types.ts";
import type { MemberKind, MemberShape, RecordShape } from "./shape.ts";

function kindOf({ resolved }: CType): MemberKind {
  return resolved.kind === "void" || resolved.kind === "function" ? "integer" : resolved.kind;
}

/** Numbers records and their fields as it meets them, and describes them on demand. */
export class RecordShapes {
  /** By number. Describing one adds those that it holds. */
  readonly records: RecordType[] = [];
  /** By the ID of their members. */
  readonly fields: RecordField[] = [];
  private readonly indices = new Map<RecordType, number>();
  private readonly shapes: RecordShape[] = [];

  constructor(private readonly table: TypeTable) {}

  indexOf(record: RecordType): number {
    const index = this.indices.get(record) ?? this.records.push(record) - 1;
    this.indices.set(record, index);
    return index;
  }

  shape(index: number): RecordShape {
    const record = this.records[index];
    this.shapes[index] ??= {
      size: record.size,
      isUnion: record.isUnion,
      isRecovered: this.table.definitionOf(record)?.origin === "Inferred",
      members: record.fields.map((field) => this.member(field)),
    };
    return this.shapes[index];
  }

  /** The shapes of all records that have a number, and of those that they hold. */
  all(): RecordShape[] {
    for (let index = 0; index < this.records.length; index++) this.shape(index);
    return this.shapes;
  }

  private member(field: RecordField): MemberShape {
    const { name, type, bitOffset, bitSize } = field;
    const { resolved } = type;
    return {
      id: this.fields.push(field) - 1,
      name,
      type: spellType(type),
      kind: kindOf(type),
      bitOffset,
      bitSize: bitSize || type.size * 8,
      isBitField: bitSize > 0,

      inner: resolved.kind === "record" ? this.indexOf(resolved) : undefined,
    };
  }
}
