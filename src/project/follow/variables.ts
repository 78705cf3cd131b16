// Keeps the variables and locals that the user edited, or that have one of their types, on the bytes that they had.

import {
  type Binary,
  type Function,
  GlobalVariable,
  type LocalVariable,
} from "../../../generated/typescript/model.ts";
import { definedAs, pointerTo } from "../../../mixins/base/types.ts";
import { dataModelOf } from "../../abi/data-model.ts";
import type { Pointee } from "../../decompile/evidence/pointees.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { frameOffsetOf } from "../../support/frame-location.ts";
import type { KeyedList } from "../../tree/index.ts";
import { type Claims, definitionBehind, isDeclaredRecord } from "./claims.ts";
import { isScalar } from "./uses.ts";

/** For a function of the earlier model: where the value that each instruction defines pointed. */
export type PointeeFinder = (entry: Address) => ReadonlyMap<Address, Pointee>;

type Variable = GlobalVariable | LocalVariable;

const keyOf = (variable: Variable): string =>
  variable instanceof GlobalVariable ? variable.address : variable.location;

/** Nothing for a local in a register. */
const startOf = (variable: Variable): number | undefined =>
  variable instanceof GlobalVariable ? fromMetaAddress(variable.address) : frameOffsetOf(variable.location);

/** A name for a number must not become that of a struct that starts with it, nor the reverse. */
function hasOtherBytes({ type: old }: Variable, { type: fresh }: Variable): boolean {
  if (old === undefined || isDeclaredRecord(fresh)) return false;
  return isScalar(old) ? !isScalar(fresh) || old.byteSize() !== fresh?.byteSize() : isScalar(fresh);
}

const hasDebugType = (variable: Variable | undefined): boolean =>
  definitionBehind(variable?.type)?.origin === "DebugInfo";

function restore(fresh: Variable, old: Variable | undefined): void {
  if (!fresh.type?.equals(old?.type)) fresh.type = old?.type?.clone();
  if (fresh instanceof GlobalVariable) fresh.size = old instanceof GlobalVariable ? old.size : 0n;
}

function keep<Item extends Variable>(
  olds: KeyedList<Item, [string]>,
  list: KeyedList<Item, [string]>,
  claims: Claims,
): void {
  const held = new Set<Variable>();
  for (const old of olds) {
    const twin = list.get(keyOf(old));
    const isGuess = twin?.origin !== "DebugInfo" && old.origin !== "DebugInfo";
    // A symbol gives a variable its name and size, and leaves its type to the analysis.
    const isDescribed = hasDebugType(old) || hasDebugType(twin);
    const prevails =
      (isGuess || (twin !== undefined && !isDescribed)) && claims.prevails(old.type, twin?.type);
    if (!prevails && !claims.edited.has(old)) continue;
    const fresh = twin ?? list.add(old);
    if (prevails || (isGuess && hasOtherBytes(old, fresh))) restore(fresh, old);
    held.add(fresh);
  }
  if (held.size === 0) return;

  const placed = list.slice().flatMap((variable) => {
    const start = startOf(variable);
    return start === undefined
      ? []
      : [{ variable, start, end: start + Number(variable.type?.byteSize() ?? 0) }];
  });
  placed.sort((a, b) => a.start - b.start);
  for (const [index, { variable, end }] of placed.entries())
    for (let next = index + 1; next < placed.length && placed[next].start < end; next++) {
      const inner = placed[next].variable;
      if (held.has(inner) && variable.origin !== "DebugInfo") {
        restore(variable, olds.get(keyOf(variable)));
        break;
      }
      if (held.has(variable) && inner.origin === "Inferred" && !olds.has(keyOf(inner)))
        list.delete(keyOf(inner));
    }
}

/** A local that the model used to leave out took its type from its source. If that type is kept, so is the local's. */
function checkNewLocals(
  old: Function,
  fresh: Function,
  claims: Claims,
  findPointees: PointeeFinder,
  pointerSize: number,
): void {
  const added = fresh.localVariables.filter(
    (local) =>
      startOf(local) === undefined &&
      definitionBehind(local.type) !== undefined &&
      old.localVariables.get(local.location)?.type === undefined,
  );
  if (added.length === 0) return;
  const pointees = findPointees(fromMetaAddress(old.entry));
  for (const local of added) {
    const pointee = pointees.get(Number(local.location));
    if (pointee === undefined || !claims.kept.has(pointee.type)) continue;
    const type = pointerTo(definedAs(pointee.type), pointerSize);
    if (claims.prevails(type, local.type)) local.type = pointee.offset === 0 ? type : undefined;
  }
}

export function keepVariables(model: Binary, claims: Claims, findPointees: PointeeFinder | undefined): void {
  keep(claims.model.globalVariables, model.globalVariables, claims);
  for (const old of claims.model.functions) {
    const fresh =
      model.functions.get(old.entry) ?? (claims.edited.has(old) ? model.functions.add(old) : undefined);
    if (fresh === undefined) continue;
    keep(old.localVariables, fresh.localVariables, claims);
    if (findPointees && claims.kept.size > 0)
      checkNewLocals(old, fresh, claims, findPointees, dataModelOf(model).pointerSize);
    for (const { location, origin, type } of fresh.localVariables)
      if (
        origin === "Inferred" &&
        type === undefined &&
        !claims.edited.has(old.localVariables.get(location) ?? fresh)
      )
        fresh.localVariables.delete(location);
  }
}
