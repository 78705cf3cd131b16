/** The text of a schema to the resolved schema, with every mistake in it reported at once. */
import { InputError, present } from "../../src/support/errors.ts";
import { readText } from "../../src/support/files.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { MAX_NESTING } from "../../src/tree/limits.ts";
import { suggest } from "../../src/tree/scalars.ts";
import { type Located, Mistakes, parseLocated } from "../document.ts";
import { Frame } from "../extension/frame.ts";
import { QUALIFIED_NAME, Scope } from "../names.ts";
import type { ResolvedField, ResolvedSchema, ResolvedStruct, ResolvedType, Typing } from "../resolved.ts";
import { hasValidZero } from "./constraints.ts";
import { Definitions, type DraftStruct, type StructSource } from "./definitions.ts";
import { wireName } from "./describe.ts";
import { canBeKey, readField } from "./fields.ts";
import { gatherDefinitions } from "./imports.ts";

type Places = Map<ResolvedField, Located>;

/**
 * `file` is the name that messages give the text, and where its imports start; `onFile` hears of those.
 * `externals` are outside types, taken as strings.
 */
export function resolveSchema(
  text: string,
  file: string,
  externals: readonly string[] = [],
  onFile: (file: string) => void = () => {},
): ResolvedSchema {
  for (const name of externals)
    if (!QUALIFIED_NAME.test(name))
      throw new InputError(`--external: ${JSON.stringify(name)} is not the name of a type`);
  const mistakes = new Mistakes();
  const document = parseLocated(text, file, mistakes);
  const isExtension = document.peek("extends") !== undefined;
  const entries = document.mapping(
    isExtension ? ["extends", "name", "definitions"] : ["version", "root_type", "definitions"],
    ["imports"],
  );
  const sources = gatherDefinitions(file, entries, mistakes, onFile);
  const frame = isExtension ? new Frame(entries, sources, osteonSchema(), mistakes) : undefined;
  const version = frame ? 1 : entries.version?.count(1);
  const definitions = new Definitions(frame ? [...sources, frame.definition] : sources, externals);
  const rootName = frame?.rootName ?? entries.root_type;
  const root = rootName && definitions.structAt(rootName);
  if (root?.abstract || root?.parent) entries.root_type?.report("the root cannot be abstract or inherit");

  const places: Places = new Map();
  for (const [struct, source] of definitions.structs) {
    const unread = addFields(struct, source, definitions, places);
    addKey(struct, source, places, unread);
  }
  const mapped = structsInMaps([...places.keys()]);
  for (const [field, at] of places) {
    checkUse(field, at, root);
    checkKeys(innermost(field), at, definitions, mapped);
  }
  checkEmbedding([...definitions.structs.keys()], places);
  const extension = frame?.finish(definitions, places);
  mistakes.throwIfAny();

  const types = [...definitions.types.values()];
  return {
    version: present(version),
    root: present(root),
    scalars: types.filter((type) => type.kind === "scalar"),
    enums: types.filter((type) => type.kind === "enum"),
    structs: [...definitions.structs.keys()],
    extension,
  };
}

function osteonSchema(): ResolvedSchema {
  const file = packagePath("schema", "model.yml");
  return resolveSchema(readText(file), file);
}

/** Returns the names of the fields that had a mistake, so that it is not reported again through them. */
function addFields(
  struct: DraftStruct,
  source: StructSource,
  definitions: Definitions,
  places: Places,
): Set<unknown> {
  const unread = new Set<unknown>();
  const scope = new Scope();
  for (const inherited of struct.parent?.fields ?? []) scope.claim(inherited.names);
  for (const at of source.fields?.list() ?? []) {
    const field = readField(at, struct, definitions);
    const clash = field && scope.claim(field.names);
    if (clash !== undefined) at.report(clash);
    else if (field === undefined) unread.add(at.peek("name")?.text());
    else {
      struct.ownFields.push(field);
      places.set(field, at);
    }
  }
  struct.fields = [...(struct.parent?.fields ?? []), ...struct.ownFields];
  const { wire } = struct.names;
  if (
    struct.abstract &&
    !struct.parent &&
    !unread.has("Kind") &&
    !struct.fields.some(({ shape }) => shape === "kind")
  )
    source.name?.report(`an abstract struct needs the field { name: Kind, type: ${wire}Kind }`);
  return unread;
}

