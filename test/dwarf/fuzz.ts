// Seeded mutations of ELF files. OSTEON_FUZZ_CASES sets how many each file gets.
import { readFileSync } from "node:fs";
import { ElfFile } from "../../src/elf/elf-file.ts";
import { InputError } from "../../src/support/errors.ts";
import { importFile } from "./support.ts";

const EDGE_VALUES = [0, 1, 0x7f, 0x80, 0xff, 0x7fff, 0xffff, 0x7fffffff, 0x80000000, 0xfffffff0, 0xffffffff];

export function randomSource(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
}

/** The parts of a file that are parsed. Types are listed twice over, as most of the code is about them. */
function parsedRegions(bytes) {
  const { header, sections } = new ElfFile(bytes, "seed");
  const tables = [header.programHeaders, header.sectionHeaders].map(({ offset, entrySize, count }) => ({
    offset,
    size: entrySize * count,
  }));
  const parsed = sections.filter(
    ({ name, isExecutable }) => !isExecutable && !/line|loc|aranges|bss|comment/.test(name),
  );
  const types = sections.filter(({ name }) => /debug_(info|abbrev|types)/.test(name));
  return [{ offset: 0, size: 64 }, ...tables, ...parsed, ...types, ...types, ...types].filter(
    ({ size }) => size >= 8,
  );
}

export function mutate(original, regions, random) {
  const bytes = Buffer.from(original);
  const { offset, size } = regions[random(regions.length)];
  const place = () => offset + random(size - 7);
  for (let count = 1 + random(4); count > 0; count--) {
    const kind = random(8);
    if (kind < 2) bytes[place()] ^= 1 << random(8);
    else if (kind < 4) bytes[place()] = random(256);
    else if (kind === 4) bytes.writeUInt32LE(EDGE_VALUES[random(EDGE_VALUES.length)], place());
    else if (kind === 5) bytes.writeUInt16LE(random(Math.min(size, 0x10000)), place());
    else if (kind === 6) bytes.copy(bytes, place(), ...((from) => [from, from + 1 + random(8)])(place()));
    else if (random(8) === 0) return bytes.subarray(0, place());
  }
  return bytes;
}

/** Counts how the cases end. Anything but a model that verifies, or an `InputError`, throws with its seed. */
export function fuzz(path, defaultCases) {
  const original = readFileSync(path);
  const regions = parsedRegions(original);
  const outcomes = { clean: 0, warned: 0, refused: 0 };
  for (let seed = 0; seed < Number(process.env.OSTEON_FUZZ_CASES ?? defaultCases); seed++) {
    try {
      const { elf, warnings } = importFile(path, { bytes: mutate(original, regions, randomSource(seed)) });
      for (const frame of elf.frames) elf.callSites(frame);
      outcomes[warnings.length > 0 ? "warned" : "clean"]++;
    } catch (cause) {
      if (!(cause instanceof InputError && cause.message.includes(path)))
        throw new Error(`case ${seed}: ${cause.message}`, { cause });
      outcomes.refused++;
    }
  }
  return outcomes;
}
