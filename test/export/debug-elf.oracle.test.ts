import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lostTypes } from "../../bench/exports/round-trip.ts";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { importFile, withoutSectionHeaders } from "../debug/support.ts";
import { attempt, attemptOsteon, compile, osteon, run, scratch } from "../support/programs.ts";

const fixture = (name) => packagePath("test/export/fixtures", name);
const SHAPES = readFileSync(fixture("shapes.c"), "utf8");
const open = (binary) => Project.openSync(binary, { jobs: 1, warn: () => {} });

function save(project) {
  const path = join(scratch(), "program");
  const { bytes, text } = project.getArtifact("debug-elf", [], { path });
  writeFileSync(`${path}.osteon.c`, text);
  writeFileSync(path, bytes, { mode: 0o755 });
  expect(run("llvm-dwarfdump", ["--verify", path])).toContain("No errors");
  expect(attempt("readelf", ["--all", "--debug-dump", path]).stderr).toBe("");
  return path;
}

const gdb = (path, ...commands) =>
  run("gdb", ["-q", "-nx", "-batch", ...commands.flatMap((command) => ["-ex", command]), path], { cwd: "/" });

describe("a stripped program", () => {
  const STRIPPED = packagePath("examples/inventory-stripped");
  function renamed(binary) {
    const project = open(binary);
    project.rename("sub_1450", "add_item");
    project.rename("add_item.a1", "a1");
    project.rename("struct_7c57.field_28", "threshold");
    return project;
  }

  test("runs as before, and gdb shows its structs and steps through its C", () => {
    const project = renamed(STRIPPED);
    const path = save(project);
    expect(run(path)).toBe(run(STRIPPED));
    expect(readFileSync(`${path}.osteon.c`, "utf8")).toBe(project.getArtifact("decompile").text);
    const session = gdb(
      path,
      "break add_item",
      "run",
      "print *a1",
      "next",
      "step",
      "backtrace",
      "finish",
      "next",
    );
    expect(session).toMatch(/Breakpoint 1, add_item \(a1=0x\w+, a2=0x\w+ "nails"/);
    expect(session).toMatch(
      /\$1 = \{field_0 = 0x0, .*<sub_1370>, field_18 = \{0, 0, 0, 0\}, threshold = 10\}/,
    );
    expect(session).toMatch(/= sub_13a0\(80\);\nsub_13a0 \(a1=80\)/);
    expect(session).toMatch(/#1 .* in add_item \(a1=0x\w+, a2=0x\w+ "nails"/);
    expect(session).toMatch(/\+\+a1->field_8;\n(.*\n)?\d+\t {2}result->field_0 = v1;/);
    expect(lostTypes(project.model, importFile(path).model)).toEqual([]);
  });

  test("needs no section table", () => {
    const folder = scratch({ bare: withoutSectionHeaders(readFileSync(STRIPPED)) });
    const path = join(folder, "program");
    writeFileSync(path, renamed(join(folder, "bare")).getArtifact("debug-elf").bytes, { mode: 0o755 });
    expect(gdb(path, "break add_item", "run", "print a1->threshold", "backtrace")).toMatch(
      /\$1 = 10\n#0 .*\n#1 .* in main/,
    );
  });

  test("the command line writes a program and its C, and spares the binary", () => {
    const folder = scratch({ program: readFileSync(STRIPPED), "program.c": "mine" });
    osteon(["artifact", "debug-elf", "program", "-o", "debugged"], { cwd: folder });
    expect(gdb(join(folder, "debugged"), "list main")).toContain("int main(");
    expect(run(join(folder, "debugged"))).toBe(run(STRIPPED));
    const refused = attemptOsteon(["artifact", "debug-elf", "program", "-o", "program"], { cwd: folder });
    expect(refused.stderr).toContain("is the analysed binary");
    expect(existsSync(join(folder, "program.osteon.c"))).toBe(false);
  });
});

test.each([
  ["gcc", "-O0"],
  ["gcc", "-O2"],
  ["clang", "-O2"],
])("every argument that gdb shows is true, at every instruction: %s %s", (compiler, level) => {
  const project = open(compile(SHAPES, { compiler, flags: [level, "-g"] }));
  project.rename("describe", "tell");
  const path = save(project);
  const { shown, missing, wrong } = JSON.parse(
    /RESULT (.*)/.exec(gdb(path, `source ${fixture("check_arguments.py")}`))[1],
  );
  expect(wrong).toEqual([]);
  expect(shown).toBeGreaterThan(Math.max(500, missing));
  const session = gdb(
    path,
    "break tell",
    "break weigh",
    "run",
    "print *shape",
    "break puts",
    "continue",
    "up",
    "info locals",
    "continue",
    "print calls",
  );
  expect(session).toMatch(
    /"first", is_shown = 1, depth = 700, slope = -3, rank = HIGH, \{radius = .*, box = \{width = 6, height = 7\}\}/,
  );
  expect(session).toMatch(/\n(line|local_\w+) = "first x4611/);
  expect(session).toContain("load=..., factor=0.25, bonus=201");
  expect(session).toContain("$2 = 40");
});

test.each([
  ["gcc", []],
  ["gcc", ["-m32"]],
  ["aarch64-linux-gnu-gcc", []],
  [
    "clang",
    [
      "--target=s390x-linux-gnu",
      "-nostdlib",
      "-shared",
      "-fPIC",
      "-fuse-ld=lld-19",
      "-Wl,--hash-style=gnu",
      "-isystem",
      "/usr/aarch64-linux-gnu/include",
    ],
  ],
])("importing it gives the types back: %s %s", (compiler, flags) => {
  const project = open(compile(SHAPES, { compiler, flags: ["-O1", "-g", ...flags] }));
  const lost = lostTypes(project.model, importFile(save(project)).model);
  // As the C does, it spells a struct that is passed by reference as a pointer.
  expect(lost).toEqual(compiler.startsWith("aarch64") ? [expect.stringContaining("function many:")] : []);
});

test.each(["gcc", "aarch64-linux-gnu-gcc"])(
  "the address for a result is a local, and no parameter: %s",
  (compiler) => {
    const source = `struct large { long words[5]; };
    struct large repeat(long word) { return (struct large){ { word, word, word } }; }`;
    const project = open(compile(source, { compiler, flags: ["-O1", "-g", "-shared"] }));
    const path = save(project);
    expect(lostTypes(project.model, importFile(path).model)).toEqual([]);
    const [word, result] = compiler === "gcc" ? ["RSI", "RDI"] : ["W0", "W8"];
    expect(run("llvm-dwarfdump", ["--name=repeat", "--show-children", path])).toMatch(
      new RegExp(`formal_parameter.*"word".*reg\\d+ ${word}.*TAG_variable.*"result".*reg\\d+ ${result}`, "s"),
    );
  },
);

test("other files are refused", () => {
  expect(() =>
    open(compile("int f(void) { return 1; }", { flags: ["-c"] })).getArtifact("debug-elf"),
  ).toThrow("debug-elf is for ELF programs and shared libraries");
});
