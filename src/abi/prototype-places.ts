import type { ABI, CABIFunctionDefinition } from "../../generated/typescript/model.ts";
import type { Alignments } from "../../mixins/base/alignment.ts";
import { assignMicrosoftPlaces, MICROSOFT_KEEPS } from "./microsoft-x64.ts";
import type { PlaceAssignment } from "./place.ts";
import { RegisterSet } from "./register-set.ts";
import { assignPlaces } from "./system-v-x64.ts";
import { shapeOf, type ValueShape } from "./value-shape.ts";

/** What a calling convention says of calls, where that depends on more than the architecture. */
interface PassingRules {
  assign(shapes: readonly ValueShape[], result: ValueShape | undefined): PlaceAssignment;
  /** The registers that a callee keeps, beyond those of the platform's convention. */
  readonly keeps: RegisterSet;
}

export const PLATFORM_RULES: PassingRules = { assign: assignPlaces, keeps: RegisterSet.NONE };
export const MICROSOFT_RULES: PassingRules = { assign: assignMicrosoftPlaces, keeps: MICROSOFT_KEEPS };

/** Undefined for a convention of which nothing is known. A prototype that names none has the platform's. */
export function rulesOf(abi: ABI): PassingRules | undefined {
  if (abi === "Microsoft_x86_64") return MICROSOFT_RULES;
  return abi === "Other" ? undefined : PLATFORM_RULES;
}

/** Where a call passes each argument and the result. Undefined if an argument's type has no size, or `rules` are unknown. */
export function placesOf(
  prototype: CABIFunctionDefinition,
  alignments: Alignments,
  rules = rulesOf(prototype.abi),
): PlaceAssignment | undefined {
  const shapes = prototype.arguments.map(({ type }) => shapeOf(type, alignments));
  const known = shapes.filter((shape) => shape !== undefined);
  // Only the platform's way of passing further arguments is known.
  if (known.length < shapes.length || (prototype.isVariadic && rules !== PLATFORM_RULES)) return undefined;
  return rules?.assign(known, shapeOf(prototype.returnType, alignments));
}
