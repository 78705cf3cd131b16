// Links objects in memory, so that their code reads as a program's does.
import type { Address } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import { MalformedError } from "../reader.ts";
import type { Fixup, RelocatedPlace, Section } from "../tables.ts";
import { Linkage, pageOf } from "./linkage.ts";
import type { LoadedSection, ObjectFile, ObjectTarget, Relocation } from "./object-file.ts";
import { alignUp, OBJECT_BASE, PAGE_BYTES, Placement } from "./placement.ts";
import type { RelocationRule } from "./relocation-rules.ts";

/** On AArch64 the thread pointer points to a record of this size, which the data follows. */
const THREAD_RECORD_BYTES = 16;
const INT3 = 0xcc;

export const viewOf = (bytes: Uint8Array): DataView =>
  new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

interface Input {
  readonly section: LoadedSection;
  readonly address: Address;
  readonly bytes: Uint8Array;
  readonly relocations: readonly Relocation[];
}

export class Link {
  readonly placement: Placement;
  readonly linkage: Linkage;
  /** What the offsets of the segments refer to. */
  readonly memory: Uint8Array;
  /** All of these are in address order. */
  readonly segments: readonly Segment[];
  readonly sections: readonly Section[];
  readonly fixups: Fixup[];
  readonly places: RelocatedPlace[] = [];
  /** The addresses that instructions hold as plain numbers. */
  readonly absoluteAddresses = new Set<Address>();

  /** Throws `MalformedError`. */
  constructor(
    objects: readonly ObjectFile[],
    private readonly target: ObjectTarget,
  ) {
    const placement = new Placement(objects);
    const inputs = Array.from(placement.addresses, ([section, address]): Input => {
      return { section, address, bytes: section.bytes(), relocations: section.relocations() };
    });
    const linkage = new Linkage(
      placement,
      objects.flatMap(({ symbols }) => symbols),
      inputs.flatMap(({ relocations }) => relocations),
    );
    this.placement = placement;
    this.linkage = linkage;

    const start = linkage.slotsStart;
    const last = inputs.findLast(({ bytes }) => bytes.length > 0);
    const end = last ? last.address + last.bytes.length : OBJECT_BASE;
    this.memory = new Uint8Array(end - start);
    const own = placement.segments.map((segment) => {
      const fileSize = Math.max(0, Math.min(segment.memorySize, end - segment.address));
      return { ...segment, fileSize, offset: fileSize > 0 ? segment.address - start : 0 };
    });
    const { areas } = linkage;
    this.segments = [...(target.format === "PE" ? [headersAt(linkage.imageBase)] : []), ...areas, ...own];
    // All code is one section, however many the compiler made.
    const code = own.filter(({ isExecutable }) => isExecutable);
    this.sections = [
      ...areas,
      ...code.map((each): Section => ({ ...each, size: each.memorySize, role: "code" })),
      ...inputs.flatMap(({ address, section: { size, alignment, role, holdsStrings } }) =>
        role === "code" || size === 0 ? [] : { address, size, alignment, role, holdsStrings },
      ),
    ];

    const view = viewOf(this.memory);
    linkage.writeStubs(view, target.architecture);
    if (target.architecture === "x86_64")
      for (const { offset, fileSize } of code) this.memory.fill(INT3, offset, offset + fileSize);
    this.fixups = linkage.fixups;
    for (const input of inputs) {
      if (input.bytes.length > 0) this.memory.set(input.bytes, input.address - start);
      for (const relocation of input.relocations.toSorted((a, b) => a.offset - b.offset))
        this.apply(view, input, relocation);
    }
  }

  private apply(view: DataView, { section, address, bytes }: Input, relocation: Relocation): void {
    const { linkage } = this;
    const { offset, addend } = relocation;
    const { subject, origin, field } = relocation.rule;
    requireRoom(bytes, relocation);
    const place = address + offset;
    const value = linkage.subjectOf(relocation);
    const rounded = origin === "page" ? pageOf(value) : value;
    field.write(view, place - linkage.slotsStart, rounded - this.originOf(origin, place));

    const symbol = linkage.resolve(relocation.symbol);
    this.places.push({
      address: place,
      size: field.size,
      name: symbol.type === "section" ? "" : symbol.name,
    });
    if (origin !== "zero" || subject === "size" || symbol.isAbsolute || value < linkage.imageBase) return;
    if (section.role === "code") {
      if (this.target.architecture === "x86_64") this.absoluteAddresses.add(value);
    } else if (field.size === 8 && !symbol.marks && !symbol.slotOf)
      this.fixups.push(linkage.pointerTo(symbol, addend, place));
  }

  private originOf(origin: RelocationRule["origin"], place: Address): Address {
    const { address = 0, memorySize = 0, alignment = 1 } = this.placement.threadData ?? {};
    switch (origin) {
      case "zero":
        return 0;
      case "place":
        return place;
      case "page":
        return pageOf(place);
      case "links":
        return this.linkage.slotsStart;
      case "image":
        return this.linkage.imageBase;
      case "block":
        return address;
      case "thread-pointer":
        return this.target.architecture === "x86_64"
          ? alignUp(address + memorySize, alignment)
          : address - Math.max(THREAD_RECORD_BYTES, alignment);
    }
  }
}

export function requireRoom(bytes: Uint8Array, { offset, rule }: Relocation): void {
  if (offset + rule.field.size > bytes.length)
    throw new MalformedError("a relocation lies outside its section");
}

/** Code reaches tables from `__ImageBase`, where a program has its headers. */
function headersAt(address: Address): Segment {
  return {
    address,
    memorySize: PAGE_BYTES,
    offset: 0,
    fileSize: 0,
    alignment: PAGE_BYTES,
    isReadable: true,
    isWritable: true,
    isExecutable: false,
  };
}
