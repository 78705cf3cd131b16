/**
 * What the matcher knows of a function or a piece of data. It is plain data with no address in it but the keys, so
 * it can cross threads, be stored, and be gathered from many objects into one side.
 */

/** Tells the items of one side apart, and orders them as the linker did. In one binary, it is the address. */
export type Key = number;

export interface Reference {
  /** Another item, or a symbol: that of an item on this side if there is one, and else an import. */
  readonly target: Key | string;
  /** A hash of how it is used. */
  readonly context: number;
}

export interface Features {
  readonly key: Key;
  readonly kind: "function" | "data";
  /** Names that are facts. Two items pair up if each is the only one on its side with some such name. */
  readonly symbols: readonly string[];
  /** A hash of all of its content but the targets of its references. 0 if that could not be read. */
  readonly digest: number;
  /** A hash of what a function does, in any order and at any offsets. Absent if that is not known. */
  readonly skeleton?: number;
  /** Hashes of its small traits, each once. They are the same on every architecture. */
  readonly tokens: Int32Array;
  /** Hashes of the strings that it uses. */
  readonly texts: readonly number[];
  /** In the order of the code. A call through the PLT or the GOT refers to what it reaches. */
  readonly references: readonly Reference[];
}

export function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ Math.imul(value, 0xcc9e2d51), 0x85ebca6b);
  return ((product ^ (product >>> 15)) + 0x6b43a9b5) | 0;
}

export function hashText(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

/** A hash of 53 bits, where 32 would confuse two of a large program's functions. It is never 0. */
export class Digest {
  #low = 1;
  #high = 2;

  add(value: number): this {
    this.#low = mix(this.#low, value);
    this.#high = mix(this.#high + this.#low, ~value);
    return this;
  }

  get value(): number {
    return (this.#high >>> 11) * 2 ** 32 + (this.#low >>> 0) || 1;
  }
}

/** Counts traits. The first few of a kind are a token each, and then each doubling is. */
export class TokenBag {
  readonly #counts = new Map<number, number>();

  add(token: number): void {
    this.#counts.set(token, (this.#counts.get(token) ?? 0) + 1);
  }

  toArray(): Int32Array {
    const tokens: number[] = [];
    for (const [token, count] of this.#counts)
      for (let nth = 1; nth <= count; nth += nth < 4 ? 1 : nth) tokens.push(mix(token, nth));
    return Int32Array.from(tokens);
  }
}
