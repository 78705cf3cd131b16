/** Where a call passes a value, or part of one. The model spells it `rdi:4`, `xmm0:8` or `stack+16:8`. */
export interface Place {
  /** The whole register's name, or undefined for the stack. */
  readonly register: string | undefined;
  /** On the stack, the distance from the first stack argument. In a register, from its lowest byte. */
  readonly offset: number;
  /** The number of low bytes used. */
  readonly size: number;
}

const STACK = "stack";
/** The IR has no wider value, so it takes a wider vector in parts of this size. */
export const PART_SIZE = 16;
const WIDE_SIZES = [32, 64];

/** A place without its size, as in `rdi` or `stack+16`. */
export function formatLocation({ register, offset }: Place): string {
  return `${register ?? STACK}${register === undefined || offset > 0 ? `+${offset}` : ""}`;
}

export function formatPlace(place: Place): string {
  return `${formatLocation(place)}:${place.size}`;
}

/** The one reader of the model's and the IR's labels. Undefined if the text is no place. */
export function parsePlace(text: string): Place | undefined {
  const match = /^([a-z]\w*)(?:\+(\d+))?:(\d+)$/.exec(text);
  if (match === null) return undefined;
  const [, name, offset = 0, size] = match;
  return { register: name === STACK ? undefined : name, offset: Number(offset), size: Number(size) };
}

/** A signature's places as the IR has them: `xmm0:32` becomes `xmm0:16` and `xmm0+16:16`. */
export function splitWideVectors(labels: readonly string[]): string[] {
  return labels.flatMap((label) => {
    const { register, offset, size = 0 } = parsePlace(label) ?? {};
    if (register === undefined || offset !== 0 || !WIDE_SIZES.includes(size)) return label;
    return Array.from({ length: size / PART_SIZE }, (_, part) =>
      formatPlace({ register, offset: part * PART_SIZE, size: PART_SIZE }),
    );
  });
}

/** The reverse of `splitWideVectors`. */
export function joinWideVectors(parts: readonly Place[]): Place[] {
  const places: Place[] = [];
  for (const part of parts) {
    const { register, offset, size } = part;
    if (register === undefined || offset === 0) places.push(part);
    else places.splice(-1, 1, { register, offset: 0, size: offset + size });
  }
  return places;
}

/** Part of an argument or of a result, and its place. */
export interface PlacedPart {
  readonly place: Place;
  /** Where the part starts within the value. */
  readonly offset: number;
  /** Whether it takes a register only for padding, which a caller need not set. */
  readonly isPadding?: boolean;
}

/** A value in memory is listed word by word only up to this size. */
const MAX_STACK_BYTES = 1 << 16;
const WORD = 8;

/** The size of the place for the next word of a value, of which `remaining` bytes are left. */
export function partSize(remaining: number): number {
  return remaining > 4 ? WORD : remaining > 2 ? 4 : remaining;
}

/** The parts of a value that lies on the stack from `start`. */
export function wordsOnStack(size: number, start: number): PlacedPart[] {
  const parts: PlacedPart[] = [];
  for (let offset = 0; offset < Math.min(size, MAX_STACK_BYTES); offset += WORD)
    parts.push({
      offset,
      place: { register: undefined, offset: start + offset, size: partSize(size - offset) },
    });
  return parts;
}

/** Where a calling convention puts the values of one prototype. */
export interface PlaceAssignment {
  /** The parts of each argument. On the stack a part is a word, or a whole `long double`. */
  readonly arguments: readonly (readonly PlacedPart[])[];
  /** The arguments for which the caller makes a copy. The one part of each is the address of that. */
  readonly byReference: readonly number[];
  /** Empty for `void`, and where `resultPointer` is set. */
  readonly result: readonly PlacedPart[];
  /** For a result in memory: where its address is passed, and where that comes back, if it does. */
  readonly resultPointer: { readonly argument: Place; readonly result?: Place } | undefined;
  /** Whether another compiler, other flags, or a member that debug info omits, may give other places. */
  readonly isDisputed: boolean;
}
