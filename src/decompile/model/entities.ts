import type { Binary } from "../../../generated/typescript/model.ts";
import { type Entity, findAt } from "../../tree/index.ts";

/** A symbol, a field or a type's tag. Each lasts only until the model changes in more than names. */
export interface Identified {
  readonly identity: string;
}

const entities = new WeakMap<Identified, Entity | undefined>();

/** The part of the model that a part of the C stands for. */
export function entityOf(model: Binary, part: Identified): Entity | undefined {
  if (part.identity === "") return undefined;
  if (!entities.has(part)) entities.set(part, findAt(model, part.identity) as Entity | undefined);
  return entities.get(part);
}
