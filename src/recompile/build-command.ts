import type { Image } from "../binary/image.ts";
import { present } from "../support/errors.ts";
import { isExecutable } from "./linkage.ts";
import { plainName, refusal } from "./refusal.ts";
import { targetOf } from "./targets.ts";

export interface BuildNeeds {
  readonly hasExports: boolean;
  /** Whether it starts at `wmain`. */
  readonly isWide: boolean;
  /** The compiler may call the maths library for what was one instruction. */
  readonly usesMaths: boolean;
  /** Whether it has an atomic operation on 16 bytes. */
  readonly swapsPairs: boolean;
  /** The size of the widest vector that a call passes in a register. */
  readonly vectorSize: number;
}

/**
 * Each call of a library function stays one, a square root stays an instruction, and floats are not folded where the
 * rounding mode or the sign of a NaN would show it.
 */
const AS_WRITTEN = "-fno-builtin -fno-math-errno -frounding-math -fsignaling-nans";

/** The shell command that builds `out.c` into `out`. */
export function buildCommand(
  image: Image,
  { hasExports, isWide, usesMaths, swapsPairs, vectorSize }: BuildNeeds,
): string {
  const { searchPaths, versions, stackBytes } = present(image.relinking);
  const { compiler, pairFlags } = targetOf(image);
  const words = [`${compiler} -O1 -fno-strict-aliasing -fwrapv ${AS_WRITTEN} -w out.c -o out`];
  if (vectorSize > 16) words.push(vectorSize > 32 ? "-mavx512f" : "-mavx", "-mno-vzeroupper");
  if (swapsPairs) words.push(...pairFlags);
  if (image.format === "PE")
    return [...words, ...(isWide ? ["-municode"] : []), `-Wl,--stack,${stackBytes}`].join(" ");
  if (!isExecutable(image)) words.push("-shared -fPIC");
  else if (hasExports) words.push("-rdynamic");
  if (image.libraryName !== undefined)
    words.push(`-Wl,-soname,${plainName(image, image.libraryName, "library")}`);
  for (const path of searchPaths) {
    if (!/^[\w./$+{}-]+$/.test(path))
      throw refusal(image, [`the library path ${JSON.stringify(path)} cannot be written safely`]);
    words.push(`-Wl,-rpath,'${path}'${path.startsWith("/") ? ` -L'${path}'` : ""}`);
  }
  const libraries = image.neededLibraries.filter((name) => !/^(libc\.so\.6|ld-linux.*)$/.test(name));
  // Without it, the linker drops a C library that only a weak symbol uses, and then misses its versions.
  if (libraries.length > 0 || (!isExecutable(image) && image.neededLibraries.includes("libc.so.6")))
    words.push("-Wl,--no-as-needed");
  for (const name of libraries) words.push(`-l:${plainName(image, name, "library")}`);
  if (usesMaths) words.push("-lm");

  if (versions.length === 0) return words.join(" ");
  // The linker takes version names only from a script.
  const script = versions.map((name) => `${plainName(image, name, "version")} {};`).join(" ");
  return `echo '${script}' | ${words.join(" ")} -Wl,--version-script=/dev/stdin`;
}
