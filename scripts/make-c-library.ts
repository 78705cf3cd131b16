// Remakes data/c-library.json from data/c-library.c, with gcc and our own importer. It needs x86-64 glibc.
// Usage: npx tsx scripts/make-c-library.ts [output]

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readDwarf } from "../src/debug/dwarf/read-dwarf.ts";
import { makeLibraryTable } from "../src/debug/library/table.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { present } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";

/** Each set of macros makes the headers declare other symbols. Where two declare one, the first counts. */
const VARIANTS = [[], ["-D_GNU_SOURCE"], ["-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-O2"]];
/** The copies of libm for `_Float32` and its kin, internal names, and the headers' compile-time warnings. */
const UNWANTED =
  /f(32|64|128)x?(_r|_l)?$|^f(32|64)x?[a-z]|_(alias|warn)$|^__\w+_(missing_mode|too_many_args)$/;

const source = packagePath("data", "c-library.c");
const folder = mkdtempSync(join(tmpdir(), "osteon-library-"));
const gcc = (...args: string[]) => execFileSync("gcc", ["-w", "-fno-builtin", ...args], { cwd: folder });

try {
  const objects = VARIANTS.map((flags, variant) => {
    gcc(...flags, "-fsyntax-only", "-aux-info", "declared.txt", source);
    const declared = readFileSync(join(folder, "declared.txt"), "utf8").matchAll(
      /\*\/ extern .*?(\w+) \((?!\*)/g,
    );
    const names = [...new Set([...declared].map(([, name]) => name))].filter((name) => !UNWANTED.test(name));
    const uses = `#include "${source}"\nvoid *const used_${variant}[] = { ${names.join(", ")} };\n`;
    writeFileSync(join(folder, `uses-${variant}.c`), uses);
    gcc(...flags, "-g", "-fPIC", "-c", `uses-${variant}.c`);
    return `uses-${variant}.o`;
  });
  gcc("-shared", "-nostdlib", ...objects, "-o", "uses.so");

  const { image } = openPlatform(join(folder, "uses.so"));
  const imported = new Set(image.dynamicSymbols.map(({ name }) => name));
  const info = readDwarf(present(image.findDebugFile([], console.error)?.content), {
    image,
    wantsDeclarationOf: (name) => imported.has(name),
    warn: console.error,
  });
  const text = JSON.stringify(makeLibraryTable(info));
  const formatted = execFileSync(
    packagePath("node_modules", ".bin", "biome"),
    ["format", "--stdin-file-path=table.json"],
    {
      input: text,
      cwd: packagePath(),
    },
  );
  writeFileSync(process.argv[2] ?? packagePath("data", "c-library.json"), formatted);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