function addKey(
  struct: DraftStruct,
  source: StructSource,
  places: Places,
  unread: ReadonlySet<unknown>,
): void {
  const named = new Set<ResolvedField>(struct.parent?.key);
  if (struct.parent)
    source.key?.report(`a child takes the key of ${struct.parent.names.wire}: it cannot have its own`);
  for (const at of struct.parent ? [] : (source.key?.list() ?? [])) {
    const name = at.text();
    const field = struct.fields.find(({ names }) => names.wire === name);
    if (field === undefined) {
      const hint = suggest(
        name,
        struct.fields.map(({ names }) => names.wire),
      );
      if (name !== undefined && !unread.has(name))
        at.report(`${struct.names.wire} has no field ${JSON.stringify(name)}${hint}`);
    } else if ((field.shape !== "scalar" && field.shape !== "kind") || !canBeKey(field.type))
      at.report("a key is made of integers, booleans, strings and enums");
    else if (field.isOptional) at.report(`${name} is optional, so it cannot be part of a key`);
    else if (named.has(field)) at.report(`${name} is in the key twice`);
    else named.add(field);
  }
  struct.key = struct.fields.filter((field) => named.has(field));
  // A file always gives a key. What is left of `required` is that a new object's zero may not be valid.
  for (const field of struct.key) field.isRequired &&= !hasValidZero(field);
  for (const guid of struct.key.filter(({ isGuid }) => isGuid))
    if (guid !== struct.key[0]) places.get(guid)?.report("a guid must be the first field of its key");
}

function checkUse(field: ResolvedField, at: Located, root: ResolvedStruct | undefined): void {
  if (field.isBookkeeping && root && (!root.fields.includes(field) || root.key.includes(field)))
    at.report("only a field of the root can be bookkeeping, and no part of a key");
  if (field.names.wire === "Version" && root?.fields.includes(field))
    at.report("the root's Version is implicit: leave it out, or rename this field");
}

const innermost = (typing: Typing): Typing => (typing.entry ? innermost(typing.entry.value) : typing);

/** The concrete structs that a map can hold, and so give a key. */
function structsInMaps(fields: readonly ResolvedField[]): Set<ResolvedType> {
  const values = fields.filter(({ entry }) => entry).map(innermost);
  return new Set(
    values.flatMap(({ shape, type }) =>
      type.kind === "struct" && (shape === "embedded" || shape === "polymorphic") ? type.concrete : [],
    ),
  );
}

function checkKeys(
  { shape, type }: Typing,
  at: Located,
  definitions: Definitions,
  mapped: ReadonlySet<ResolvedType>,
): void {
  if (shape === "keyed" && type.kind !== "struct" && !canBeKey(type))
    at.report(
      `${type.kind === "float" ? "floats" : `values of type ${type.kind}`} cannot be keys: use std::vector`,
    );
  if (type.kind !== "struct" || type.key.length > 0 || definitions.structs.get(type as DraftStruct)?.key)
    return;
  if (shape === "keyed") at.report(`${wireName(type)} has no key: give it one, or use std::vector`);
  if ((shape === "reference" || shape === "references") && !type.concrete.some((kind) => mapped.has(kind)))
    at.report(`${wireName(type)} has no key, so nothing can refer to it: give it one`);
}

/** An embedded struct is always present, so one that embedded itself would never end. */
function checkEmbedding(structs: readonly ResolvedStruct[], places: Places): void {
  const done = new Set<ResolvedStruct>();
  const visit = (struct: ResolvedStruct, open: readonly ResolvedStruct[]): void => {
    if (done.has(struct)) return;
    for (const field of struct.fields) {
      if (field.shape !== "embedded" || field.type.kind !== "struct") continue;
      if (open.includes(field.type))
        places
          .get(field)
          ?.report(
            `${field.type.names.wire} would contain itself: use a list or a reference, or make it optional`,
          );
      else if (open.length >= MAX_NESTING)
        places.get(field)?.report(`structs nest more than ${MAX_NESTING} deep`);
      else visit(field.type, [...open, field.type]);
      // Left out, it would lack its own required fields.
      field.isRequired ||= field.type.fields.some(({ isRequired }) => isRequired);
    }
    done.add(struct);
  };
  for (const struct of structs) visit(struct, [struct]);
}
