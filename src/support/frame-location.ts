/** The model's key for a local at an offset from the stack pointer on entry, as in `frame-0x28`. */
export function frameLocation(offset: number): string {
  return `frame${offset < 0 ? "-" : "+"}0x${Math.abs(offset).toString(16)}`;
}

/** The offset in such a key; undefined for any other. */
export function frameOffsetOf(location: string): number | undefined {
  const match = /^frame([-+])(0x[0-9a-f]+)$/.exec(location);
  return match ? Number(match[2]) * (match[1] === "-" ? -1 : 1) : undefined;
}

/** Objects that take turns in one slot are told apart by offsets that lie multiples of this below it. */
export const TURN_DISTANCE = 2 ** 32;

/** Where such an object really is. */
export function machineOffset(offset: number): number {
  return offset % TURN_DISTANCE;
}
