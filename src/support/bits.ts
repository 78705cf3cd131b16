export interface BitRun {
  readonly start: number;
  readonly width: number;
}

export function lowMask(width: number): bigint {
  return (1n << BigInt(width)) - 1n;
}

/** The runs of ones in a mask that is not negative, lowest first. */
export function runsOf(mask: bigint): BitRun[] {
  const digits = mask.toString(2);
  return Array.from(digits.matchAll(/1+/g), ({ 0: { length }, index }) => ({
    start: digits.length - index - length,
    width: length,
  })).reverse();
}
