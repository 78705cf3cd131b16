// The handlers of one program, stripped, from each compiler and ABI.
import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { discover } from "../../../bench/go-and-rust/measures.ts";
import { Project } from "../../../src/project/index.ts";
import { readText } from "../../../src/support/files.ts";
import { packagePath } from "../../../src/support/package-path.ts";
import { compile, run } from "../../support/programs.ts";
import { buildForMsvc } from "../../support/windows.ts";

const SOURCE = readText(packagePath("test/decompile/exceptions/handlers.cpp"));

const RUNTIME = {
  "vcruntime.def":
    "LIBRARY vcruntime140.dll\nEXPORTS\n__CxxFrameHandler3\n_CxxThrowException\n__std_terminate\nmemset\n",
  "runtime.cpp": `extern const void *const table __asm__("??_7type_info@@6B@") = nullptr;
    void operator delete(void *) noexcept {}`,
};

const forLinux = (compiler, ...flags) => compile(SOURCE, { compiler, flags: [...flags, "-s", "-rdynamic"] });
const forWindows = (machine, level) =>
  buildForMsvc({ "handlers.cpp": SOURCE, ...RUNTIME }, "handlers.dll", {
    machine,
    flags: [level],
    linkerFlags: ["/debug:none"],
  });

const BUILDS = {
  "g++ -O2": () => forLinux("g++", "-O2"),
  "g++ -O0": () => forLinux("g++", "-O0"),
  "clang++ with libc++": () => forLinux("clang++", "-O2", "-stdlib=libc++"),
  "Microsoft's ABI on x64": () => forWindows("x86_64", "-O2"),
  "Microsoft's ABI on x64, -O0": () => forWindows("x86_64", "-O0"),
  "Microsoft's ABI on ARM64": () => forWindows("aarch64", "-O2"),
};

const CAUGHT_TYPES = {
  only_cleans: [],
  two_types: ["Jam", "Base"],
  nested: ["Jam", "Left", "int", "..."],
  progress: ["..."],
  each_alone: ["paper::Torn<char, 2>", "char const*", "..."],
  whole_loop: ["..."],
  inside_handler: ["Jam", "Right"],
  own_throw: ["Jam"],
  in_turn: ["Jam", "Diamond"],
  never_throws: [],
};

describe.each(Object.keys(BUILDS))("%s", (build) => {
  let model: Project["model"];
  beforeAll(async () => {
    ({ model } = await Project.open(BUILDS[build]()));
  });
  const code = (name) => model.functions.named(name).decompile().text;
  const captures = (name, pattern) => Array.from(code(name).matchAll(pattern), ([, text]) => text);

  test("each catch has the type and the order of its source", () => {
    const found = Object.keys(CAUGHT_TYPES).map((name) => [name, captures(name, /\} catch \((.*)\) \{/g)]);
    expect(Object.fromEntries(found)).toEqual(CAUGHT_TYPES);
  });

  test("each throw names its type", () => {
    const types = captures("work", /\bthrow\([^,]*, (.*)\);/g);
    expect(types.sort()).toEqual(["Diamond", "Jam", "char const*", "int", "paper::Torn<char, 2>"]);
    expect(code("whole_loop")).toContain("rethrow();");
  });

  test("a flag that tells a handler's ways out apart leaves no constant test", () =>
    expect(code("inside_handler")).not.toMatch(/if \(!?\d+\)/));

  test("a call between two blocks is in neither", () =>
    expect(code("in_turn")).toMatch(/note\(506\);\n {2}\}\n {2}\S.*work\(.*\n {2}try \{/));

  test("cleanups are left out, with one comment", () => {
    expect(captures("only_cleans", /(Cleanups after exceptions)/g)).toHaveLength(1);
    expect(code("only_cleans")).not.toMatch(/\bif\b/);
    expect(code("two_types")).not.toContain("Cleanups");
  });

  test("on request they are shown", () =>
    expect(model.functions.named("only_cleans").decompile({ cleanups: true }).text).toMatch(
      /osteon_unwinding|An exception from here runs 0x/,
    ));

  test("the file is C", () =>
    expect(run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: model.decompile().text })).toBe(""));
});

test("a damaged exception table gets a warning", () => {
  const path = forLinux("g++", "-O2");
  const [, offset] = /\.gcc_except_table\s+\w+\s+\w+\s+(\w+)/.exec(run("readelf", ["-SW", path]));
  const start = Number.parseInt(offset, 16);
  writeFileSync(path, readFileSync(path).fill(0x7f, start + 3, start + 40));
  const warnings = [];
  discover(path, (text) => warnings.push(text));
  expect(warnings).toContainEqual(expect.stringContaining("an exception table is damaged"));
});
