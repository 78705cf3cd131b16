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

/** An argument's position from 0, or as in `2...`, that argument and all after it. */
export type Positions = number | `${number}...`;

/** The arguments whose data goes on. That is a number itself, or the text that a pointer leads to. */
export interface LibraryInputs {
  readonly From?: readonly Positions[];
  /** An argument whose data lies behind any number of pointers, as a `va_list`'s does. */
  readonly List?: number;
}

export interface LibraryWrite extends LibraryInputs {
  /** A `Copy` keeps each byte's offset. `Text` ends what was there before, and a `Suffix` may leave it. */
  readonly As: "Copy" | "Bytes" | "Text" | "Suffix";
  readonly To: Positions | "Result";
  /** The arguments whose product is the most bytes that it writes. */
  readonly Size?: readonly number[];
  /** The pointers to follow from `To` first, each by its position among the pointers of its struct. */
  readonly Through?: readonly number[];
}

interface LibraryFlow {
  readonly Writes?: LibraryWrite;
  readonly Returns?: LibraryInputs & {
    /** The argument that the result stands for, or that it points somewhere into. */
    readonly Same?: number;
    readonly Into?: number;
    /** Whether a later call with a null pointer goes on in the same text. */
    readonly Resumes?: boolean;
  };
  /** Nothing that it is given comes back, so a search that ends there has lost nothing. */
  readonly Absorbs?: boolean;
  /** It calls one argument with another. */
  readonly Calls?: { readonly Function: number; readonly Argument: number };
}

export interface LibraryAttributes extends LibraryFlow {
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
