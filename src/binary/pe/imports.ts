// What a PE file takes from other libraries, at once or on the first call.
import { readFileSync } from "node:fs";
import { packagePath } from "../../support/package-path.ts";
import { MalformedError } from "../reader.ts";
import { type Fixup, type ImageSymbol, symbolOf } from "../tables.ts";
import type { PeFile } from "./pe-file.ts";
import { nameReader } from "./symbols.ts";

export interface Imports {
  readonly libraries: string[];
  readonly symbols: ImageSymbol[];
  /** The slots of the import address tables. */
  readonly slots: Fixup[];
}

interface ImportList {
  readonly nameRva: number;
  /** What is wanted, and the slots to fill. Old linkers give only the slots, which start as a copy. */
  readonly lookupRva: number;
  readonly slotRva: number;
  /** The first delayed imports held addresses in place of offsets from the base. */
  readonly origin: number;
}

const MAX_IMPORTS = 1 << 18;

/**
 * The format does not tell variables from functions. These are the mangled forms, and the C runtime's own. MSVC ends
 * a variable's name with its qualifiers, and a function's with `Z`.
 */
const VARIABLE =
  /^(\?(?!\?_9).*[A-D]$|\?\?_[78R]|_ZT[VIST]|_ZSt4c(out|err|log)$|_ZSt3cin$|(_[aw]cmdln|_commode|_fmode|__w?initenv|_w?environ|__argc|__w?argv|_iob|__mb_cur_max|_p?w?ctype|_timezone|_daylight|_tzname|_HUGE|_w?pgmptr|_sys_errlist|_sys_nerr|_osver|_winver|_winmajor|_winminor|_adjust_fdiv)$)/;

function* importLists(file: PeFile): Generator<ImportList> {
  const direct = file.directory("imports");
  for (const table = direct && file.at(direct.rva); table && table.position + 20 <= table.length; ) {
    const [lookupRva, , , nameRva, slotRva] = Array.from({ length: 5 }, () => table.u32());
    if (nameRva === 0 || slotRva === 0) break;
    yield { nameRva, lookupRva: lookupRva || slotRva, slotRva, origin: 0 };
  }
  const delayed = file.directory("delayedImports");
  for (const table = delayed && file.at(delayed.rva); table && table.position + 32 <= table.length; ) {
    const [attributes, name, , slots, lookup] = Array.from({ length: 8 }, () => table.u32());
    if (name === 0) break;
    const origin = attributes & 1 || file.pointerSize === 8 ? 0 : file.base;
    yield { nameRva: name - origin, lookupRva: lookup - origin, slotRva: slots - origin, origin };
  }
}

let knownOrdinals: Partial<Record<string, Partial<Record<number, string>>>> | undefined;

/** Windows' sockets and automation have fixed numbers. Any other is named after its library, as in `mfc140_ordinal_23`. */
function ordinalName(library: string, ordinal: number): string {
  const stem = library.toLowerCase().replace(/\.\w+$/, "");
  knownOrdinals ??= JSON.parse(readFileSync(packagePath("data/libraries/windows/ordinals.json"), "utf8"));
  return knownOrdinals?.[stem]?.[ordinal] ?? `${stem}_ordinal_${ordinal}`;
}

/** Adds to `imports` as it reads, so that damage costs only what follows it. `variables` has names known to be such. */
export function readImports(file: PeFile, imports: Imports, variables: ReadonlySet<string>): void {
  const { pointerSize } = file;
  const byOrdinal = 1n << BigInt(8 * pointerSize - 1);
  const nameAt = nameReader(file);
  const libraries = new Set<string>();
  for (const { nameRva, lookupRva, slotRva, origin } of importLists(file)) {
    const library = nameAt(nameRva);
    if (library !== "" && libraries.size < libraries.add(library).size) imports.libraries.push(library);
    const lookup = file.at(lookupRva);
    for (let address = file.base + slotRva; !lookup.atEnd; address += pointerSize) {
      const entry = pointerSize === 8 ? lookup.exactU64() : BigInt(lookup.u32());
      if (entry === 0n) break;
      if (imports.slots.length >= MAX_IMPORTS)
        throw new MalformedError("it lists more than any program needs");
      // A name follows the two bytes of a hint.
      const name =
        entry & byOrdinal
          ? ordinalName(library, Number(entry & 0xffffn))
          : nameAt(Number(entry & 0xffff_ffffn) - origin + 2);
      if (name === "" || !file.segmentAt(address))
        throw new MalformedError("an import has no name or no slot");
      const isVariable = VARIABLE.test(name) || variables.has(name);
      const symbol = symbolOf(name, { type: isVariable ? "object" : "function", isDefined: false, library });
      imports.symbols.push(symbol);
      imports.slots.push({
        address,
        size: pointerSize,
        kind: "pointer",
        target: { importName: name, offset: 0 },
        symbol,
        slotFor: isVariable ? "address" : "call",
      });
    }
  }
}
