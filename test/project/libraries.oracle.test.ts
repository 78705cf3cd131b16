import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { archiveOf, namedWith, scoreNames } from "../../bench/libraries/score.ts";
import { Project } from "../../src/project/project.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { checkoutEnvironment } from "../python/support.ts";
import { examplesOf, runExample } from "../support/doc-examples.ts";
import { attemptOsteon, compile, osteon, run, scratch } from "../support/programs.ts";

const FIXTURES = packagePath("test/project/fixtures/queue");
const SOURCES = Object.fromEntries(
  readdirSync(FIXTURES).map((name) => [name, readFileSync(join(FIXTURES, name))]),
);
const PUSH = "void queue_push(queue *q, const char *title, int priority)";

/** `jobs` has the library linked in, and `importer` loads it. It gives the path of a file in their folder. */
function build(compiler) {
  const cwd = scratch(SOURCES);
  const compile = (line) => run(compiler, ["-O2", ...line.split(" ")], { cwd });
  compile("-g -fPIC -c queue.c dump.c");
  run("ar", ["rcs", "libqueue.a", "queue.o", "dump.o"], { cwd });
  compile("-s main.c libqueue.a -o jobs");
  compile("-shared queue.o dump.o -o libqueue.so");
  compile("-shared -s queue.o dump.o -o stripped.so");
  compile("-s main.c -L. -lqueue -o importer");
  return (name) => join(cwd, name);
}

const [x86, arm] = ["gcc", "aarch64-linux-gnu-gcc"].map(build);
const analyse = (binary, libraries, options = {}) =>
  Project.analyzeSync(binary, { libraries, jobs: 1, ...options });
const linkedIn = ({ model }) =>
  model.functions.filter(({ tags }) => tags.has("library")).map(({ name }) => name);
const textOf = (project, name, options) => project.getArtifact(name, [], options).text;

describe.each([
  ["x86-64", x86],
  ["AArch64", arm],
])("on %s", (_, at) => {
  test.each(["libqueue.a", "queue.o", "libqueue.so"])(
    "%s names and types what was linked in, and no more",
    (file) => {
      const project = analyse(at("jobs"), [at(file)]);
      // A shared library also has the compiler's start-up code.
      const isStartUp = (name) => file.endsWith(".so") && /^_|_clones|frame_dummy|call_weak/.test(name);
      expect(
        linkedIn(project)
          .filter((name) => !isStartUp(name))
          .sort(),
      ).toEqual(["place_for", "queue_load", "queue_new", "queue_pop", "queue_push"]);
      expect(textOf(project, "functions")).toContain(PUSH);
      const own = textOf(project, "decompile", { hide: ["library"] });
      expect(own).toContain("->title");
      expect(own).toContain("queue_operations > 10");
      expect(own).not.toContain("->length");
    },
  );

  test.each(["libqueue.so", "queue.h"])("%s types the imports", (file) => {
    const project = analyse(at("importer"), [at(file)]);
    expect(textOf(project, "header")).toContain(PUSH);
    expect(textOf(project, "decompile")).toContain("->title");
    expect(linkedIn(project)).toEqual([]);
  });

  test("a stripped library gives the arguments that its code reads", () => {
    const code = textOf(analyse(at("importer"), [at("stripped.so")]), "decompile");
    expect(code).toContain("queue_new()");
    expect(code).toMatch(/printf\("%f\\n", queue_load\([^,]*, argc\)\)/);
  });
});

test("a project gives its edits, and is not changed", () => {
  const library = analyse(x86("stripped.so"), [], { output: x86("library.osteon") });
  library.retype("queue_pop", "struct { void *next; const char *caption; } *(void *jobs)");
  library.comment("queue_pop", "Takes the most urgent.");
  library.commit();
  const before = readFileSync(x86("library.osteon/model.yml"), "utf8");
  for (const binary of ["importer", "jobs"]) {
    const project = analyse(x86(binary), [x86("library.osteon")]);
    expect(textOf(project, "decompile")).toContain("->caption");
    expect(textOf(project, "header")).toContain("Takes the most urgent.");
  }
  expect(readFileSync(x86("library.osteon/model.yml"), "utf8")).toBe(before);
});

test("a project remembers its libraries, and edits come first", () => {
  const [archive, output] = [x86("moving.a"), x86("kept.osteon")];
  writeFileSync(archive, readFileSync(x86("libqueue.a")));
  const project = analyse(x86("jobs"), [archive], { output });
  project.rename("queue_pop", "take");
  project.rename("job.title", "caption");
  project.commit();
  const again = analyse(output, undefined);
  expect(linkedIn(again)).toContain("take");
  expect(textOf(again, "decompile")).toContain("->caption");
  expect(() => Project.openSync(output, { libraries: [x86("queue.h")] })).toThrow("analyse it again");

  renameSync(archive, `${archive}.gone`);
  expect(linkedIn(Project.openSync(output))).toContain("take");
  expect(() => analyse(output, undefined)).toThrow(/moving\.a.*--no-with/);
  expect(linkedIn(analyse(output, [], { warn() {} }))).toEqual([]);
});

