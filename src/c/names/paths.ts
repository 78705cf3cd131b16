/** Paths in the model, by which printed C says what an identifier stands for. */
import type {
  DynamicFunction,
  GlobalVariable,
  ImportedVariable,
  Function as ModelFunction,
  TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { keyText } from "../../tree/keys.ts";

/** What a symbol names. */
export type Linked = ModelFunction | GlobalVariable | DynamicFunction | ImportedVariable;

export function definitionPath(definition: TypeDefinition): string {
  return `/TypeDefinitions/${definition.id}-${definition.kind}`;
}

export function linkedPath(entity: Linked): string {
  if ("entry" in entity) return `/Functions/${entity.entry}`;
  if ("origin" in entity) return `/GlobalVariables/${entity.address}`;
  return `/${"prototype" in entity ? "ImportedDynamicFunctions" : "ImportedVariables"}/${keyText([entity.name])}`;
}
