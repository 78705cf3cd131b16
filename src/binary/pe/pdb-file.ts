// A PDB's identity, and the streams that its index lists. `src/debug/pdb` reads the records in them.
import type { Address } from "../../support/address.ts";
import { lastAtMost } from "../../support/search.ts";
import { forEachRecord } from "../codeview.ts";
import type { PdbContent } from "../debug-file.ts";
import { ByteReader } from "../reader.ts";
import type { ImageSymbol } from "../tables.ts";
import { StreamFile } from "./msf.ts";
import type { PeFile } from "./pe-file.ts";
import { staticSymbol } from "./symbols.ts";
import { framePointerOffset } from "./unwind.ts";

const Stream = { identity: 1, types: 2, index: 3 } as const;
/** Places in the list of streams that ends the index. */
const ExtraStream = { movedCode: 4, sections: 5, originalSections: 10 } as const;
const NO_STREAM = 0xffff;
const INDEX_HEADER_BYTES = 64;
const MODULE_HEADER_BYTES = 64;
const SECTION_BYTES = 40;
const PUBLIC_SYMBOL = 0x110e;
const IS_CODE = 3;

/** Spelled as in a symbol store's folders: the GUID, then the age, in hex. */
export function spellIdentity(guid: Uint8Array, age: number): string {
  const bytes = Buffer.from(guid);
  bytes.subarray(0, 4).reverse();
  bytes.subarray(4, 8).swap16();
  return (bytes.toString("hex") + age.toString(16)).toUpperCase();
}

/** Reading may throw `MalformedError`. */
export class PdbFile implements PdbContent {
  readonly format = "PDB";
  readonly identity: string;
  private readonly streams: StreamFile;
  private readonly index: ByteReader;
  private readonly sectionRvas: readonly number[];
  /** Where a later optimiser moved each stretch of code, as Windows' own libraries have it. 0 means dropped. */
  private readonly moves: readonly (readonly [from: number, to: number])[];
  private publics: ImageSymbol[] | undefined;

  constructor(
    bytes: Uint8Array,
    private readonly binary: PeFile,
  ) {
    this.streams = new StreamFile(bytes);
    this.index = this.streams.stream(Stream.index);
    // Tools that add to a PDB raise the age in its identity stream, and leave that of the index.
    const age = this.index.seek(8).u32();
    this.identity = spellIdentity(this.streams.stream(Stream.identity).seek(12).take(16), age);
    const moves = this.extraStream(ExtraStream.movedCode);
    this.moves = Array.from({ length: moves.length >>> 3 }, () => [moves.u32(), moves.u32()]);
    const sections = this.extraStream(moves.length > 0 ? ExtraStream.originalSections : ExtraStream.sections);
    this.sectionRvas = Array.from({ length: Math.floor(sections.length / SECTION_BYTES) }, (_, number) =>
      sections.seek(number * SECTION_BYTES + 12).u32(),
    );
  }

  types(): ByteReader {
    return this.streams.stream(Stream.types);
  }

  globalSymbols(): ByteReader {
    return this.streamAt(20);
  }

  *moduleSymbols(): Generator<ByteReader> {
    const { index } = this;
    const end = INDEX_HEADER_BYTES + index.seek(24).u32();
    const seen = new Set<number>();
    for (let start = INDEX_HEADER_BYTES; start + MODULE_HEADER_BYTES <= end; ) {
      const [number, symbolBytes] = [index.seek(start + 34).u16(), index.u32()];
      // The names of the module and of its file follow.
      index.seek(start + MODULE_HEADER_BYTES).skipString();
      index.skipString();
      start = 4 * Math.ceil(index.position / 4);
      if (number === NO_STREAM || symbolBytes < 4 || seen.has(number)) continue;
      seen.add(number);
      yield new ByteReader(this.streams.stream(number).take(symbolBytes), index.encoding, 4);
    }
  }

  addressOf(section: number, offset: number): Address | undefined {
    if (section < 1 || section > this.sectionRvas.length) return undefined;
    const rva = this.sectionRvas[section - 1] + offset;
    if (this.moves.length === 0) return this.binary.base + rva;
    const [from, to] = this.moves[lastAtMost(this.moves, rva, ([start]) => start)] ?? [0, 0];
    return to === 0 ? undefined : this.binary.base + to + rva - from;
  }

  framePointerOffset(entry: Address): number | undefined {
    return framePointerOffset(this.binary, entry);
  }

  publicSymbols(): readonly ImageSymbol[] {
    if (this.publics) return this.publics;
    const [records, symbols] = [this.globalSymbols(), [] as ImageSymbol[]];
    forEachRecord(records, (kind) => {
      if (kind !== PUBLIC_SYMBOL) return;
      const [flags, offset] = [records.u32(), records.u32()];
      const address = this.addressOf(records.u16(), offset);
      const isFunction = (flags & IS_CODE) !== 0;
      const symbol =
        address && staticSymbol(this.binary, records.string(), address, { isFunction, isGlobal: true });
      if (symbol) symbols.push(symbol);
    });
    this.publics = symbols;
    return symbols;
  }

  /** The stream whose number the index has at an offset. */
  private streamAt(offset: number): ByteReader {
    return this.streams.stream(this.index.seek(offset).u16());
  }

  private extraStream(place: number): ByteReader {
    const { index } = this;
    // The sizes of the index's parts, of which this list is the last.
    const [modules, contributions, sectionMap, files, servers, , listBytes, names] = Array.from(
      { length: 8 },
      (_, part) => index.seek(24 + 4 * part).u32(),
    );
    const start = INDEX_HEADER_BYTES + modules + contributions + sectionMap + files + servers + names;
    return 2 * place < listBytes ? this.streamAt(start + 2 * place) : this.streams.stream(NO_STREAM);
  }
}
