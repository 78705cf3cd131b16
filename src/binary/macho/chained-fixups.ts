// Chained fixups: each place holds its own target, and the distance to the next place in its page.
import type { Address } from "../../support/address.ts";
import { type ByteReader, MalformedError } from "../reader.ts";
import { StringTable } from "../string-table.ts";
import type { LoaderWrites, Lookup } from "./loader-writes.ts";
import type { MachOFile } from "./macho-file.ts";

interface PointerFormat {
  /** Whether it has arm64e's fields, with signed pointers among them. */
  readonly mayBeSigned: boolean;
  /** The unit of the distance to the next place. */
  readonly stride: number;
  /** Whether a plain target counts from the header, as a signed one always does. */
  readonly isRelative: boolean;
  readonly indexBits: number;
}

export const ARM64E: PointerFormat = { mayBeSigned: true, stride: 8, isRelative: false, indexBits: 16 };
const PLAIN: PointerFormat = { mayBeSigned: false, stride: 4, isRelative: false, indexBits: 24 };

const FORMATS: Readonly<Record<number, PointerFormat | undefined>> = {
  1: ARM64E,
  2: PLAIN,
  6: { ...PLAIN, isRelative: true },
  7: { ...ARM64E, stride: 4, isRelative: true },
  9: { ...ARM64E, isRelative: true },
  10: { ...ARM64E, stride: 4 },
  12: { ...ARM64E, isRelative: true, indexBits: 24 },
};

const NO_CHAIN = 0xffff;
const ImportFormat = { plain: 1, withAddend: 2, wide: 3 } as const;

export function readChainedFixups(file: MachOFile, table: ByteReader, writes: LoaderWrites): void {
  const [version, startsOffset] = [table.u32(), table.u32()];
  if (version !== 0) throw new MalformedError(`unknown version ${version}`);
  const lookups = readLookups(table);
  const count = table.seek(startsOffset).u32();
  if (count > file.listedSegments.length) throw new MalformedError("it lists segments that the file lacks");
  for (const offset of Array.from({ length: count }, () => table.u32())) {
    if (offset === 0) continue;
    const [pageSize, number] = [table.seek(startsOffset + offset + 4).u16(), table.u16()];
    const start = file.base + table.u64();
    table.skip(4);
    const format = FORMATS[number];
    if (!format) throw new MalformedError(`unknown format of pointers ${number}`);
    for (let page = 0, pages = table.u16(); page < pages; page++) {
      const first = table.u16();
      if (first !== NO_CHAIN) followChain(file, start + page * pageSize + first, format, lookups, writes);
    }
  }
}

function readLookups(table: ByteReader): Lookup[] {
  const [start, namesStart, count, format, compression] = Array.from({ length: 5 }, () => table.u32());
  if (compression !== 0 || format < ImportFormat.plain || format > ImportFormat.wide)
    throw new MalformedError("its imports are in an unknown format");
  const names = new StringTable(table.seek(namesStart).rest());
  const lookups: Lookup[] = [];
  for (table.seek(start); lookups.length < count; ) {
    const isWide = format === ImportFormat.wide;
    const bits = table.u32();
    const ordinalBits = isWide ? 16 : 8;
    const ordinal = bits & (2 ** ordinalBits - 1);
    lookups.push({
      name: names.at(isWide ? table.u32() : bits >>> 9),
      // The last fifteen stand for the negative numbers that ask for a search.
      ordinal: ordinal > 2 ** ordinalBits - 16 ? ordinal - 2 ** ordinalBits : ordinal,
      isWeak: ((bits >>> ordinalBits) & 1) !== 0,
      addend: format === ImportFormat.plain ? 0 : table.signed(isWide ? 8 : 4),
    });
  }
  return lookups;
}

export function followChain(
  file: MachOFile,
  first: Address,
  { mayBeSigned, stride, isRelative, indexBits }: PointerFormat,
  lookups: readonly Lookup[],
  writes: LoaderWrites,
): void {
  const page = file.readerAt(first);
  for (let offset = 0, step = -1; step !== 0; offset += step) {
    const [low, high] = [page.seek(offset).u32(), page.u32()];
    step = stride * ((high >>> 19) & (mayBeSigned ? 0x7ff : 0xfff));
    const isSigned = mayBeSigned && high >>> 31 !== 0;
    if ((high >>> (mayBeSigned ? 30 : 31)) & 1) {
      const lookup = lookups[low & (2 ** indexBits - 1)];
      if (!lookup) throw new MalformedError("a pointer names no import");
      const addend = isSigned ? 0 : mayBeSigned ? (high << 13) >> 13 : low >>> 24;
      writes.bind(first + offset, lookup, lookup.addend + addend);
    } else if (isSigned) writes.rebase(first + offset, file.base + low);
    else {
      const target = (high & (mayBeSigned ? 0x7ff : 0xf)) * 2 ** 32 + low;
      writes.rebase(first + offset, isRelative ? file.base + target : target);
    }
  }
}
