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

/** Mutates any of the binaries that have such regions. */
function mutator(
  binaries: readonly string[],
  regionsOf: (elf: ElfFile) => Region[],
): (random: Random) => Buffer {
  const subjects = binaries
    .map((path) => new ElfFile(readFileSync(path), path))
    .map((elf) => ({ bytes: elf.bytes, regions: regionsOf(elf).filter(({ size }) => size >= 8) }))
    .filter(({ regions }) => regions.length > 0);
  return (random) => {
    const { bytes, regions } = pick(subjects, random);
    return mutateBytes(bytes, pick(regions, random), random);
  };
}

/** A model that does not verify is our doing, however bad the file. */
const blames = (path: string) => (error: Error) =>
  !(error instanceof ModelError) && error.message.includes(path);

function imported(name: string, cases: number, regionsOf: (elf: ElfFile) => Region[]): Kind {
  return {
    name,
    cases,
    prepare({ binaries, folder }) {
      const path = join(folder, "mutated");
      const mutate = mutator(binaries, regionsOf);
      return (random, warn) => {
        const platform = strictly(() => openPlatform(path, mutate(random)), blames(path));
        const model = new Binary();
        const steps = importSteps(platform, {
          debugInfo: regionsOf === dwarfOf || random(4) === 0,
          debugDirectories: [],
          warn,
        });
        // Once the headers are read, damage costs only the table that it is in.
        strictly(() => {
          for (const step of steps) step.run(model);
          for (const frame of platform.image.frames) platform.image.callSites(frame);
        });
        const [problem] = model.verify();
        if (problem) throw new Error(`the model does not verify: ${formatProblem(problem)}`);
      };
    },
  };
}

function decompiled(name: string, cases: number, regionsOf: (elf: ElfFile) => Region[]): Kind {
  return {
    name,
    cases,
    prepare({ binaries, folder }) {
      const path = join(folder, "mutated");
      const mutate = mutator(binaries, regionsOf);
      return (random, warn) => {
        writeFileSync(path, mutate(random));
        const debugInfo = regionsOf !== codeOf || random(4) === 0;
        const extra = pick(["header", "evidence", "disassemble", "xrefs", "regions"], random);
        strictly(() => {
          const project = Project.analyzeSync(path, { jobs: 1, debugInfo, warn });
          for (const artifact of ["decompile", extra]) project.getArtifact(artifact);
        }, blames(path));
      };
    },
  };
}

export const BINARY_KINDS: readonly Kind[] = [
  imported("ELF tables", 3000, tablesOf),
  imported("DWARF", 3000, dwarfOf),
  imported("Unwind tables", 2000, (elf) => sectionsOf(elf, UNWIND)),
  decompiled("Any part, to C", 400, anythingOf),
  decompiled("Machine code, to C", 400, codeOf),
];
