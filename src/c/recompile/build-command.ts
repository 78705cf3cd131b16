import type { ElfFile } from "../../elf/elf-file.ts";
import { isExecutable } from "./linkage.ts";
import { plainName, refusal } from "./refusal.ts";

export interface BuildNeeds {
  readonly hasExports: boolean;
  /** The compiler may call the maths library for what was one instruction. */
  readonly usesMaths: boolean;
  readonly changesRounding: boolean;
  /** The size of the widest vector that a call passes in a register. */
  readonly vectorSize: number;
}

/** The shell command that builds `out.c` into `out`. */
export function buildCommand(
  elf: ElfFile,
  { hasExports, usesMaths, changesRounding, vectorSize }: BuildNeeds,
): string {
  // Even with -frounding-math, gcc's optimiser moves arithmetic past a change of the mode.
  const level = changesRounding ? "-O0 -frounding-math" : "-O1";
  const words = [`gcc ${level} -fno-strict-aliasing -fwrapv -w out.c -o out`];
  if (vectorSize > 16) words.push(vectorSize > 32 ? "-mavx512f" : "-mavx");
  if (!isExecutable(elf)) words.push("-shared -fPIC");
  else if (hasExports) words.push("-rdynamic");
  if (elf.soname !== undefined) words.push(`-Wl,-soname,${plainName(elf, elf.soname, "library")}`);
  for (const path of elf.searchPaths) {
    if (!/^[\w./$+{}-]+$/.test(path))
      throw refusal(elf, [`the library path ${JSON.stringify(path)} cannot be written safely`]);
    words.push(`-Wl,-rpath,'${path}'${path.startsWith("/") ? ` -L'${path}'` : ""}`);
  }
  const libraries = elf.neededLibraries.filter((name) => !/^(libc\.so\.6|ld-linux.*)$/.test(name));
  // Without it, the linker drops a C library that only a weak symbol uses, and then misses its versions.
  if (libraries.length > 0 || !isExecutable(elf)) words.push("-Wl,--no-as-needed");
  for (const name of libraries) words.push(`-l:${plainName(elf, name, "library")}`);
  if (usesMaths) words.push("-lm");

  const versions = elf.versions.filter(({ library }) => library === undefined);
  if (versions.length === 0) return words.join(" ");
  // The linker takes version names only from a script.
  const script = versions.map(({ name }) => `${plainName(elf, name, "version")} {};`).join(" ");
  return `echo '${script}' | ${words.join(" ")} -Wl,--version-script=/dev/stdin`;
}
