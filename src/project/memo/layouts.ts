// What C makes of each type, apart from the names that it prints.

import type { Binary, TypeDefinition } from "../../../generated/typescript/model.ts";
import { USER_DATA } from "../../../mixins/base/user-data.ts";
import type { Names } from "../../c/names/index.ts";
import { components } from "../../support/graph.ts";
import type { Entity } from "../../tree/index.ts";
import { LABELS } from "../history/user-edits.ts";
import { referencesIn } from "../model-index.ts";
import { digest } from "./cache-file.ts";

const withoutLabels = (key: string, value: unknown): unknown =>
  LABELS.includes(key) || USER_DATA.includes(key) || key === "Aliases" ? undefined : value;

/** The definitions that anything inside an entity refers to. */
export const definitionsUsedBy = (entity: Entity): TypeDefinition[] =>
  referencesIn(entity).flatMap(({ definition }) => definition ?? []);

/**
 * How names bear on the form of a type, which for most types they do not: a typedef may be one of the
 * prelude's, a prototype with no name is spelled out, and an anonymous member is reached through.
 */
export function namingOf(names: Names, definition: TypeDefinition): string {
  if (definition.kind === "CABIFunctionDefinition") return definition.name === "" ? "" : "named";
  if (!("fields" in definition)) return names.isBuiltIn(definition) ? "built in" : "";
  if (!definition.fields.some((field) => field.isAnonymous)) return "";
  return names
    .members(definition)
    .map(({ identifier }) => identifier === "")
    .join();
}

function embeddedIn(definition: TypeDefinition): TypeDefinition[] {
  if (!("fields" in definition)) return [];
  return [...definition.fields].flatMap(({ type }) => {
    let inner = type?.resolved();
    while (inner?.kind === "ArrayType") inner = inner.elementType?.resolved();
    return inner && "fields" in inner ? [inner] : [];
  });
}

/**
 * By ID, a digest of each definition's layout and of all that it leads to. A record leads to those that hold
 * it too, since a pointer to the inner one can be printed as one to the outer.
 */
export function digestLayouts(model: Binary, names: Names): Map<string, string> {
  const edges = new Map(model.typeDefinitions.map((each) => [each, definitionsUsedBy(each)]));
  for (const outer of model.typeDefinitions)
    for (const inner of embeddedIn(outer)) edges.get(inner)?.push(outer);
  const digests = new Map<string, string>();
  for (const cycle of components(edges)) {
    const parts = cycle.map((definition) => {
      const reached = edges.get(definition)?.map(({ id }) => digests.get(`${id}`));
      return `${JSON.stringify(definition, withoutLabels)} ${namingOf(names, definition)} ${reached}`;
    });
    const shared = digest(parts.sort().join("\n"));
    for (const { id } of cycle) digests.set(`${id}`, shared);
  }
  return digests;
}
