/** Reads C declarations into a model. */

import {
  type Binary,
  DefinedType,
  type Type,
  type TypeDefinition,
} from "../../../generated/typescript/model.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import type { Image } from "../../binary/image.ts";
import { InputError } from "../../support/errors.ts";
import { type Entity, pathOf } from "../../tree/index.ts";
import { walk } from "../../tree/node.ts";
import { checked, DeclarationReader, typeNameFragment } from "./reader.ts";
import { findRenames } from "./renames.ts";
import { HeaderSource } from "./source.ts";
import { DeclarationError } from "./syntax.ts";

export interface DeclareResult {
  /** How many types, functions and variables the header added or changed. */
  readonly types: number;
  readonly functions: number;
  readonly variables: number;
  /** Each with its file and line. */
  readonly warnings: readonly string[];
}

export interface DeclareOptions {
  /** False refuses macros and includes, so that the text can make Osteon run nothing and read no file. */
  readonly preprocess?: boolean;
  /** The type of which the text is an edited copy. If the text gives it another tag, that renames it. */
  readonly edited?: TypeDefinition | undefined;
}

const MOST_ERRORS = 20;

/**
 * Adds the header's structs, unions, enums and typedefs, or updates those of the same name in place, and
 * gives its prototypes and types to the functions and variables of those names. If anything is wrong it
 * changes nothing, and throws an `InputError` with a line for each fault. `fileName` is for messages, and
 * says where `#include "…"` looks.
 */
export function declare(
  model: Binary,
  text: string,
  fileName = "declarations.h",
  image?: () => Image | undefined,
  { preprocess = true, edited }: DeclareOptions = {},
): DeclareResult {
  let reader = new DeclarationReader(model, new HeaderSource(text, fileName, preprocess), true, image);
  const parts = unnamedParts(reader);
  try {
    refuse(readAll(reader));
    const renames = findRenames(reader, edited);
    if (renames.size > 0) {
      reader.editor.undo();
      reader = new DeclarationReader(model, new HeaderSource(text, fileName, preprocess), true, image);
      for (const [name, definition] of renames) {
        reader.editor.set(definition, "name", name);
        reader.scope.tags.set(name, definition);
      }
      refuse(readAll(reader));
    }
    refuse(brokenRules(reader));
  } catch (error) {
    reader.editor.undo();
    throw error;
  }
  const { editor } = reader;
  if (editor.changed.size > 0) removeUnused(model, parts);
  const changed = [...editor.changed.keys()];
  return {
    types: changed.filter((entity) => "kind" in entity && entity.kind !== "CABIFunctionDefinition").length,
    functions: changed.filter((entity) => "prototype" in entity).length,
    variables: changed.filter((entity) => "type" in entity).length,
    warnings: reader.warnings,
  };
}

/**
 * The type that a name such as `struct node *` or `int (*)(void)` stands for. It adds any prototype in it to
 * the model, numbered by `anchor`.
 */
export function parseTypeName(
  model: Binary,
  text: string,
  anchor = text,
  image?: () => Image | undefined,
): Type {
  const source = new HeaderSource(typeNameFragment(text.replace(/[\r\n]/g, " ")), "type", false);
  const reader = new DeclarationReader(model, source, false, image);
  try {
    const [first, ...others] = source.declarations;
    if (first === undefined || first.fault !== undefined || others.length > 0)
      throw new DeclarationError(0, "it is not a C type name");
    return reader.editor.adopt(reader.readTypeName(checked(first, source)), undefined, anchor);
  } catch (error) {
    reader.editor.undo();
    throw error instanceof DeclarationError
      ? new InputError(`in the type "${text}": ${error.message}`)
      : error;
  }
}

function refuse(faults: readonly string[]): void {
  if (faults.length > 0) throw new InputError(faults.slice(0, MOST_ERRORS).join("\n"));
}

function readAll(reader: DeclarationReader): string[] {
  const { source } = reader;
  const faults: string[] = [];
  for (const declaration of source.declarations) {
    if (source.isSystem(declaration.node)) continue;
    try {
      reader.read(declaration);
    } catch (error) {
      if (!(error instanceof DeclarationError)) throw error;
      if (faults.push(`${source.placeOf(error.at)}: ${error.message}`) === MOST_ERRORS) break;
    }
  }
  return faults;
}

/** What the changes broke, as when a struct outgrows its place in another that the header does not define. */
function brokenRules({ model, editor, source }: DeclarationReader): string[] {
  const changed = [...editor.changed.keys()];
  const resized = changed.filter((entity) => "kind" in entity && !editor.added.has(entity));
  const attached = changed.filter(
    (entity) => !("kind" in entity) || model.definition((entity as TypeDefinition).id) === entity,
  );
  const problems = changed.length === 0 ? [] : model.verify(resized.length > 0 ? undefined : attached);
  const positions = new Map(attached.map((entity) => [pathOf(entity), editor.changed.get(entity) ?? 0]));
  return problems.map(({ path, message }) => {
    const top = path.split("/", 3).join("/");
    const position = positions.get(top);
    if (position !== undefined) return `${source.placeOf(position)}: ${message}`;
    const holder = model.get(top) as Entity & { name?: string };
    const held = model.get(path.replace(/\/Type(\/.*)?$/, "")) as { type?: Type } | undefined;
    const cause = editor.changed.get(definitionUnder(held?.type) ?? resized[0]) ?? 0;
    return `${source.placeOf(cause)}: in ${holder.name || top}, ${message}; redeclare that too`;
  });
}

/** The definitions that exist only as a part of another declaration. */
function unnamedParts({ model, table }: DeclarationReader): TypeDefinition[] {
  return model.typeDefinitions.filter(
    (definition) =>
      definition.name === "" &&
      (definition.kind === "CABIFunctionDefinition"
        ? definition.origin === "User"
        : table.names.host(definition) !== undefined),
  );
}

function removeUnused(model: Binary, candidates: readonly TypeDefinition[]): void {
  for (let left = candidates; left.length > 0; ) {
    const used = new Set<TypeDefinition | undefined>();
    walk(model, (node) => {
      if (node instanceof DefinedType) used.add(node.definition);
    });
    const unused = left.filter((definition) => !used.has(definition));
    for (const { id, kind } of unused) model.typeDefinitions.delete(id, kind);
    left = unused.length === 0 ? [] : left.filter((definition) => used.has(definition));
  }
}
