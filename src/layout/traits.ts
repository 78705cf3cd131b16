/** What the code shows of a value or of an access, as bits. Evidence adds up by `|`. */
export enum Trait {
  None = 0,
  Signed = 1 << 0,
  Unsigned = 1 << 1,
  Float = 1 << 2,
  /** It is computed with, in a way that pointers are not. */
  Number = 1 << 3,
  Pointer = 1 << 4,
  /** It is a character of a string. */
  Text = 1 << 5,
  Read = 1 << 6,
  Write = 1 << 7,
  /** The access has the width of the field. Copies, constant stores and bit tests may not. */
  Firm = 1 << 8,
  /** A test or an update of some bits, which compilers narrow to the bytes that hold them. */
  Bits = 1 << 9,

  /** A place in a frame or in the binary's data that no variable runs across. */
  Boundary = 1 << 10,
  /** The access computes with an integer, or stores a small one. */
  Integer = 1 << 11,
  /** The code switches on it. */
  Tag = 1 << 12,
  /** It is what remains of a wider move, between the fields that are known. */
  Piece = 1 << 13,
  /** A user's step says that it is a field. */
  Stated = 1 << 14,
  /** The access takes all its bytes for one value, so they are no bit-fields. */
  Whole = 1 << 15,
  /** Rust stores or passes a small number there that no pointer can be. It keeps values of many types in one place. */
  SmallNumber = 1 << 20,
  /** The member is a base of a C++ class. */
  Base = 1 << 21,
}

/** The traits that describe a value, and not the way to it. */
export const KINDS = Trait.Signed | Trait.Unsigned | Trait.Float | Trait.Number | Trait.Pointer | Trait.Text;

export function greatestCommonDivisor(first: number, second: number): number {
  let larger = Math.abs(first);
  let smaller = Math.abs(second);
  while (smaller !== 0) [larger, smaller] = [smaller, larger % smaller];
  return larger;
}
