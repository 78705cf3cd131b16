// Which kind of C type a shape calls for.
import { Trait } from "../traits.ts";
import type { Part, Shape } from "./shape.ts";

/** Whether it is text or raw bytes, which code also reads and writes several at a time. */
export function isBytes(shape: Shape): boolean {
  if (shape.isStruct || shape.identity) return false;
  if (shape.period > 0) return shape.period === 1;
  let narrow = 0;
  let wide = 0;
  let isIndexed = false;
  let isFromStart = false;
  for (const { offset, size, stride, support, traits, isFirm } of shape.parts) {
    if (size > 1 && traits & Trait.Pointer) return false;
    const isByte = size === 1 || (size > 0 && offset % Math.min(size, 4) !== 0);
    if (isByte) narrow += support;
    else if (size > 0 && (isFirm || size < shape.wordSize)) wide += support;
    if (size === 1 && offset <= 0 && stride === 1) isIndexed = true;
    if (isByte && offset <= 3) isFromStart = true;
  }
  return isIndexed ? wide <= narrow : isFromStart && wide * 4 < narrow;
}

/** Whether it is called more than it is accessed. */
export function isCode({ slots, parts, support, identity }: Shape): boolean {
  if (identity) return identity.name === "";
  return (
    slots !== undefined &&
    (parts.length === 0 || support === 0 || slots.some((slot) => slot.support >= support))
  );
}

/** Of the words from a base's end on, at least this many and this share are used in two ways, and have most support. */
const MIN_CONTESTED = 3;
const CONTESTED_SHARE = 0.4;
/** So many words are looked at, in all and from each possible end on. */
const MAX_WORDS = 48;
const HORIZON = 10;
/** A way to use a word that is this many times rarer than another is an accident. */
const RARITY = 30;

/**
 * Where the objects of a class stop having one layout, or 0 if they never do. Every `PyObject` has a count and a type;
 * behind those, the next word is a length here and a pointer there, and so are the words after it.
 */
export function baseSizeOf(shape: Shape): number {
  const { parts, wordSize } = shape;
  if (shape.support < 2 * MIN_CONTESTED || shape.period > 0 || shape.identity) return 0;
  const byWord = new Map<number, Part[]>();
  for (const part of parts) {
    if (!part.isFirm || part.offset < wordSize) continue;
    const offset = part.offset - (part.offset % wordSize);
    if (!byWord.has(offset) && byWord.size === MAX_WORDS) break;
    byWord.set(offset, [...(byWord.get(offset) ?? []), part]);
  }
  const contested = [...byWord.values()].map(isContested);
  if (!contested.includes(true)) return 0;
  const supports = [...byWord.values()].map((word) => word.reduce((sum, { support }) => sum + support, 0));
  const first = contested.findIndex((isSo, index) => {
    if (!isSo) return false;
    const balance = supports.reduce(
      (sum, each, at) => (at < index ? sum : sum + (contested[at] ? each : -each)),
      0,
    );
    if (balance < 0) return false;
    const following = contested.slice(index, index + HORIZON);
    return following.filter(Boolean).length >= Math.max(MIN_CONTESTED, CONTESTED_SHARE * following.length);
  });
  return first < 0 ? 0 : [...byWord.keys()][first];
}

/** Whether the commonest way to use a word has a rival. Reading the low bytes of a number is none. */
function isContested(parts: readonly Part[]): boolean {
  const usual = parts.reduce((best, part) => (part.support > best.support ? part : best));
  const isRival = (part: Part): boolean => {
    const [narrow, wide] = part.size < usual.size ? [part, usual] : [usual, part];
    const isOverlap = part !== usual && part.offset < usual.end && usual.offset < part.end;
    const isOwnWay = (narrow.traits & Trait.Write && narrow.size > 1) || wide.asPointer > wide.asNumber;
    return isOverlap && isOwnWay && part.support * RARITY > usual.support;
  };
  return usual.ambivalence * RARITY > 2 || parts.some(isRival);
}

/** Whether it needs a struct or a union: it has several fields, or one that is not at its start. */
export function isRecord(shape: Shape | undefined): boolean {
  if (shape === undefined || shape.isArea || isCode(shape)) return false;
  if (shape.known !== undefined) {
    const kind = shape.known.resolved()?.kind;
    return kind === "StructDefinition" || kind === "UnionDefinition";
  }
  if (shape.identity) return true;
  let first: Part | undefined;
  for (const part of shape.parts) {
    if (part.size === 0 || part.offset < 0) continue;
    if (first !== undefined) return !isBytes(shape);
    first = part;
  }
  if (first === undefined || isBytes(shape)) return false;
  const { offset, size, stride } = first;
  const isWhole = size === (shape.period || shape.size || size) || (stride === size && shape.period === 0);
  return offset > 0 || !isWhole || shape.isLink;
}
