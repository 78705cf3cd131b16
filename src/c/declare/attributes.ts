/** The alignments of types, and the attributes that bear on layout. */
import type { Type, TypeDefinition } from "../../../generated/typescript/model.ts";
import { MODE_SIZES } from "../tree/placement.ts";
import { scalarAlignment } from "../tree/primitives.ts";
import { evaluate } from "./constants.ts";
import type { Note } from "./extensions.ts";
import type { Reader } from "./reader.ts";
import { childOf, DEEPEST, DeclarationError } from "./syntax.ts";
import { declaratorsOf } from "./type-reader.ts";

const LARGEST_ALIGNMENT = 2 ** 28;
const TYPE_KEYWORD = /^(struct|union|enum|unsigned|signed|char|short|int|long)$/;

export function alignmentOf({ alignments, model, plans, table }: Reader, outermost: Type): number {
  let type: Type | undefined = outermost;
  for (let steps = 0; steps < DEEPEST; steps++) {
    while (type?.kind === "ArrayType") type = type.elementType;
    const definition: TypeDefinition | undefined = type?.kind === "DefinedType" ? type.definition : undefined;
    const known = definition && alignments.get(definition);
    if (known !== undefined) return known;
    if (definition === undefined || !("underlyingType" in definition)) break;
    type = definition.underlyingType;
  }
  // Our own headers spell these unaligned, which `__int128` is not.
  const isWide =
    type?.kind === "PrimitiveType" && type.size === 16 && /^(Signed|Unsigned)$/.test(type.primitiveKind);
  return isWide ? scalarAlignment(16, model) : plans.alignmentOf(table.of(type));
}

/** The alignment of a type that was declared starting with the word `specifier`. */
export function declaredAlignment(reader: Reader, type: Type, specifier: string): number {
  let element: Type | undefined = type;
  while (element?.kind === "ArrayType") element = element.elementType;
  return element?.kind === "PrimitiveType" && reader.unaligned.has(specifier) ? 1 : alignmentOf(reader, type);
}

function alignmentIn(reader: Reader, note: Note): number {
  if (note.argument === "") return scalarAlignment(16, reader.model);
  const [word] = note.argument.split(/\W/, 1);
  const isType = TYPE_KEYWORD.test(word) || reader.isTypeName(word);
  const asked = isType ? alignmentOf(reader, reader.typeIn(note)) : numberIn(reader, note);
  if (asked < 0 || asked > LARGEST_ALIGNMENT || (asked & (asked - 1)) !== 0)
    throw new DeclarationError(note.start, `an alignment is a power of two up to 2^28, not ${asked}`);
  return asked;
}

/** The most that `aligned` or `_Alignas` asks for, or 0. */
export function askedAlignment(reader: Reader, notes: readonly Note[]): number {
  return notes
    .filter(({ name }) => name === "aligned" || name === "alignas")
    .reduce((most, note) => Math.max(most, alignmentIn(reader, note)), 0);
}

export function modeSize({ longSize }: Reader, note: Note): number {
  const mode = note.argument.replaceAll("_", "");
  const sizes = new Map(Object.entries({ ...MODE_SIZES, byte: 1, word: longSize, pointer: longSize }));
  const size = sizes.get(mode);
  if (size === undefined) throw new DeclarationError(note.start, `unknown mode "${mode}"`);
  return size;
}

export function numberIn(reader: Reader, note: Note): number {
  if (/^[1-9]\d*$/.test(note.argument)) return Number(note.argument);
  return reader.inFragment(note, `int _ = (${note.argument});`, (node) =>
    Number(evaluate(childOf(declaratorsOf(node)[0] ?? node, "value") ?? node, reader).value),
  );
}
