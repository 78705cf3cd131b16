// One small file, compiled in each way that changes an object's relocations.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";

const OBJECT_SOURCE = packagePath("test/binary/fixtures/object.c");

export const OBJECT_COMPILERS = {
  gcc: "gcc",
  "gcc-fixed": "gcc -fno-pic -fcommon",
  "gcc-shared": "gcc -fPIC -fno-plt -ffunction-sections -fdata-sections -gz",
  aarch64: "aarch64-linux-gnu-gcc",
  "aarch64-fixed": "aarch64-linux-gnu-gcc -fno-pic",
  "aarch64-shared": "aarch64-linux-gnu-gcc -fPIC",
  mingw: "x86_64-w64-mingw32-gcc -Wa,-mbig-obj",
  msvc: "clang --target=x86_64-pc-windows-msvc -gdwarf -ffunction-sections",
  "msvc-arm64": "clang --target=aarch64-pc-windows-msvc -gdwarf",
};

export function buildObject(folder: string, way: keyof typeof OBJECT_COMPILERS): string {
  const [compiler, ...flags] = OBJECT_COMPILERS[way].split(" ");
  const path = join(folder, `${way}.o`);
  execFileSync(compiler, ["-O2", "-g", ...flags, "-c", OBJECT_SOURCE, "-o", path]);
  return path;
}
