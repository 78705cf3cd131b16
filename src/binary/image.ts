// The seam for file formats. A format supplies the abstract members; what follows from them is written here, once.
import type { ABI, Architecture, Binary } from "../../generated/typescript/model.ts";
import type { Address, AddressRange } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import type { DebugFile, DebugFormat } from "./debug-file.ts";
import { GoTable } from "./go-table.ts";
import type { Format } from "./identify.ts";
import { addressOf, Memory, type Segment, startOf } from "./memory.ts";
import type {
  CodeRoot,
  Fixup,
  FixupTarget,
  ImageSymbol,
  ImportedPlace,
  ObjectiveCClass,
  RelocatedPlace,
  Section,
  UnwindCallSite,
  UnwindFrame,
} from "./tables.ts";

const RUST_MARKS = ["library/core/src/", "library\\core\\src\\", "src/libcore/", "rust_eh_personality"];

/** What it takes, beyond the rest of an image, to link a binary again with a GNU toolchain. */
export interface Relinking {
  /** The folders in which it asks the loader to look for libraries. `$ORIGIN` is not expanded. */
  readonly searchPaths: readonly string[];
  /** The symbol versions that it defines. */
  readonly versions: readonly string[];
  readonly hasExecutableStack: boolean;
  /** The size of the first thread's stack, where the file sets it. */
  readonly stackBytes?: number;
  /** The constructors and destructors that no toolchain makes afresh, by the section that must list them. */
  readonly startUpLists: ReadonlyMap<string, readonly Address[]>;
}

/** What debuggers read of a binary, and its loader does not. */
export interface DebugTables {
  readonly symbols: readonly ImageSymbol[];
  /** DWARF's sections, by name, as in `.debug_info`. */
  readonly sections: ReadonlyMap<string, Uint8Array>;
}

/**
 * A binary as it is once loaded at its own addresses. Only making one throws: a damaged table reads as empty, and
 * adds to `warnings`. A table that the format lacks is empty too.
 */
export abstract class Image extends Memory {
  abstract readonly format: Format | "Raw";
  abstract readonly architecture: Architecture;
  abstract readonly defaultAbi: ABI;
  /** Whether fixups mark all the pointers in it, so that no other number is an address. */
  abstract readonly isPositionIndependent: boolean;
  /** The parts of the segments. Empty if the file does not tell, and then executable memory may hold data. */
  abstract readonly sections: readonly Section[];
  /** Writable memory that becomes read-only once the loader has filled it. */
  abstract readonly sealed: readonly AddressRange[];
  /** What each thread starts with. Thread-local variables go by their addresses in this. */
  abstract readonly threadData: Segment | undefined;

  /** In the file's order; empty if it is stripped. */
  abstract readonly symbols: readonly ImageSymbol[];
  /** Imports and exports. */
  abstract readonly dynamicSymbols: readonly ImageSymbol[];
  abstract readonly neededLibraries: readonly string[];
  /** The name under which others need this library. */
  abstract readonly libraryName: string | undefined;
  /** The dynamic loader that a program asks for. */
  abstract readonly interpreter: string | undefined;
  /** By address. */
  abstract readonly fixups: readonly Fixup[];
  /** The address from which code counts offsets to the linker's slots. */
  abstract readonly linkBase: Address | undefined;

  /** The entry point, the constructors in the order in which they run, and the destructors. */
  abstract readonly roots: readonly CodeRoot[];
  /** The extents of functions and their parts, by address. */
  abstract readonly frames: readonly UnwindFrame[];
  /** Undefined unless Osteon can recompile this format. */
  abstract readonly relinking: Relinking | undefined;

  /** The formats that `findDebugFile` may give. Each has a step. */
  readonly debugFormats: readonly DebugFormat[] = ["DWARF"];

  /** Where the exceptions of the calls in `frame` land, by address. */
  abstract callSites(frame: UnwindFrame): UnwindCallSite[];
  /** Whether a compiler of this family has left its mark in the file. */
  abstract isBuiltBy(compiler: "llvm" | "go"): boolean;
  /** Searches `directories` first, if the binary does not describe itself. */
  abstract findDebugFile(directories: readonly string[], warn: (text: string) => void): DebugFile | undefined;

  /** A copy of the file with these tables in place of its own. Absent unless Osteon can write this format. */
  withDebugTables?(tables: DebugTables): Uint8Array;

  private isRust: boolean | undefined;
  private goTable: { readonly found: GoTable | undefined } | undefined;

  /** What Go's runtime knows of the program, if it is one of Go's. */
  get go(): GoTable | undefined {
    this.goTable ??= { found: this.isBuiltBy("go") ? GoTable.find(this) : undefined };
    return this.goTable.found;
  }

  /** Whether some of it was compiled from Rust, whose panics name the files of its core library, or its shared library's handler. */
  get holdsRust(): boolean {
    const { buffer, byteOffset, length } = this.bytes;
    this.isRust ??= RUST_MARKS.some((mark) => Buffer.from(buffer, byteOffset, length).includes(mark));
    return this.isRust;
  }

  /** Entries that a table lists without their extents, spelled as pointers to them are. */
  get functionStarts(): readonly Address[] {
    return [];
  }

  /** On Windows, the address from which its tables count. */
  get imageBase(): Address | undefined {
    return undefined;
  }

