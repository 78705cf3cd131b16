// Lists of address ranges: `.debug_ranges`, and the `.debug_rnglists` of DWARF 5.

import { MalformedError } from "../../binary/reader.ts";
import type { AddressRange } from "../../support/address.ts";
import type { Unit } from "./units.ts";

const RangeEntry = {
  endOfList: 0,
  baseIndex: 1,
  startIndexEndIndex: 2,
  startIndexLength: 3,
  offsetPair: 4,
  base: 5,
  startEnd: 6,
  startLength: 7,
} as const;

/** A function has two parts, or one for each basic block at worst. Any beyond these are not read. */
const MAX_ITEMS = 1024;

/** The ranges that are not empty, in the list's order. */
export function readRanges(unit: Unit, offset: number): AddressRange[] {
  const ranges = unit.version >= 5 ? readRangeList(unit, offset) : readRangePairs(unit, offset);
  return ranges.filter(({ start, end }) => end > start);
}

function readRangePairs({ file, skeleton, addressSize, baseAddress }: Unit, offset: number): AddressRange[] {
  const reader = (skeleton?.file ?? file).section("ranges").seek(offset + (skeleton?.splitRangesBase ?? 0));
  const ranges: AddressRange[] = [];
  let base = baseAddress;
  for (let item = 0; item < MAX_ITEMS; item++) {
    const at = reader.position;
    const [start, end] = [reader.signed(addressSize), reader.signed(addressSize)];
    if (start === 0 && end === 0) break;
    if (start === -1) base = reader.seek(at + addressSize).address(addressSize);
    // With a base of 0 the pair holds addresses rather than offsets.
    else if (base === 0)
      ranges.push({ start: reader.seek(at).address(addressSize), end: reader.address(addressSize) });
    else ranges.push({ start: base + start, end: base + end });
  }
  return ranges;
}

function readRangeList(unit: Unit, offset: number): AddressRange[] {
  const reader = unit.file.section("rnglists").seek(offset);
  const direct = () => reader.address(unit.addressSize);
  const indexed = () => unit.indexedAddress(reader.uleb());
  const ranges: AddressRange[] = [];
  let base = unit.baseAddress;
  for (let item = 0; item < MAX_ITEMS; item++) {
    const kind = reader.u8();
    if (kind === RangeEntry.endOfList) break;
    if (kind === RangeEntry.baseIndex) base = indexed();
    else if (kind === RangeEntry.base) base = direct();
    else if (kind === RangeEntry.offsetPair)
      ranges.push({ start: base + reader.uleb(), end: base + reader.uleb() });
    else if (kind === RangeEntry.startIndexEndIndex) ranges.push({ start: indexed(), end: indexed() });
    else if (kind === RangeEntry.startEnd) ranges.push({ start: direct(), end: direct() });
    else if (kind === RangeEntry.startIndexLength || kind === RangeEntry.startLength) {
      const start = kind === RangeEntry.startLength ? direct() : indexed();
      ranges.push({ start, end: start + reader.uleb() });
    } else throw new MalformedError(`unknown kind of range ${kind}`);
  }
  return ranges;
}
