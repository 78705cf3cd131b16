// Which kind of C type a shape calls for.
import { Trait } from "../traits.ts";
import { clashWith, type Part, type Shape } from "./shape.ts";

/** Whether it is text or raw bytes, which code also reads and writes several at a time. */
export function isBytes(shape: Shape): boolean {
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
export function isCode({ slots, parts, support }: Shape): boolean {
  return (
    slots !== undefined &&
    (parts.length === 0 || support === 0 || slots.some((slot) => slot.support >= support))
  );
}

/** Of the words from a base's end on, at least this many and this share are used in two ways. */
const MIN_CONTESTED = 3;
const CONTESTED_SHARE = 0.4;
/** So many words are looked at. */
const HORIZON = 10;
/** A way to use a word that is this many times rarer than another is an accident. */
const RARITY = 30;

/**
 * Where the objects of a class stop having one layout, or 0 if they never do. Every `PyObject` has a count and a type;
 * behind those, the next word is a length here and a pointer there, and so are the words after it.
 */
export function baseSizeOf(shape: Shape): number {
  const { parts, wordSize } = shape;
  if (shape.support < 2 * MIN_CONTESTED || shape.period > 0) return 0;
  const words: { offset: number; isContested: boolean }[] = [];
  for (const part of parts) {
    if (!part.isFirm || part.offset < 0) continue;
    const offset = part.offset - (part.offset % wordSize);
    if (words.at(-1)?.offset !== offset) words.push({ offset, isContested: false });
    words[words.length - 1].isContested ||= isContested(shape, part);
  }
  for (const [index, { offset, isContested }] of words.entries()) {
    if (!isContested || offset === 0) continue;
    const following = words.slice(index, index + HORIZON);
    const count = following.filter((word) => word.isContested).length;
    if (count >= Math.max(MIN_CONTESTED, CONTESTED_SHARE * following.length)) return offset;
  }
  return 0;
}

function isContested(shape: Shape, part: Part): boolean {
  if (part.ambivalence * RARITY > 3) return true;
  const rival = part.size > 1 && part.size < shape.wordSize ? clashWith(shape, part.offset, part) : undefined;
  if (rival === undefined || !rival.isFirm || rival.size < part.size) return false;
  const isTruncation = rival.offset === part.offset && !(part.traits & Trait.Write) && rival.asPointer === 0;
  return (
    !isTruncation && Math.min(part.support, rival.support) * RARITY > Math.max(part.support, rival.support)
  );
}

/** Whether it needs a struct or a union: it has several fields, or one that is not at its start. */
export function isRecord(shape: Shape | undefined): boolean {
  if (shape === undefined || shape.isArea || isCode(shape)) return false;
  if (shape.known !== undefined) {
    const kind = shape.known.resolved()?.kind;
    return kind === "StructDefinition" || kind === "UnionDefinition";
  }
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
