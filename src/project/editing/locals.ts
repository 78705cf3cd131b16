// Edits to a function's locals.
import { type Function, LocalVariable } from "../../../generated/typescript/model.ts";
import { Symbols } from "../../c/decompile/model/symbols.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { type CType, isFloat, isScalar, sameType, unqualified } from "../../c/tree/types.ts";
import type { Program } from "../../lift/program.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import type { Printed, PrintedLocal } from "./printed-locals.ts";

/** The model's entry for a local. */
export function recordOf(fn: Function, { key }: PrintedLocal): LocalVariable {
  return fn.localVariables.get(key) ?? fn.localVariables.add(new LocalVariable({ location: key }));
}

function describe(type: CType): string {
  const kind = isFloat(type)
    ? "a floating-point number"
    : isScalar(type)
      ? "an integer or a pointer"
      : "a struct or an array";
  return `${kind} of ${type.size} byte${type.size === 1 ? "" : "s"}`;
}

/** Why C does not give a local the type that the model has for it, or loses a named one to that. */
export function ignoredType(
  program: Program,
  fn: Function,
  { key, name, type: old }: PrintedLocal,
  seen: Printed,
  now: Printed,
): string | undefined {
  const declared = fn.localVariables.get(key)?.type;
  if (declared === undefined || old === undefined) return undefined;
  if (now.failure !== undefined) return `with that type there would be no C, since ${now.failure}`;
  const wanted = Symbols.of(program).table.of(declared);
  const shown = now.locals.find((local) => local.key === key)?.type;
  const start = frameOffsetOf(key);
  if (shown === undefined || !sameType(unqualified(shown), unqualified(wanted)))
    return start === undefined
      ? `${name} holds ${describe(old)}, but ${spellType(wanted)} is ${describe(wanted)}`
      : `${spellType(wanted)}, of ${wanted.size} bytes, does not fit the part of the frame in which ${name} lies`;
  const covered = seen.locals.find((other) => {
    const distance = (frameOffsetOf(other.key) ?? Number.NaN) - (start ?? Number.NaN);
    const { name: given, comment } = fn.localVariables.get(other.key) ?? {};
    return distance > 0 && distance < wanted.size && Boolean(given || comment);
  });
  return (
    covered &&
    `that type would cover "${fn.localVariables.get(covered.key)?.name || covered.name}"; remove that local first`
  );
}
