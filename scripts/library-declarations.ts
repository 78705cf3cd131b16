import type { DebugInfo } from "../src/debug/debug-info.ts";
import { readDwarf } from "../src/debug/dwarf/read-dwarf.ts";
import { openPlatform } from "../src/platforms/registry.ts";

/** What the DWARF of a binary declares of some names, or else of its imports. */
export function declarationsIn(path: string, names?: ReadonlySet<string>): DebugInfo {
  const { image } = openPlatform(path);
  const wanted = names ?? new Set(image.dynamicSymbols.map(({ name }) => name));
  const content = image.findDebugFile([], console.error)?.content;
  if (content?.format !== "DWARF") throw new Error(`${path} has no DWARF`);
  return readDwarf(content, { image, wantsDeclarationOf: (name) => wanted.has(name), warn: console.error });
}
