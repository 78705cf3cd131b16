// The steps that take an empty model to all that the file itself says.

import { existsSync, statSync } from "node:fs";
import type { Binary } from "../../generated/typescript/model.ts";
import type { DebugContent, DebugFile, DebugFormat } from "../binary/debug-file.ts";
import { FORMATS } from "../binary/identify.ts";
import type { Image } from "../binary/image.ts";
import { importImage } from "../binary/import-image.ts";
import { importFunctions, importVariables } from "../binary/import-symbols.ts";
import { MalformedError } from "../binary/reader.ts";
import { SymbolIndex } from "../binary/symbol-index.ts";
import type { Step } from "../steps/index.ts";
import { bindStages, Handover, type Stage } from "../steps/stage.ts";
import { InputError } from "../support/errors.ts";
import type { DebugInfo, DebugRequest } from "./debug-info.ts";
import { readDwarf } from "./dwarf/read-dwarf.ts";
import { importDebugInfo } from "./import-debug-info.ts";
import { importLibrary } from "./library/import-library.ts";
import { readClasses } from "./objective-c/read-classes.ts";
import { readPdb } from "./pdb/read-pdb.ts";

export interface ImportOptions {
  /** False ignores DWARF and separate debug files. The binary's own symbols still count. */
  readonly debugInfo: boolean;
  /** Searched before /usr/lib/debug and the binary's own folder. */
  readonly debugDirectories: readonly string[];
  readonly warn: (text: string) => void;
}

interface Context extends ImportOptions {
  readonly image: Image;
  readonly canLift: boolean;
}

interface Sources {
  readonly index: SymbolIndex;
  readonly debugFile?: DebugFile | undefined;
}

const SOURCES = new Handover<Sources>();

type ImportStage = Stage<Binary, Context, Sources, Sources>;

/** As in `import-elf`, `import-macho` and `import-dwarf`. */
const stepNameOf = (format: string): string => `import-${format.toLowerCase().replace("-", "")}`;

/** Throws `MalformedError` if the debug info is damaged. */
function readDebugInfo(content: DebugContent, request: DebugRequest): DebugInfo {
  switch (content.format) {
    case "DWARF":
      return readDwarf(content, request);
    case "PDB":
      return readPdb(content, request);
  }
}

function debugStage(format: DebugFormat, first: string): ImportStage {
  return {
    name: stepNameOf(format),
    doc: `Reads types, prototypes and variables from ${format} debug info.`,
    dependencies: [first],
    takes: SOURCES,
    gives: SOURCES,
    run(model, { warn }, sources) {
      const { index, debugFile } = sources;
      if (debugFile?.content?.format !== format) return { changed: false, output: sources };
      const info = tryDebugInfo(index, debugFile, debugFile.content, warn);
      if (info) importDebugInfo(model, index, info);
      // The debug file can be far larger than the binary, so it is not handed on.
      return { changed: info !== undefined, output: { index } };
    },
  };
}

function objectiveCStage(first: string): ImportStage {
  return {
    name: "import-objective-c",
    doc: "Gives Objective-C classes their structs, and methods their prototypes.",
    dependencies: [first],
    takes: SOURCES,
    gives: SOURCES,
    run(model, { image }, sources) {
      // Debug info tells all of this better.
      const changed =
        model.typeDefinitions.length === 0 && image.pointerSize === 8 && image.objectiveCClasses.length > 0;
      if (changed) importDebugInfo(model, sources.index, readClasses(image.objectiveCClasses));
      return { changed, output: sources };
    },
  };
}

/** Whether a step of this name reads the tables of some format. A step that follows one follows any. */
export const readsFormat = (name: string): boolean =>
  [...FORMATS, "Raw"].some((format) => stepNameOf(format) === name);

/** Those of all formats, in an order that suits each. */
export function allImportStages(): ImportStage[] {
  const firsts = [...FORMATS, "Raw"].map((format) => importStages(format)[0]);
  return [...firsts, ...importStages("Mach-O", ["DWARF", "PDB"]).slice(1)];
}

function importStages(format: string, debugFormats: readonly DebugFormat[] = ["DWARF"]): ImportStage[] {
  const first = stepNameOf(format);
  return [
    {
      name: first,
      doc:
        format === "Raw"
          ? "Maps a raw image, with its entries."
          : `Reads ${format} segments, symbols, imports, relocations and unwind tables.`,
      gives: SOURCES,
      run(model, { image, canLift, debugInfo, debugDirectories, warn }) {
        const debugFile = debugInfo ? image.findDebugFile(debugDirectories, warn) : undefined;
        const symbols = staticSymbolsOf(image, debugFile, warn);
        const index = new SymbolIndex(image, symbols.concat(image.go?.symbolsBeside(symbols) ?? []));
        importImage(model, index);
        importFunctions(model, index, canLift);
        importVariables(model, index);
        for (const warning of image.warnings) warn(warning);
        return { changed: true, output: { index, debugFile } };
      },
    },
    ...debugFormats.map((debugFormat) => debugStage(debugFormat, first)),
    ...(format === "Mach-O" ? [objectiveCStage(first)] : []),
    {
      name: "library-prototypes",
      doc: "Gives the C library's functions their prototypes.",
      dependencies: [first],
      takes: SOURCES,
      gives: SOURCES,
      run(model, _, sources) {
        importLibrary(model, sources.index);
        return { changed: true, output: sources };
      },
    },
  ];
}

/** They lack `import-dwarf` if debug info is ignored. */
export function importSteps(
  { image, canLift }: Pick<Context, "image" | "canLift">,
  options: ImportOptions,
): Step<Binary>[] {
  for (const directory of options.debugInfo ? options.debugDirectories : [])
    if (!existsSync(directory) || !statSync(directory).isDirectory())
      throw new InputError(`cannot search ${directory} for debug info: it is not a folder`);
  const stages = importStages(image.format, options.debugInfo ? image.debugFormats : []);
  return bindStages(stages, { ...options, image, canLift });
}

function staticSymbolsOf(image: Image, debugFile: DebugFile | undefined, warn: ImportOptions["warn"]) {
  if (!debugFile) return image.symbols;
  const symbols = unlessDamaged(debugFile, "symbol table", warn, () => debugFile.symbols()) ?? [];
  return symbols.length > image.symbols.length ? symbols : image.symbols;
}

function tryDebugInfo(
  { image, functions, variables }: SymbolIndex,
  debugFile: DebugFile,
  content: DebugContent,
  warn: ImportOptions["warn"],
): DebugInfo | undefined {
  const symbols = [image.dynamicSymbols, ...functions.values(), ...variables.values()].flat();
  const names = new Set(symbols.map(({ name }) => name));
  return unlessDamaged(debugFile, "debug info", warn, () =>
    readDebugInfo(content, {
      image,
      wantsDeclarationOf: (name) => names.has(name),
      warn: (text) => warn(`${debugFile.path}: ${text}`),
    }),
  );
}

function unlessDamaged<T>(
  file: DebugFile,
  part: string,
  warn: ImportOptions["warn"],
  read: () => T,
): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
    warn(`${file.path}: ignoring its ${part}: ${error.message}`);
    return undefined;
  }
}
