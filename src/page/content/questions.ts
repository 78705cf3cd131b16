/**
 * All that the page can ask. A report answers `Questions` from what it carries; the workbench's server answers
 * those and `ProjectQuestions`. Requests and answers are plain data.
 */
import type { Occurrence, Slice, Tally } from "./occurrences.ts";
import type { Page } from "./page.ts";
import type { Anchor, PageKind, Place } from "./place.ts";

export type ListName = "Functions" | "Types" | "Data" | "Strings";

export const LIST_OF: Record<Row["kind"], ListName> = {
  function: "Functions",
  import: "Functions",
  struct: "Types",
  union: "Types",
  enum: "Types",
  typedef: "Types",
  field: "Types",
  constant: "Types",
  variable: "Data",
  address: "Data",
  string: "Strings",
};

export interface Link {
  readonly place: Place;
  readonly name: string;
}

export interface Row extends Link {
  readonly kind: PageKind | "field" | "constant";
  readonly detail: string;
}

export interface Overview {
  readonly name: string;
  readonly facts: readonly (readonly [label: string, value: string])[];
  readonly counts: readonly (readonly [label: string, count: number])[];
  /** Why there is no C, if there is none. */
  readonly notice: string | undefined;
  readonly rankings: readonly { readonly title: string; readonly rows: readonly Row[] }[];
}

/** A page, and the place that was asked for as it is spelled now. */
export interface Shown {
  readonly page: Page;
  readonly place: Place;
}

/** Each link leads to where the function is named. */
export interface Related {
  readonly callers: readonly Link[];
  readonly referrers: readonly Link[];
}

export interface ClassMember {
  /** What stands before its name, such as the number of a slot. */
  readonly label?: string;
  readonly name: string;
  readonly place?: Place | undefined;
  readonly note?: string;
}

export interface ClassEntry extends Link {
  /** The name of its first base. */
  readonly base: string | undefined;
  readonly detail: string;
  readonly struct: Place | undefined;
  readonly groups: readonly { readonly title: string; readonly members: readonly ClassMember[] }[];
}

export interface Questions {
  overview(request: object): Overview;
  page(request: Anchor): Shown;
  list(request: { readonly name: ListName }): Row[];
  /** The best come first. */
  search(request: { readonly query: string }): Row[];
  related(request: Anchor): Related;
  classes(request: object): readonly ClassEntry[];
  /** The subject as it is spelled now. */
  locate(request: Anchor): Anchor;
  uses(request: Anchor & { readonly from: number }): Slice<Occurrence>;
  /** The uses of each member of a record or an enum. */
  evidence(request: Anchor & { readonly from: number }): Slice<Tally>;
  lines(request: { readonly query: string; readonly from: number }): Slice<Occurrence>;
}

/** What an edit is aimed at: the anchor itself or, in a function, a local or the statement at an address. */
export interface Subject extends Anchor {
  readonly local?: string | undefined;
  readonly statement?: string | undefined;
}

export interface Description {
  readonly subject: Subject;
  /** As in "parameter". */
  readonly noun: string;
  /** Each of these is what an edit of it would replace, and is absent if the thing has none. */
  readonly name?: string | undefined;
  readonly type?: string | undefined;
  readonly comment?: string | undefined;
  readonly declaration?: string | undefined;
  /** Why it has its name and its type, where an analysis chose them. */
  readonly reasons: readonly string[];
  readonly pointsToStruct: boolean;
}

/** The operations that replace one of the texts of a `Description`. */
export const REPLACED = {
  rename: "name",
  retype: "type",
  comment: "comment",
  declare: "declaration",
} as const;

export const OPERATIONS = [
  ...(Object.keys(REPLACED) as (keyof typeof REPLACED)[]),
  ...(["show", "define", "remove", "merge", "split", "undo", "redo"] as const),
];

export interface Edit {
  readonly operation: (typeof OPERATIONS)[number];
  readonly subject?: Subject | undefined;
  /** As `osteon edit` takes them, after the target. For `undo`, the author whose last edit is meant. */
  readonly operands: readonly string[];
  /** The text that the user saw, and means to replace. If someone has changed it since, the edit is refused. */
  readonly was?: string | undefined;
}

export interface InstructionRow {
  readonly address: string;
  readonly bytes: string;
  readonly text: string;
  readonly note: string;
  /** What it calls, refers to or jumps to. */
  readonly link: Place | undefined;
  readonly startsBlock: boolean;
  /** The line of C that it works towards. */
  readonly line: number | undefined;
}

export interface Bytes {
  /** The extent of the segment around them. */
  readonly start: string;
  readonly end: string;
  /** Two digits for each. */
  readonly hex: string;
}

export interface HistoryEntry {
  readonly author: string | undefined;
  readonly isUndone: boolean;
  readonly changes: readonly HistoryChange[];
  /** How many more changes it has. */
  readonly omitted: number;
}

export interface HistoryChange {
  readonly subject: string;
  readonly place: Place | undefined;
  readonly action: string;
  readonly before: string;
  readonly after: string;
}

/** A parameter that points to a struct, and what ties it to another that does. */
export interface Tie {
  readonly parameter: Link;
  readonly other: Link | undefined;
  readonly reason: string;
}

export interface Comparison {
  /** The name of the other build. */
  readonly other: string;
  readonly unchanged: number;
  readonly functions: readonly ComparedFunction[];
}

export interface ComparedFunction {
  /** `changed`, `removed` or `added`. */
  readonly status: string;
  readonly name: string;
  /** Absent for one that only the other build has. */
  readonly place: Place | undefined;
  readonly patch: string;
}

export interface ProjectQuestions extends Questions {
  describe(request: Subject): Description;
  instructions(request: Anchor): InstructionRow[];
  /** As SVG. */
  graph(request: Anchor): string;
  bytes(request: { readonly address: string; readonly size: number }): Bytes;
  /** As C spells them in a declaration. */
  typeNames(request: object): string[];
  ties(request: Anchor): Tie[];
  /** Null if no other build was given. */
  diff(request: object): Comparison | null;
  /** The newest come first. */
  history(request: object): HistoryEntry[];
}

/** What the server tells each tab, whenever it changes. */
export interface Status {
  readonly name: string;
  /** Differs after each change of the model. Absent until there is a project. */
  readonly revision?: string | undefined;
  /** Whether a stored project is being read for the first time. */
  readonly isOpening?: boolean | undefined;
  readonly analysis?: { readonly task: string; readonly done: number; readonly total: number } | undefined;
  /** Why the last analysis failed, or the stored model cannot be read. */
  readonly problem?: string | undefined;
}

/** What changes something. Each gives the status after it. */
export interface Actions {
  edit(request: Edit): Status;
  analyse(request: object): Status;
  cancel(request: object): Status;
}

export type Calls = ProjectQuestions & Actions;
export type RequestOf<Name extends keyof Calls> = Parameters<Calls[Name]>[0];
export type AnswerTo<Name extends keyof Calls> = ReturnType<Calls[Name]>;

export const MOST_FOUND = 2000;

/** No more than a list can usefully show. */
export function bestOfEachList<Found extends Pick<Row, "kind">>(found: readonly Found[]): Found[] {
  const counts: Record<ListName, number> = { Functions: 0, Types: 0, Data: 0, Strings: 0 };
  return found.filter(({ kind }) => ++counts[LIST_OF[kind]] <= MOST_FOUND);
}
