import { join } from "node:path";
import { run, scratch } from "./programs.ts";

const MINGW = "x86_64-w64-mingw32-gcc";

/** Builds with mingw's gcc, in a new folder that holds `files`. */
export function buildWithMingw(files, output, ...flags) {
  const cwd = scratch(files);
  run(MINGW, [...Object.keys(files), "-o", output, ...flags], { cwd });
  return join(cwd, output);
}

/** Builds as MSVC would, with clang and no runtime, and leaves a PDB beside the result. */
export function buildForMsvc(files, output, { machine = "x86_64", flags = [], linkerFlags = [] } = {}) {
  const cwd = scratch(files);
  const inputs = Object.keys(files).map((name) => {
    if (name.endsWith(".def")) {
      const kind = { x86_64: "i386:x86-64", aarch64: "arm64", i686: "i386" }[machine];
      run("llvm-dlltool-14", ["-m", kind, "-d", name, "-l", `${name}.lib`], { cwd });
      return `${name}.lib`;
    }
    const target = `--target=${machine}-pc-windows-msvc`;
    run("clang", [target, "-w", "-g", "-gcodeview", "-c", name, "-o", `${name}.obj`, ...flags], { cwd });
    return `${name}.obj`;
  });
  const entry = output.endsWith(".dll") ? ["/dll", "/noentry"] : ["/entry:start", "/subsystem:console"];
  run("lld-link", ["/debug", "/nodefaultlib", `/out:${output}`, ...entry, ...linkerFlags, ...inputs], {
    cwd,
  });
  return join(cwd, output);
}
