import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compile, osteon, run } from "../support/programs.ts";

const SOURCE = readFileSync(new URL("fixtures/stepping-down.c", import.meta.url), "utf8");

test.each([
  ["gcc", "-O0"],
  ["gcc", "-O2"],
  ["clang", "-O0"],
  ["clang", "-O2"],
])("container_of and negative indices on the stack survive %s %s and recompiling", (compiler, level) => {
  const original = compile(SOURCE, { compiler, flags: [level, "-s"] });
  const rebuilt = compile(osteon(["artifact", "recompilable", original]), {
    flags: ["-O1", "-fno-strict-aliasing", "-fwrapv"],
  });
  expect(run(rebuilt)).toBe(run(original));
});
