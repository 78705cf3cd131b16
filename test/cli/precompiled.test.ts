import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { STRIPPED } from "../project/support.ts";
import { osteon, run, scratch } from "../support/programs.ts";

test.each([
  [STRIPPED, "decompile", []],
  [STRIPPED, "decompile", ["-O0"]],
  [STRIPPED, "recompilable", []],
  [packagePath("examples/inventory"), "decompile", []],
])("the command prints what a project gives: %#", (binary, name, optimisation) => {
  const { text } = Project.openSync(binary).getArtifact(name, [], { optimisation });
  expect(osteon(["artifact", name, binary, ...optimisation])).toBe(text);
});

test("an installation stores its bytecode on first use, and replaces it if it is damaged or stale", () => {
  const root = scratch();
  for (const name of ["dist", "package.json"])
    cpSync(packagePath(name), join(root, name), {
      recursive: true,
      filter: (path) => !path.endsWith("types"),
    });
  for (const name of ["node_modules", "data", "schema"]) symlinkSync(packagePath(name), join(root, name));
  const stored = () => readdirSync(join(root, "dist")).filter((name) => name.endsWith(".bytecode"));
  const decompile = () => run(process.execPath, [join(root, "dist/osteon.js"), "decompile", STRIPPED]);
  const expected = osteon(["decompile", STRIPPED], { env: { ...process.env, OSTEON_DEBUG: "1" } });

  for (const name of stored()) rmSync(join(root, "dist", name));
  expect(decompile()).toBe(expected);
  expect(stored()).toHaveLength(1);
  expect(decompile()).toBe(expected);
  const [bytecode, script] = [stored()[0], "precompiled.js"].map((name) => join(root, "dist", name));
  const damaged = readFileSync(bytecode).fill(0, 100_000, 200_000);
  writeFileSync(bytecode, damaged);
  expect(decompile()).toBe(expected);
  expect(readFileSync(bytecode).equals(damaged)).toBe(false);
  writeFileSync(script, readFileSync(script, "utf8").replaceAll("_Noreturn", "_Nevermor"));
  expect(decompile()).toBe(expected.replaceAll("_Noreturn", "_Nevermor"));
  expect(expected).toContain("_Noreturn");
});
