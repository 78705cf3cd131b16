// The seam for debug info. A format finds the file and opens its container; `src/debug` reads what is inside.
import type { Address } from "../support/address.ts";
import type { ByteReader } from "./reader.ts";
import type { ImageSymbol } from "./tables.ts";

/** The DWARF sections of one file. Reading may throw `MalformedError`. */
export interface DwarfContent {
  readonly format: "DWARF";
  /** The bytes of a section such as `info`, decompressed; empty if there is no such section. */
  section(name: string): Uint8Array;
  /** The file that it shares with others, and refers into, if any. */
  sharedFile(): DwarfContent | undefined;
  /** Absent where the format has no split DWARF. */
  readonly splitFiles?: SplitDwarfFiles;
}

/** The files with the units that split DWARF keeps out of the binary. They may be of another build. */
export interface SplitDwarfFiles {
  /** The `.dwp` file. */
  packageFile(): DwarfContent | undefined;
  /** The `.dwo` file that a unit names, given the folder that it was compiled in. No file is given twice. */
  unitFile(name: string, directory: string): DwarfContent | undefined;
}

/** The streams of a PDB. Reading may throw `MalformedError`. */
export interface PdbContent {
  readonly format: "PDB";
  /** The header of the type records, and then those. */
  types(): ByteReader;
  globalSymbols(): ByteReader;
  /** The symbol records of each object file, at the first of them. */
  moduleSymbols(): Iterable<ByteReader>;
  /** The names that the linker saw, which are mangled. */
  publicSymbols(): readonly ImageSymbol[];
  /** Where a record's section and offset lie in the binary, unless that was dropped. */
  addressOf(section: number, offset: number): Address | undefined;
  /** How far a function's frame pointer lies from the stack pointer on entry, if the binary says. */
  framePointerOffset(entry: Address): number | undefined;
}

/** One member for each format of debug info, told apart by `format`. */
export type DebugContent = DwarfContent | PdbContent;

export type DebugFormat = DebugContent["format"];

/** The file that describes a binary: the binary itself, or one split off it. */
export interface DebugFile {
  readonly path: string;
  /** Undefined if it holds only symbols. */
  readonly content: DebugContent | undefined;
  /** Its symbol table; empty where that is the binary's own. It may throw `MalformedError`. */
  symbols(): readonly ImageSymbol[];
}
