// The sound binaries that are mutated.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";

export const EXAMPLES = ["inventory", "inventory-stripped"].map((name) => packagePath("examples", name));

const BARE = ["-shared", "-fPIC", "-nostdlib"];

/** A compiler, a folder of tests with one of its fixtures, and flags. */
const BUILDS = [
  ["g++", "debug", "classes.cc", "-O2", "-gdwarf-4", "-fdebug-types-section", "-Wl,-z,pack-relative-relocs"],
  ["clang++", "debug", "classes.cc", "-O1", "-gdwarf-5", "-gdwarf64"],
  ["clang", "debug", "layouts.c", "--target=powerpc-linux-gnu", "-gdwarf-2", "-fuse-ld=lld", ...BARE],
  ["gcc", "debug", "layouts.c", "-g", "-Wl,--compress-debug-sections=zlib", ...BARE],
  ["gcc", "debug", "layouts.c", "-g", "-Wl,--compress-debug-sections=zstd", ...BARE],
  ["g++", "discover", "exceptions.cc", "-O2", "-s"],
  ["clang", "discover", "flow.c", "-O2", "-s"],
];

/** Builds into `folder` what the examples lack: other compilers, C++, byte orders and versions of DWARF. */
export function buildBinaries(folder: string): string[] {
  return BUILDS.map(([compiler, tests, source, ...flags], index) => {
    const path = join(folder, `build-${index}`);
    const cwd = packagePath("test", tests, "fixtures");
    // The same bytes in any checkout, so that a seed means the same input.
    const env = { ...process.env, PWD: "/proc/self/cwd" };
    execFileSync(compiler, [source, "-w", "-o", path, ...flags], { cwd, env });
    return path;
  });
}
