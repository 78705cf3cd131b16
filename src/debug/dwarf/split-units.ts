// Split DWARF. The binary keeps a skeleton of each unit, with its addresses. The rest lies in a `.dwo` file for
// each unit, or in one `.dwp` package for all.
import type { DwarfContent } from "../../binary/debug-file.ts";
import type { Entries } from "./entries.ts";
import { DwarfFile, type Unit } from "./units.ts";

/** Adds what can be found of the split units to `entries`, and gives those that belong to this build. */
export function readSplitUnits(
  entries: Entries,
  content: DwarfContent,
  warn: (text: string) => void,
): Unit[] {
  const missing = new Map(
    entries.units.flatMap((unit) => (unit.splitFile === "" ? [] : [[unit.splitId, unit]])),
  );
  const found: Unit[] = [];
  function add(split: DwarfContent | undefined): void {
    if (!split) return;
    const units = entries.addFile(new DwarfFile(split, entries.main.encoding, true));
    const own = units.filter((unit) => {
      const skeleton = unit.splitId === undefined ? undefined : missing.get(unit.splitId);
      if (skeleton) unit.adopt(skeleton);
      return skeleton !== undefined && missing.delete(unit.splitId);
    });
    if (own.length > 0) for (const unit of units) if (unit.skeleton || unit.signature) found.push(unit);
  }
  if (missing.size > 0) add(content.splitFiles?.packageFile());
  for (const { splitFile, directory } of missing.values())
    add(content.splitFiles?.unitFile(splitFile, directory));
  const [first, ...others] = missing.values();
  if (first) {
    const files = JSON.stringify(first.splitFile) + (others.length > 0 ? ` and ${others.length} more` : "");
    warn(
      `found no ${files} of this build, so some types are missing; --debug-dir says where split DWARF lies`,
    );
  }
  return found;
}
