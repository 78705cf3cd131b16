/** Where a System V compiler puts the members of a struct or a union. Positions are in bits. */

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}

/** The start of an ordinary member, when the previous one ends at `end`. */
export function placeField(end: number, alignment: number): number {
  return alignUp(end, alignment * 8);
}

/** The start of a bit-field that is not packed: it never leaves an aligned unit of its declared type. */
export function placeBitField(end: number, bitSize: number, size: number, alignment: number): number {
  const unit = alignment * 8;
  return (end % unit) + bitSize <= size * 8 ? end : alignUp(end, unit);
}

/** The size of an enum with values from `least` to `most`: that of `int` at least, unless it is packed. */
export function enumSize(least: bigint, most: bigint, isPacked: boolean): number {
  const holds = (bits: number): boolean =>
    least < 0n
      ? BigInt.asIntN(bits, least) === least && BigInt.asIntN(bits, most) === most
      : most >> BigInt(bits) === 0n;
  return (isPacked ? [1, 2, 4] : [4]).find((size) => holds(size * 8)) ?? 8;
}

/** The sizes that `__attribute__((mode(…)))` names. */
export const MODE_SIZES: Readonly<Record<string, number>> = { QI: 1, HI: 2, SI: 4, DI: 8, TI: 16 };
