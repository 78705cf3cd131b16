// The names that a PE file gives to its own code and data: exports, and the COFF symbols that mingw leaves.
import type { Address } from "../../support/address.ts";
import { MalformedError } from "../reader.ts";
import { type ImageSymbol, symbolOf } from "../tables.ts";
import { readCoffSymbols, StorageClass } from "./coff.ts";
import type { PeFile } from "./pe-file.ts";

export interface Exports {
  readonly libraryName: string | undefined;
  /** One that has only a number is called `ordinal_7`. */
  readonly symbols: readonly ImageSymbol[];
  /** The names that stand for another library's, which is spelled as in `NTDLL.RtlAllocateHeap`. */
  readonly forwarders: ReadonlyMap<string, string>;
}

export const NO_EXPORTS: Exports = { libraryName: undefined, symbols: [], forwarders: new Map() };
/** Ordinals have 16 bits. */
const MAX_EXPORTS = 1 << 16;
/** MSVC cuts its symbols at this length. */
const MAX_NAME_BYTES = 4096;
const MAX_SHARED_BYTES = 1 << 20;

/** Reads the names of one table. Entries may share a name, but not so often that a small file fills the memory. */
export function nameReader(file: PeFile): (rva: number) => string {
  let budget = file.bytes.length + MAX_SHARED_BYTES;
  return (rva) => {
    const name = file.at(rva, MAX_NAME_BYTES).stringAt(0);
    budget -= name.length;
    if (budget < 0) throw new MalformedError("its names are longer than the file");
    return name;
  };
}

export function readExports(file: PeFile): Exports {
  const directory = file.directory("exports");
  if (directory === undefined) return NO_EXPORTS;
  const nameAt = nameReader(file);
  const table = file.at(directory.rva).seek(12);
  const [nameRva, firstOrdinal, count, nameCount] = [table.u32(), table.u32(), table.u32(), table.u32()];
  if (Math.max(count, nameCount) > MAX_EXPORTS) throw new MalformedError("it has more entries than ordinals");
  const [targets, names, indices] = [file.at(table.u32()), file.at(table.u32()), file.at(table.u32())];
  const namesByIndex = Array.from({ length: count }, (): string[] => []);
  for (let left = nameCount; left > 0; left--) {
    const name = nameAt(names.u32());
    namesByIndex[indices.u16()]?.push(name);
  }

  const symbols: ImageSymbol[] = [];
  const forwarders = new Map<string, string>();
  for (const [index, known] of namesByIndex.entries()) {
    const rva = targets.u32();
    if (rva === 0) continue;
    const address = file.followed(file.base + rva);
    const type = file.segmentAt(address)?.isExecutable ? "function" : "object";
    const isForwarder = rva >= directory.rva && rva < directory.rva + directory.size;
    for (const name of known.length > 0 ? known : [`ordinal_${firstOrdinal + index}`])
      if (isForwarder) forwarders.set(name, nameAt(rva));
      else symbols.push(symbolOf(name, { type, address }));
  }
  return { libraryName: nameAt(nameRva) || undefined, symbols, forwarders };
}

/** Sections, the slots of imports, and literals. */
const LINKER_NAME =
  /^([.\x7f]|_?__imp_|_?__nm_|_?_head_|_?__fu\d+_|\?\?_C@|__(real|[xyz]mm|mask)@|__(NULL_|DELAY_)?IMPORT_DESCRIPTOR|.*_iname$)/;
/** What linkers set around their tables. These have no type, so a function may still be called `end`. */
const LINKER_MARK =
  /^(_*(etext|end)|_+(ImageBase|image_base__|[CD]TOR_LIST__|RUNTIME_PSEUDO_RELOC_LIST(_END)?__|rt_psrelocs_\w+)|_\w*_(start|end)\w?__)$/;

interface SymbolKind {
  readonly isFunction: boolean;
  readonly isGlobal: boolean;
}

/** Functions written in assembly have no type. A local symbol without one is a label. */
export const namesProgramPart = (
  name: string,
  isCode: boolean,
  { isFunction, isGlobal }: SymbolKind,
): boolean => !LINKER_NAME.test(name) && (isFunction || (!LINKER_MARK.test(name) && (!isCode || isGlobal)));

/** A symbol of COFF or of a PDB, unless it names no function or variable of the program. */
export function staticSymbol(
  file: PeFile,
  spelled: string,
  address: Address,
  kind: SymbolKind,
): ImageSymbol | undefined {
  const isCode = file.segmentAt(address)?.isExecutable === true;
  if (!namesProgramPart(spelled, isCode, kind)) return undefined;
  // On x86 a C name is spelled `_f`, `_f@8` or `@f@8`, by its convention.
  const name = file.header.architecture === "x86" ? spelled.replace(/^[_@](.+?)(@\d+)?$/, "$1") : spelled;
  return symbolOf(name, {
    type: isCode ? "function" : "object",
    address,
    binding: kind.isGlobal ? "global" : "local",
  });
}

/** Less those of the linker's jumps to imports, which bear the names of the imports. */
export function withoutStubs(
  symbols: readonly ImageSymbol[],
  imports: readonly ImageSymbol[],
): ImageSymbol[] {
  const imported = new Set(imports.map(({ name }) => name));
  return symbols.filter(({ name, binding }) => binding === "local" || !imported.has(name));
}

export function readStaticSymbols(file: PeFile): ImageSymbol[] {
  return readCoffSymbols(file.reader, file.header).flatMap((symbol): ImageSymbol | [] => {
    const { name, value, storageClass, isFunction } = symbol;
    if (storageClass === StorageClass.file) return symbolOf("", { type: "file", binding: "local" });
    const section = file.sections[symbol.section - 1];
    const isGlobal = storageClass === StorageClass.external;
    if (!section || !(isGlobal || storageClass === StorageClass.static)) return [];
    return staticSymbol(file, name, file.base + section.rva + value, { isFunction, isGlobal }) ?? [];
  });
}
