// How programs are built and run for each platform. Those for AArch64 run under qemu, and those for Windows under wine.
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, openSync, readSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TARGETS = ["x86_64", "aarch64", "windows"] as const;
export type Target = (typeof TARGETS)[number];

/** The benchmarks of recompilation try this one. */
export const TARGET: Target = TARGETS.find((target) => target === process.env.OSTEON_TARGET) ?? "x86_64";

const MINGW_LIBRARIES = "/usr/lib/gcc/x86_64-w64-mingw32/12-win32";
const EM_AARCH64 = 183;
const MACHINE_OFFSET = 18;

/** The command for `gcc`, `clang` or one of the binutils. */
export function toolFor(target: Target, tool: string): [program: string, ...flags: string[]] {
  if (target === "x86_64") return [tool];
  if (target === "windows")
    return tool === "clang"
      ? [tool, "--target=x86_64-w64-windows-gnu", `-L${MINGW_LIBRARIES}`]
      : [`x86_64-w64-mingw32-${tool}`];
  return tool === "clang" ? [tool, "--target=aarch64-linux-gnu"] : [`aarch64-linux-gnu-${tool}`];
}

/** What a program's file is called. */
export const programName = (target: Target, stem: string): string =>
  target === "windows" ? `${stem}.exe` : stem;

let wineCommand: string[] | undefined;

/** Wine takes a quarter of a minute to make its folder, and a second to start its server, so both are kept for a while. */
function wine(libraries: string | undefined): string[] {
  if (wineCommand === undefined) {
    const folder = join(tmpdir(), "osteon-wine");
    mkdirSync(folder, { recursive: true });
    wineCommand = [
      "env",
      `WINEPREFIX=${folder}`,
      "WINEDEBUG=-all",
      "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=",
    ];
    const [env, ...settings] = wineCommand;
    spawnSync(env, [...settings, "wineserver", "--persistent=30"], { stdio: "ignore" });
    spawnSync(env, [...settings, "wine", "cmd", "/c", "exit"], { stdio: "ignore" });
  }
  return [...wineCommand, ...(libraries ? [`WINEPATH=${libraries}`] : []), "wine"];
}

/** The emulator and its options, unless the program runs by itself. */
export function emulatorFor(
  program: string,
  name: string,
  libraries: string | undefined,
): string[] | undefined {
  if (program.endsWith(".exe")) return wine(libraries);
  const machine = Buffer.alloc(2);
  const file = openSync(program, "r");
  readSync(file, machine, 0, machine.length, MACHINE_OFFSET);
  closeSync(file);
  if (machine.readUInt16LE() !== EM_AARCH64) return undefined;
  // The default cipher for pointer authentication is very slow.
  const options = ["-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu", "-0", name];
  return ["qemu-aarch64-static", ...options, ...(libraries ? ["-E", `LD_LIBRARY_PATH=${libraries}`] : [])];
}