  /** Whether it was built for Windows with mingw. */
  get isMinGw(): boolean {
    return false;
  }

  /** The names that it exports on behalf of another library, each with what it stands for. */
  get forwarders(): ReadonlyMap<string, string> {
    return new Map();
  }

  /** The linker's jumps that stand for its own functions, each with where it leads. No other table mentions them. */
  get trampolines(): ReadonlyMap<Address, Address> {
    return new Map();
  }

  /** By address. Only an object has any. */
  get relocatedPlaces(): readonly RelocatedPlace[] {
    return [];
  }

  /** The only numbers in code at a fixed address that are addresses, if the file tells. Fixups then mark all in data. */
  get absoluteAddresses(): ReadonlySet<Address> | undefined {
    return undefined;
  }

  /** For a module of the Linux kernel alone: the traps that only log a warning, and after which the code goes on. */
  get kernelWarnings(): ReadonlySet<Address> | undefined {
    return undefined;
  }

  /** The image with the segments that a model lists, if those are the user's to say. */
  mappedBy(_model: Binary): Image {
    return this;
  }

  /** An object uses imported variables directly, so each has addresses that stand for it. */
  importAt(_address: Address): ImportedPlace | undefined {
    return undefined;
  }

  get objectiveCClasses(): readonly ObjectiveCClass[] {
    return [];
  }

  /** Whether jumps to imports may lie outside the sections of stubs, so that only their code shows them. */
  get hasUnmarkedStubs(): boolean {
    return this.sections.length === 0;
  }

  /** What toolchains call its architecture, if that says more than the model's name: `arm64e`. */
  get variant(): string {
    return this.architecture;
  }

  get entry(): Address | undefined {
    return this.roots[0]?.kind === "entry" ? this.roots[0].address : undefined;
  }

  /** Where in `threadData` the variable lies that debug info places at `value`. */
  threadOffsetOf(value: number): number | undefined {
    return value;
  }

  sectionAt(address: Address): Section | undefined {
    return this.sections.find(
      (section) => address >= section.address && address < section.address + section.size,
    );
  }

  frameAt(address: Address): UnwindFrame | undefined {
    const { frames } = this;
    const frame = frames[lastAtMost(frames, address, startOf)];
    return frame && address < frame.end ? frame : undefined;
  }

  /** Whether a frame covers the linker's stubs, and so no function. */
  coversStubs({ start }: UnwindFrame): boolean {
    return this.sectionAt(start)?.role === "stubs";
  }

  /** Where the code lies that a symbol or a pointer of this value stands for, if in executable memory. */
  codeAt(value: Address): Address | undefined {
    const isThumb = this.architecture === "arm" && value % 2 !== 0;
    const address = isThumb ? value - 1 : value;
    return this.segmentAt(address)?.isExecutable && this.bytesAt(address, 1).length > 0 ? address : undefined;
  }

  fixupAt(address: Address): Fixup | undefined {
    const fixup = this.lastFixupAtMost(address);
    return fixup?.address === address ? fixup : undefined;
  }

  /** Undefined if it comes from another library or a resolver, or is not in the file. Without a fixup, the bytes. */
  pointerAt(address: Address): Address | undefined {
    const fixup = this.fixupAt(address);
    if (fixup) {
      const pointer = pointerOf(fixup);
      return pointer?.importName === undefined ? pointer?.address : undefined;
    }
    return this.storedPointerAt(address);
  }

  /** The pointer that the loader writes at an address. The program may change it later. */
  relocatedPointerAt(address: Address): FixupTarget | undefined {
    const fixup = this.fixupAt(address);
    return fixup && pointerOf(fixup);
  }

  /** As `relocatedPointerAt`, for a pointer that never changes: one of the linker's slots, or in read-only memory. */
  constantPointerAt(address: Address): FixupTarget | undefined {
    const fixup = this.fixupAt(address);
    return fixup && (fixup.slotFor || this.isReadOnly(address, fixup.size)) ? pointerOf(fixup) : undefined;
  }

  /** Whether constants and variables may lie side by side at an address. Text and jump tables there count as fixed. */
  isUndivided(address: Address): boolean {
    return this.format === "Raw" && this.segmentAt(address)?.isExecutable === true;
  }

  isReadOnly(address: Address, size: number): boolean {
    const segment = this.segmentAt(address);
    if (segment === undefined || address + size > segment.address + segment.memorySize) return false;
    return (
      !segment.isWritable || this.sealed.some(({ start, end }) => address >= start && address + size <= end)
    );
  }

  /** The little-endian number at an address, unless the program or the loader may change any of its bytes. */
  readConstant(address: Address, size: number): bigint | undefined {
    if (!this.isReadOnly(address, size)) return undefined;
    const last = this.lastFixupAtMost(address + size - 1);
    if (last !== undefined && last.address + last.size > address) return undefined;
    const bytes = this.bytesAt(address, size);
    return bytes.length < size
      ? undefined
      : bytes.reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n);
  }

  private lastFixupAtMost(address: Address): Fixup | undefined {
    const { fixups } = this;
    return fixups[lastAtMost(fixups, address, addressOf)];
  }
}

function pointerOf({ kind, target }: Fixup): FixupTarget | undefined {
  return kind === "pointer" ? target : undefined;
}
