/** The attributes of a function's declaration that say what it does. */
import {
  type CABIFunctionDefinition,
  Format,
  type FormatStyle,
  type FunctionAttribute,
} from "../../../generated/typescript/model.ts";
import type { Linked } from "../names/paths.ts";
import { numberIn } from "./attributes.ts";
import type { Note } from "./extensions.ts";
import type { DeclarationReader } from "./reader.ts";
import { DeclarationError } from "./syntax.ts";

export type LinkedFunction = Extract<Linked, { prototype: unknown }>;

const FLAGS = new Map<string, FunctionAttribute>([
  ["noreturn", "NoReturn"],
  ["returns_twice", "ReturnsTwice"],
  ["sentinel", "EndsWithNull"],
]);
/** The wide ones are ours: compilers have no word for them. Other archetypes, such as `strftime`, take no arguments. */
const STYLES = new Map<string, FormatStyle>([
  ["printf", "Printf"],
  ["printf0", "Printf"],
  ["syslog", "Printf"],
  ["scanf", "Scanf"],
  ["wprintf", "WidePrintf"],
  ["wscanf", "WideScanf"],
  ["strfmon", "Strfmon"],
]);

/** Adds what the notes say. What they leave out stays, since headers are printed without most of it. */
export function attachAttributes(
  reader: DeclarationReader,
  entity: LinkedFunction,
  prototype: CABIFunctionDefinition,
  notes: readonly Note[],
): void {
  const { editor } = reader;
  /** C counts arguments from 1, and the model from 0. */
  const indexIn = (note: Note, argument = "") => {
    const number = argument === "" ? 0 : numberIn(reader, { ...note, argument });
    if (number < 1 || number > prototype.arguments.length)
      throw new DeclarationError(
        note.start,
        `${note.name} needs the number of an argument, from 1 to ${prototype.arguments.length}`,
      );
    return number - 1;
  };
  const setIndices = (field: "sizeArguments" | "translatedArguments", indices: number[]) => {
    if (indices.length > 0 && indices.join() !== entity[field].join()) editor.set(entity, field, indices);
  };
  const translated: number[] = [];
  for (const note of notes) {
    const flag = FLAGS.get(note.name);
    const parts = note.argument.split(",").map((part) => part.trim());
    const style = note.name === "format" ? STYLES.get(parts[0].replace(/^_*(gnu_)?|_+$/g, "")) : undefined;
    if (flag && !entity.attributes.has(flag)) editor.set(entity, "attributes", [...entity.attributes, flag]);
    else if (note.name === "alloc_size")
      setIndices(
        "sizeArguments",
        parts.map((part) => indexIn(note, part)),
      );
    else if (note.name === "format_arg") translated.push(indexIn(note, note.argument));
    else if (style !== undefined) {
      const argument = indexIn(note, parts[1]);
      if (entity.format.style !== style || entity.format.argument !== argument)
        editor.set(entity, "format", new Format({ style, argument }));
    }
  }
  setIndices("translatedArguments", translated);
}
