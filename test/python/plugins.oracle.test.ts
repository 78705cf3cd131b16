// The passes of examples/, in both Pythons, on what gcc makes of an obfuscated program.
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { packagePath } from "../../src/support/package-path.ts";
import { osteon, run, scratch } from "../support/programs.ts";
import { example } from "./binding.ts";
import { cpython, output } from "./support.ts";

const PASSES = ["opaque_predicates.py", "xored_strings.py"].map(example);
const SCRIPT = `
import sys
from osteon.plugins import load_plugins
from osteon.project import Project
plugins = [each for file in sys.argv[2:] for each in load_plugins(file)]
print(Project.open(sys.argv[1], plugins=plugins).get_artifact("decompile", ["guarded", "inverted"]), end="")`;

describe("at -O2", () => {
  const binary = join(scratch(), "program");
  const decompile = (...flags) => osteon(["decompile", binary, "guarded", "inverted", ...flags]);
  beforeAll(() => void run("gcc", ["-O2", "-o", binary, packagePath("test/python/fixtures/obfuscated.c")]));

  test("the junk goes, the real test stays, and the strings are in comments", () => {
    expect(decompile().match(/junk/g)).toHaveLength(2);
    const text = decompile(...PASSES.flatMap((file) => ["--plugin", file]));
    expect(text).not.toContain("junk");
    expect(text.match(/\bif \(.*\s+puts\("real"\)/g)).toHaveLength(1);
    expect(text).toMatch(/"hello".*\n.*plain = decode\(/);
    expect(text).toMatch(/"bye \*.*\n.*plain = decode\(/);
    expect(output(cpython(["-c", SCRIPT, binary, ...PASSES]))).toBe(text);
  });
});
