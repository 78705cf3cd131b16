// Mutated Mach-O files.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Command, MachOFile } from "../../src/binary/macho/macho-file.ts";
import { slicesOf } from "../../src/binary/macho/universal.ts";
import { buildMachO, joinSlices, type MachOBuild } from "../support/macho.ts";
import { decompileStrictly, importStrictly, mutatorOf } from "./binary-kinds.ts";
import type { Region } from "./mutators.ts";
import type { Kind } from "./trial.ts";

const BUILDS: readonly (readonly [fixture: string, build: MachOBuild])[] = [
  ["darwin.c", { linkFlags: ["-fixup_chains"] }],
  ["darwin.c", { arch: "arm64", linkFlags: ["-no_fixup_chains", "-dylib"] }],
  ["darwin.m", { linkFlags: ["-no_fixup_chains"] }],
  ["darwin.m", { arch: "arm64", linkFlags: ["-fixup_chains", "-objc_relative_method_lists"] }],
  ["darwin.cc", { linkFlags: ["-no_function_starts"] }],
  ["darwin.cc", { arch: "arm64" }],
];

function buildAll(folder: string): string[] {
  const paths = BUILDS.map(([fixture, build]) => buildMachO(folder, fixture, build));
  return [...paths, joinSlices(paths[2], paths[3])];
}

/** The load commands, and the tables that they point to. */
function tablesOf(file: MachOFile): Region[] {
  const placeOf = ({ byteOffset, length }: Uint8Array) => ({
    offset: byteOffset - file.bytes.byteOffset,
    size: length,
  });
  const info = file.command(Command.loaderInfo);
  const symbols = file.command(Command.symbols);
  const tables = [
    ...[Command.chainedFixups, Command.exportTrie, Command.functionStarts].map((type) => file.table(type)),
    ...Array.from({ length: 5 }, () => info && file.tableIn(info)),
    symbols && file.tableIn(symbols, 16),
    ...file.commandsOf(...Object.values(Command)).filter(({ length }) => length > 24),
  ];
  return [{ offset: 0, size: 32 }, ...tables.flatMap((table) => (table ? placeOf(table.bytes) : []))];
}

const sectionsOf = ({ sections }: MachOFile, names: RegExp): Region[] =>
  sections.filter(({ name, offset }) => offset > 0 && names.test(name));

function mutator(paths: readonly string[], regionsOf: (file: MachOFile) => Region[]) {
  return mutatorOf(
    paths.map((path) => {
      const bytes = readFileSync(path);
      const regions = slicesOf(bytes, path)
        ? [{ offset: 0, size: 48 }]
        : regionsOf(new MachOFile(bytes, path));
      return { bytes, regions };
    }),
  );
}

function kind(
  name: string,
  cases: number,
  use: typeof importStrictly,
  regionsOf: (file: MachOFile) => Region[],
): Kind {
  return {
    name,
    cases,
    prepare({ folder }) {
      const mutate = mutator(buildAll(folder), regionsOf);
      return (random, warn) => use(join(folder, "mutated"), mutate(random), true, random, warn);
    },
  };
}

/** The binary is sound, and the file in its bundle is not. */
const BUNDLES: Kind = {
  name: "Mach-O dSYM",
  cases: 500,
  prepare({ folder }) {
    const binary = buildMachO(folder, "darwin.c", { flags: ["-g"] });
    execFileSync("dsymutil", [binary]);
    const debugFile = `${binary}.dSYM/Contents/Resources/DWARF/program`;
    const mutate = mutator([debugFile], (file) => [
      ...tablesOf(file),
      ...sectionsOf(file, /debug_(info|abbrev|str)/),
    ]);
    return (random, warn) => {
      writeFileSync(debugFile, mutate(random));
      importStrictly(binary, readFileSync(binary), true, random, warn);
    };
  },
};

export const MACHO_KINDS: readonly Kind[] = [
  kind("Mach-O tables", 4000, importStrictly, (file) => [
    ...tablesOf(file),
    ...sectionsOf(file, /unwind|eh_frame|except|objc|cfstring|got|_ptr|data|thread|init/),
  ]),
  BUNDLES,
  kind("Mach-O, to C", 500, decompileStrictly, (file) => [...tablesOf(file), ...sectionsOf(file, /./)]),
];
