import type { Address } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import { unknownFormat } from "../identify.ts";
import { Memory, type Segment } from "../memory.ts";
import { ByteReader, type Encoding, MalformedError } from "../reader.ts";
import { loadedSegments } from "../segments.ts";
import { type Processor, processorOf } from "./processors.ts";

export const Command = {
  segment: 0x1,
  symbols: 0x2,
  thread: 0x5,
  dynamicSymbols: 0xb,
  library: 0xc,
  identity: 0xd,
  loader: 0xe,
  routines: 0x11,
  weakLibrary: 0x18,
  segment64: 0x19,
  routines64: 0x1a,
  uuid: 0x1b,
  reexportedLibrary: 0x1f,
  lazyLibrary: 0x20,
  encryption: 0x21,
  loaderInfo: 0x22,
  upwardLibrary: 0x23,
  functionStarts: 0x26,
  main: 0x28,
  encryption64: 0x2c,
  exportTrie: 0x33,
  chainedFixups: 0x34,
} as const;

/** Marks the commands that a loader may not ignore. It tells no two apart that differ in meaning. */
const REQUIRED = 0x80000000;

export const SectionType = {
  strings: 0x2,
  pointers: 0x6,
  lazyPointers: 0x7,
  stubs: 0x8,
  constructors: 0x9,
  destructors: 0xa,
  threadData: 0x11,
  threadZeros: 0x12,
  threadVariables: 0x13,
  threadPointers: 0x14,
  constructorOffsets: 0x16,
} as const;

/** Symbols number them in one byte. */
const MAX_SECTIONS = 255;
const HOLDS_INSTRUCTIONS = 0x80000400;
const SEALED_SEGMENT = 0x10;

export interface MachOSegment extends Segment {
  readonly name: string;
  /** Whether the loader makes it read-only once it has filled it. */
  readonly isSealed: boolean;
}

export interface MachOSection {
  readonly name: string;
  readonly segment: MachOSegment;
  readonly address: Address;
  readonly size: number;
  readonly offset: number;
  readonly alignment: number;
  readonly type: number;
  readonly isCode: boolean;
  /** For stubs and the linker's pointers: where their symbols start in the indirect table. */
  readonly firstIndirect: number;
  readonly stubSize: number;
}

const ENCODINGS = new Map<string, Encoding>([
  ["cffaedfe", { isBigEndian: false, pointerSize: 8, addressBias: 0 }],
  ["cefaedfe", { isBigEndian: false, pointerSize: 4, addressBias: 0 }],
  ["feedfacf", { isBigEndian: true, pointerSize: 8, addressBias: 0 }],
  ["feedface", { isBigEndian: true, pointerSize: 4, addressBias: 0 }],
]);

/** One slice's header and load commands, and the memory that they describe. `MachOImage` adds the tables. */
export class MachOFile extends Memory {
  readonly encoding: Encoding;
  readonly processor: Processor;
  readonly type: number;
  readonly flags: number;
  readonly segments: readonly MachOSegment[];
  /** Both in the order by which other tables number them. */
  readonly listedSegments: MachOSegment[] = [];
  readonly sections: MachOSection[] = [];
  /** Where the header is mapped. Many tables count from it. */
  readonly base: Address;
  private readonly commands: { readonly type: number; readonly bytes: Uint8Array }[] = [];

  /** Throws `InputError` unless `bytes` is a Mach-O file with sound load commands. */
  constructor(bytes: Uint8Array, path: string) {
    super(bytes, path);
    const encoding = ENCODINGS.get(Buffer.from(bytes.subarray(0, 4)).toString("hex"));
    if (!encoding) throw unknownFormat(bytes, path);
    this.encoding = encoding;
    try {
      const header = new ByteReader(bytes, encoding, 4);
      this.processor = processorOf(header.u32(), header.u32());
      this.type = header.u32();
      const count = header.u32();
      header.skip(4);
      this.flags = header.u32();
      this.readCommands(header.seek(encoding.pointerSize === 8 ? 32 : 28), count);
    } catch (error) {
      if (!(error instanceof MalformedError)) throw error;
      throw new InputError(`${path}: the Mach-O header is damaged: ${error.message}`);
    }
    // `__PAGEZERO` only keeps null pointers from working, and `__DWARF` is not loaded.
    this.segments = loadedSegments(
      this,
      this.listedSegments.filter((each) => (each.isReadable || each.isExecutable) && each.name !== "__DWARF"),
    );
    const text = this.segments.find(({ name }) => name === "__TEXT") ?? this.segments.at(0);
    this.base = text?.address ?? 0;
  }

