/** What a byte map shows of a record, as plain data that can also travel inside the report. */

export type MemberKind = "pointer" | "integer" | "float" | "enum" | "array" | "record";

export interface MemberShape {
  /** Distinct among all the members that one `ShapeSource` has. */
  readonly id: number;
  /** Empty for an anonymous member. */
  readonly name: string;
  /** As C spells it in a cast. */
  readonly type: string;
  readonly kind: MemberKind;
  readonly bitOffset: number;
  readonly bitSize: number;
  readonly isBitField: boolean;

  /** For a struct or a union that is held by value, the number of its shape, unless it lies too deep to show. */
  readonly inner?: number;
}

export interface RecordShape {
  readonly size: number;
  readonly isUnion: boolean;
  /** If so, its gaps are bytes that no code was seen to touch, and need not be padding. */
  readonly isRecovered: boolean;
  readonly members: readonly MemberShape[];
}

export interface ShapeSource {
  shape(index: number): RecordShape;
  /** Whether the code was searched for uses of the member, and none was found. */
  isUnused(member: MemberShape): boolean;
  /** Where the member leads, in a page. `prefix` names those that it lies in, as in `amount.crates.`. */
  link?(member: MemberShape, prefix: string): string;
}
