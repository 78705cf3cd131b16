import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../src/support/package-path.ts";
import { attempt, run, scratch } from "./support/programs.ts";

const ALLOWED = [
  ["src/platforms/registry.ts", "src/binary/elf/a.ts"],
  ["src/binary/elf/b.ts", "src/binary/elf/a.ts"],
  ["src/binary/elf/c.ts", "src/binary/image.ts"],
  ["src/discover/a.ts", "src/binary/image.ts"],
  ["src/arch/x86/b.ts", "src/arch/x86/flow/a.ts"],
  ["test/a.ts", "src/binary/elf/a.ts"],
];
const ONLY_REGISTRY = [
  ["src/discover/b.ts", "src/binary/elf/a.ts"],
  ["src/binary/a.ts", "src/binary/elf/a.ts"],
  ["src/binary/pe/a.ts", "src/binary/elf/a.ts"],
  ["src/discover/c.ts", "src/arch/x86/flow/a.ts"],
  ["src/arch/aarch64/a.ts", "src/arch/x86/flow/a.ts"],
  ["src/arch/x86/c.ts", "src/binary/elf/a.ts"],
  ["src/platforms/a.ts", "src/binary/elf/a.ts"],
];
const AGAINST_ORDER = [
  ["src/abi/a.ts", "src/machine/z.ts"],
  ["src/machine/a.ts", "src/platforms/z.ts"],
  ["src/c/a.ts", "src/decompile/z.ts"],
];

test("the lint refuses imports against the order of folders, and of a platform's folder but by the registry", () => {
  const cwd = scratch();
  const write = (file, text) => {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text);
  };
  for (const [file, target] of [...ALLOWED, ...ONLY_REGISTRY, ...AGAINST_ORDER]) {
    write(target, "");
    write(file, `import type { Thing } from "./${relative(dirname(file), target)}";\n`);
  }
  run("git", ["init", "-q"], { cwd });
  const { status, stderr } = attempt(process.execPath, [packagePath("scripts/check-structure.mjs")], { cwd });
  expect(stderr.trim().split("\n").sort()).toEqual(
    [
      ...ONLY_REGISTRY.map(
        ([file, target]) => `${file}: only src/platforms/registry.ts may import ${target}`,
      ),
      ...AGAINST_ORDER.map(([file, target]) => `${file}: it may not import ${target}`),
    ].sort(),
  );
  expect(status).toBe(1);
});
