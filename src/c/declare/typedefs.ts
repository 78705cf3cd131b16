/** `typedef` declarations. */

import { type TypeDefinition, TypedefDefinition } from "../../../generated/typescript/model.ts";
import { definitionUnder } from "../../../mixins/base/types.ts";
import { askedAlignments, checkTransparency, declaredAlignment, makesVector } from "./attributes.ts";
import { namedPrimitive } from "./built-in-types.ts";
import { mergeComment } from "./editor.ts";
import type { DeclarationReader } from "./reader.ts";
import { childOf, DeclarationError, declaratorsOf, type SyntaxNode } from "./syntax.ts";
import { type Declarator, nameIn, readDeclaration } from "./type-reader.ts";

export function readTypedef(reader: DeclarationReader, node: SyntaxNode, comment: string | undefined): void {
  const { source, scope, editor, table } = reader;
  const first = source.textOf(nameIn(declaratorsOf(node)[0]) ?? node);
  if (/^bytes\d+_t$/.test(first) && namedPrimitive(first, reader.dataModel) !== undefined) return;
  const known = scope.typeNames.get(first);
  const previous = known?.kind === "TypedefDefinition" ? definitionUnder(known.underlyingType) : known;
  const isOwned = previous !== undefined && (previous === known || table.names.owner(previous) === known);
  const hasBody = childOf(childOf(node, "type") ?? node, "body") !== undefined;

  for (const declared of readDeclaration(reader, node, { anchor: `typedef ${first}`, previous, isOwned })) {
    const { name, type, notes, specifier } = declared;
    // To gcc, a vector or a mode makes a new type, which has no earlier alignment.
    const remade = notes.findLastIndex((note) => makesVector(note) || note.name === "mode");
    const asked = askedAlignments(reader, notes.slice(remade + 1)).at(-1) ?? 0;
    const resolved = type.resolved();
    if (resolved?.kind === "UnionDefinition") checkTransparency(reader, resolved.fields.at(0)?.type, notes);
    if (restatesBuiltIn(reader, declared)) {
      if (asked === 1) reader.unaligned.add(name);
      continue;
    }
    if (scope.typeNames.has(name) && source.isSystem(node)) continue;
    const definition = defineTypeName(reader, declared);
    const alignment = asked || declaredAlignment(reader, type, specifier);
    reader.alignments.forget(definition);
    if (alignment !== reader.alignments.of(definition)) {
      if (definition.kind !== "TypedefDefinition")
        throw new DeclarationError(
          declared.node,
          `"${name}" is no typedef in the model; align the type itself`,
        );
      editor.set(
        definition,
        "alignment",
        alignment === reader.alignments.of(definition.underlyingType) ? 0 : alignment,
      );
      reader.alignments.forget(definition);
    }
    // A comment above a whole definition is that definition's, unless the typedef has one already.
    const defined =
      hasBody && definition.comment === "" && type.kind === "DefinedType" ? type.definition : undefined;
    const commented = defined ?? definition;
    editor.set(commented, "comment", mergeComment(commented.comment, comment));
  }
}

function restatesBuiltIn({ dataModel, editor }: DeclarationReader, { name, type }: Declarator): boolean {
  const builtIn = namedPrimitive(name, dataModel);
  const resolved = type.resolved();
  return builtIn !== undefined && resolved?.kind === "PrimitiveType" && editor.isSame(builtIn, resolved);
}

/** Besides typedefs, a header gives such names to unnamed records, empty enums and named prototypes. */
function defineTypeName(reader: DeclarationReader, { node, name, type }: Declarator): TypeDefinition {
  const { editor, scope, defined, source } = reader;
  const named = type.kind === "DefinedType" ? type.definition : undefined;
  const known = scope.typeNames.get(name);
  if (known === undefined) {
    const underlyingType = editor.adopt(type, undefined, name);
    const created = editor.define(new TypedefDefinition({ name, underlyingType }), `typedef ${name}`);
    scope.typeNames.set(name, created);
    defined.set(created, node.start);
    return created;
  }
  if (named === known) return known;
  if (!("underlyingType" in known)) {
    if (known.kind !== "CABIFunctionDefinition" || named?.kind !== known.kind)
      throw new DeclarationError(node, `"${name}" names another type in the model; choose another name`);
    editor.updatePrototype(known, named);
    return known;
  }
  if (!editor.isSame(type, known.underlyingType)) {
    const earlier = defined.get(known);
    if (earlier !== undefined)
      throw new DeclarationError(node, `"${name}" names another type already, at ${source.placeOf(earlier)}`);
    editor.set(known, "underlyingType", editor.adopt(type, known.underlyingType, name));
  }
  defined.set(known, node.start);
  return known;
}
