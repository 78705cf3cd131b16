// Puts the recovered structs that the user has a stake in where the new model has their successors.
import type { Binary, Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { Claims, definitionBehind, recoveredTypesOf } from "../follow/claims.ts";
import { forEachUse, isPointedTo } from "../follow/definitions.ts";
import { findSuccessors } from "../follow/successors.ts";
import type { Use } from "../follow/uses.ts";
import type { UserEdits } from "../history/user-edits.ts";
import type { Homes } from "./homes.ts";
import type { TypeCarrier } from "./types.ts";

/** The places of the two models that hold a type and are one: parameters, results, locals and variables. */
function* usesOf(model: Binary, homes: Homes, isWanted: (old: Type | undefined) => boolean): Generator<Use> {
  for (const map of homes.functions.values()) {
    const [old, fresh] = [prototypeOf(map.old), prototypeOf(map.fresh)];
    if (old && fresh?.origin === "Inferred") {
      for (const { index, type } of old.arguments) {
        const twin = isWanted(type) && fresh.arguments.get(map.parameter(index, old, fresh) ?? -1);
        if (twin) yield { old: type, fresh: twin.type, set: (kept) => (twin.type = kept) };
      }
      if (isWanted(old.returnType) && fresh.returnType)
        yield { old: old.returnType, fresh: fresh.returnType, set: (kept) => (fresh.returnType = kept) };
    }
    for (const local of map.old.localVariables) {
      const twin = isWanted(local.type) && map.fresh.localVariables.get(map.location(local) ?? "");
      if (twin) yield { old: local.type, fresh: twin.type, set: (kept) => (twin.type = kept) };
    }
  }
  for (const [{ type }, address] of homes.variables) {
    const twin = isWanted(type) && model.globalVariables.get(model.dataAddress(address));
    if (twin) yield { old: type, fresh: twin.type, set: (kept) => (twin.type = kept) };
  }
}

/** It copies the structs at once, and gives what puts them to use once the model has all its `edits`. */
export function followStructs(old: Claims, model: Binary, homes: Homes, types: TypeCarrier) {
  const isKept = (type: Type | undefined): boolean => {
    const definition = definitionBehind(type);
    return definition !== undefined && old.recovered.has(definition) && old.kept.has(definition);
  };
  const uses = [...usesOf(model, homes, isKept)].map((use) => ({
    ...use,
    old: use.old && types.type(use.old),
  }));
  return (edits: UserEdits): void => {
    if (uses.length === 0) return;
    const claims = new Claims(model, edits);
    const copies = new Set(types.copies.values());
    const stale = new Set(
      [...recoveredTypesOf(model, edits)].filter((each) => !copies.has(each) && !claims.pinned.has(each)),
    );
    const heirs = new Map<TypeDefinition, TypeDefinition>();
    for (const [copy, successors] of findSuccessors(uses, claims, stale))
      if (copies.has(copy)) for (const successor of successors) heirs.set(successor, copy);
    for (const { old: type, fresh, set } of uses) {
      const definition = definitionBehind(fresh);
      const isOpen = definition === undefined || stale.has(definition);
      if (isOpen && !claims.written.has(fresh) && fresh?.$tree) set?.(type);
    }
    forEachUse(model, (use, definition) => {
      if (heirs.has(definition) && isPointedTo(use)) use.definition = heirs.get(definition);
    });
  };
}
