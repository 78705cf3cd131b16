// Seeded mutations of the example binaries, through the whole pipeline. OSTEON_FUZZ_CASES sets how many
// each binary gets, and OSTEON_FUZZ_FIRST the first seed.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ElfFile } from "../../src/elf/elf-file.ts";
import { InputError, Project } from "../../src/project/index.ts";
import { mutate, randomSource } from "../dwarf/fuzz.ts";
import { scratch } from "../support/programs.ts";
import { STRIPPED, WITH_DEBUG_INFO } from "./support.ts";

const CASES = Number(process.env.OSTEON_FUZZ_CASES ?? 30);
const FIRST = Number(process.env.OSTEON_FUZZ_FIRST ?? 0);
/** An error inside one function becomes a warning. These are the words of a bug, and not of bad code. */
const OUR_FAULT =
  /Cannot read|is not a function|is not iterable|BigInt|Invalid \w+( array)? length|call stack|internal|expected /i;

function regionsOf(bytes) {
  const { header, sections } = new ElfFile(bytes, "seed");
  const tables = [header.programHeaders, header.sectionHeaders].map(({ offset, entrySize, count }) => ({
    offset,
    size: entrySize * count,
  }));
  const read = sections.filter(
    ({ name, size }) => size >= 8 && !/line|loc|aranges|bss|comment|note/.test(name),
  );
  const favoured = sections.filter(({ name }) => name === ".text" || name === ".debug_info");
  return [{ offset: 0, size: 64 }, ...tables, ...read, ...Array(16).fill(favoured).flat()];
}

/** How one file ends: "analysed", "refused", or the text of a fault of ours. */
function outcomeOf(path) {
  const warnings = [];
  try {
    const project = Project.analyzeSync(path, { jobs: 1, warn: (text) => warnings.push(text) });
    for (const artifact of ["header", "decompile", "evidence"]) project.getArtifact(artifact);
    return warnings.find((text) => OUR_FAULT.test(text)) ?? "analysed";
  } catch (error) {
    return error instanceof InputError && error.message.includes(path) ? "refused" : error.stack;
  }
}

test.each([
  ["stripped", STRIPPED],
  ["with debug info", WITH_DEBUG_INFO],
])("a mutated binary, %s, gives C or an error that names it", (_, source) => {
  const original = readFileSync(source);
  const regions = regionsOf(original);
  const path = join(scratch(), "mutated");
  const faults = [];
  let analysed = 0;
  for (let seed = FIRST; seed < FIRST + CASES; seed++) {
    writeFileSync(path, mutate(original, regions, randomSource(seed)));
    const outcome = outcomeOf(path);
    if (outcome === "analysed") analysed++;
    else if (outcome !== "refused") faults.push(`seed ${seed}: ${outcome}`);
  }
  expect(faults).toEqual([]);
  expect(analysed).toBeGreaterThan(CASES / 2);
});
