// How programs are built and run for each architecture. Those for AArch64 run under qemu.
import { closeSync, openSync, readSync } from "node:fs";

export type Target = "x86_64" | "aarch64";

/** The benchmarks of recompilation try this one. */
export const TARGET: Target = process.env.OSTEON_TARGET === "aarch64" ? "aarch64" : "x86_64";

const EM_AARCH64 = 183;
const MACHINE_OFFSET = 18;

/** The command for `gcc`, `clang` or one of the binutils. */
export function toolFor(target: Target, tool: string): [program: string, ...flags: string[]] {
  if (target === "x86_64") return [tool];
  return tool === "clang" ? [tool, "--target=aarch64-linux-gnu"] : [`aarch64-linux-gnu-${tool}`];
}

/** The emulator and its options, unless the program runs by itself. */
export function emulatorFor(
  program: string,
  name: string,
  libraries: string | undefined,
): string[] | undefined {
  const machine = Buffer.alloc(2);
  const file = openSync(program, "r");
  readSync(file, machine, 0, machine.length, MACHINE_OFFSET);
  closeSync(file);
  if (machine.readUInt16LE() !== EM_AARCH64) return undefined;
  // The default cipher for pointer authentication is very slow.
  const options = ["-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu", "-0", name];
  return ["qemu-aarch64-static", ...options, ...(libraries ? ["-E", `LD_LIBRARY_PATH=${libraries}`] : [])];
}
