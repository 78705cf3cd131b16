/** What the report carries, as JSON, from the code that writes it to the page that shows it. */
import type { SpanKind } from "../../c/tree/markup.ts";
import type { RecordShape } from "../../draw/byte-map/shape.ts";

const STYLES = [
  "keyword",
  "literal",
  "comment",
  "function",
  "global",
  "local",
  "type",
  "field",
] as const satisfies readonly SpanKind[];

/** What a piece of C does with the thing that it names. An `update` both reads and writes. */
export const ROLES = ["write", "update", "read", "call", "address", "mention", "declaration"] as const;
export type MarkRole = (typeof ROLES)[number];

/** The position of an entity; or the number of entities plus the ID of a member. */
export type LinkTarget = number;
export const NO_TARGET: LinkTarget = -1;

export interface ReportMark {
  readonly start: number;
  readonly end: number;
  readonly style: SpanKind;
  readonly role: MarkRole;
  readonly target: LinkTarget;
}

export interface Listing {
  readonly text: string;
  /** As `packMarks` gives them. */
  readonly marks: readonly number[];
  /** For each line, its address less the function's; null where it has none. */
  readonly offsets?: readonly (number | null)[];
  /** The fields that a store through a cast covers, which its C need not name. */
  readonly covered?: readonly (readonly [start: number, end: number, target: LinkTarget])[] | undefined;
}

export type EntityKind = "function" | "import" | "variable" | "struct" | "union" | "enum" | "typedef";

export interface ReportEntity extends Listing {
  readonly kind: EntityKind;
  /** As the C spells it. Distinct within its kind. */
  readonly identifier: string;
  /** As the model spells it, made printable. */
  readonly name: string;
  /** As in `0x9000`. */
  readonly address?: string | undefined;
  readonly size: number;
  /** For a struct or a union, or a typedef of one, the position of its shape. */
  readonly shape?: number | undefined;
  /** Where it comes from, and anything else that the reader should know. */
  readonly notes: readonly string[];
}

export interface ReportData {
  readonly name: string;
  readonly facts: readonly (readonly [label: string, value: string])[];
  /** Why there is no C, if there is none. */
  readonly notice: string | undefined;
  /** The structs and unions come first, each at the position of its shape. */
  readonly entities: readonly ReportEntity[];
  readonly shapes: readonly RecordShape[];
  /** The members that are really a base class's, each with the target that stands for it. */
  readonly inherited: readonly (readonly [id: number, target: LinkTarget])[];
}

const MARK_LENGTH = 4;

/** Small, repetitive numbers, which compress well and parse quickly. */
export function packMarks(marks: readonly ReportMark[]): number[] {
  const packed: number[] = [];
  let done = 0;
  for (const { start, end, style, role, target } of marks) {
    packed.push(
      start - done,
      end - start,
      ROLES.indexOf(role) * STYLES.length + STYLES.indexOf(style),
      target,
    );
    done = end;
  }
  return packed;
}

export function unpackMarks({ marks }: Listing): ReportMark[] {
  const unpacked: ReportMark[] = [];
  for (let at = 0, end = 0; at < marks.length; at += MARK_LENGTH) {
    const start = end + marks[at];
    end = start + marks[at + 1];
    const [style, role] = [
      STYLES[marks[at + 2] % STYLES.length],
      ROLES[Math.floor(marks[at + 2] / STYLES.length)],
    ];
    unpacked.push({ start, end, style, role, target: marks[at + 3] });
  }
  return unpacked;
}

export function forEachTarget({ marks, covered = [] }: Listing, found: (target: LinkTarget) => void): void {
  for (const [, , target] of covered) found(target);
  for (let at = MARK_LENGTH - 1; at < marks.length; at += MARK_LENGTH)
    if (marks[at] !== NO_TARGET) found(marks[at]);
}
