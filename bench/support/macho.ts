// Builds Mach-O files with clang and LLVM's linker. Nothing here can run them.
import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../src/support/package-path.ts";

/** Stands in for the SDK, so that these imports name their library. All others are looked up anywhere. */
const SYSTEM_LIBRARY = `--- !tapi-tbd
tbd-version: 4
targets: [x86_64-macos, arm64-macos]
install-name: /usr/lib/libSystem.B.dylib
exports:
  - targets: [x86_64-macos, arm64-macos]
    symbols: [dyld_stub_binder, __tlv_bootstrap, ___stack_chk_fail, ___stack_chk_guard, ___stderrp, ___error, _exit,
      _fprintf, _malloc, _maybe_there, _optind, _puts, _snprintf, _stat, _stat$INODE64]
    thread-local-symbols: [_depth]
...
`;

export interface MachOBuild {
  readonly arch?: "x86_64" | "arm64";
  /** For the compiler. */
  readonly flags?: readonly string[];
  readonly linkFlags?: readonly string[];
}

/** Builds a fixture of test/binary in a new folder under `parent`, where its object file stays for dsymutil. */
export function buildMachO(
  parent: string,
  fixture: string,
  { arch = "x86_64", flags = [], linkFlags = [] }: MachOBuild = {},
): string {
  const cwd = mkdtempSync(join(parent, "macho-"));
  const source = packagePath("test", "binary", "fixtures", fixture);
  writeFileSync(join(cwd, "libSystem.tbd"), SYSTEM_LIBRARY);
  execFileSync(
    "clang",
    [`--target=${arch}-apple-macos12`, "-w", "-O2", ...flags, "-c", source, "-o", "main.o"],
    { cwd },
  );
  const platform = ["-arch", arch, "-platform_version", "macos", "12.0", "12.0"];
  const inputs = ["main.o", "libSystem.tbd", "-undefined", "dynamic_lookup"];
  execFileSync("ld64.lld-19", [...platform, ...inputs, ...linkFlags, "-o", "program"], { cwd });
  return join(cwd, "program");
}

/** Joins them into a file beside the first. */
export function joinSlices(...slices: string[]): string {
  const path = `${slices[0]}-universal`;
  execFileSync("llvm-lipo-14", ["-create", ...slices, "-output", path]);
  return path;
}
