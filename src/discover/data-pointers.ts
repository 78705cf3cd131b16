import type { Image } from "../binary/image.ts";
import type { SectionRole } from "../binary/tables.ts";
import type { Address } from "../support/address.ts";

const HOLDS_POINTERS: readonly SectionRole[] = ["data", "thread-data", "links", "roots"];

/**
 * Visits the pointers into the binary that its data holds. In a file at a fixed address no relocation marks
 * them, so every aligned word that could be one counts.
 */
export function forEachPointer(image: Image, visit: (pointer: Address, place: Address) => void): void {
  for (const { slotFor, address } of image.fixups) {
    const pointer = slotFor === "call" ? undefined : image.pointerAt(address);
    if (pointer !== undefined && (slotFor || image.sectionAt(address)?.role !== "loader"))
      visit(pointer, address);
  }
  if (image.isPositionIndependent || image.absoluteAddresses) return;
  const { pointerSize } = image;
  const numbers = image.go?.extent ?? { start: 0, end: 0 };
  const areas =
    image.sections.length > 0
      ? image.sections.filter(({ role }) => HOLDS_POINTERS.includes(role))
      : image.segments
          .filter((each) => !each.isExecutable || image.format === "Raw")
          .map(({ address, fileSize }) => ({ address, size: fileSize }));
  for (const { address, size } of areas) {
    const start = Math.ceil(address / pointerSize) * pointerSize;
    const words = image.readerAt(start, Math.max(0, address + size - start));
    for (let offset = 0; offset + pointerSize <= words.length; offset += pointerSize) {
      const word = words.address();
      const place = start + offset;
      if ((place < numbers.start || place >= numbers.end) && image.segmentAt(word) !== undefined)
        visit(word, place);
    }
  }
}
