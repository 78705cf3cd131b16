// The DWARF of some objects, joined and relocated as a linker would.
import type { DwarfContent } from "../debug-file.ts";
import { requireRoom, viewOf } from "./link.ts";
import type { DebugSection, ObjectFile } from "./object-file.ts";
import { Placement } from "./placement.ts";

/** Undefined if none of them has any. */
export function linkDwarf(objects: readonly ObjectFile[]): DwarfContent | undefined {
  const sections = objects.flatMap(({ debugSections }) => debugSections);
  if (!sections.some(({ name }) => name === "info")) return undefined;
  const offsets = new Map<unknown, number>();
  const contents = new Map<string, Map<DebugSection, Uint8Array>>();
  let placement: Placement | undefined;

  /** Reads the sections of one name, and so finds their offsets. */
  function partsOf(name: string): Map<DebugSection, Uint8Array> {
    const known = contents.get(name);
    if (known) return known;
    const parts = new Map(sections.filter((each) => each.name === name).map((each) => [each, each.bytes()]));
    let size = 0;
    for (const [part, bytes] of parts) {
      offsets.set(part, size);
      size += bytes.length;
    }
    contents.set(name, parts);
    return parts;
  }

  function section(name: string): Uint8Array {
    placement ??= new Placement(objects);
    const parts = partsOf(name);
    const joined = Buffer.concat([...parts.values()]);
    const view = viewOf(joined);
    for (const [part, bytes] of parts)
      for (const relocation of part.relocations()) {
        const { offset, symbol, addend, rule } = relocation;
        requireRoom(bytes, relocation);
        if (symbol.section && "name" in symbol.section) partsOf(symbol.section.name);
        const start = offsets.get(symbol.section);
        // What an object says of its own copy of a function does not hold for the copy that was kept.
        const address = placement.addressOf(symbol.isDefined ? symbol : placement.resolve(symbol));
        const origin = rule.origin === "block" ? (placement.threadData?.address ?? 0) : 0;
        const value = start === undefined ? (address ?? origin) - origin : start + symbol.address;
        rule.field.write(view, (offsets.get(part) ?? 0) + offset, value + addend);
      }
    return joined;
  }

  return { format: "DWARF", section, sharedFile: () => undefined };
}
