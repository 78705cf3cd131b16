import { DEBUG_ABIS } from "../../abi/debug-abi.ts";
import type { DwarfContent } from "../../binary/debug-file.ts";
import { type DebugInfo, type DebugRequest, settleDebugInfo } from "../debug-info.ts";
import { Tag } from "./constants.ts";
import { Entries } from "./entries.ts";
import { readSplitUnits } from "./split-units.ts";
import { SymbolReader } from "./symbols.ts";
import { definesType, TypeReader } from "./types/type-reader.ts";
import { DwarfFile, type Unit } from "./units.ts";

/** Throws `MalformedError` if the debug info is damaged. */
export function readDwarf(
  content: DwarfContent,
  { image: binary, wantsDeclarationOf, warn }: DebugRequest,
): DebugInfo {
  const sharedFile = content.sharedFile();
  const main = new DwarfFile(content, binary.encoding);
  const entries = new Entries(main, sharedFile && new DwarfFile(sharedFile, binary.encoding));
  const splitUnits = readSplitUnits(entries, content, warn);
  const types = new TypeReader(entries);
  const abi = DEBUG_ABIS[binary.architecture];
  const symbols = new SymbolReader(entries, types, abi, wantsDeclarationOf);

  // A shared file also holds other binaries' units, so only those that this one imports count.
  const units = new Set<Unit>([...entries.units.filter(({ file }) => file === main), ...splitUnits]);
  for (const unit of units)
    for (let id = unit.firstEntry; id < unit.endEntry; id++) {
      const { tag, mayBeStatic } = entries.abbreviation(id);
      if (tag === Tag.subprogram || (tag === Tag.variable && mayBeStatic)) symbols.include(entries.read(id));
      else if (definesType(tag)) types.useOf(id);
      else if (tag === Tag.importedUnit) {
        const { origin } = entries.read(id);
        if (origin >= 0) units.add(entries.unit(origin));
      }
    }

  symbols.finish();

  return settleDebugInfo(types.finish(), symbols.functions, symbols.variables, {
    pointerSize: binary.pointerSize,
    lowersClasses: abi?.lowersClasses ?? false,
    hasResultRegister: abi?.hasResultRegister,
  });
}
