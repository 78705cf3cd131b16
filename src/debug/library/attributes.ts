// Reads data/c-library-attributes.yml: what library functions do, in the terms of the model.
import { readFileSync } from "node:fs";
import { load } from "js-yaml";
import type {
  DynamicFunction,
  FormatStyle,
  FunctionAttribute,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import { packagePath } from "../../support/package-path.ts";
import { libraryName } from "./table.ts";

interface LibraryAttributes {
  readonly Attributes?: readonly FunctionAttribute[];
  readonly Format?: { readonly Style: FormatStyle; readonly Argument: number };
  readonly SizeArguments?: readonly number[];
  readonly TranslatedArguments?: readonly number[];
}

type Group = LibraryAttributes & { readonly Functions: readonly string[] };

let byName: ReadonlyMap<string, LibraryAttributes> | undefined;

function readTable(): Map<string, LibraryAttributes> {
  const groups = load(readFileSync(packagePath("data", "c-library-attributes.yml"), "utf8")) as Group[];
  const table = new Map<string, LibraryAttributes>();
  for (const { Functions, Attributes = [], ...fields } of groups)
    for (const name of Functions) {
      const known = table.get(name);
      table.set(name, { ...known, ...fields, Attributes: [...(known?.Attributes ?? []), ...Attributes] });
    }
  return table;
}

/** What is known of the library's function of a name. Whether a symbol is that function is for the caller to say. */
export function libraryAttributes(symbolName: string): LibraryAttributes | undefined {
  byName ??= readTable();
  return byName.get(libraryName(symbolName));
}

export function setLibraryAttributes(entity: DynamicFunction | ModelFunction, symbolName: string): void {
  const { Attributes = [], Format, SizeArguments, TranslatedArguments } = libraryAttributes(symbolName) ?? {};
  for (const attribute of Attributes) if (!entity.attributes.has(attribute)) entity.attributes.add(attribute);
  if (SizeArguments) entity.sizeArguments = SizeArguments;
  if (TranslatedArguments) entity.translatedArguments = TranslatedArguments;
  if (Format) {
    entity.format.style = Format.Style;
    entity.format.argument = Format.Argument;
  }
}
