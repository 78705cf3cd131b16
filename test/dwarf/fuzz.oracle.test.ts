import { expect, test } from "vitest";
import { compile, run } from "../support/programs.ts";
import { fuzz } from "./fuzz.ts";
import { fixture } from "./support.ts";

const BARE = ["-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld"];

test.each([
  ["classes.cc", "g++", ["-O2", "-gdwarf-4", "-fdebug-types-section", "-Wl,-z,pack-relative-relocs"]],
  ["classes.cc", "clang++", ["-O1", "-gdwarf-5", "-gdwarf64"]],
  ["layouts.c", "clang", ["--target=powerpc-linux-gnu", "-gdwarf-2", ...BARE]],
  ["layouts.c", "gcc", ["-g", ...BARE], "zlib"],
  ["layouts.c", "gcc", ["-g", ...BARE], "zstd"],
])(
  "mutations of %s from %s %j %s end in a model or a clear error",
  (source, compiler, flags, compression) => {
    const path = compile(fixture(source), { compiler, flags });
    if (compression) run("objcopy", [`--compress-debug-sections=${compression}`, path]);
    const { clean, warned } = fuzz(path, 150);
    expect(Math.min(clean, warned)).toBeGreaterThan(0);
  },
);
