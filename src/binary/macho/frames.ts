// Where functions lie. The list of function starts has them all. The compact unwind table adds exception tables,
// but one of its entries covers a whole run of functions that unwind alike.
import type { Address } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";
import { readUnwindFrames } from "../eh-frame.ts";
import { MalformedError } from "../reader.ts";
import type { UnwindFrame } from "../tables.ts";
import { Command, type MachOFile } from "./macho-file.ts";
import { roleOf } from "./section-roles.ts";

/** Ascending; undefined if the file has no such list. A Thumb function's has its lowest bit set. */
export function readFunctionStarts(file: MachOFile): Address[] | undefined {
  const table = file.table(Command.functionStarts);
  const starts: Address[] = [];
  for (let address = file.base; table && !table.atEnd; ) {
    const distance = table.uleb();
    if (distance === 0) break;
    address += distance;
    if (!file.segmentAt(address)?.isExecutable) throw new MalformedError("a function lies outside the code");
    starts.push(address);
  }
  return starts.length > 0 ? starts : undefined;
}

export interface CompactUnwind {
  /** Where each run of functions starts, and each stretch that cannot be unwound. Ascending. */
  readonly runs: { readonly start: Address; readonly canUnwind: boolean }[];
  /** By the start of a function. One that has an exception table is alone in its run. */
  readonly exceptionTables: Map<Address, Address>;
}

const Page = { regular: 2, compressed: 3 } as const;

/** Damage costs the entries from there on. */
export function readCompactUnwind(file: MachOFile): CompactUnwind {
  const unwind: CompactUnwind = { runs: [], exceptionTables: new Map() };
  const section = file.section("__unwind_info");
  if (!section) return unwind;
  const table = file.readerAt(section.address, section.size);
  const wordAt = (offset: number) => table.seek(offset).u32();
  function addRun(offset: number, encoding: number): void {
    if (4 * unwind.runs.length > table.length) throw new MalformedError("its pages overlap");
    unwind.runs.push({ start: file.base + offset, canUnwind: encoding !== 0 });
  }
  function readPage(page: number, firstFunction: number): void {
    const [kind, entries, count] = [wordAt(page), page + table.u16(), table.u16()];
    if (kind !== Page.regular && kind !== Page.compressed)
      throw new MalformedError(`unknown kind of page ${kind}`);
    const [common, commonCount, own] = [wordAt(4), wordAt(8), page + table.seek(page + 8).u16()];
    for (let index = 0; index < count; index++) {
      if (kind === Page.regular) addRun(wordAt(entries + 8 * index), table.u32());
      else {
        const entry = wordAt(entries + 4 * index);
        const number = entry >>> 24;
        const encoding = wordAt(
          number < commonCount ? common + 4 * number : own + 4 * (number - commonCount),
        );
        addRun(firstFunction + (entry & 0xffffff), encoding);
      }
    }
  }
  file.salvage("the compact unwind table", undefined, () => {
    if (wordAt(0) !== 1) throw new MalformedError(`unknown version ${wordAt(0)}`);
    const [first, count] = [wordAt(20), wordAt(24)];
    if (count === 0) return;
    // The last entry of the index only marks the ends of the code and of the list of exception tables.
    const last = first + 12 * (count - 1);
    for (let at = wordAt(first + 8), end = wordAt(last + 8); at < end; at += 8)
      unwind.exceptionTables.set(file.base + wordAt(at), file.base + table.u32());
    for (let at = first; at < last; at += 12) readPage(wordAt(at + 4), wordAt(at));
    addRun(wordAt(last), 0);
  });
  unwind.runs.sort((a, b) => a.start - b.start);
  return unwind;
}

/**
 * Each function runs to the next of `starts`, which must list them all. Without those, only the functions that
 * have an exception table or an entry in `__eh_frame` have known ends.
 */
export function framesOf(
  file: MachOFile,
  starts: readonly Address[] | undefined,
  unwind: CompactUnwind,
): UnwindFrame[] {
  const section = file.section("__eh_frame");
  const described = section ? readUnwindFrames(file, "table", section.address, section.size) : [];
  const frames = new Map(described.map((frame) => [frame.start, frame]));
  const bounds = starts ?? unwind.runs.map(({ start }) => start);
  const code = file.sections.filter((each) => roleOf(each) === "code");
  for (const start of starts ?? unwind.exceptionTables.keys()) {
    const holder = code.find(({ address, size }) => start >= address && start < address + size);
    if (!holder || frames.has(start)) continue;
    const next = bounds[lastIndexAtMost(bounds, start) + 1] ?? Number.POSITIVE_INFINITY;
    frames.set(start, {
      start,
      end: Math.min(next, holder.address + holder.size),
      startsMidFrame: false,
      isSignalFrame: false,
      lsda: unwind.exceptionTables.get(start),
    });
  }
  return [...frames.values()].sort((a, b) => a.start - b.start);
}
