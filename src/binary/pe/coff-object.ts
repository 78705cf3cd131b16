// A COFF object, as MSVC, clang and mingw write them.
import { InputError } from "../../support/errors.ts";
import { viewOf } from "../linking/link.ts";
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
import { ByteReader, LITTLE_ENDIAN_64, MalformedError } from "../reader.ts";
import { symbolOf } from "../tables.ts";
import {
  type CoffHeader,
  type CoffSection,
  type CoffSymbol,
  readCoffHeader,
  readCoffSections,
  readCoffSymbols,
  SectionFlag,
  StorageClass,
} from "./coff.ts";
import { coffRule, X64_CALL, X64_DISTANCE } from "./object-relocations.ts";
import { namesProgramPart } from "./symbols.ts";
import { framesIn, readHandlers } from "./unwind.ts";

const ObjectFlag = { zeros: 0x80, notLinked: 0xa00, comdat: 0x1000, manyRelocations: 0x0100_0000 } as const;
const ASSOCIATIVE = 5;
const ABSOLUTE_SECTION = -1;
const RELOCATION_BYTES = 10;
/** After two signatures, a version, the machine and the time, a `/bigobj` file has a class ID that starts so. */
const BIG_OBJECT = /^0000ffff.{16}c7a1bad1/;
/** The machine, and no optional header: x86, ARM, x64 and ARM64. */
const OBJECT = /^(4c01|c401|6486|64aa).{28}0000/;

const startOf = (bytes: Uint8Array): string => Buffer.from(bytes.subarray(0, 20)).toString("hex");

export const isCoffObject = (bytes: Uint8Array): boolean =>
  OBJECT.test(startOf(bytes)) || BIG_OBJECT.test(startOf(bytes));

function targetOf({ architecture }: CoffHeader, path: string): ObjectTarget {
  if (architecture !== "x86_64" && architecture !== "aarch64")
    throw new InputError(
      `${path}: a COFF object for ${architecture}; Osteon links only x86_64 and aarch64 objects`,
    );
  return {
    format: "PE",
    architecture,
    abi: architecture === "x86_64" ? "Microsoft_x86_64" : "Microsoft_AAPCS64",
    readFrames: (memory, tables, base) => {
      const readers = tables.map(({ address, size }) => memory.readerAt(address, size));
      const named = new Set(memory.symbols.map(({ address }) => address));
      return framesIn({ memory, base }, architecture, readers, (start) => named.has(start));
    },
    readCallSites: (image, frame, base) => readHandlers(image, base, frame),
  };
}

/** Throws `InputError`, or `MalformedError` without the file's name. */
export const readCoffObject = (bytes: Uint8Array, path: string): ObjectFile =>
  new CoffObject(new ByteReader(bytes, LITTLE_ENDIAN_64), path);

class CoffObject implements ObjectFile {
  readonly target: ObjectTarget;
  readonly sections: LoadedSection[] = [];
  readonly debugSections: DebugSection[] = [];
  readonly symbols: ObjectSymbol[];
  readonly isBuiltByLlvm: boolean;
  /** By their places in the table, which has other records between them. */
  private readonly numbered = new Map<number, ObjectSymbol>();

  constructor(
    private readonly file: ByteReader,
    readonly path: string,
  ) {
    const header = readCoffHeader(file, BIG_OBJECT.test(startOf(file.bytes)));
    this.target = targetOf(header, path);
    const headers = readCoffSections(file, header);
    const storedBytes = ({ flags, fileSize, relocationCount }: CoffSection) =>
      (flags & ObjectFlag.zeros ? 0 : fileSize) + RELOCATION_BYTES * relocationCount;
    if (headers.reduce((sum, each) => sum + storedBytes(each), 0) > file.length)
      throw new MalformedError("its sections hold more than the file does");
    this.isBuiltByLlvm = headers.some(({ name }) => name === ".llvm_addrsig");
    const listed = readCoffSymbols(file, header);
    const groups = groupsOf(headers, listed);
    const sections = headers.map((each, index) => this.addSection(each, groups.get(index + 1)));
    for (const symbol of listed)
      this.numbered.set(symbol.index, this.symbolFor(symbol, sections[symbol.section - 1]));
    // A weak name stands for another symbol, unless some object defines it.
    for (const { index, name, storageClass, details } of listed) {
      const fallback = storageClass === StorageClass.weak ? this.numbered.get(details().u32()) : undefined;
      if (!fallback?.section || !("role" in fallback.section)) continue;
      const type = fallback.section.role === "code" ? "function" : "object";
      this.numbered.set(index, { ...fallback, name, type, binding: "weak" });
    }
    this.symbols = [...this.numbered.values()];
    if (listed.some(({ name }) => name === "_tls_index")) adoptThreadLocals(this.sections, this.symbols);
  }

