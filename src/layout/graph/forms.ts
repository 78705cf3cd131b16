// Which kind of C type a shape calls for.
import { Trait } from "../traits.ts";
import type { Part, Shape } from "./shape.ts";

/** Whether it is text or raw bytes, which code also reads and writes several at a time. */
export function isBytes(shape: Shape): boolean {
  if (shape.period > 0) return shape.period === 1;
  let narrow = 0;
  let wide = 0;
  let isIndexed = false;
  let isFromStart = false;
  for (const { offset, size, stride, count, traits, isFirm } of shape.parts) {
    if (size > 1 && traits & Trait.Pointer) return false;
    const isByte = size === 1 || (size > 0 && offset % Math.min(size, 4) !== 0);
    if (isByte) narrow += count;
    else if (size > 0 && (isFirm || size < shape.wordSize)) wide += count;
    if (size === 1 && offset <= 0 && stride === 1) isIndexed = true;
    if (isByte && offset <= 3) isFromStart = true;
  }
  return isIndexed ? wide <= narrow : isFromStart && wide * 4 < narrow;
}

/** Whether it needs a struct or a union: it has several fields, or one that is not at its start. */
export function isRecord(shape: Shape | undefined): boolean {
  if (shape === undefined || shape.isArea || shape.slots !== undefined) return false;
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
