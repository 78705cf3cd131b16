// Finds variables by their initial values: a version string that no code reads, or a table reached from its neighbour.
import type { Image } from "../binary/image.ts";
import type { Address, AddressRange } from "../support/address.ts";
import { groupBy } from "../support/group-by.ts";

const WORD = 4;
/** A value that occurs more often, such as the `int` 1, tells nothing. */
const MOST_COPIES = 4;

interface Value {
  readonly address: Address;
  readonly bytes: Buffer;
  /** Where it has the word by which it is looked up, which is not 0. */
  readonly anchor: number;
}

const bytesOf = (image: Image, address: Address, size: number): Buffer =>
  Buffer.from(image.bytesAt(address, size));

/** Where each value occurs, in one pass over the sections of a role. */
function occurrences(
  image: Image,
  role: string | undefined,
  values: readonly Value[],
): Map<Value, Address[]> {
  const byWord = groupBy(values, ({ bytes, anchor }) => bytes.readInt32LE(anchor));
  const found = new Map(values.map((value) => [value, [] as Address[]]));
  for (const section of image.sections.filter((each) => each.role === role)) {
    const data = bytesOf(image, section.address, section.size);
    for (let at = 0; at + WORD <= data.length; at++)
      for (const value of byWord.get(data.readInt32LE(at)) ?? []) {
        const [start, places] = [at - value.anchor, found.get(value) ?? []];
        if (start < 0 || places.length > MOST_COPIES) continue;
        if (value.bytes.equals(data.subarray(start, start + value.bytes.length)))
          places.push(section.address + start);
      }
  }
  return found;
}

/** The new address of each range whose bytes both images have equally often. The nth copy goes with the nth. */
export function findByValue(
  old: Image,
  fresh: Image,
  ranges: readonly AddressRange[],
): Map<Address, Address> {
  const values = ranges.flatMap(({ start, end }): Value[] => {
    const bytes = bytesOf(old, start, end - start);
    const first = bytes.findIndex(Boolean);
    if (first < 0 || bytes.length < WORD || bytes.length < end - start) return [];
    return [{ address: start, bytes, anchor: Math.min(first, bytes.length - WORD) }];
  });
  const moves = new Map<Address, Address>();
  for (const [role, some] of groupBy(values, ({ address }) => old.sectionAt(address)?.role)) {
    if (role !== "data" && role !== "loader") continue;
    const [before, after] = [old, fresh].map((image) => occurrences(image, role, some));
    for (const [value, places] of before) {
      const others = after.get(value) ?? [];
      const nth = places.indexOf(value.address);
      if (nth >= 0 && places.length === others.length && places.length <= MOST_COPIES)
        moves.set(value.address, others[nth]);
    }
  }
  return moves;
}
