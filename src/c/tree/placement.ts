/** The sizes that compilers give enums. */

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
