import { spellType } from "../../c/tree/spelling.ts";
import type { TypeTable } from "../../c/tree/type-table.ts";
import type { CType, RecordField, RecordType } from "../../c/tree/types.ts";
import type { MemberKind, MemberShape, RecordShape } from "./shape.ts";

/** Each type's page carries its own shapes, so with no bound a chain of n records would give n² / 2 of them. */
const DEEPEST = 16;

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
  /** By number: how many records lie around each, where it was first met. */
  private readonly depths: number[] = [];

  constructor(private readonly table: TypeTable) {}

  indexOf(record: RecordType, depth = 0): number {
    const index = this.indices.get(record) ?? this.records.push(record) - 1;
    this.indices.set(record, index);
    this.depths[index] ??= depth;
    return index;
  }

  shape(index: number): RecordShape {
    const record = this.records[index];
    this.shapes[index] ??= {
      size: record.size,
      isUnion: record.isUnion,
      isRecovered: this.table.definitionOf(record)?.origin === "Inferred",
      members: record.fields.map((field) => this.member(field, this.depths[index])),
    };
    return this.shapes[index];
  }

  /** The shapes of all records that have a number, and of those that they hold. */
  all(): RecordShape[] {
    for (let index = 0; index < this.records.length; index++) this.shape(index);
    return this.shapes;
  }

  private member(field: RecordField, depth: number): MemberShape {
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
      inner: resolved.kind === "record" && depth < DEEPEST ? this.indexOf(resolved, depth + 1) : undefined,
    };
  }
}
