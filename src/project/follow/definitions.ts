// Gives a fresh model's recovered types the IDs of their predecessors, and the kept ones their content too.

import {
  type Binary,
  DefinedType,
  type StructDefinition,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import type { Member } from "../../../mixins/base/struct.ts";
import { stableId } from "../../../mixins/base/types.ts";
import { clearUserData } from "../../../mixins/base/user-data.ts";
import { definitionPath } from "../../c/names/paths.ts";
import { replaceContent } from "../../tree/index.ts";
import { type TreeNode, walk } from "../../tree/node.ts";
import { LABELS } from "../history/user-edits.ts";
import type { Claims } from "./claims.ts";
import { combineMembers, haveOneLayout } from "./members.ts";
import type { Successors } from "./successors.ts";

export function forEachUse(
  top: TreeNode,
  visit: (use: DefinedType, definition: TypeDefinition) => void,
): void {
  walk(top, (node) => {
    if (node instanceof DefinedType && node.definition) visit(node, node.definition);
  });
}

export function isPointedTo({ $owner }: TreeNode): boolean {
  return (
    $owner?.$struct.name === "PointerType" || ($owner?.$struct.name === "ArrayType" && isPointedTo($owner))
  );
}

/** Tells the types that something holds by value, and whose size therefore cannot change. */
function embeddedIn(model: Binary): (definition: TypeDefinition) => boolean {
  let embedded: Set<TypeDefinition> | undefined;
  return (definition) => {
    if (embedded === undefined) {
      const found = new Set<TypeDefinition>();
      forEachUse(model, (use, used) => isPointedTo(use) || found.add(used));
      embedded = found;
    }
    return embedded.has(definition);
  };
}

/** Names, comments and the user's own data are edits, and are laid over the copy later. */
function withoutLabels(definition: TypeDefinition): TypeDefinition {
  const copy = definition.clone();
  walk(copy, (node) => {
    for (const field of LABELS.flatMap((name) => node.$struct.byName.get(name) ?? []))
      node.$set(field.index, "");
    if ("tags" in node) clearUserData(node as TypeDefinition);
  });
  return copy;
}

function renumber(
  model: Binary,
  ids: ReadonlyMap<TypeDefinition, bigint>,
  displaced: readonly TypeDefinition[],
): void {
  for (const definition of displaced) definition.id = stableId(model, `successor of ${definition.id}`);
  const moving = [...ids].filter(([definition, id]) => definition.id !== id);
  // One may want the ID that another still has.
  for (const [definition] of moving) definition.id = stableId(model, `moving ${definition.id}`);
  for (const [definition, id] of moving) definition.id = model.definition(id) ? stableId(model, `${id}`) : id;
}

export class DefinitionCarrier {
  readonly #wasEmbedded: (definition: TypeDefinition) => boolean;
  readonly #isEmbedded: (definition: TypeDefinition) => boolean;
  /** The fresh types whose uses go to another. */
  readonly #folded = new Map<TypeDefinition, TypeDefinition>();

  /** `recovered` are the fresh model's. It gains the types that are brought over. */
  constructor(
    private readonly model: Binary,
    private readonly claims: Claims,
    private readonly recovered: Set<TypeDefinition>,
  ) {
    this.#wasEmbedded = embeddedIn(claims.model);
    this.#isEmbedded = embeddedIn(model);
  }

  /** Afterwards, a type of the earlier model means its heir when it is put into the fresh one. */
  carry(successors: Successors): void {
    const { model, claims, recovered } = this;
    const kept = [...claims.kept].filter((old) => claims.recovered.has(old));
    const sizes = new Map(kept.map((old) => [old, this.#sizeOf(old, successors.get(old) ?? [])]));
    const ids = new Map<TypeDefinition, bigint>();
    for (const [old, fresh] of successors) {
      const size = sizes.get(old);
      const heir = fresh.find(
        (each) => size === undefined || each.byteSize() === size || !this.#isEmbedded(each),
      );
      if (heir) ids.set(heir, old.id);
    }
    renumber(
      model,
      ids,
      [...recovered].filter((each) => !ids.has(each) && claims.model.definition(each.id)),
    );

    const plans = kept.map((old) => {
      const heir = model.definition(old.id) ?? model.typeDefinitions.add(withoutLabels(old));
      const fresh = successors.get(old) ?? [];
      recovered.add(heir);
      for (const other of fresh) if (other !== heir) this.#folded.set(other, heir);
      return { old, heir, fresh, size: sizes.get(old) ?? 0n };
    });
    // Each plan reads the fresh types as they were recovered, so none is carried out before all are made.
    const rewrites = plans.map(({ old, heir, fresh, size }) => {
      if (old.kind !== "StructDefinition" || heir.kind !== old.kind)
        return heir.kind !== old.kind || heir.equals(old)
          ? undefined
          : () => replaceContent<TypeDefinition>(heir, withoutLabels(old));
      if (fresh.every((each) => each === heir) && haveOneLayout(old, heir)) return undefined;
      const members = combineMembers(old, fresh as StructDefinition[], size, claims);
      return () => setMembers(heir, members, size);
    });
    for (const rewrite of rewrites) rewrite?.();
  }

  /** A struct that the user has named is not split: what the analysis took for several is one again. */
  fold(): void {
    if (this.#folded.size === 0) return;
    forEachUse(this.model, (use, definition) => {
      const heir = this.#folded.get(definition);
      if (heir === undefined) return;
      const isSameSize = heir.byteSize() === definition.byteSize() && use.$owner?.$owner !== heir;
      if (isPointedTo(use) || isSameSize) use.definition = heir;
    });
  }

  /** Removes the recovered types that have lost their last use, unless `isWanted`. */
  dropUnused(isWanted: (definition: TypeDefinition) => boolean): void {
    const { model } = this;
    const unused = new Set([...this.recovered].filter((each) => !isWanted(each)));
    const pending: TreeNode[] = [
      ...model.functions,
      ...model.importedDynamicFunctions,
      ...model.importedVariables,
      ...model.globalVariables,
      ...model.typeDefinitions.filter((each) => !unused.has(each)),
    ];
    for (const top of pending) forEachUse(top, (_, used) => unused.delete(used) && pending.push(used));
    for (const { id } of unused) model.typeDefinitions.delete(id);
  }

  #sizeOf(old: TypeDefinition, successors: readonly TypeDefinition[]): bigint {
    const size = old.byteSize();
    const largest = successors.reduce(
      (most, each) => (each.byteSize() > most ? each.byteSize() : most),
      size,
    );
    if (largest === size || old.kind !== "StructDefinition" || old.origin !== "Inferred") return size;
    return this.claims.edits.at(`${definitionPath(old)}/Size`) || this.#wasEmbedded(old) ? size : largest;
  }
}

function setMembers(struct: StructDefinition, members: readonly Member[], size: bigint): void {
  const fields = members.map(({ field }) => field);
  struct.size = size;
  struct.fields = fields.filter((field) => "offset" in field);
  struct.bitFields = fields.filter((field) => "bitOffset" in field);
}
