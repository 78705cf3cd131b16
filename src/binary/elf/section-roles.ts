import type { Section, SectionRole } from "../tables.ts";
import type { ElfFile } from "./elf-file.ts";
import { type ElfSection, SectionType } from "./headers.ts";

const STUBS = /^\.(i?plt(\.|$)|glink$)/;
/** Lists of the places in code that a tracer may patch. These are no pointers of the program's. */
const PATCH_SITES = /^__(patchable_function_entries|mcount_loc)$/;
const ROOTS = /^\.((pre)?init|fini)_array(\.\d+)?$/;
const LOADER =
  /^\.(interp|note.*|(gnu\.)?hash|dyn(sym|str|amic)|gnu\.version.*|rel[ar]?\..*|eh_frame.*|gcc_except_table.*|got.+)$/;

/** Thread-local variables without an initial value take no room, so their section is not among these. */
export function mappedSections(file: ElfFile): Section[] {
  return file.sections
    .filter(
      ({ isAllocated, isThreadLocal, type }) =>
        isAllocated && !(isThreadLocal && type === SectionType.noBits),
    )
    .map((each) => ({
      address: each.address,
      size: each.size,
      alignment: each.alignment,
      role: roleOf(each),
    }));
}

export function roleOf({ name, isExecutable, isThreadLocal }: ElfSection): SectionRole {
  if (isExecutable) return STUBS.test(name) ? "stubs" : "code";
  if (isThreadLocal) return "thread-data";
  if (name === ".got") return "links";
  if (ROOTS.test(name)) return "roots";
  return LOADER.test(name) || PATCH_SITES.test(name) ? "loader" : "data";
}
