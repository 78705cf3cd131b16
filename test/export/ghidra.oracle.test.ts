// These run all of Ghidra, which is large and slow, and so only if GHIDRA_JAR names it. See docs/internals/other-files.md.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run, scratch } from "../support/programs.ts";

const { GHIDRA_JAR } = process.env;
const FIXTURES = packagePath("test/export/fixtures");
const INVENTORY = readFileSync(packagePath("examples/inventory.c"), "utf8");
const HOSTILE = '*/ "; \\u0022 } {@execute "/bin/false"}\nÿ';
const open = (binary) => Project.openSync(binary, { jobs: 1, warn: () => {} });

/** Imports and analyses a file, runs the project's script on it twice, and gives the log and Ghidra's C. */
function inGhidra(binary, project) {
  const folder = scratch(project && { "Osteon.java": project.getArtifact("ghidra-script").text });
  const scripts = project ? ["-postScript", "Osteon.java", "-postScript", "Osteon.java"] : [];
  const java = ["-XX:TieredStopAtLevel=1", `-Duser.home=${folder}`, "-cp", GHIDRA_JAR, "ghidra.JarRun"];
  const log = run("java", [
    ...[...java, folder, "project", "-import", binary, "-scriptPath", `${FIXTURES};${folder}`, ...scripts],
    ...["-postScript", "PrintCode.java", join(folder, "all.c")],
  ]);
  return { log, code: readFileSync(join(folder, "all.c"), "utf8") };
}

/** The example program without its symbols, and a project that names one function, its struct and a field. */
function stripped(compiler, ending = "") {
  const binary = compile(INVENTORY, { compiler, flags: ["-O1", "-fno-inline", "-s"] }) + ending;
  const project = open(binary);
  const printer = project.model.functions.find((fn) => fn.decompile().text.includes("delivers in"));
  project.rename(printer, "warn_low");
  const item = printer.prototype.definition.arguments.get(0).type.pointeeType.definition;
  project.rename(item, "stock_item");
  project.rename("stock_item.field_48", "vendor");
  project.comment(printer, HOSTILE);
  return { binary, project };
}

describe.runIf(GHIDRA_JAR)("Ghidra prints Osteon's names", { timeout: 600_000 }, () => {
  test.each([
    ["gcc", ""],
    ["aarch64-linux-gnu-gcc", ""],
    ["x86_64-w64-mingw32-gcc", ".exe"],
  ])("after the script: %s", (compiler, ending) => {
    const { binary, project } = stripped(compiler, ending);
    const { log, code } = inGhidra(binary, project);
    expect(log.match(/Osteon: .*/g)).toEqual(Array(2).fill(expect.stringContaining("; 0 failed")));
    expect(code).toMatch(/warn_low\(stock_item \*\w+,[^}]*->vendor/);
    expect(code).toContain('{ @execute "/bin/false"}');
  });

  test("after loading the debug-elf", () => {
    const path = join(scratch(), "program");
    writeFileSync(path, stripped("gcc").project.getArtifact("debug-elf").bytes);
    expect(inGhidra(path).code).toMatch(/warn_low\(stock_item \*\w+,[^}]*->vendor/);
  });

  test("of every kind of type, in an object", () => {
    const source = readFileSync(join(FIXTURES, "shapes.c"), "utf8");
    const project = open(compile(source, { flags: ["-O0", "-g", "-c"] }));
    project.rename("area", "surface");
    const { log, code } = inGhidra(compile(source, { flags: ["-O0", "-c"] }), project);
    expect(log.match(/Osteon: .*/g)).toEqual(Array(2).fill(expect.stringContaining("; 0 failed")));
    expect(code).toMatch(/surface\(shape \*shape,\.\.\.\)[^}]*\}?[^}]*box\.width/);
    expect(code).toContain("char line [40];");
  });

  test("of an argument beside a large result on AArch64", () => {
    const source = `struct large { long words[5]; };
      struct large repeat(long word) { return (struct large){ { word, word + 77, word } }; }`;
    const build = (flag) =>
      compile(source, { compiler: "aarch64-linux-gnu-gcc", flags: ["-O1", "-c", flag] });
    expect(inGhidra(build("-g0"), open(build("-g"))).code).toContain("word + 0x4d");
  });

  test("and refuses another binary", () => {
    const { log, code } = inGhidra(packagePath("examples/inventory-stripped"), stripped("gcc").project);
    expect(log).toContain("the program has other code");
    expect(code).not.toContain("warn_low");
  });
});
