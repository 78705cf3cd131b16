// Mutated ELF files.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Binary } from "../../generated/typescript/model.ts";
import { ElfFile } from "../../src/binary/elf/elf-file.ts";
import { importSteps } from "../../src/debug/steps.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";
import { formatProblem, ModelError } from "../../src/tree/index.ts";
import { mutateBytes, pick, type Random, type Region } from "./mutators.ts";
import { type Kind, strictly } from "./trial.ts";

const DWARF = /debug_(info|abbrev|types|str|line_str|str_offsets|addr|ranges|rnglists)$/;
const UNWIND = /eh_frame|gcc_except_table/;

const sectionsOf = ({ sections }: ElfFile, names: RegExp): Region[] =>
  sections.filter(({ name }) => names.test(name));

function tablesOf(elf: ElfFile): Region[] {
  const { programHeaders, sectionHeaders } = elf.header;
  const headers = [programHeaders, sectionHeaders].map(({ offset, entrySize, count }) => ({
    offset,
    size: entrySize * count,
  }));
  const tables = sectionsOf(elf, /sym|strtab|dyn|rel[ar]?\.|hash|version|note|got|_array/);
  return [{ offset: 0, size: 64 }, ...headers, ...headers, ...tables];
}

/** Most of the importer is about types, so their sections count more. */
const dwarfOf = (elf: ElfFile): Region[] => [
  ...sectionsOf(elf, DWARF),
  ...Array.from({ length: 3 }, () => sectionsOf(elf, /debug_(info|abbrev|types)/)).flat(),
];

const codeOf = (elf: ElfFile): Region[] => (elf.architecture === "x86_64" ? sectionsOf(elf, /^\.text$/) : []);

const anythingOf = (elf: ElfFile): Region[] =>
  codeOf(elf).flatMap(() => [
    ...tablesOf(elf),
    ...dwarfOf(elf),
    ...sectionsOf(elf, UNWIND),
    ...sectionsOf(elf, /data|plt/),
  ]);

/** Mutates one region of any of the files that have some. */
export function mutatorOf(
  files: readonly { bytes: Uint8Array; regions: Region[] }[],
): (random: Random) => Buffer {
  const subjects = files
    .map(({ bytes, regions }) => ({ bytes, regions: regions.filter(({ size }) => size >= 8) }))
    .filter(({ regions }) => regions.length > 0);
  return (random) => {
    const { bytes, regions } = pick(subjects, random);
    return mutateBytes(bytes, pick(regions, random), random);
  };
}

/** A model that does not verify is our doing, however bad the file. */
const blames = (path: string) => (error: Error) =>
  !(error instanceof ModelError) && error.message.includes(path);

type Use = (
  path: string,
  bytes: Buffer,
  debugInfo: boolean,
  random: Random,
  warn: (text: string) => void,
) => void;

export const importStrictly: Use = (path, bytes, debugInfo, _, warn) => {
  const platform = strictly(() => openPlatform(path, bytes), blames(path));
  const model = new Binary();
  const steps = importSteps(platform, { debugInfo, debugDirectories: [], warn });
  // Once the headers are read, damage costs only the table that it is in.
  strictly(() => {
    for (const step of steps) step.run(model);
    for (const frame of platform.image.frames) platform.image.callSites(frame);
  });
  const [problem] = model.verify();
  if (problem) throw new Error(`the model does not verify: ${formatProblem(problem)}`);
};

export const decompileStrictly: Use = (path, bytes, debugInfo, random, warn) => {
  writeFileSync(path, bytes);
  const extra = pick(["header", "evidence", "disassemble", "xrefs", "regions"], random);
  strictly(() => {
    const project = Project.analyzeSync(path, { jobs: 1, debugInfo, warn });
    for (const artifact of ["decompile", extra]) project.getArtifact(artifact);
  }, blames(path));
};

function kind(name: string, cases: number, use: Use, regionsOf: (elf: ElfFile) => Region[]): Kind {
  const needsDebugInfo = regionsOf === dwarfOf || regionsOf === anythingOf;
  return {
    name,
    cases,
    prepare({ binaries, folder }) {
      const files = binaries.map((path) => new ElfFile(readFileSync(path), path));
      const mutate = mutatorOf(files.map((elf) => ({ bytes: elf.bytes, regions: regionsOf(elf) })));
      return (random, warn) =>
        use(join(folder, "mutated"), mutate(random), needsDebugInfo || random(4) === 0, random, warn);
    },
  };
}

export const BINARY_KINDS: readonly Kind[] = [
  kind("ELF tables", 3000, importStrictly, tablesOf),
  kind("DWARF", 3000, importStrictly, dwarfOf),
  kind("Unwind tables", 2000, importStrictly, (elf) => sectionsOf(elf, UNWIND)),
  kind("Any part, to C", 400, decompileStrictly, anythingOf),
  kind("Machine code, to C", 400, decompileStrictly, codeOf),
];
