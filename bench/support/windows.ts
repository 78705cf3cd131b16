// Builds programs for Windows on Linux.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

type Sources = Readonly<Record<string, string>>;

const DLLTOOL_MACHINES = { x86_64: "i386:x86-64", aarch64: "arm64", i686: "i386" };

export interface MsvcBuild {
  readonly machine?: keyof typeof DLLTOOL_MACHINES;
  readonly flags?: readonly string[];
  readonly linkerFlags?: readonly string[];
}

function runnerIn(cwd: string, files: Sources): (program: string, ...args: string[]) => void {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  return (program, ...args) => execFileSync(program, args, { cwd, stdio: "pipe" });
}

export function mingwBuild(
  folder: string,
  files: Sources,
  output: string,
  flags: readonly string[] = [],
): string {
  runnerIn(folder, files)("x86_64-w64-mingw32-gcc", ...Object.keys(files), "-o", output, ...flags);
  return join(folder, output);
}

/** As MSVC would, with clang and no runtime. It starts at `start`, imports what its `.def` files list, and has a PDB. */
export function msvcBuild(folder: string, files: Sources, output: string, build: MsvcBuild = {}): string {
  const { machine = "x86_64", flags = [], linkerFlags = [] } = build;
  const run = runnerIn(folder, files);
  const inputs = Object.keys(files).map((name) => {
    const input = `${name}.${name.endsWith(".def") ? "lib" : "obj"}`;
    if (name.endsWith(".def")) run("llvm-dlltool", "-m", DLLTOOL_MACHINES[machine], "-d", name, "-l", input);
    else
      run(
        "clang",
        `--target=${machine}-pc-windows-msvc`,
        "-w",
        "-g",
        "-gcodeview",
        "-c",
        name,
        "-o",
        input,
        ...flags,
      );
    return input;
  });
  const entry = output.endsWith(".dll") ? ["/dll", "/noentry"] : ["/entry:start", "/subsystem:console"];
  run("lld-link", "/debug", "/nodefaultlib", `/out:${output}`, ...entry, ...linkerFlags, ...inputs);
  return join(folder, output);
}
