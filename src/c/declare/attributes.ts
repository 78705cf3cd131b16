/** The attributes that bear on layout. Each is honoured or refused. */

import type { PrimitiveKind, Type } from "../../../generated/typescript/model.ts";
import { lane } from "../../../mixins/base/rules/type-rules.ts";
import { pointerTo, primitive, vectorOf } from "../../../mixins/base/types.ts";
import { innermostElement, LARGEST_ALIGNMENT, scalarAlignment } from "../../abi/alignment.ts";
import { isPowerOfTwo } from "../../support/numbers.ts";
import { MODE_SIZES } from "../tree/placement.ts";
import { evaluate } from "./constants.ts";
import type { Note } from "./extensions.ts";
import type { DeclarationReader } from "./reader.ts";
import { childOf, DeclarationError, declaratorsOf } from "./syntax.ts";

const TYPE_KEYWORD =
  /^(struct|union|enum|unsigned|signed|char|short|int|long|const|volatile|_Atomic|_Complex|_BitInt|_*typeof_*)$/;

/** The alignment of a type that was declared starting with the word `specifier`. */
export function declaredAlignment(reader: DeclarationReader, type: Type, specifier: string): number {
  const element = innermostElement(type);
  const isUnaligned = element?.kind === "PrimitiveType" && !type.isAtomic && reader.unaligned.has(specifier);
  return isUnaligned ? 1 : reader.alignments.of(type);
}

function alignmentIn(reader: DeclarationReader, note: Note): number {
  if (note.argument === "") return scalarAlignment(16, reader.dataModel);
  const [word] = note.argument.split(/\W/, 1);
  const isType = TYPE_KEYWORD.test(word) || reader.isTypeName(word);
  const asked = isType ? reader.alignments.of(reader.typeIn(note)) : numberIn(reader, note);
  if (asked !== 0 && (asked > LARGEST_ALIGNMENT || !isPowerOfTwo(asked)))
    throw new DeclarationError(note.start, `an alignment is a power of two up to 2^28, not ${asked}`);
  return asked;
}

export function isAlignment({ name }: Note): boolean {
  return name === "aligned" || name === "alignas";
}

/** What `aligned` and `_Alignas` ask for, in order. A member takes the most, and a type the last. */
export function askedAlignments(reader: DeclarationReader, notes: readonly Note[]): number[] {
  return notes.filter(isAlignment).map((note) => alignmentIn(reader, note));
}

/** Applies an attribute that makes another type of a type. Any other leaves it as it is. */
export function withAttribute(reader: DeclarationReader, type: Type, note: Note): Type {
  const result = changedType(reader, type, note);
  const { isConst, isVolatile, isAtomic } = type;
  return result === undefined ? type : Object.assign(result, { isConst, isVolatile, isAtomic });
}

/** Whether it applies to the type that a declaration starts with, wherever it stands. */
export function makesVector({ name }: Note): boolean {
  return /^(vector_size|(ext|neon|neon_poly)_?vector_type)$/.test(name);
}

function changedType(reader: DeclarationReader, type: Type, note: Note): Type | undefined {
  if (note.name === "mode") return inMode(reader, type, note);
  if (makesVector(note)) {
    const number = numberIn(reader, note);
    // A vector of three lanes has room for four.
    const count =
      note.name === "vector_size" ? number / Number(type.byteSize()) : 2 ** Math.ceil(Math.log2(number));
    return vector(type, count, note);
  }
  if (note.name !== "complex") return undefined;
  const real = type.resolved();
  if (real?.kind !== "PrimitiveType" || !/^(Float|Quad)$/.test(real.primitiveKind))
    throw new DeclarationError(note.start, "only floating types can be complex");
  return primitive("Complex", real.size * 2);
}

function vector(element: Type, count: number, note: Note): Type {
  const resolved = element.resolved();
  const isBool = resolved?.kind === "PrimitiveType" && resolved.primitiveKind === "Bool";
  const fault = isBool ? "a vector of bool is not supported" : lane(element);
  if (fault !== undefined) throw new DeclarationError(note.start, fault);
  if (!isPowerOfTwo(count) || count * Number(element.byteSize()) > LARGEST_ALIGNMENT)
    throw new DeclarationError(note.start, "a vector holds a power of two of elements, in up to 2^28 bytes");
  return vectorOf(
    Object.assign(element.clone(), { isConst: false, isVolatile: false, isAtomic: false }),
    count,
  );
}

