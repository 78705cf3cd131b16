import type { AddressRange } from "../../support/address.ts";
import type { Segment } from "../memory.ts";
import type { Section, SectionRole } from "../tables.ts";
import { type MachOFile, type MachOSection, SectionType } from "./macho-file.ts";

const ROLES: Readonly<Record<number, SectionRole | undefined>> = {
  [SectionType.pointers]: "links",
  [SectionType.lazyPointers]: "links",
  [SectionType.threadPointers]: "links",
  [SectionType.stubs]: "stubs",
  [SectionType.constructors]: "roots",
  [SectionType.destructors]: "roots",
  [SectionType.constructorOffsets]: "roots",
  [SectionType.threadData]: "thread-data",
  [SectionType.threadZeros]: "thread-data",
  [SectionType.threadVariables]: "loader",
};
/** The runtime may replace a selector by an equal string, and changes nothing else that code can tell. */
const LINKS = /^__(got|auth_got|objc_(sel|class|super|proto)refs)$/;
const LOADER = /^__(stub_helper|unwind_info|eh_frame|gcc_except_tab)$/;
/**
 * Constants that lay among the variables before there was `__DATA_CONST`. The runtime moves an instance variable if a
 * superclass has grown, but its offset as compiled means the same field.
 */
const CONSTANT = /^__(const|cfstring|objc_ivar)$/;

export function roleOf({ name, type, isCode }: MachOSection): SectionRole {
  if (LOADER.test(name)) return "loader";
  return ROLES[type] ?? (isCode ? "code" : LINKS.test(name) ? "links" : "data");
}

/** Those that lie in the segment that lists them. */
function mapped(file: MachOFile): MachOSection[] {
  return file.sections.filter(({ address, size, segment }) => {
    const holder = file.segmentAt(address);
    return holder?.address === segment.address && address + size <= holder.address + holder.memorySize;
  });
}

export function mappedSections(file: MachOFile): Section[] {
  return mapped(file).map((each) => ({
    address: each.address,
    size: each.size,
    alignment: each.alignment,
    role: roleOf(each),
    holdsStrings: each.type === SectionType.strings,
  }));
}

export function sealedRanges(file: MachOFile): AddressRange[] {
  return mapped(file)
    .filter(({ name, segment }) => segment.isSealed || CONSTANT.test(name))
    .map(({ address, size }) => ({ start: address, end: address + size }));
}

/** The initial values of thread-local variables, and then those that start as zero. */
export function threadDataOf(file: MachOFile): Segment | undefined {
  const parts = mapped(file).filter((section) => roleOf(section) === "thread-data");
  const [first, last] = [parts.at(0), parts.at(-1)];
  if (!first || !last || last.address < first.address) return undefined;
  return {
    ...first.segment,
    address: first.address,
    memorySize: last.address + last.size - first.address,
    offset: first.offset,
    fileSize: first.type === SectionType.threadData ? file.bytesAt(first.address, first.size).length : 0,
    alignment: Math.max(first.alignment, last.alignment),
  };
}
