/**
 * Notices a recovered struct that was renamed in an exported header: one that a new struct replaces wherever
 * a header can mention it. Taking that for a rename keeps its ID, and with it the types of locals.
 */
import { DefinedType, type TypeDefinition } from "../../../generated/typescript/model.ts";
import { InputError } from "../../support/errors.ts";
import type { Entity } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import type { DeclarationReader } from "./reader.ts";

/** The definitions that prototypes, variables and the header's own definitions lead to. */
function stillDeclared({ model, defined }: DeclarationReader): Set<Entity | undefined> {
  const reached = new Set<Entity | undefined>(defined.keys());
  for (const { prototype } of [...model.functions, ...model.importedDynamicFunctions]) reached.add(prototype);
  for (const { type } of [...model.globalVariables, ...model.importedVariables]) reached.add(type);
  for (const entity of reached)
    if (entity !== undefined)
      walk(entity, (node) => {
        if (node instanceof DefinedType) reached.add(node.definition);
      });
  return reached;
}

/** The tag of the new definition that stands where an edited one is missing. */
function newTagOf(edited: TypeDefinition, { defined, editor, scope }: DeclarationReader): string | undefined {
  if (defined.has(edited) || ![...scope.tags.values()].includes(edited)) return undefined;
  const tags = [...scope.tags]
    .filter(([, each]) => each.kind === edited.kind && defined.has(each) && editor.added.has(each))
    .map(([tag]) => tag);
  if (tags.length > 1)
    throw new InputError(`any of ${tags.join(", ")} could be the type that is edited; rename it first`);
  return tags.at(0);
}

/** After a header has been read: each definition that it renames, by its new tag. */
export function findRenames(reader: DeclarationReader, edited?: TypeDefinition): Map<string, TypeDefinition> {
  const { replacements, added } = reader.editor;
  const tag = edited && newTagOf(edited, reader);
  const renames = new Map<string, TypeDefinition>(edited && tag ? [[tag, edited]] : []);
  const candidates = [...replacements].filter(([old]) => old.origin === "Inferred");
  const declared = candidates.length === 0 ? undefined : stillDeclared(reader);
  for (const [old, successors] of candidates) {
    const [successor] = successors;
    const isNew = added.has(successor) && successor.name !== "" && reader.defined.has(successor);
    if (successors.size === 1 && isNew && !declared?.has(old) && !renames.has(successor.name))
      renames.set(successor.name, old);
  }
  return renames;
}
