// The pointers that are filled when a PE file starts, other than the slots of its imports.
import { MalformedError } from "../reader.ts";
import type { Fixup } from "../tables.ts";
import type { PeFile } from "./pe-file.ts";

const RelocationType = { padding: 0, address32: 3, address64: 10 } as const;
const BLOCK_HEADER_BYTES = 8;

/** What the loader adjusts if it moves the image. Each already holds its value for the preferred base. */
export function readBaseRelocations(file: PeFile): Fixup[] {
  const directory = file.directory("relocations");
  if (directory === undefined) return [];
  const { pointerSize: size } = file;
  const pointerType = size === 8 ? RelocationType.address64 : RelocationType.address32;
  const fixups: Fixup[] = [];
  const table = file.at(directory.rva, directory.size);
  while (table.position + BLOCK_HEADER_BYTES <= table.length) {
    const [pageRva, blockBytes] = [table.u32(), table.u32()];
    if (blockBytes === 0) break;
    if (blockBytes < BLOCK_HEADER_BYTES) throw new MalformedError("a block is smaller than its header");
    const page = file.at(pageRva);
    for (let left = (blockBytes - BLOCK_HEADER_BYTES) >>> 1; left > 0; left--) {
      const entry = table.u16();
      const [type, offset] = [entry >>> 12, entry & 0xfff];
      if (type === RelocationType.padding) continue;
      const address = file.base + pageRva + offset;
      // Sections that are aligned to less than a page may start within one.
      const place = offset + size <= page.length ? page.seek(offset) : file.readerAt(address, size);
      if (place.length < size) continue;
      const isPointer = type === pointerType;
      fixups.push({
        address,
        size: isPointer ? size : 4,
        kind: isPointer ? "pointer" : "unknown",
        target: isPointer ? { importName: undefined, address: file.followed(place.address()) } : undefined,
        symbol: undefined,
        slotFor: undefined,
      });
    }
  }
  return fixups;
}

/** Two zeros and the version, as three words. */
const PSEUDO_HEADER = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0]);
const PSEUDO_ENTRY_BYTES = 12;

/**
 * mingw lets code use an imported variable without `dllimport`. The linker points each use at the variable's
 * slot, and lists it for the start-up code to patch. No header points to that list, so it is found by its form.
 */
export function readPseudoRelocations(file: PeFile, slots: readonly Fixup[]): Fixup[] {
  const slotAt = new Map(slots.map((slot) => [slot.address, slot]));
  const data = file.at(file.sections.find(({ name }) => name === ".rdata")?.rva ?? 0);
  const haystack = Buffer.from(data.bytes.buffer, data.bytes.byteOffset, data.length);
  const fixups: Fixup[] = [];
  for (let at = haystack.indexOf(PSEUDO_HEADER); at >= 0; at = haystack.indexOf(PSEUDO_HEADER, at + 4)) {
    for (data.seek(at + PSEUDO_HEADER.length); data.position + PSEUDO_ENTRY_BYTES <= data.length; ) {
      const [slot, address, size] = [
        slotAt.get(file.base + data.u32()),
        file.base + data.u32(),
        data.u32() / 8,
      ];
      const place = file.readerAt(address, size);
      if (slot?.symbol === undefined || ![1, 2, 4, 8].includes(size) || place.length < size) break;
      const isPointer = size === file.pointerSize;
      fixups.push({
        address,
        size,
        kind: isPointer ? "pointer" : "unknown",
        target: isPointer
          ? { importName: slot.symbol.name, offset: place.address() - slot.address }
          : undefined,
        symbol: slot.symbol,
        slotFor: undefined,
      });
    }
    if (fixups.length > 0) break;
  }
  return fixups;
}
