// Edits to a function's locals, and keeping their automatic names where they are.

import { type Argument, type Function, LocalVariable } from "../../../generated/typescript/model.ts";
import { hasUserData } from "../../../mixins/base/user-data.ts";
import { spellType } from "../../c/tree/spelling.ts";
import { type CType, isFloat, isScalar, sameType, unqualified } from "../../c/tree/types.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import { stemOf } from "../../decompile/tidy/names.ts";
import type { Program } from "../../machine/program.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import type { PrintedScope, ShownLocal } from "./printed-locals.ts";

/** Holding one name can free another, but hardly ever twice. */
const MOST_ROUNDS = 4;

/** The model's entry for a local, which from now on keeps the automatic name that the user saw. */
export function recordOf(fn: Function, { key, automaticName }: ShownLocal): LocalVariable {
  const local = fn.localVariables.get(key) ?? fn.localVariables.add(new LocalVariable({ location: key }));
  if (local.name === "") local.automaticName ||= automaticName;
  return local;
}

/**
 * Gives locals back the automatic names that they had, with as few entries as will do: if `v1` became `s`,
 * and so `v2` became `v1`, holding the first brings back the second. It returns the C as it then is.
 */
export function holdNames(fn: Function, seen: PrintedScope, print: () => PrintedScope): PrintedScope {
  let now = print();
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const names = new Map(now.locals.map(({ key, automaticName }) => [key, automaticName]));
    const moved = seen.locals.filter(
      ({ key, automaticName }) =>
        (names.get(key) ?? automaticName) !== automaticName && !fn.localVariables.get(key)?.automaticName,
    );
    if (moved.length === 0) break;
    const causes = moved.filter(
      ({ key, automaticName }) => stemOf(names.get(key) ?? "") !== stemOf(automaticName),
    );
    for (const local of causes.length > 0 ? causes : moved)
      recordOf(fn, local).automaticName = local.automaticName;
    now = print();
  }
  return now;
}

/** Call it before a name is given up: a local that is `s2` because a parameter is `s` would take it. */
export function holdNamesakes(fn: Function, { locals }: PrintedScope, old: Argument | LocalVariable): void {
  for (const local of locals) {
    const isOther = fn.localVariables.get(local.key) !== old;
    if (isOther && stemOf(local.automaticName) === stemOf(old.name))
      recordOf(fn, local).automaticName ||= local.automaticName;
  }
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
  { key, name, type: old }: ShownLocal,
  seen: PrintedScope,
  now: PrintedScope,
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
    const local = fn.localVariables.get(other.key);
    const isPrecious = local !== undefined && (local.name + local.comment !== "" || hasUserData(local));
    return distance > 0 && distance < wanted.size && isPrecious;
  });
  return (
    covered &&
    `that type would cover "${fn.localVariables.get(covered.key)?.name || covered.name}"; remove that local first`
  );
}