/** `mode(HI)` is an integer of 2 bytes, `DF` a double, `SC` a complex float and `V4SF` four floats. */
function inMode(reader: DeclarationReader, type: Type, note: Note): Type {
  const [, lanes, mode = ""] = /^(?:V(\d+))?(.*)$/s.exec(note.argument.replaceAll("_", "")) ?? [];
  const resolved = type.resolved();
  const floatSizes: Partial<Record<string, number>> = {
    H: 2,
    S: 4,
    D: 8,
    X: reader.dataModel.longDoubleSize,
    T: 16,
  };
  const floatSize = /^.[FC]$/.test(mode) ? floatSizes[mode[0]] : undefined;
  const integer = reader.integerKind(type);
  let scalar: Type;
  if (floatSize !== undefined && resolved?.kind === "PrimitiveType" && integer === undefined) {
    const kind: PrimitiveKind = mode === "TF" ? "Quad" : "Float";
    scalar = mode[1] === "C" ? primitive("Complex", 2 * floatSize) : primitive(kind, floatSize);
  } else if (floatSize === undefined && integer !== undefined)
    scalar = primitive(integer.signed ? "Signed" : "Unsigned", modeSize(reader, note, mode));
  else if (floatSize === undefined && resolved?.kind === "PointerType" && resolved.pointeeType)
    scalar = pointerTo(resolved.pointeeType.clone(), modeSize(reader, note, mode));
  else throw new DeclarationError(note.start, `the mode "${mode}" does not suit this type`);
  return lanes === undefined ? scalar : vector(scalar, Number(lanes), note);
}

/** Attributes that change a layout in a way that the model cannot hold. */
const UNSUPPORTED =
  /^(copy|randomize_layout|matrix_type|address_space|(arm_sve|riscv_rvv)_vector_bits|altivec)$/;

export function refuseUnsupported({ model }: DeclarationReader, notes: readonly Note[]): void {
  for (const { name, argument, start } of notes) {
    if (UNSUPPORTED.test(name))
      throw new DeclarationError(start, `the attribute "${name}" can change a layout, and is not supported`);
    if (name === "scalar_storage_order" && argument.includes("big") !== model.isBigEndian)
      throw new DeclarationError(start, "scalar_storage_order is not supported: a model has one byte order");
  }
}

/** For attributes in a place where gcc and clang read them differently, or the model has no room for them. */
export function refuseMisplaced(notes: readonly Note[]): void {
  const note = notes.find(({ name }) => /^(aligned|packed|ms_struct)$/.test(name));
  if (note !== undefined)
    throw new DeclarationError(
      note.start,
      `"${note.name}" is not supported here; put it after a member's or a typedef's name, or before the tag of a definition`,
    );
}

/** Such a union is passed as its first member. That makes no difference if this is a pointer or an integer. */
export function checkTransparency(
  reader: DeclarationReader,
  first: Type | undefined,
  notes: readonly Note[],
): void {
  const note = notes.find(({ name }) => name === "transparent_union");
  if (note && first && first.resolved()?.kind !== "PointerType" && reader.integerKind(first) === undefined)
    throw new DeclarationError(
      note.start,
      "a transparent_union is supported only if it starts with a pointer or an integer",
    );
}

export function modeSize(
  { dataModel: { pointerSize } }: DeclarationReader,
  note: Note,
  mode = note.argument.replaceAll("_", ""),
): number {
  const sizes = new Map(
    Object.entries({
      ...MODE_SIZES,
      byte: 1,
      word: pointerSize,
      pointer: pointerSize,
      unwindword: pointerSize,
    }),
  );
  const size = sizes.get(mode);
  if (size === undefined) throw new DeclarationError(note.start, `unknown mode "${mode}"`);
  return size;
}

export function numberIn(reader: DeclarationReader, note: Note): number {
  if (/^[1-9]\d*$/.test(note.argument)) return Number(note.argument);
  return reader.inFragment(note, `int _ = (${note.argument});`, (node) =>
    Number(evaluate(childOf(declaratorsOf(node)[0] ?? node, "value") ?? node, reader).value),
  );
}
