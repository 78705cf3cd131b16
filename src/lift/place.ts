/** Where a call passes a value, or part of one. The model spells it `rdi:4`, `xmm0:8` or `stack+16:8`. */
export interface Place {
  /** The whole register's name, or undefined for the stack. */
  readonly register: string | undefined;
  /** On the stack, the distance from the first stack argument. */
  readonly offset: number;
  /** The number of low bytes used. */
  readonly size: number;
}

const STACK = "stack+";

export function formatPlace({ register, offset, size }: Place): string {
  return `${register ?? STACK + offset}:${size}`;
}

/** Undefined if the text is no place. */
export function parsePlace(text: string): Place | undefined {
  const match = /^(?:stack\+(\d+)|([a-z]\w*)):(\d+)$/.exec(text);
  return match ? { register: match[2], offset: Number(match[1] ?? 0), size: Number(match[3]) } : undefined;
}

/** Part of an argument or of a result, and its place. */
export interface PlacedPart {
  readonly place: Place;
  /** Where the part starts within the value. */
  readonly offset: number;
}

/** Where a calling convention puts the values of one prototype. */
export interface PlaceAssignment {
  /** The parts of each argument. On the stack a part is a word, or a whole `long double`. */
  readonly arguments: readonly (readonly PlacedPart[])[];
  /** Empty for `void`, and where `resultPointer` is set. */
  readonly result: readonly PlacedPart[];
  /** For a result in memory: where its address is passed, and where that comes back. */
  readonly resultPointer: { readonly argument: Place; readonly result: Place } | undefined;
}
