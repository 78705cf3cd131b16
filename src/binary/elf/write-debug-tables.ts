// A copy of an ELF file with a new symbol table and new debug sections. They and the section table go after its last
// byte, so that nothing moves that the loader reads.
import { InputError } from "../../support/errors.ts";
import { unwindTableStart } from "../eh-frame.ts";
import type { DebugTables } from "../image.ts";
import type { ImageSymbol } from "../tables.ts";
import { ByteWriter } from "../writer.ts";
import type { ElfFile } from "./elf-file.ts";
import { type ElfSection, SectionType, SegmentType } from "./headers.ts";
import { ABSOLUTE_SECTION, FIRST_RESERVED_SECTION, symbolSize } from "./symbols.ts";

/** A section, with the header that the file has for it, if any. That also holds fields which nothing else reads. */
type Row = ElfSection & { readonly stored?: Uint8Array; readonly entrySize?: number };

const NO_SECTION: Row = {
  name: "",
  type: 0,
  address: 0,
  offset: 0,
  size: 0,
  link: 0,
  info: 0,
  alignment: 0,
  isAllocated: false,
  isWritable: false,
  isExecutable: false,
  isThreadLocal: false,
  isCompressed: false,
};

/** What would contradict the new tables. `.debug_frame` describes only the code, and so stays true. */
const OUTDATED = /^\.(z?debug_(?!frame$)|gnu_debug|gdb_index$|(sym|str|shstr)tab(_shndx)?$)/;
const SYMBOL_TYPES: Partial<Record<ImageSymbol["type"], number>> = {
  object: 1,
  function: 2,
  tls: 6,
  ifunc: 10,
};
const BINDINGS: Record<ImageSymbol["binding"], number> = { local: 0, global: 1, weak: 2, unique: 10 };

export function writeDebugTables(file: ElfFile, { symbols, sections }: DebugTables): Uint8Array {
  const rows = file.sections.some(({ isAllocated }) => isAllocated)
    ? keptSections(file)
    : sectionsOfSegments(file);
  if (rows.length + sections.size + 3 >= FIRST_RESERVED_SECTION)
    throw new InputError(`${file.path}: it has too many sections to add any`);
  const output = new ByteWriter(file.encoding).append(file.bytes);
  const add = (name: string, bytes: Uint8Array, fields: Partial<Row>): number => {
    const { length: offset } = output.align(fields.alignment ?? 1);
    output.append(bytes);
    return rows.push({ ...NO_SECTION, name, offset, size: bytes.length, alignment: 1, ...fields }) - 1;
  };

  const { table, names, localCount } = symbolTable(file, symbols, rows);
  for (const [name, bytes] of sections) add(name, bytes, { type: SectionType.programBits });
  const link = add(".strtab", names, { type: SectionType.strings });
  const [alignment, entrySize] = [file.pointerSize, symbolSize(file)];
  add(".symtab", table, { type: SectionType.symbols, link, info: localCount, alignment, entrySize });
  const sectionNames = new ByteWriter(file.encoding).u8(0);
  const nameOffsets = [...rows.map(({ name }) => name), ".shstrtab"].map((name) =>
    addName(sectionNames, name),
  );
  const namesIndex = add(".shstrtab", sectionNames.bytes, { type: SectionType.strings });

  const { length: start } = output.align(file.pointerSize);
  for (const [index, row] of rows.entries()) writeSectionHeader(output, row, nameOffsets[index]);
  const is64Bit = file.pointerSize === 8;
  output.overwrite(is64Bit ? 40 : 32, () => output.word(start));
  output.overwrite(is64Bit ? 58 : 46, () => output.u16(headerSize(file)).u16(rows.length).u16(namesIndex));
  return output.bytes;
}

const headerSize = ({ pointerSize }: ElfFile): number => (pointerSize === 8 ? 64 : 40);

function addName(table: ByteWriter, name: string): number {
  if (name === "") return 0;
  const { length } = table;
  table.string(name);
  return length;
}

/** Each keeps its index, which dynamic symbols and other sections refer to. */
function keptSections(file: ElfFile): Row[] {
  const { offset, entrySize } = file.header.sectionHeaders;
  const isOutdated = (section: ElfSection | undefined): boolean =>
    section !== undefined && !section.isAllocated && OUTDATED.test(section.name);
  const rows = file.sections.map((section, index): Row => {
    if (index === 0 || isOutdated(section)) return NO_SECTION;
    // As the relocations of a static program do, it may refer to the old symbol table.
    const isLinkLost = isOutdated(file.sections[section.link]);
    if (isLinkLost && !section.isAllocated) return NO_SECTION;
    const start = offset + index * entrySize;
    const stored = file.bytes.subarray(start, start + headerSize(file));
    return { ...section, link: isLinkLost ? 0 : section.link, stored };
  });
  return rows.slice(0, rows.findLastIndex((row) => row !== NO_SECTION) + 1);
}

