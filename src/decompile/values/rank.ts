import { type CType, I64, pointeeOf, U64 } from "../../c/tree/types.ts";

/** How much a type says about a value. Of two candidates, the higher one wins. */
export enum Rank {
  Unknown,
  /** A plain 64-bit integer, which is also what a pointer is before it is known as one. */
  Word,
  Number,
  /** A typedef, an enum or a float. */
  Named,
  VoidPointer,
  NumberPointer,
  OtherPointer,
}

export function rank(type: CType | undefined): Rank {
  if (type === undefined) return Rank.Unknown;
  if (type === U64 || type === I64) return Rank.Word;
  const pointee = pointeeOf(type)?.resolved;
  if (pointee === undefined) return type.kind === "integer" ? Rank.Number : Rank.Named;
  return pointee.kind === "void"
    ? Rank.VoidPointer
    : pointee.kind === "integer"
      ? Rank.NumberPointer
      : Rank.OtherPointer;
}
