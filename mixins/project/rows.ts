// The `data` of the artifacts that are lists. Addresses are text, as in `0x1420`. python/osteon/rows.py has the same.
import type { EditAction, FunctionAttribute } from "../../generated/typescript/model.ts";

export type FunctionRow = {
  address: string;
  /** The bytes of its code. */
  size: number;
  name: string;
  /** Its C declaration, or its identifier if it has no prototype. */
  prototype: string;
  attributes: FunctionAttribute[];
  /** Why its code could not be analysed; otherwise empty. */
  failure: string;
};

export type StringRow = {
  address: string;
  text: string;
  /** The identifiers of those that use it. */
  functions: string[];
};

export type XrefRow = {
  /** The place that refers. */
  address: string;
  from: string;
  kind: string;
  to: string;
  /** The address referred to; empty for an import. */
  target: string;
  /** Only where it refers to a table: the pointer in that which leads on. */
  through?: string;
};

export type SearchRow = {
  kind:
    | "function"
    | "import"
    | "variable"
    | "struct"
    | "union"
    | "enum"
    | "typedef"
    | "field"
    | "constant"
    | "string";
  /** As C prints it, with a field as `node.next`; or a string's text. */
  name: string;
  /** Its own, or the one inside it that was asked for. Empty for a type or an import. */
  address: string;
  path: string;
};

export type EditRow = {
  path: string;
  action: EditAction;
  /** The name that its commit gave, or the steps that made it; otherwise empty. */
  author: string;
  /** What the analysis had said, and what is there now, as text or as JSON. */
  was: string;
  value: string;
};

type SizedFunction = { name: string; address: string; size: number };

export type Overview = {
  binary: string;
  architecture: string;
  libraries: string[];
  counts: Record<
    "functions" | "unnamedFunctions" | "failedFunctions" | "imports" | "variables" | "strings" | "structs",
    number
  >;
  /** `main`, the entry point and the largest exports. */
  starts: SizedFunction[];
  largest: SizedFunction[];
  /** Those that the most prototypes, variables and other types refer to. */
  structs: { name: string; size: number; users: number }[];
};

export type PassRow = {
  function: string;
  pass: string;
  milliseconds: number;
  /** With `dumps`: the function after the first pass, and after each that changed how it prints. */
  text?: string;
};

export interface ArtifactRows {
  functions: FunctionRow[];
  strings: StringRow[];
  xrefs: XrefRow[];
  search: SearchRow[];
  edits: EditRow[];
  overview: Overview;
  /** Only with `audit`, `timings` or `dumps`. */
  decompile: PassRow[] | undefined;
}
