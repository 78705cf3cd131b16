import { skipAttributes } from "./abbreviations.ts";
import { Attribute, CallSite } from "./constants.ts";
import type { Entries } from "./entries.ts";
import type { EntryId } from "./entry-table.ts";
import { readValue } from "./forms.ts";

/** The entries of the functions that LLVM's units call by name. Few binaries need this, so it is a pass of its own. */
export function directlyCalled(entries: Entries): Set<EntryId> {
  const called = new Set<EntryId>();
  for (const unit of entries.units) {
    const reader = unit.reader.seek(unit.isFromLlvm ? unit.contentStart : unit.end);
    while (reader.position < unit.end) {
      const abbreviation = unit.abbreviations[reader.uleb()];
      if (abbreviation?.tag === CallSite.tag || abbreviation?.tag === CallSite.gnuTag)
        for (const { name, form, size } of abbreviation.attributes) {
          const value = readValue(reader, form, size);
          if (name === CallSite.origin || name === Attribute.abstractOrigin)
            called.add(entries.reference(unit, form, value));
        }
      else if (abbreviation) skipAttributes(reader, abbreviation, unit);
    }
  }
  return called;
}