  /** Readers of the commands of these types, each past its type and size. */
  commandsOf(...types: number[]): ByteReader[] {
    return this.commands
      .filter(({ type }) => types.includes(type))
      .map(({ bytes }) => new ByteReader(bytes, this.encoding, 8));
  }

  command(...types: number[]): ByteReader | undefined {
    return this.commandsOf(...types).at(0);
  }

  /** The paths that commands of these types name. */
  pathsOf(...types: number[]): string[] {
    return this.salvage("a load command", [], () =>
      this.commandsOf(...types).map((command) => command.stringAt(command.u32())),
    );
  }

  /** The table whose offset and count are next in a command. Throws `MalformedError` if the file lacks it. */
  tableIn(command: ByteReader, entrySize = 1): ByteReader {
    const [offset, count] = [command.u32(), command.u32()];
    return this.fileReader(count === 0 ? 0 : offset, count * entrySize);
  }

  /** The one table that a command of this type points to. */
  table(type: number): ByteReader | undefined {
    const command = this.command(type);
    return command && this.tableIn(command);
  }

  fileReader(offset: number, size: number): ByteReader {
    return new ByteReader(new ByteReader(this.bytes, this.encoding, offset).take(size), this.encoding);
  }

  section(name: string): MachOSection | undefined {
    return this.sections.find((section) => section.name === name);
  }

  sectionsOf(...types: number[]): MachOSection[] {
    return this.sections.filter(({ type }) => types.includes(type));
  }

  /** The addresses of a section's entries, as far as the file has their bytes. */
  entriesOf({ address, size }: MachOSection, entrySize: number = this.pointerSize): Address[] {
    const length = entrySize === 0 ? 0 : Math.floor(this.bytesAt(address, size).length / entrySize);
    return Array.from({ length }, (_, index) => address + index * entrySize);
  }

  private readCommands(reader: ByteReader, count: number): void {
    for (let index = 0; index < count; index++) {
      const start = reader.position;
      const [type, size] = [reader.u32() & ~REQUIRED, reader.u32()];
      if (size < 8) throw new MalformedError("a load command is too short");
      const bytes = reader.seek(start).take(size);
      this.commands.push({ type, bytes });
      if (type === (this.pointerSize === 8 ? Command.segment64 : Command.segment))
        this.readSegment(new ByteReader(bytes, this.encoding, 8));
    }
  }

  private readSegment(command: ByteReader): void {
    const readName = () => new ByteReader(command.take(16), this.encoding).stringAt(0);
    const place = {
      name: readName(),
      address: command.address(),
      memorySize: command.word(),
      offset: command.word(),
      fileSize: command.word(),
    };
    command.skip(4);
    const [protection, count, flags] = [command.u32(), command.u32(), command.u32()];
    const segment = {
      ...place,
      alignment: 0x1000,
      isReadable: (protection & 1) !== 0,
      isWritable: (protection & 2) !== 0,
      isExecutable: (protection & 4) !== 0,
      isSealed: (flags & SEALED_SEGMENT) !== 0,
    };
    this.listedSegments.push(segment);
    if (this.sections.length + count > MAX_SECTIONS)
      throw new MalformedError(`it has over ${MAX_SECTIONS} sections`);
    for (let index = 0; index < count; index++) {
      const name = readName();
      command.skip(16);
      const [address, size, offset, power] = [
        command.address(),
        command.word(),
        command.u32(),
        command.u32(),
      ];
      command.skip(8);
      const [attributes, firstIndirect, stubSize] = [command.u32(), command.u32(), command.u32()];
      command.skip(this.pointerSize - 4);
      const [type, isCode] = [attributes & 0xff, (attributes & HOLDS_INSTRUCTIONS) !== 0];
      const alignment = 2 ** Math.min(power, 31);
      this.sections.push({
        name,
        segment,
        address,
        size,
        offset,
        alignment,
        type,
        isCode,
        firstIndirect,
        stubSize,
      });
    }
  }
}
