// Which kind of C type a shape calls for.
import { Trait, WORD } from "../traits.ts";
import type { Shape } from "./shape.ts";

/** Whether it is text or raw bytes, which code also reads and writes several at a time. */
export function isBytes(shape: Shape): boolean {
  if (shape.period > 0) return shape.period === 1;
  let [narrow, wide, isIndexed, isFromStart] = [0, 0, false, false];
  for (const { offset, size, stride, count, traits, isFirm } of shape.parts) {
    if (size > 1 && traits & Trait.Pointer) return false;
    const isByte = size === 1 || (size > 0 && offset % Math.min(size, 4) !== 0);
    if (isByte) narrow += count;
    else if (size > 0 && (isFirm || size < WORD)) wide += count;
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
  const fields = shape.parts.filter(({ offset, size }) => size > 0 && offset >= 0);
  if (fields.length === 0 || isBytes(shape)) return false;
  const [{ offset, size, stride }] = fields;
  const isWhole = size === (shape.period || shape.size || size) || (stride === size && shape.period === 0);
  return fields.length > 1 || offset > 0 || !isWhole;
}
