// The table by which Go's runtime walks stacks, `runtime.pclntab`, and the record of the module that points to it.
// Stripping keeps both. They are found by their content, so the file's format does not matter.
import type { Address, AddressRange } from "../support/address.ts";
import { lastAtMost } from "../support/search.ts";
import { isFunctionSymbol } from "./function-symbols.ts";
import { Descriptors } from "./go-descriptors.ts";
import type { Image } from "./image.ts";
import { startOf } from "./memory.ts";
import { type ByteReader, MalformedError } from "./reader.ts";
import { type ImageSymbol, symbolOf } from "./tables.ts";

/** A layout is known by the minor version of Go that brought it. */
type Layout = 2 | 16 | 18 | 20;
/** By the low byte of the table's first word, whose other bits are all set. */
const LAYOUTS: Readonly<Record<number, Layout | undefined>> = { 251: 2, 250: 16, 240: 18, 241: 20 };

/** Which of a function's pieces of data describes its arguments for a traceback. */
const ARGUMENT_INFO = 5;
const IN_ASSEMBLY = 4;
const NO_DATA = 0xffffffff;

/** Its `end` includes the padding before the next. */
export interface GoFunction extends AddressRange {
  readonly name: string;
  /** The caller's room for it: stack arguments, stack results, and a home for each register argument. May be unknown. */
  readonly argumentBytes: number | undefined;
  /** Where the list of the offsets and sizes of its arguments lies. Go 1.17 brought it. */
  readonly argumentInfo: Address | undefined;
  readonly isAssembly: boolean;
  readonly sourceFile: string;
}

interface GoModule {
  readonly text: Address;
  /** Type descriptors and their names, which refer to each other by offsets from its start. */
  readonly types: AddressRange;
  /** What the offsets of functions' data count from. */
  readonly functionData: Address;
}

export class GoTable {
  /** By address. */
  readonly functions: readonly GoFunction[];
  /** Undefined before Go 1.7, and where it is not found. */
  readonly module: GoModule | undefined;
  /** Whether compiled functions pass values in registers: from Go 1.17 on x86-64, and from 1.18 on AArch64. */
  readonly usesRegisters: boolean;
  /** The part that holds only numbers and names, which may look like pointers and strings. */
  readonly extent: AddressRange;
  private readonly table: ByteReader;
  /** Offsets in the table. */
  private readonly parts: Record<"names" | "units" | "files" | "values" | "list" | "records", number>;

  private types: { readonly found: Descriptors | undefined } | undefined;

  /** Throws `MalformedError` if what lies at `address` is no such table. */
  private constructor(
    private readonly image: Image,
    address: Address,
    readonly layout: Layout,
  ) {
    const table = image.readerAt(address);
    this.table = table;
    const count = table.seek(8).word();
    let text = 0;
    if (layout === 2) {
      const list = table.position;
      const files = table.seek(list + (2 * count + 1) * image.pointerSize).u32();
      this.parts = { names: 0, units: files, files: 0, values: 0, list, records: 0 };
    } else {
      table.word();
      if (layout >= 18) text = table.address();
      const [names, units, files, values, list] = Array.from({ length: 5 }, () => table.word());
      this.parts = { names, units, files, values, list, records: list };
    }
    this.module = readModule(image, address, layout);
    text = this.module?.text ?? text;
    const rowSize = 2 * (layout >= 18 ? 4 : image.pointerSize);
    const rowAt = (index: number): [entry: Address, record: number] => {
      const row = this.parts.list + index * rowSize;
      table.seek(row);
      if (layout >= 18) return [text + table.u32(), table.u32()];
      return [image.pointerAt(address + row) ?? 0, table.seek(row + image.pointerSize).word()];
    };
    const functions: GoFunction[] = [];
    for (let index = 0; index < count; index++) {
      const [[start, record], [end]] = [rowAt(index), rowAt(index + 1)];
      if (end < start || image.codeAt(start) === undefined) throw new MalformedError("it lists no code");
      if (end > start) functions.push(this.readFunction(address, this.parts.records + record, start, end));
    }
    if (functions.length === 0) throw new MalformedError("it is empty");
    this.functions = functions;
    this.extent = { start: address, end: address + this.parts.records + rowAt(count - 1)[1] };
    this.usesRegisters =
      layout >= 18 ||
      (image.architecture === "x86_64" && functions.some(({ name }) => name === "runtime.spillArgs"));
  }

  static find(image: Image): GoTable | undefined {
    const { isBigEndian } = image.encoding;
    const mark = Buffer.from([0xff, 0xff, 0xff, ...(isBigEndian ? [] : [0, 0])]);
    for (const { address } of image.segments)
      for (const found of occurrences(image, address, mark)) {
        const start = isBigEndian ? found : found - 1;
        const header = image.bytesAt(start, 8);
        const layout = LAYOUTS[header[isBigEndian ? 3 : 0]];
        if (layout === undefined || ![1, 2, 4].includes(header[6]) || header[7] !== image.pointerSize)
          continue;
        try {
          return new GoTable(image, start, layout);
        } catch (error) {
          if (!(error instanceof MalformedError)) throw error;
        }
      }
    image.warnings.push(
      `${image.path}: Go's table of functions is missing or damaged, so its code is read as C's`,
    );
    return undefined;
  }

