// A relocatable ELF file: an object, or a module of the Linux kernel.
import { InputError } from "../../support/errors.ts";
import { readCallSites, readUnwindFrames } from "../eh-frame.ts";
import {
  adoptThreadLocals,
  commonSection,
  type DebugSection,
  type LoadedSection,
  type ObjectFile,
  type ObjectSymbol,
  type ObjectTarget,
  type Relocation,
} from "../linking/object-file.ts";
import { isBranchDistance } from "../linking/relocation-rules.ts";
import { MalformedError } from "../reader.ts";
import type { ImageSymbol } from "../tables.ts";
import { findSeparateFile } from "./debug-files.ts";
import { ElfFile } from "./elf-file.ts";
import { type ElfSection, FileType, SectionType } from "./headers.ts";
import { ABIS } from "./machines.ts";
import { OBJECT_RELOCATIONS, X86_CALL, X86_DISTANCE } from "./object-relocations.ts";
import { contentOf } from "./section-content.ts";
import { roleOf } from "./section-roles.ts";
import { readSectionIndices, readStaticSymbols } from "./symbols.ts";

const RELOCATION_BYTES = 24;
const COMDAT = 1;
const BUG_IS_WARNING = 1;
/** An entry without a file and a line, which is padded after its flags. */
const SHORT_BUG_BYTES = 8;
/** The kernel's lists of places in a module's code. They are no pointers of the module's. */
const KERNEL_TABLE =
  /^(\.(orc_.*|altinstructions|parainstructions|smp_locks|\w+_sites|ibt_endbr_seal|kcfi_traps)|__(jump|bug|ex)_table)$/;

const LISTS: Readonly<Record<number, LoadedSection["lists"]>> = {
  [SectionType.preinitArray]: "constructor",
  [SectionType.initArray]: "constructor",
  [SectionType.finiArray]: "destructor",
};

export const isElfObject = (bytes: Uint8Array): boolean =>
  bytes[bytes[5] === 2 ? 17 : 16] === FileType.relocatable && bytes[bytes[5] === 2 ? 16 : 17] === 0;

function targetOf({ architecture, encoding, path }: ElfFile): ObjectTarget {
  if ((architecture !== "x86_64" && architecture !== "aarch64") || encoding.isBigEndian)
    throw new InputError(
      `${path}: a relocatable file for ${encoding.isBigEndian ? "big-endian " : ""}${architecture}; Osteon links only x86_64 and aarch64 objects`,
    );
  return {
    format: "ELF",
    architecture,
    abi: ABIS[architecture] ?? "Other",
    readFrames: (image, tables) =>
      tables
        .flatMap(({ address, size }) => readUnwindFrames(image, "table", address, size))
        .sort((a, b) => a.start - b.start),
    readCallSites,
  };
}

/** Throws `InputError`, or `MalformedError` without the file's name. */
export const readElfObject = (bytes: Uint8Array, path: string): ObjectFile =>
  new ElfObject(new ElfFile(bytes, path));

class ElfObject implements ObjectFile {
  readonly path: string;
  readonly target: ObjectTarget;
  readonly sections: LoadedSection[] = [];
  readonly debugSections: DebugSection[] = [];
  readonly symbols: ObjectSymbol[];
  readonly kernelWarnings: Relocation[] | undefined;
  /** By the index of the section that they apply to. */
  private readonly relocationTables = new Map<number, ElfSection>();

  constructor(private readonly file: ElfFile) {
    this.path = file.path;
    this.target = targetOf(file);
    if (file.sections.length === 0) throw new MalformedError("its section table is damaged");
    const stored = file.sections.filter(({ type }, index) => index > 0 && type !== SectionType.noBits);
    if (stored.reduce((sum, { size }) => sum + size, 0) > file.bytes.length)
      throw new MalformedError("its sections hold more than the file does");
    for (const table of file.sections) {
      if (table.type === SectionType.rela) this.relocationTables.set(table.info, table);
      else if (table.type === SectionType.rel || table.type === SectionType.compactRelocations)
        throw new MalformedError("its relocations are not in the RELA form");
    }
    const listed = readStaticSymbols(file);
    const indices = readSectionIndices(file);
    const groups = this.readGroups(
      (index) => listed[index]?.name || file.sections[Number(indices[index])]?.name,
    );
    const sections = file.sections.map((section, index) =>
      this.addSection(section, index, groups.get(index)),
    );
    this.symbols = listed.map((symbol, at) => {
      const index = indices[at];
      return index === "common" ? this.addCommon(symbol) : definedIn(sections[index], symbol);
    });
    if (listed.some(({ type, isDefined }) => type === "tls" && !isDefined))
      adoptThreadLocals(this.sections, this.symbols);
    if (file.section(".gnu.linkonce.this_module")) this.kernelWarnings = this.readWarnings();
  }

