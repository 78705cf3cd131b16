// Remakes data/libraries/windows from mingw-w64's headers, with mingw's gcc and our own importer.
// Usage: npx tsx scripts/make-windows-library.ts
// It needs Debian's gcc-mingw-w64-x86-64-win32, clang, llvm, and wine's DLLs for the numbers of exports.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { DebugInfo } from "../src/debug/debug-info.ts";
import { type LibraryTable, makeLibraryTable } from "../src/debug/library/table.ts";
import { NO_DEFINITION } from "../src/debug/types/shape.ts";
import { packagePath } from "../src/support/package-path.ts";
import { declarationsIn } from "./library-declarations.ts";

const SOURCE = packagePath("data", "libraries", "windows.c");
const OWN_NAMES = new Set(readFileSync(SOURCE, "utf8").match(/\w+(?=\()/g));
const MINGW = "/usr/x86_64-w64-mingw32";
const WINE = "/usr/lib/x86_64-linux-gnu/wine/x86_64-windows";
const SYSTEM = `kernel32 ntdll advapi32 user32 gdi32 shell32 shlwapi ole32 oleaut32 comctl32 comdlg32 ws2_32 mswsock wininet
  iphlpapi netapi32 crypt32 bcrypt ncrypt secur32 rpcrt4 psapi dbghelp version userenv setupapi winmm wtsapi32 msvcrt`;

/** The macros with which the headers declare the functions of some DLLs. */
const VARIANTS = [
  { flags: [], libraries: SYSTEM.split(/\s+/) },
  { flags: ["-DHTTP"], libraries: ["winhttp"] },
  { flags: ["-D_UCRT", "-D__MSVCRT_VERSION__=0xE00"], libraries: ["ucrtbase"] },
  { flags: ["-DKERNEL", `-isystem${MINGW}/include/ddk`], libraries: ["ntoskrnl", "hal"] },
];
/** Each function as the DLL has it, with no wrapper of mingw's, and with Microsoft's `long double`. */
const FLAGS =
  "-w -fno-builtin -mlong-double-64 -D_WIN32_WINNT=0x0A00 -D__CRT__NO_INLINE -D__USE_MINGW_ANSI_STDIO=0".split(
    " ",
  );
/** The exports whose numbers never change, and which Microsoft's import libraries therefore ask for by number. */
const NUMBERED = {
  ws2_32: (ordinal: number) =>
    ordinal <= 23 ||
    (ordinal >= 51 && ordinal <= 57) ||
    (ordinal >= 101 && ordinal <= 116) ||
    ordinal === 151,
  oleaut32: (ordinal: number) => ordinal <= 443,
};

const folder = mkdtempSync(join(tmpdir(), "osteon-library-"));
const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 29 });
const gcc = (...args: string[]) => run("x86_64-w64-mingw32-gcc", ...FLAGS, ...args);

function exportsOf(library: string): Set<string> {
  const archives = library === "ucrtbase" ? [library, "vcruntime140_app"] : [library];
  const symbols = run("x86_64-w64-mingw32-nm", ...archives.map((name) => `${MINGW}/lib/lib${name}.a`));
  return new Set(Array.from(symbols.matchAll(/ [ID] __imp_(\w+)$/gm), ([, name]) => name));
}

/** gcc's debug info has no names for the parameters of what is only declared, so these come from clang's tree. */
function parameterNames(flags: readonly string[]): Map<string, string[]> {
  const options = [
    "--target=x86_64-w64-windows-gnu",
    "-fsyntax-only",
    "-Xclang",
    "-ast-dump",
    "-fno-color-diagnostics",
  ];
  const names = new Map<string, string[]>();
  for (const declaration of run("clang", ...options, ...FLAGS, ...flags, SOURCE).split(/^[|`]-/m)) {
    const name = /^FunctionDecl [^'\n]* (\w+) '/.exec(declaration)?.[1];
    const parameters = Array.from(
      declaration.matchAll(/^[| ] [|`]-ParmVarDecl [^'\n]*? (?:([A-Za-z_]\w*) )?'/gm),
      ([, each = ""]) =>
        // The C runtime's are reserved names, such as `_DstBuf`.
        each.replace(/^_+([A-Z]?)/, (_, initial: string) => initial.toLowerCase()),
    );
    if (name !== undefined && !names.get(name)?.some(Boolean)) names.set(name, parameters);
  }
  return names;
}

function withParameterNames(info: DebugInfo, names: ReadonlyMap<string, string[]>): DebugInfo {
  const shapes = [...info.shapes];
  const functions = info.functions.map((symbol) => {
    if (symbol.shape === NO_DEFINITION) return symbol;
    const shape = info.shapes[symbol.shape];
    const members = shape.members.map((member, at) => ({
      ...member,
      name: names.get(symbol.name)?.[at - 1] ?? "",
    }));
    return { ...symbol, shape: shapes.push({ ...shape, members }) - 1 };
  });
  return { shapes, functions, variables: [] };
}

/** One shape to a line, so that a change shows in a diff. */
function write(library: string, { shapes, ...rest }: LibraryTable): void {
  const lines = shapes.map((shape) => JSON.stringify(shape)).join(",\n");
  writeFileSync(
    packagePath("data/libraries/windows", `${library}.json`),
    `${JSON.stringify(rest).slice(0, -1)},"shapes":[\n${lines}\n]}\n`,
  );
}

try {
  for (const { flags, libraries } of VARIANTS) {
    gcc(...flags, "-fsyntax-only", "-aux-info", "declared.txt", SOURCE);
    const listed = readFileSync(join(folder, "declared.txt"), "utf8");
    const exported = libraries.map(exportsOf);
    // mingw's import libraries lack some of what our own source declares.
    const wanted = (name: string, at: number) =>
      exported[at].has(name) || (libraries[at] === "ucrtbase" && OWN_NAMES.has(name));
    const declared = Array.from(listed.matchAll(/\*\/ extern .*?(\w+) \((?!\*)/g), ([, name]) => name);
    const names = [...new Set(declared)].filter((name) => libraries.some((_, at) => wanted(name, at)));
    // Macros such as `CreateFile` and `time` stand for other functions.
    const uses = names.map((name, index) => `#undef ${name}\nvoid *used_${index} = ${name};`);
    writeFileSync(join(folder, "uses.c"), `#include "${SOURCE}"\n${uses.join("\n")}\n`);
    gcc(...flags, "-g", "-shared", "-nostdlib", "-Wl,--noinhibit-exec", "uses.c", "-o", "uses.dll");
    const info = withParameterNames(
      declarationsIn(join(folder, "uses.dll"), new Set(names)),
      parameterNames(flags),
    );
    for (const [at, library] of libraries.entries()) {
      const functions = info.functions.filter(({ symbolName }) => wanted(symbolName, at));
      write(library, makeLibraryTable({ ...info, functions }, true));
    }
  }
  const numbered = Object.entries(NUMBERED).map(([library, isStable]) => {
    const exports = run("llvm-readobj", "--coff-exports", `${WINE}/${library}.dll`).matchAll(
      /Ordinal: (\d+)\s+Name: (\w+)\n/g,
    );
    return [
      library,
      Object.fromEntries(
        [...exports].flatMap(([, number, name]) => (isStable(Number(number)) ? [[number, name]] : [])),
      ),
    ];
  });
  writeFileSync(
    packagePath("data/libraries/windows/ordinals.json"),
    `${JSON.stringify(Object.fromEntries(numbered), null, 1)}\n`,
  );
} finally {
  rmSync(folder, { recursive: true, force: true });
}
