// The `data` of the artifacts that are lists. Addresses are text, as in `0x1420`. python/osteon/rows.py has the same.
import type { FunctionAttribute } from "../../generated/typescript/model.ts";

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
  /** Only with `audit`, `timings` or `dumps`. */
  decompile: PassRow[] | undefined;
}
