// The steps that take an empty model to all that the file itself says.

import { existsSync, statSync } from "node:fs";
import type { Binary } from "../../generated/typescript/model.ts";
import type { DebugFile, Image } from "../binary/image.ts";
import { importImage } from "../binary/import-image.ts";
import { importFunctions, importVariables } from "../binary/import-symbols.ts";
import { MalformedError } from "../binary/reader.ts";
import { SymbolIndex } from "../binary/symbol-index.ts";
import type { Step } from "../steps/index.ts";
import { InputError, present } from "../support/errors.ts";
import { type DebugInfo, readDebugInfo } from "./dwarf/debug-info.ts";
import { importDebugInfo } from "./dwarf/import-debug-info.ts";
import { importLibrary } from "./library/import-library.ts";

export interface ImportOptions {
  /** False ignores DWARF and separate debug files. The binary's own symbols still count. */
  readonly debugInfo: boolean;
  /** Searched before /usr/lib/debug and the binary's own folder. */
  readonly debugDirectories: readonly string[];
  readonly warn: (text: string) => void;
}

/** `import-elf` (or as the format is named), `import-dwarf` (unless debug info is ignored) and `library-prototypes`. */
export function importSteps(
  { image, canLift }: { readonly image: Image; readonly canLift: boolean },
  options: ImportOptions,
): Step<Binary>[] {
  const { warn } = options;
  for (const directory of options.debugInfo ? options.debugDirectories : [])
    if (!existsSync(directory) || !statSync(directory).isDirectory())
      throw new InputError(`cannot search ${directory} for debug info: it is not a folder`);
  let debugFile: DebugFile | undefined;
  let index: SymbolIndex | undefined;

  const imageStep: Step<Binary> = {
    name: `import-${image.format.toLowerCase()}`,
    run(model) {
      debugFile = options.debugInfo ? image.findDebugFile(options.debugDirectories, warn) : undefined;
      index = new SymbolIndex(image, staticSymbolsOf(image, debugFile, warn));
      importImage(model, index);
      importFunctions(model, index, canLift);
      importVariables(model, index);
      for (const warning of image.warnings) warn(warning);
      return true;
    },
  };
  const dwarfStep: Step<Binary> = {
    name: "import-dwarf",
    dependencies: [imageStep.name],
    run(model) {
      const info = debugFile && tryDebugInfo(present(index), debugFile, warn);
      // The file can be far larger than the binary, and the steps outlive the import.
      debugFile = undefined;
      if (info) importDebugInfo(model, present(index), info);
      return info !== undefined;
    },
  };
  const libraryStep: Step<Binary> = {
    name: "library-prototypes",
    dependencies: [imageStep.name],
    run(model) {
      importLibrary(model, present(index));
      return true;
    },
  };
  return options.debugInfo ? [imageStep, dwarfStep, libraryStep] : [imageStep, libraryStep];
}

function staticSymbolsOf(image: Image, debugFile: DebugFile | undefined, warn: ImportOptions["warn"]) {
  if (!debugFile) return image.symbols;
  const symbols = unlessDamaged(debugFile, "symbol table", warn, () => debugFile.symbols()) ?? [];
  return symbols.length > image.symbols.length ? symbols : image.symbols;
}

function tryDebugInfo(
  { image, functions, variables }: SymbolIndex,
  debugFile: DebugFile,
  warn: ImportOptions["warn"],
): DebugInfo | undefined {
  if (!debugFile.hasDwarf) return undefined;
  const symbols = [image.dynamicSymbols, ...functions.values(), ...variables.values()].flat();
  const names = new Set(symbols.map(({ name }) => name));
  const info = unlessDamaged(debugFile, "debug info", warn, () =>
    readDebugInfo(image, debugFile, (name) => names.has(name)),
  );
  if (info && info.splitFiles.length > 0) {
    const [first, ...others] = info.splitFiles;
    const files = JSON.stringify(first) + (others.length > 0 ? ` and ${others.length} more` : "");
    warn(`${debugFile.path}: Osteon does not read split DWARF, so the types in ${files} are missing`);
  }
  return info;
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
