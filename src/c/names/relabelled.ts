// Tells edits of names and comments, which leave most of what was read from a model good, from all others.

import { type Binary, Edit, History, type TypeDefinition } from "../../../generated/typescript/model.ts";
import { USER_DATA } from "../../../mixins/base/user-data.ts";
import { changedSince, type Entity } from "../../tree/index.ts";
import type { Linked } from "./paths.ts";

/** A local or a statement gets its first label by being added to its function's list. */
const LABELS = new Set([
  "Name",
  "Comment",
  "ReturnValueComment",
  "Body",
  "Comments",
  "LocalVariables",
  "AutomaticName",
  ...USER_DATA,
]);
const NAMED_LISTS = ["Functions", "GlobalVariables", "ImportedDynamicFunctions", "TypeDefinitions"];

/** Every commit rewrites the history, and nothing is made from it. */
const isOfHistory = (attribute: string): boolean =>
  [History, Edit].some(({ prototype }) => prototype.$struct.byName.has(attribute));

/** The entities that have changed since a revision, if only in names and comments. Otherwise nothing. */
export function relabelledSince(model: Binary, revision: number): (Linked | TypeDefinition)[] | undefined {
  const { fields, entities, removed, attributes } = changedSince(model, revision);
  const holders = entities.filter(({ $struct }) => !$struct.isEntry);
  // An entry of metadata has a `Value`, but so has one of an enum.
  const isLabel = (name: string): boolean =>
    LABELS.has(name) ||
    (name === "Value" && !holders.some(({ $struct }) => $struct.name === "EnumDefinition"));
  const isNamed = (entity: Entity): entity is Linked | TypeDefinition =>
    NAMED_LISTS.includes(entity.$field?.name ?? "");
  const isRelabelled =
    removed.every((path) => path.startsWith("/Metadata/")) &&
    fields.every((path) => path === "/History" || USER_DATA.includes(path.slice(1))) &&
    [...attributes].every((name) => isLabel(name) || isOfHistory(name));
  return isRelabelled && holders.every(isNamed) ? holders : undefined;
}
