// Which table of data/libraries/windows describes an import. A table is read only if some import needs it.
import { readdirSync } from "node:fs";
import { packagePath } from "../../support/package-path.ts";
import { type LibraryTable, readLibraryTable } from "./table.ts";

/** An API set is a name for part of one of these. */
const BEHIND_API_SETS =
  "kernel32 advapi32 ole32 ntdll user32 shlwapi shell32 psapi version bcrypt rpcrt4 oleaut32".split(" ");

/** What Microsoft's and mingw's linkers search unless they are told otherwise. */
const LINKED_BY_DEFAULT = "ucrtbase msvcrt kernel32 user32 advapi32 shell32".split(" ");

/** DLLs that have no table of their own, with those in which their functions are described. */
const OTHER_NAMES: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^(api-ms-win-crt-.*|ucrtbased?|vcruntime\d+(_1)?d?)$/, ["ucrtbase"]],
  [/^(msvcrt|msvcr\d+d?)$/, ["msvcrt", "ucrtbase"]],
  [/^((api|ext)-ms-.*|kernelbase|sechost|combase)$/, BEHIND_API_SETS],
  [/^wsock32$/, ["ws2_32", "mswsock"]],
  [/^(ntdll|ntoskrnl|hal)$/, ["ntdll", "ntoskrnl", "hal", "msvcrt"]],
  [/^sspicli$/, ["secur32"]],
  [/^imagehlp$/, ["dbghelp"]],
];

/** The tables are made for x64. These records hold its registers. */
export const X64_RECORD =
  /^_(CONTEXT|RUNTIME_FUNCTION|KNONVOLATILE_CONTEXT_POINTERS|DISPATCHER_CONTEXT|JUMP_BUFFER)$/;

/** The C++ runtime, which has no table. */
const CXX_RUNTIME = /^(msvcp\d+\w*|libstdc\+\+-6|libgcc_s_seh-1|libc\+\+)$/;

export class WindowsTables {
  private readonly tables = new Map<string, LibraryTable | undefined>();

  /** The table that has a function of a DLL, if that is a system's. An object does not say which DLL it means. */
  describing(library: string | undefined, name: string): LibraryTable | undefined {
    for (const candidate of library === undefined ? LINKED_BY_DEFAULT : candidatesFor(library)) {
      if (!this.tables.has(candidate)) this.tables.set(candidate, readLibraryTable(`windows/${candidate}`));
      const table = this.tables.get(candidate);
      if (table?.functions && Object.hasOwn(table.functions, name)) return table;
    }
    return undefined;
  }
}

/** Each is read as it is reached. The kernel's have other types under some names, and come last. */
export function* allWindowsTables(): Generator<LibraryTable | undefined> {
  const names = readdirSync(packagePath("data", "libraries", "windows")).map((file) =>
    file.replace(".json", ""),
  );
  const others = names.filter((name) => !["ordinals", "hal", "ntoskrnl"].includes(name));
  for (const name of new Set([...BEHIND_API_SETS, ...others, "ntoskrnl", "hal"]))
    yield readLibraryTable(`windows/${name}`);
}

const stemOf = (library: string): string => library.toLowerCase().replace(/\.(dll|exe|sys)$/, "");

function candidatesFor(library: string): readonly string[] {
  const stem = stemOf(library);
  const others = OTHER_NAMES.find(([pattern]) => pattern.test(stem))?.[1] ?? [];
  // The name comes from the binary, and becomes part of a path.
  return /^\w+$/.test(stem) ? [stem, ...others] : others;
}

/** Whether a DLL is the C or C++ runtime, or a part of Windows with allocators and formats of its own. */
export function isWindowsRuntime(library: string): boolean {
  const stem = stemOf(library);
  return (
    stem !== library.toLowerCase() &&
    (CXX_RUNTIME.test(stem) ||
      BEHIND_API_SETS.includes(stem) ||
      OTHER_NAMES.some(([pattern]) => pattern.test(stem)))
  );
}