  private addSection(header: CoffSection, group: string | undefined): ObjectSymbol["section"] {
    const { name, flags, offset, fileSize } = header;
    const bytes = () =>
      flags & ObjectFlag.zeros || offset === 0 ? new Uint8Array(0) : this.file.seek(offset).take(fileSize);
    const relocations = () => this.readRelocations(header, bytes());
    const debugName = /^\.debug_(\w+)/.exec(name)?.[1];
    if (debugName !== undefined) {
      this.debugSections.push({ name: debugName, bytes, relocations });
      return this.debugSections.at(-1);
    }
    if (flags & ObjectFlag.notLinked || name.startsWith(".debug")) return undefined;
    const lists = LISTS.find(([pattern]) => pattern.test(name))?.[1];
    const dataRole = /^\.tls\b/.test(name) ? "thread-data" : /^\.[pxi]data\b/.test(name) ? "loader" : "data";
    this.sections.push({
      size: fileSize,
      alignment: 2 ** (((flags >>> 20) & 0xf || 5) - 1),
      role: flags & (SectionFlag.code | SectionFlag.executable) ? "code" : dataRole,
      isWritable: (flags & SectionFlag.writable) !== 0,
      holdsStrings: group?.startsWith("??_C@_0") === true,
      lists,
      group,
      bytes,
      relocations,
    });
    return this.sections.at(-1);
  }

  private symbolFor(listed: CoffSymbol, section: ObjectSymbol["section"]): ObjectSymbol {
    const { name, value, storageClass, isFunction } = listed;
    const isGlobal = storageClass === StorageClass.external || storageClass === StorageClass.weak;
    const binding = isGlobal ? "global" : "local";
    if (listed.section === 0 && isGlobal) {
      if (value === 0) return undefinedSymbol(name, isFunction);
      const common = commonSection(name, value, 16);
      this.sections.push(common);
      return { ...symbolOf(name, { type: "object", size: value, binding: "weak" }), section: common };
    }
    const role = section && "role" in section ? section.role : "loader";
    const isNamed =
      role !== "loader" &&
      (isGlobal || storageClass === StorageClass.static) &&
      namesProgramPart(name, role === "code", { isFunction, isGlobal });
    const type = !isNamed
      ? "other"
      : role === "code"
        ? "function"
        : role === "thread-data"
          ? "tls"
          : "object";
    const isAbsolute = listed.section === ABSOLUTE_SECTION;
    return { ...symbolOf(name, { type, address: value, binding, isAbsolute }), section };
  }

  private readRelocations(
    { name, flags, relocationOffset, relocationCount }: CoffSection,
    bytes: Uint8Array,
  ): Relocation[] {
    const table = this.file.seek(relocationOffset);
    // The first entry then holds the count, itself included.
    const hasMany = (flags & ObjectFlag.manyRelocations) !== 0;
    const count = hasMany ? table.u32() - 1 : relocationCount;
    if (hasMany) table.skip(RELOCATION_BYTES - 4);
    const view = viewOf(bytes);
    const relocations: Relocation[] = [];
    for (let left = count; left > 0; left--) {
      const [offset, symbol, type] = [table.u32(), this.numbered.get(table.u32()), table.u16()];
      if (type === 0) continue;
      if (symbol === undefined) throw new MalformedError("a relocation names no symbol");
      if (offset + 4 > bytes.length) throw new MalformedError("a relocation lies outside its section");
      const found = coffRule(this.target.architecture, type, view.getUint32(offset, true));
      if (found === undefined) throw new MalformedError(`${name} has a relocation of unknown type ${type}`);
      if (offset + found.field.size > bytes.length)
        throw new MalformedError("a relocation lies outside its section");
      const isCall = found === X64_DISTANCE && flags & SectionFlag.code && isBranchDistance(bytes, offset);
      const addend = found.field.read(view, offset) - (found.bias ?? 0);
      relocations.push({ offset, symbol, addend, rule: isCall ? X64_CALL : found });
    }
    return relocations;
  }
}

const LISTS: readonly (readonly [RegExp, LoadedSection["lists"]])[] = [
  [/^\.pdata\b/, "frames"],
  [/^\.(CRT\$X[CIL]|ctors\b)/, "constructor"],
  [/^\.(CRT\$X[PT]|dtors\b)/, "destructor"],
];

function undefinedSymbol(name: string, isFunction: boolean): ObjectSymbol {
  const symbol = {
    ...symbolOf(name, { isDefined: false, type: isFunction ? "function" : "none" }),
    section: undefined,
  };
  if (name === "__ImageBase") return { ...symbol, marks: "image" };
  return name.startsWith("__imp_")
    ? { ...symbol, slotOf: undefinedSymbol(name.slice("__imp_".length), false) }
    : symbol;
}

/**
 * The group of each COMDAT section, by its number. The section's own symbol comes first, and the next one in it names
 * the group, unless that is local. mingw names the section instead.
 */
function groupsOf(
  sections: readonly CoffSection[],
  symbols: readonly CoffSymbol[],
): Map<number, string | undefined> {
  const groups = new Map<number, string | undefined>();
  const leaders = new Map<number, number>();
  const named = new Set<number>();
  for (const { name, section, storageClass, details } of symbols) {
    const header = sections[section - 1];
    if (!header || !(header.flags & ObjectFlag.comdat) || named.has(section)) continue;
    if (name === header.name && storageClass === StorageClass.static) {
      const record = details();
      if (record.seek(14).u8() === ASSOCIATIVE)
        leaders.set(
          section,
          record.seek(12).u16() + (sections.length > 0xffff ? record.seek(16).u16() << 16 : 0),
        );
      else groups.set(section, /\$(.+)/.exec(name)?.[1]);
    } else {
      named.add(section);
      groups.set(section, storageClass === StorageClass.external ? name : undefined);
    }
  }
  for (const [section, leader] of leaders) groups.set(section, groups.get(leader));
  return groups;
}