test("analysing the binary again keeps the project's libraries, which cannot include itself", () => {
  const output = x86("again.osteon");
  analyse(x86("jobs"), [x86("libqueue.a")], { output });
  expect(linkedIn(analyse(x86("jobs"), undefined, { output }))).toContain("queue_pop");
  expect(() => analyse(output, [output])).toThrow("a library of its own");
});

test.each([
  ["jobs", "libqueue.a"],
  ["importer", "queue.h"],
])("what %s has from %s is carried to another build", (binary, library) => {
  const from = x86(`${binary}-old.osteon`);
  const old = analyse(x86(binary), [x86(library)], { output: from });
  const fresh = analyse(arm(binary), undefined, { from });
  expect(textOf(fresh, "header")).toContain(PUSH);
  expect(textOf(fresh, "decompile")).toContain("->title");
  expect(linkedIn(fresh).sort()).toEqual(linkedIn(old).sort());
});

test("a remembered header is read only for a user who has given it", () => {
  const [header, output] = [x86("queue.h"), x86("strangers.osteon")];
  const [ours, theirs] = [scratch(), scratch()].map((XDG_CACHE_HOME) => ({
    env: { ...process.env, XDG_CACHE_HOME },
  }));
  osteon(["analyze", x86("importer"), "-o", output, "--with", header], theirs);
  expect(attemptOsteon(["analyze", output], ours).stderr).toContain("queue.h, which you have not given");
  expect(osteon(["analyze", output], theirs)).toContain("functions");
  expect(osteon(["analyze", output, "--with", header], ours)).toContain("functions");
});

test("a script for the linker stands for the files that it names", () => {
  writeFileSync(
    x86("script.a"),
    "/* GNU ld script\r\n*/\r\nOUTPUT_FORMAT(elf64-x86-64)\r\nGROUP ( /elsewhere/libqueue.a )\r\n",
  );
  expect(linkedIn(analyse(x86("jobs"), [x86("script.a")]))).toContain("queue_pop");
});

test("the wrong file is refused, or warned of", () => {
  expect(() => analyse(x86("jobs"), [arm("libqueue.a")])).toThrow(/is for aarch64 .*binary is for x86_64/);
  const warnings = [];
  const project = analyse(x86("jobs"), [x86("dump.o")], { warn: (text) => warnings.push(text) });
  expect(linkedIn(project)).toEqual([]);
  expect(warnings).toEqual([expect.stringContaining("dump.o: nothing in it was found")]);
});

test("a short function of the program's own does not pass for a library's", () => {
  const getter = (name) => `long ${name}(long *p) { return p[5] ^ p[77]; }`;
  const object = compile(getter("theirs"), { flags: ["-O2", "-c"] });
  const binary = compile(`${getter("own")} int main() {}`, { flags: ["-O2", "-s"] });
  expect(linkedIn(analyse(binary, [object], { warn() {} }))).toEqual([]);
});

test("`analyze` tells of --with only for a static program without symbols", () => {
  const source = `${Array.from({ length: 20 }, (_, n) => `int f${n}(int x) { return x * ${n}; }`).join("")} void _start() {}`;
  const summary = (...flags) =>
    osteon(["analyze", compile(source, { flags: ["-static", "-nostdlib", ...flags] })]);
  expect(summary("-s")).toContain("--with path/to/libc.a");
  expect(summary()).not.toContain("--with");
});

test("libc.a names a static program's functions, and gives their prototypes", () => {
  const source = readFileSync(packagePath("examples/inventory.c"), "utf8");
  const binary = compile(source, { flags: ["-O2", "-static"] });
  run("strip", [binary, "-o", `${binary}-stripped`]);
  const libc = archiveOf("gcc", "libc.a");
  const model = namedWith(`${binary}-stripped`, [libc]);
  const { linked, right, wrong } = scoreNames(model, binary, [libc]);
  expect(right / linked).toBeGreaterThan(0.95);
  expect(right / (right + wrong.length)).toBeGreaterThan(0.99);
  const argumentsOf = (name) => model.functions.named(name).prototype?.definition.arguments;
  expect(argumentsOf("calloc")).toHaveLength(2);
  // An indirect function's prototype is that of each version, and not of the code that picks one.
  expect(argumentsOf("__strcmp_sse2")).toHaveLength(2);
  expect(argumentsOf("strcmp")).toHaveLength(2);
  expect(argumentsOf("strcmp_ifunc")).toBeUndefined();
  expect(model.functions.named("strlen").linkageName).toMatch(/^__strlen_/);
  expect(argumentsOf("memmove")).toHaveLength(3);
  // It differs from several others only in its thread-local variable.
  expect(model.functions.named("__ctype_toupper_loc")).toBeDefined();
}, 120_000);

test("the examples of docs/libraries.md run, and Python has the same options", () => {
  const cwd = x86(".");
  for (const { line, output } of examplesOf("libraries.md").commands) {
    const printed = runExample(line, cwd);
    for (const part of output.split("...\n")) expect(printed).toContain(part);
  }
  const script = `from osteon.project import Project
print(Project.open("jobs", libraries=["libqueue.a"]).model.decompile(hide=["library"]).text, end="")`;
  expect(run("python3", ["-c", script], { cwd, env: checkoutEnvironment() })).toBe(
    runExample("osteon decompile jobs.osteon --hide library", cwd),
  );
});
