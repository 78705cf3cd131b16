/** The body of an enum. */
import { type EnumDefinition, EnumEntry, type Type } from "../../../generated/typescript/model.ts";
import { primitive } from "../../../mixins/base/types.ts";
import { present } from "../../support/errors.ts";
import { enumSize } from "../tree/placement.ts";
import { isAlignment, modeSize } from "./attributes.ts";
import { evaluate } from "./constants.ts";
import { mergeComment } from "./editor.ts";
import type { Note } from "./extensions.ts";
import type { DeclarationReader } from "./reader.ts";
import { childOf, DeclarationError, type SyntaxNode } from "./syntax.ts";

/** Returns whether the definition is as it was. */
export function readEnum(reader: DeclarationReader, node: SyntaxNode, definition: EnumDefinition): boolean {
  const { source, scope, editor, table } = reader;
  const old = definition.entries.map((entry) => ({
    entry,
    identifiers: table.names.constants(definition, entry),
  }));
  const oldNames = new Map(
    old.flatMap(({ entry, identifiers }) =>
      [entry.name, ...entry.aliases].map(
        (name, position) => [identifiers[position], { name, entry }] as const,
      ),
    ),
  );
  const entries = new Map<bigint, EnumEntry>();
  const seen = new Set<string>();
  let next = 0n;
  for (const enumerator of present(childOf(node, "body")).children) {
    const identifier = source.textOf(childOf(enumerator, "name") ?? enumerator);
    const expression = childOf(enumerator, "value");
    const value = expression === undefined ? next : evaluate(expression, reader).value;
    if (seen.has(identifier))
      throw new DeclarationError(enumerator, `the constant "${identifier}" is declared twice`);
    seen.add(identifier);
    scope.constants.set(identifier, { value, owner: definition });
    source.takeNotes(enumerator.start, enumerator.end);
    next = value + 1n;
    const known = oldNames.get(identifier);
    const name = known?.name ?? identifier;
    const first = entries.get(value);
    const comment = mergeComment(
      (known?.entry ?? definition.entries.get(value))?.comment ?? "",
      source.commentOf(enumerator),
    );
    if (first === undefined) entries.set(value, new EnumEntry({ value, name, comment }));
    else first.aliases = [...first.aliases, name];
  }
  const sorted = [...entries.values()].sort((a, b) => (a.value < b.value ? -1 : 1));
  if (sorted.length === 0) throw new DeclarationError(node, "an enum needs at least one constant");

  const [least, most] = [sorted[0].value, sorted[sorted.length - 1].value];
  const notes = source.takeTypeNotes(node);
  const aligned = notes.find(isAlignment);
  if (aligned)
    throw new DeclarationError(
      aligned.start,
      "gcc ignores the alignment of an enum and clang does not; align a typedef of it",
    );
  const isUnchanged =
    old.length === sorted.length && old.every(({ entry }, position) => entry.equals(sorted[position]));
  const type = underlyingType(reader, notes, least, most);
  const isExplicit = notes.some(({ name }) => name === "underlying");
  const keepsType = isUnchanged && !isExplicit && definition.byteSize() === type.byteSize();
  if (!keepsType)
    editor.set(definition, "underlyingType", editor.adopt(type, definition.underlyingType, "enum"));
  reader.alignments.forget(definition);
  if (!isUnchanged) editor.set(definition, "entries", sorted);
  return keepsType;
}

function underlyingType(
  reader: DeclarationReader,
  notes: readonly Note[],
  least: bigint,
  most: bigint,
): Type {
  const explicit = notes.find(({ name }) => name === "underlying");
  if (explicit !== undefined) return reader.typeIn(explicit);
  const mode = notes.find(({ name }) => name === "mode");
  const size = mode
    ? modeSize(reader, mode)
    : enumSize(
        least,
        most,
        notes.some(({ name }) => name === "packed"),
      );
  return primitive(least < 0n ? "Signed" : "Unsigned", size);
}
