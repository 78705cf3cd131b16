// Seeded damage to bytes and to text.

/** Gives a number from 0 up to, and not including, `limit`. */
export type Random = (limit: number) => number;

export interface Region {
  readonly offset: number;
  readonly size: number;
}

const EDGE_VALUES = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0xffff, 0x7fffffff, 0x80000000, 0xfffffff0, 0xffffffff];
const EDGE_NUMBERS = [
  "0",
  "1",
  "-1",
  "3",
  "65536",
  "4294967296",
  "0xffffffffffffffff",
  "9".repeat(30),
  "1e9",
];
const SYNTAX = [..."\n\t\0\"'\\/[]{}<>(),:%#*-é", ": ", "- ", "&a ", "*a", "!!int ", "---\n", "<<: ", "|\n"];
const WORDS = ["", "null", "__proto__", "constructor", "class"];
/** Deeper than a recursive parser's stack. */
const REPEATS = 20_000;

export function randomSource(seed: number): Random {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
}

export function pick<Item>(items: readonly Item[], random: Random): Item {
  return items[random(items.length)];
}

/** A copy with up to four changes in one region, which must have 8 bytes or more, or cut short there. */
export function mutateBytes(original: Uint8Array, region: Region, random: Random): Buffer {
  const bytes = changeBytes(original, region, random);
  return bytes.equals(original) ? mutateBytes(original, region, random) : bytes;
}

function changeBytes(original: Uint8Array, { offset, size }: Region, random: Random): Buffer {
  const bytes = Buffer.from(original);
  const place = () => offset + random(size - 7);
  for (let count = 1 + random(4); count > 0; count--) {
    const kind = random(8);
    if (kind < 2) bytes[place()] ^= 1 << random(8);
    else if (kind < 4) bytes[place()] = random(256);
    else if (kind === 4) bytes.writeUInt32LE(pick(EDGE_VALUES, random), place());
    else if (kind === 5) bytes.writeUInt16LE(random(Math.min(size, 0x10000)), place());
    else if (kind === 6) {
      const from = place();
      bytes.copy(bytes, place(), from, from + 1 + random(8));
    } else if (random(8) === 0) return bytes.subarray(0, place());
  }
  return bytes;
}

/** One or two changes. Most swap a word for one of its sort, so that many texts get past the syntax. */
export function mutateText(original: string, random: Random): string {
  let text = original;
  for (let count = random(4) === 0 ? 2 : 1; count > 0; count--) {
    const kind = random(8);
    if (kind < 5) text = changeWord(text, random);
    else text = kind < 7 ? changeLine(text, random) : changeSyntax(text, random);
  }
  return text === original ? mutateText(original, random) : text;
}

function changeWord(text: string, random: Random): string {
  const pieces = text.split(/(\w+)/);
  if (pieces.length === 1) return text;
  const places = Array.from({ length: pieces.length >> 1 }, (_, index) => 2 * index + 1);
  const numbers = places.filter((place) => /^\d/.test(pieces[place]));
  const at = pick(numbers.length > 0 && random(3) === 0 ? numbers : places, random);
  const kind = random(8);
  if (kind < 5) {
    const alike = places.filter(
      (place) => pieces[place - 1] === pieces[at - 1] && pieces[place - 2] === pieces[at - 2],
    );
    pieces[at] = pieces[pick(kind < 4 && alike.length > 1 ? alike : places, random)];
  } else pieces[at] = pick(numbers.includes(at) ? EDGE_NUMBERS : WORDS, random);
  return pieces.join("");
}

function changeLine(text: string, random: Random): string {
  const lines = text.split("\n");
  const [at, kind] = [random(lines.length), random(3)];
  if (kind === 0) lines.splice(at, 1 + random(3));
  else if (kind === 1) lines.splice(at, 0, pick(lines, random));
  else lines.splice(Math.max(0, at + random(9) - 4), 0, ...lines.splice(at, 1));
  return lines.join("\n");
}

function changeSyntax(text: string, random: Random): string {
  const [at, kind] = [random(text.length + 1), random(16)];
  if (kind === 0) return text.slice(0, at);
  const inserted = kind === 1 ? text.slice(at, at + 1 + random(8)) : pick(SYNTAX, random);
  return text.slice(0, at) + inserted.repeat(kind < 3 ? REPEATS : 1) + text.slice(at + random(4));
}
