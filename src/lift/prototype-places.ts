import type { CABIFunctionDefinition } from "../../generated/typescript/model.ts";
import type { PlaceAssignment } from "./place.ts";
import { shapeOf } from "./value-shape.ts";
import { assignPlaces } from "./x86/flow/system-v.ts";

export { assignPlaces };

/** Where a call passes each argument and the result. Undefined if an argument's type has no size. */
export function placesOf(prototype: CABIFunctionDefinition): PlaceAssignment | undefined {
  const shapes = prototype.arguments.map(({ type }) => shapeOf(type));
  const known = shapes.filter((shape) => shape !== undefined);
  return known.length === shapes.length ? assignPlaces(known, shapeOf(prototype.returnType)) : undefined;
}