  get descriptors(): Descriptors | undefined {
    const { image, module } = this;
    this.types ??= {
      found:
        module &&
        image.salvage("a descriptor of a Go type", undefined, () => new Descriptors(image, this, module)),
    };
    return this.types.found;
  }

  /** For the functions that a symbol table lacks. */
  symbolsBeside(known: readonly ImageSymbol[]): ImageSymbol[] {
    const named = new Set(known.filter(isFunctionSymbol).map(({ address }) => address));
    return this.functions
      .filter(({ start }) => !named.has(start))
      .map(({ name, start, end }) =>
        symbolOf(name, {
          address: start,
          size: end - start,
          type: "function",
          binding: "local",
          isWhole: true,
        }),
      );
  }

  functionContaining(address: Address): GoFunction | undefined {
    const found = this.functions[lastAtMost(this.functions, address, startOf)];
    return found && address < found.end ? found : undefined;
  }

  private readFunction(base: Address, record: number, start: Address, end: Address): GoFunction {
    const { table, layout, image } = this;
    const { pointerSize } = image;
    table.seek(record + (layout >= 18 ? 4 : pointerSize));
    const [name, argumentBytes] = [table.u32(), table.signed(4)];
    table.skip(8);
    const files = table.u32();
    table.skip(4);
    const valueTables = table.u32();
    const unit = layout >= 16 ? table.u32() : 0;
    if (layout >= 20) table.skip(4);
    const [, flags, , dataCount] = table.take(4);
    const data = base + table.position + 4 * valueTables;
    let argumentInfo: Address | undefined;
    if (layout === 16 && dataCount > ARGUMENT_INFO)
      argumentInfo = image.pointerAt((Math.ceil(data / pointerSize) + ARGUMENT_INFO) * pointerSize);
    else if (layout >= 18 && dataCount > ARGUMENT_INFO) {
      const offset = table.seek(data - base + 4 * ARGUMENT_INFO).u32();
      if (offset !== NO_DATA && this.module) argumentInfo = this.module.functionData + offset;
    }
    const sourceFile = files === 0 ? "" : this.firstFile(files, unit);
    return {
      start,
      end,
      name: this.textAt(this.parts.names + name),
      argumentBytes: argumentBytes < 0 ? undefined : argumentBytes,
      argumentInfo: argumentInfo || undefined,
      isAssembly: layout >= 18 ? (flags & IN_ASSEMBLY) !== 0 : sourceFile.endsWith(".s"),
      sourceFile,
    };
  }

  /** A table of values starts with the first one's distance from -1, with its sign in the lowest bit. */
  private firstFile(values: number, unit: number): string {
    const { table, parts } = this;
    const index = table.seek(parts.values + values).uleb() / 2 - 1;
    if (!Number.isInteger(index) || index < 0) return "";
    const offset = table.seek(parts.units + 4 * (unit + index)).u32();
    return offset === NO_DATA ? "" : this.textAt(parts.files + offset);
  }

  private textAt(offset: number): string {
    return this.table.stringAt(offset);
  }
}

function* occurrences(image: Image, start: Address, wanted: Buffer): Generator<Address> {
  const { buffer, byteOffset, length } = image.bytesAt(start);
  const bytes = Buffer.from(buffer, byteOffset, length);
  for (let at = bytes.indexOf(wanted); at >= 0; at = bytes.indexOf(wanted, at + 1)) yield start + at;
}

/** The writable places that point to an address. */
function* placesHolding(image: Image, address: Address): Generator<Address> {
  for (const fixup of image.fixups) if (image.pointerAt(fixup.address) === address) yield fixup.address;
  const digits = address.toString(16).padStart(2 * image.pointerSize, "0");
  const wanted = Buffer.from(digits, "hex");
  if (!image.encoding.isBigEndian) wanted.reverse();
  for (const segment of image.segments)
    if (segment.isWritable) yield* occurrences(image, segment.address, wanted);
}

/** `runtime.firstmoduledata` starts with the table's address. Its members are counted here in words. */
function readModule(image: Image, table: Address, layout: Layout): GoModule | undefined {
  const { pointerSize } = image;
  for (const place of placesHolding(image, table)) {
    const word = (index: number) => image.pointerAt(place + index * pointerSize) ?? 0;
    const text = layout === 2 ? 12 : 22;
    const types = text + (layout >= 20 ? 15 : 13);
    if (image.codeAt(word(text)) !== undefined && word(types) < word(types + 1))
      return {
        text: word(text),
        types: { start: word(types), end: word(types + 1) },
        functionData: word(types + 3),
      };
  }
  return undefined;
}
