// Gives the sections of some objects their addresses, and their names their definitions.
import type { Address } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import { MalformedError } from "../reader.ts";
import type { LoadedSection, ObjectFile, ObjectSymbol } from "./object-file.ts";

/** Where the first section of code goes. It fits in 32 bits, and no likely constant is near it. */
export const OBJECT_BASE = 0x0b70_0000;
export const PAGE_BYTES = 4096;
/** Beyond this, 32-bit distances would not reach. */
const MAX_LINKED_BYTES = 2 ** 30;
/** So that an address just past a section is in no other. */
const GAP_BYTES = 1;

export const alignUp = (value: number, unit: number): number => Math.ceil(value / unit) * unit;

const AREAS = ["code", "constants", "thread-data", "variables"] as const;

function areaOf({ role, isWritable }: LoadedSection): (typeof AREAS)[number] {
  return role === "code" || role === "thread-data" ? role : isWritable ? "variables" : "constants";
}

/** It depends on the sizes and flags of sections alone, so an object's debug file is placed as the object is. */
export class Placement {
  /** In address order. A section that another object's copy replaces is not among them. */
  readonly addresses = new Map<LoadedSection, Address>();
  /** Their offsets count from `OBJECT_BASE`, and they have no `fileSize` yet. */
  readonly segments: Segment[] = [];
  readonly threadData: Segment | undefined;
  private readonly definitions = new Map<string, ObjectSymbol>();

  /** Throws `MalformedError`. */
  constructor(objects: readonly ObjectFile[]) {
    const owners = new Map<string | undefined, ObjectFile>();
    for (const object of objects)
      for (const { group } of object.sections) if (!owners.has(group)) owners.set(group, object);
    const kept = objects.flatMap((object) =>
      object.sections.filter(({ group }) => group === undefined || owners.get(group) === object),
    );

    let next = OBJECT_BASE;
    for (const area of AREAS) {
      const address = alignUp(next, PAGE_BYTES);
      let alignment = 1;
      next = address;
      for (const section of kept.filter((each) => areaOf(each) === area)) {
        const unit = Math.min(Math.max(section.alignment, 1), PAGE_BYTES);
        alignment = Math.max(alignment, unit);
        next = alignUp(next, unit);
        this.addresses.set(section, next);
        next += section.size + (area === "code" || section.size === 0 ? 0 : GAP_BYTES);
      }
      if (next - OBJECT_BASE > MAX_LINKED_BYTES)
        throw new MalformedError("its sections are over the limit of 1 GiB");
      if (next === address) continue;
      this.segments.push({
        address,
        memorySize: next - address,
        offset: address - OBJECT_BASE,
        fileSize: 0,
        alignment,
        isReadable: true,
        isWritable: area === "variables" || area === "thread-data",
        isExecutable: area === "code",
      });
      if (area === "thread-data") this.threadData = this.segments.at(-1);
    }

    for (const { symbols } of objects)
      for (const symbol of symbols) {
        if (symbol.binding === "local" || this.addressOf(symbol) === undefined) continue;
        const earlier = this.definitions.get(symbol.name);
        if (!earlier || (earlier.binding === "weak" && symbol.binding !== "weak"))
          this.definitions.set(symbol.name, symbol);
      }
  }

  /** Undefined for an import, and for a symbol in a section that has no address. */
  addressOf({ section, address, isAbsolute }: ObjectSymbol): Address | undefined {
    const start = isAbsolute ? 0 : this.addresses.get(section as LoadedSection);
    return start === undefined ? undefined : start + address;
  }

  /** What a use of a symbol refers to. Members of an archive may define one name, and each then keeps its own. */
  resolve(symbol: ObjectSymbol): ObjectSymbol {
    const isSettled =
      symbol.binding === "local" || (symbol.binding !== "weak" && this.addressOf(symbol) !== undefined);
    return isSettled ? symbol : (this.definitions.get(symbol.name) ?? symbol);
  }
}
