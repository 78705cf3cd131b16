/** `struct`, `union` and `enum` specifiers: which definition each means, and whether it defines it. */
import {
  EnumDefinition,
  StructDefinition,
  type TypeDefinition,
  UnionDefinition,
} from "../../../generated/typescript/model.ts";
import { didYouMean } from "../../support/suggest.ts";
import { keywordOf } from "../names/index.ts";
import { readEnum } from "./enums.ts";
import type { DeclarationReader } from "./reader.ts";
import { readRecord } from "./records.ts";
import { childOf, DeclarationError, type SyntaxNode } from "./syntax.ts";
import type { Setting } from "./type-reader.ts";

function create(keyword: string, name: string): TypeDefinition {
  if (keyword === "enum") return new EnumDefinition({ name });
  return keyword === "union"
    ? new UnionDefinition({ name, isIncomplete: true })
    : new StructDefinition({ name, isIncomplete: true });
}

function isKeywordFor(keyword: string, definition: TypeDefinition): boolean {
  return (definition.kind === "EnumDefinition" ? "enum" : keywordOf(definition)) === keyword;
}

export function readTagged(reader: DeclarationReader, node: SyntaxNode, setting: Setting): TypeDefinition {
  const keyword = node.type.slice(0, node.type.indexOf("_"));
  const tag = childOf(node, "name");
  const body = childOf(node, "body");
  if (tag === undefined) return readTagless(reader, node, keyword, setting);
  const { scope, source, editor } = reader;
  const name = source.textOf(tag);
  const isSystem = source.isSystem(node);
  const isDefined = (known: TypeDefinition | undefined): boolean =>
    known !== undefined && !("isIncomplete" in known && known.isIncomplete);
  if (body === undefined && !isDefined(scope.tags.get(name))) reader.loadSystem(`tag ${name}`);
  if (body === undefined && !scope.tags.has(name) && !source.declaresTag(name))
    reader.loadLibrary(name, true);

  let definition = scope.tags.get(name);
  if (definition !== undefined && !isKeywordFor(keyword, definition))
    throw new DeclarationError(
      node,
      `"${name}" is already the tag of a${definition.kind === "EnumDefinition" ? "n enum" : ` ${keywordOf(definition)}`}; choose another`,
    );
  // What the binary says of a system type is nearer the truth than this machine's headers.
  if (definition !== undefined && (body === undefined || (isSystem && isDefined(definition))))
    return definition;
  if (definition === undefined) {
    const [underlying] =
      body === undefined ? source.takeNotes(node.start, node.end, (note) => note.name === "underlying") : [];
    if (body === undefined && ((keyword === "enum" && underlying === undefined) || !reader.mayDeclareTags))
      throw new DeclarationError(
        node,
        `unknown type "${keyword} ${name}"${didYouMean(name, scope.tags.keys())}`,
      );
    definition = editor.define(create(keyword, name), `${keyword} ${name}`);
    if (underlying && definition.kind === "EnumDefinition")
      definition.underlyingType = reader.typeIn(underlying);
    scope.tags.set(name, definition);
  }
  if (body !== undefined) readBody(reader, node, definition, definition, `${keyword} ${name}`);
  return definition;
}

function readTagless(
  reader: DeclarationReader,
  node: SyntaxNode,
  keyword: string,
  setting: Setting,
): TypeDefinition {
  const { editor } = reader;
  const anchor = `${keyword} in ${setting.anchor}`;
  const known = setting.previous ?? (keyword === "enum" ? enumWithSameStart(reader, node) : undefined);
  const previous = known?.name === "" && isKeywordFor(keyword, known) ? known : undefined;
  if (previous !== undefined && (setting.isOwned || keyword === "enum") && !reader.defined.has(previous)) {
    readBody(reader, node, previous, previous, anchor);
    return previous;
  }
  // Other structs may share the previous one, so it is kept if nothing differs, and never changed.
  const definition = create(keyword, "");
  const isUnchanged = readBody(reader, node, definition, previous, anchor);
  return isUnchanged && previous !== undefined ? previous : editor.define(definition, anchor);
}

/** An enum with no name at all is known by its first constant. */
function enumWithSameStart(
  { scope, source }: DeclarationReader,
  node: SyntaxNode,
): TypeDefinition | undefined {
  const first = childOf(node, "body")?.children[0]?.children[0];
  return first && scope.constants.get(source.textOf(first))?.owner;
}

/** Fills `definition`, keeping from `previous` what the text does not change. True if that is everything. */
function readBody(
  reader: DeclarationReader,
  node: SyntaxNode,
  definition: TypeDefinition,
  previous: TypeDefinition | undefined,
  anchor: string,
): boolean {
  const earlier = reader.defined.get(definition);
  if (earlier !== undefined)
    throw new DeclarationError(node, `${anchor} is defined already, at ${reader.source.placeOf(earlier)}`);
  reader.defined.set(definition, node.start);
  if (definition.kind === "EnumDefinition") return readEnum(reader, node, definition);
  if (definition.kind !== "StructDefinition" && definition.kind !== "UnionDefinition") return false;
  return readRecord(
    reader,
    node,
    definition,
    previous?.kind === definition.kind ? previous : undefined,
    anchor,
  );
}