/** For a file without a section table, which debuggers refuse: its segments, cut where the tables lie that they need. */
function sectionsOfSegments(file: ElfFile): Row[] {
  const named = new Map<number, Partial<Row>>();
  for (const [type, fields] of [
    [SegmentType.interpreter, { name: ".interp" }],
    [SegmentType.dynamic, { name: ".dynamic", type: SectionType.dynamic, entrySize: 2 * file.pointerSize }],
  ] as const) {
    const segment = file.programHeader(type);
    if (segment) named.set(segment.address, fields).set(segment.address + segment.fileSize, {});
  }
  const header = file.programHeader(SegmentType.ehFrameHeader);
  const unwindTable = header && unwindTableStart(file, header.address);
  if (unwindTable !== undefined) named.set(unwindTable, { name: ".eh_frame" });

  const rows = [NO_SECTION];
  for (const { address, offset, fileSize, memorySize, isWritable, isExecutable } of file.segments) {
    const end = address + fileSize;
    const cuts = [...named.keys()].filter((cut) => cut > address && cut < end).sort((a, b) => a - b);
    const starts = [address, ...cuts, end];
    for (const [index, start] of starts.entries()) {
      const size = (starts[index + 1] ?? address + memorySize) - start;
      const [name, type] =
        start === end
          ? [".bss", SectionType.noBits]
          : [isExecutable ? ".text" : isWritable ? ".data" : ".rodata", SectionType.programBits];
      const place = { address: start, offset: offset + start - address, size, alignment: 1 };
      const flags = { isAllocated: true, isWritable, isExecutable };
      if (size > 0) rows.push({ ...NO_SECTION, name, type, ...place, ...flags, ...named.get(start) });
    }
  }
  return rows;
}

function symbolTable(file: ElfFile, symbols: readonly ImageSymbol[], rows: readonly Row[]) {
  const threadStart = file.programHeader(SegmentType.tls)?.address ?? 0;
  const sectionOf = ({ type, address, isAbsolute }: ImageSymbol): number => {
    const at = type === "tls" ? threadStart + address : address;
    const isBefore = (row: Row) =>
      row.isAllocated && row.isThreadLocal === (type === "tls") && row.address <= at;
    const inside = rows.findIndex((row) => isBefore(row) && at < row.address + row.size);
    const index = inside >= 0 ? inside : rows.findLastIndex(isBefore);
    return isAbsolute || index < 0 ? ABSOLUTE_SECTION : index;
  };
  const table = new ByteWriter(file.encoding).append(new Uint8Array(symbolSize(file)));
  const names = new ByteWriter(file.encoding).u8(0);
  const locals = symbols.filter(({ binding }) => binding === "local");
  for (const symbol of [...locals, ...symbols.filter(({ binding }) => binding !== "local")]) {
    const { name, address, size, type, binding } = symbol;
    const place = () => (type === "tls" ? table.word(address) : table.address(address)).word(size);
    table.u32(addName(names, name));
    if (file.pointerSize === 4) place();
    table.u8((BINDINGS[binding] << 4) | (SYMBOL_TYPES[type] ?? 0));
    table.u8(0).u16(sectionOf(symbol));
    if (file.pointerSize === 8) place();
  }
  return { table: table.bytes, names: names.bytes, localCount: locals.length + 1 };
}

function writeSectionHeader(output: ByteWriter, row: Row, nameOffset: number): void {
  const start = output.length;
  output.u32(nameOffset);
  if (row.stored) {
    const linkOffset = 8 + 4 * output.encoding.pointerSize;
    output.append(row.stored.subarray(4)).overwrite(start + linkOffset, () => output.u32(row.link));
    return;
  }
  output
    .u32(row.type)
    .word((row.isWritable ? 1 : 0) | (row.isAllocated ? 2 : 0) | (row.isExecutable ? 4 : 0));
  if (row.isAllocated) output.address(row.address);
  else output.word(0);
  output.word(row.offset).word(row.size).u32(row.link).u32(row.info);
  output.word(row.alignment).word(row.entrySize ?? 0);
}