  get isBuiltByLlvm(): boolean {
    return this.file.isBuiltByLlvm;
  }

  findDebugObject(directories: readonly string[], warn: (text: string) => void): ObjectFile | undefined {
    const found = findSeparateFile(this.file, directories, warn);
    try {
      return found && new ElfObject(found);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      warn(`${found?.path}: ${error.message}, so it is ignored`);
      return undefined;
    }
  }

  /** An entry of the table starts with the trap's place and ends with flags. The rest depends on the kernel's build. */
  private readWarnings(): Relocation[] {
    const { file } = this;
    const table = file.section("__bug_table");
    if (table === undefined) return [];
    const traps = this.readRelocations(table, this.relocationTables.get(file.sections.indexOf(table))).filter(
      ({ symbol: { section } }) => section && "role" in section && section.role === "code",
    );
    const entryBytes = table.size / traps.length;
    const flagsOffset = entryBytes <= SHORT_BUG_BYTES ? 4 : entryBytes - 2;
    const entries = file.sectionReader(table);
    return traps.filter(
      ({ offset }) => entries.seek(offset + Math.floor(flagsOffset)).u16() & BUG_IS_WARNING,
    );
  }

  /** The name of each section's COMDAT group, by the section's index. */
  private readGroups(nameOf: (symbol: number) => string | undefined): Map<number, string | undefined> {
    const groups = new Map<number, string | undefined>();
    for (const section of this.file.sections.filter(({ type }) => type === SectionType.group)) {
      const members = this.file.sectionReader(section);
      if (members.u32() & COMDAT) while (!members.atEnd) groups.set(members.u32(), nameOf(section.info));
    }
    return groups;
  }

  private addSection(header: ElfSection, index: number, group: string | undefined): ObjectSymbol["section"] {
    const { file } = this;
    const { name, type, size, alignment } = header;
    const relocations = () => this.readRelocations(header, this.relocationTables.get(index));
    const debugName = /^\.z?debug_(\w+)$/.exec(name)?.[1];
    if (debugName !== undefined) {
      this.debugSections.push({ name: debugName, bytes: () => contentOf(file, header), relocations });
      return this.debugSections.at(-1);
    }
    if (!header.isAllocated) return undefined;
    this.sections.push({
      size,
      alignment,
      role: KERNEL_TABLE.test(name) ? "loader" : roleOf(header) === "stubs" ? "code" : roleOf(header),
      // The loader seals these once it has filled them.
      isWritable: header.isWritable && !/^\.data\.rel\.ro(\.|$)/.test(name),
      holdsStrings: /^\.rodata\b.*\.str1\.\d+$/.test(name),
      lists: name === ".eh_frame" ? "frames" : LISTS[type],
      group,
      bytes: () => file.sectionReader(header).bytes,
      relocations,
    });
    return this.sections.at(-1);
  }

  /** The value of a common symbol is its alignment. */
  private addCommon(symbol: ImageSymbol): ObjectSymbol {
    const section = commonSection(symbol.name, symbol.size, symbol.address);
    this.sections.push(section);
    return { ...symbol, section, address: 0, type: "object", binding: "weak" };
  }

  private readRelocations(section: ElfSection, table: ElfSection | undefined): Relocation[] {
    if (table === undefined) return [];
    const rules = OBJECT_RELOCATIONS[this.target.architecture];
    const entries = this.file.sectionReader(table);
    const code = section.isExecutable ? this.file.sectionReader(section).bytes : undefined;
    const relocations: Relocation[] = [];
    while (entries.position + RELOCATION_BYTES <= entries.length) {
      const [offset, type, symbol, addend] = [
        entries.u64(),
        entries.u32(),
        this.symbols[entries.u32()],
        entries.signed(8),
      ];
      const isCall = code && rules[type] === X86_DISTANCE && isBranchDistance(code, offset);
      const rule = isCall ? X86_CALL : rules[type];
      if (rule === undefined)
        throw new MalformedError(`${section.name} has a relocation of unknown type ${type}`);
      if (symbol === undefined) throw new MalformedError("a relocation names no symbol");
      if (rule !== null) relocations.push({ offset, symbol, addend, rule });
    }
    return relocations;
  }
}

/** Assembly often gives its symbols no type. A global one is then what its section holds, and a local one a label. */
function definedIn(section: ObjectSymbol["section"], symbol: ImageSymbol): ObjectSymbol {
  if (!symbol.isDefined && symbol.name === "_GLOBAL_OFFSET_TABLE_")
    return { ...symbol, section, marks: "links" };
  if (symbol.type !== "none" || symbol.binding === "local" || !section || !("role" in section))
    return { ...symbol, section };
  return { ...symbol, section, type: section.role === "code" ? "function" : "object" };
}
