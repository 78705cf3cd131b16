// The steps that take an empty model to all that the file itself says.
import type { Binary } from "../../generated/typescript/model.ts";
import { DebugFileSearch, hasDwarf } from "../binary/elf/debug-files.ts";
import type { ElfFile } from "../binary/elf/elf-file.ts";
import type { ElfImage } from "../binary/elf/image.ts";
import { importImage } from "../binary/elf/import-image.ts";
import { importFunctions, importVariables } from "../binary/elf/import-symbols.ts";
import { SymbolIndex } from "../binary/elf/symbol-index.ts";
import { readStaticSymbols } from "../binary/elf/symbols.ts";
import { MalformedError } from "../binary/reader.ts";
import type { Step } from "../steps/index.ts";
import { present } from "../support/errors.ts";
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

/** `import-elf`, `import-dwarf` (unless debug info is ignored) and `library-prototypes`. */
export function importSteps(elf: ElfFile, options: ImportOptions): Step<Binary>[] {
  const { warn } = options;
  const search = options.debugInfo ? new DebugFileSearch(elf, options.debugDirectories, warn) : undefined;
  let debugFile: ElfImage | undefined;
  let index: SymbolIndex | undefined;

  const elfStep: Step<Binary> = {
    name: "import-elf",
    run(model) {
      debugFile = search && (hasDwarf(elf) ? elf : search.separateFile());
      index = new SymbolIndex(elf, staticSymbolsOf(elf, debugFile, warn));
      importImage(model, index);
      importFunctions(model, index);
      importVariables(model, index);
      for (const warning of elf.warnings) warn(warning);
      return true;
    },
  };
  const dwarfStep: Step<Binary> = {
    name: "import-dwarf",
    dependencies: [elfStep.name],
    run(model) {
      const info = search && debugFile && tryDebugInfo(present(index), debugFile, search, warn);
      // The file can be far larger than the binary, and the steps outlive the import.
      debugFile = undefined;
      if (info) importDebugInfo(model, present(index), info);
      return info !== undefined;
    },
  };
  const libraryStep: Step<Binary> = {
    name: "library-prototypes",
    dependencies: [elfStep.name],
    run(model) {
      importLibrary(model, present(index));
      return true;
    },
  };
  return search ? [elfStep, dwarfStep, libraryStep] : [elfStep, libraryStep];
}

function staticSymbolsOf(elf: ElfFile, debugFile: ElfImage | undefined, warn: ImportOptions["warn"]) {
  if (!debugFile || debugFile === elf) return elf.symbols;
  const symbols = unlessDamaged(debugFile, "symbol table", warn, () => readStaticSymbols(debugFile)) ?? [];
  return symbols.length > elf.symbols.length ? symbols : elf.symbols;
}

function tryDebugInfo(
  { elf, functions, variables }: SymbolIndex,
  debugFile: ElfImage,
  search: DebugFileSearch,
  warn: ImportOptions["warn"],
): DebugInfo | undefined {
  if (!hasDwarf(debugFile)) return undefined;
  const symbols = [elf.dynamicSymbols, ...functions.values(), ...variables.values()].flat();
  const names = new Set(symbols.map(({ name }) => name));
  const info = unlessDamaged(debugFile, "debug info", warn, () =>
    readDebugInfo({ binary: elf, debugFile, sharedFile: search.sharedFile(debugFile) }, (name) =>
      names.has(name),
    ),
  );
  if (info && info.splitFiles.length > 0) {
    const [first, ...others] = info.splitFiles;
    const files = JSON.stringify(first) + (others.length > 0 ? ` and ${others.length} more` : "");
    warn(`${debugFile.path}: Osteon does not read split DWARF, so the types in ${files} are missing`);
  }
  return info;
}

function unlessDamaged<T>(
  file: ElfImage,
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
