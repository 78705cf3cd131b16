import type { ElfFile } from "../binary/elf/elf-file.ts";
import type { Address } from "../support/address.ts";

/** Sections for the loader and the unwinder, as opposed to the program's own data. */
const TOOL_SECTION = /^\.(eh_frame|gcc_except|dyn|rel[ar]?\.|gnu\.|hash|note|interp|got\.plt)/;

/**
 * Visits the pointers into the binary that its data holds. In a file at a fixed address no relocation marks
 * them, so every aligned word that could be one counts.
 */
export function forEachPointer(elf: ElfFile, visit: (pointer: Address, place: Address) => void): void {
  for (const { kind, address } of elf.relocations) {
    const pointer = kind === "plt" ? undefined : elf.pointerAt(address);
    if (pointer !== undefined) visit(pointer, address);
  }
  if (elf.isPositionIndependent) return;
  const { pointerSize } = elf;
  const areas =
    elf.sections.length > 0
      ? elf.sections.filter((each) => each.isAllocated && !each.isExecutable && !TOOL_SECTION.test(each.name))
      : elf.segments
          .filter((each) => !each.isExecutable)
          .map(({ address, fileSize }) => ({ address, size: fileSize }));
  for (const { address, size } of areas) {
    const start = Math.ceil(address / pointerSize) * pointerSize;
    const words = elf.readerAt(start, Math.max(0, address + size - start));
    for (let offset = 0; offset + pointerSize <= words.length; offset += pointerSize) {
      const word = words.address();
      if (elf.segmentAt(word) !== undefined) visit(word, start + offset);
    }
  }
}
