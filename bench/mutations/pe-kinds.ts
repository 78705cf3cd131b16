// Mutated PE files and PDBs.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PeFile } from "../../src/binary/pe/pe-file.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { mingwBuild, msvcBuild } from "../support/windows.ts";
import { decompileStrictly, importStrictly, mutatorOf } from "./binary-kinds.ts";
import type { Region } from "./mutators.ts";
import type { Kind } from "./trial.ts";

const CLASSES = { "classes.cc": readFileSync(packagePath("test/debug/fixtures/windows.cc"), "utf8") };
const WITHOUT_RUNTIME = { flags: ["-fno-rtti"], linkerFlags: ["/force:unresolved"] };
const LIBRARY = {
  "library.c":
    "__declspec(dllexport) int count, *place = &count; __declspec(dllexport) int next(void) { return count++; }",
};
const IMPORTER = {
  "importer.c": `__declspec(dllimport) int early(int), late(int);
    void *__delayLoadHelper2(void *list, void **slot) { return *slot; }
    int start(void) { __try { return early(1); } __except (1) { return late(2); } }`,
  "first.def": "LIBRARY first.dll\nEXPORTS\n early @9 NONAME\n __C_specific_handler\n",
  "second.def": "LIBRARY second.dll\nEXPORTS\n late\n",
};

const buildAll = (folder: string): string[] => [
  mingwBuild(folder, LIBRARY, "library.dll", ["-shared", "-O2", "-Wl,--strip-debug"]),
  msvcBuild(folder, CLASSES, "classes.exe", { ...WITHOUT_RUNTIME, machine: "i686" }),
  ...(["x86_64", "aarch64"] as const).map((machine) =>
    msvcBuild(folder, IMPORTER, `${machine}.exe`, { machine, linkerFlags: ["/delayload:second.dll"] }),
  ),
];

/** The headers, each table that they point to, the symbols, and what holds the names and the unwind codes. */
function tablesOf(file: PeFile): Region[] {
  const { optionalOffset, sectionOffset, sectionCount, symbolOffset, symbolCount, directories } = file.header;
  const headers = {
    offset: optionalOffset - 24,
    size: sectionOffset + 40 * sectionCount - optionalOffset + 24,
  };
  const tables = directories.map(({ rva, size }) => {
    const { byteOffset, length } = file.at(rva, size).bytes;
    return { offset: byteOffset - file.bytes.byteOffset, size: length };
  });
  return [
    headers,
    headers,
    ...tables,
    { offset: symbolOffset, size: 18 * symbolCount },
    ...sectionsOf(file, /data/),
  ];
}

const sectionsOf = (file: PeFile, names: RegExp): Region[] =>
  file.segments.flatMap(({ section, offset, fileSize: size }) =>
    section && names.test(section.name) ? { offset, size } : [],
  );

function kind(
  name: string,
  cases: number,
  use: typeof importStrictly,
  regionsOf: (file: PeFile) => Region[],
): Kind {
  return {
    name,
    cases,
    prepare({ folder }) {
      const files = buildAll(folder).map((path) => new PeFile(readFileSync(path), path));
      const mutate = mutatorOf(files.map((file) => ({ bytes: file.bytes, regions: regionsOf(file) })));
      return (random, warn) => use(join(folder, "mutated"), mutate(random), true, random, warn);
    },
  };
}

const BLOCK_BYTES = 4096;

/** The binary is sound, and its PDB is not. */
const PDBS: Kind = {
  name: "PDB",
  cases: 5000,
  prepare({ folder }) {
    const binary = msvcBuild(folder, CLASSES, "classes.exe", WITHOUT_RUNTIME);
    const path = join(folder, "classes.pdb");
    const [program, bytes] = [readFileSync(binary), readFileSync(path)];
    // Each stream starts a block, and zeros fill the rest.
    const regions = Array.from({ length: bytes.length / BLOCK_BYTES }, (_, block) => ({
      offset: block * BLOCK_BYTES,
      size:
        bytes
          .subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES)
          .findLastIndex((byte) => byte % 0xff !== 0) + 1,
    }));
    const mutate = mutatorOf([{ bytes, regions }]);
    return (random, warn) => {
      writeFileSync(path, mutate(random));
      importStrictly(binary, program, true, random, warn);
    };
  },
};

export const PE_KINDS: readonly Kind[] = [
  kind("PE tables", 4700, importStrictly, tablesOf),
  kind("PE, to C", 300, decompileStrictly, (file) => [...tablesOf(file), ...sectionsOf(file, /./)]),
  PDBS,
];
