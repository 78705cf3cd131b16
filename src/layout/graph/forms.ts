// Which kind of C type a shape calls for.
import { Trait } from "../traits.ts";
import type { Shape } from "./shape.ts";

/** Whether it is text or raw bytes, which code also reads and writes several at a time. */
export function isBytes(shape: Shape): boolean {
  if (shape.period > 0) return shape.period === 1;
  let [narrow, wide, isIndexed] = [0, 0, false];
  for (const part of shape.parts) {
    if (part.size === 1) narrow += part.count;
    else if (part.size > 1 && part.traits & Trait.Pointer) return false;
    else if (part.isFirm) wide += part.count;
    if (part.size === 1 && part.offset <= 0 && part.stride === 1) isIndexed = true;
  }
  if (narrow === 0) return false;
  return isIndexed
    ? wide <= narrow
    : wide === 0 && shape.size === 0 && shape.extent <= 8 && shape.parts.every(({ size }) => size <= 1);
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
