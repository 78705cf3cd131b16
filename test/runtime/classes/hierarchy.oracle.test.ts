// Classes of stripped programs from several compilers and ABIs, against their source.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Project } from "../../../src/project/index.ts";
import { parameterOf, spans } from "../../layout/support.ts";
import { compile, run, scratch } from "../../support/programs.ts";
import { buildForMsvc } from "../../support/windows.ts";

const SOURCE = readFileSync(new URL("zoo.cpp", import.meta.url), "utf8");
const RUNTIME = `LIBRARY runtime.dll\nEXPORTS\n${["printf", "_purecall", "__RTDynamicCast", "??2@YAPEAX_K@Z", "??3@YAXPEAX@Z"].join("\n")}\n`;
const TYPE_INFO =
  'extern const void *const table __asm__("??_7type_info@@6B@");\nconst void *const table = 0;\nint _fltused;\n';

const native = (compiler, ...flags) => compile(SOURCE, { compiler, flags: ["-O2", "-s", ...flags] });
const forMsvc = (machine, ...flags) =>
  buildForMsvc({ "zoo.cpp": SOURCE, "info.c": TYPE_INFO, "runtime.def": RUNTIME }, "zoo.exe", {
    machine,
    flags: ["-O2", "-fno-exceptions", ...flags],
    linkerFlags: ["/entry:main", "/opt:ref", "/opt:noicf"],
  });

function crossed(target, linker, ...linkerFlags) {
  const cwd = scratch({ "zoo.cpp": SOURCE });
  run("clang++", [`--target=${target}`, "-O2", "-fno-exceptions", "-fvisibility=hidden", "-c", "zoo.cpp"], {
    cwd,
  });
  run(linker, ["zoo.o", "-o", "zoo.exe", ...linkerFlags], { cwd });
  return join(cwd, "zoo.exe");
}

const APPLE = [
  "-arch",
  "arm64",
  "-platform_version",
  "macos",
  "12.0",
  "12.0",
  "-undefined",
  "dynamic_lookup",
];
const stripped = (path) => run("llvm-strip", [path]) || path;
const analyze = (path) => Project.analyzeSync(path, { jobs: 1, debugInfo: false });

const BUILDS = {
  "g++": () => native("g++"),
  "g++ at a fixed address": () => native("g++", "-fno-pie", "-no-pie"),
  "clang with libc++": () => native("clang++", "-stdlib=libc++"),
  "clang for AArch64": () => crossed("aarch64-linux-gnu", "ld.lld", "-shared", "-s", "-e", "main"),
  "clang for macOS": () => stripped(crossed("arm64-apple-macos12", "ld64.lld-14", ...APPLE)),
  "g++ for mingw": () =>
    compile(SOURCE, { compiler: "x86_64-w64-mingw32-g++", flags: ["-O2", "-s"] }).concat(".exe"),
  "clang for Microsoft's ABI": () => forMsvc("x86_64"),
};

const basesOf = ({ bases }) => bases.map(({ name, isVirtual }) => `${isVirtual ? "virtual " : ""}${name}`);
const lengthsOf = ({ vtables }) => vtables.map(({ slots }) => slots.length);

describe.each(Object.keys(BUILDS))("%s", (build) => {
  const isMicrosoft = build.includes("Microsoft");
  let analysed = null;
  const project = () => (analysed ??= analyze(BUILDS[build]()));
  const classOf = (name) =>
    project()
      .model.classes()
      .model.classes.find((each) => each.name === name);

  test("gives the source's hierarchy", () => {
    const names = [
      "Shape",
      "Disc",
      "Named",
      "Label",
      "zoo::Animal",
      "zoo::Swimmer",
      "zoo::Flyer",
      "zoo::Duck",
    ];
    expect(names.map(classOf).map(basesOf)).toEqual([
      [],
      ["Shape"],
      [],
      ["Shape", "Named"],
      [],
      ["virtual zoo::Animal"],
      ["virtual zoo::Animal"],
      ["zoo::Swimmer", "zoo::Flyer"],
    ]);
    expect(names.map(classOf).map(lengthsOf)).toEqual(
      isMicrosoft
        ? [[3], [3], [2], [4, 2], [2], [1, 2], [1, 2], [1, 1, 2]]
        : [[4], [4], [2], [6, 2], [3], [3, 3], [3, 3], [4, 3, 3]],
    );
    for (const name of names)
      expect(
        classOf(name).methods.map(({ role }) => role),
        name,
      ).toContain("Constructor");
  });

  test("puts bases into structs, and keeps siblings apart", () => {
    const { typeDefinitions } = project().model;
    const fieldsOf = (name) =>
      typeDefinitions
        .named(name)
        .fields.map(
          ({ offset, isBaseClass, type }) =>
            `${offset} ${isBaseClass ? type.definition.name : type.byteSize()}`,
        );
    expect(fieldsOf("Shape")).toEqual(["0 8", "8 4", "12 4"]);
    expect(fieldsOf("Disc")).toEqual(["0 Shape", "16 8"]);
    expect(fieldsOf("Label")).toEqual(["0 Shape", "16 Named", "32 2"]);
    const bases = fieldsOf("zoo::Duck").filter((field) => field.includes("zoo"));
    expect(bases).toEqual(
      isMicrosoft
        ? ["0 zoo::Swimmer", "24 zoo::Flyer", "64 zoo::Animal"]
        : ["0 zoo::Swimmer", "16 zoo::Flyer", "40 zoo::Animal"],
    );
  });

  test("follows virtual calls, and prints C that compiles", () => {
    const { model } = project();
    const area = isMicrosoft ? 1 : 2;
    const callersOf = (name) => model.callsTo(name).map(({ caller }) => caller);
    const [measure] = callersOf(`Disc::vfunc_${area}`);
    expect(callersOf(`Label::vfunc_${area}`)).toEqual([measure]);
    expect(measure.decompile().text).toMatch(new RegExp(`(\\w+)->vtable->vfunc_${area}\\(\\1\\)`));
    const [show] = callersOf(`Label::vfunc_${isMicrosoft ? 3 : 5}`);
    expect(show.decompile().text).toMatch(/\(\(Label_vtable \*\)\w+->base\.vtable\)->vfunc_/);
    const [race] = callersOf("zoo::Flyer::vfunc_0");
    expect(race.decompile().text).toMatch(/zoo_Flyer \*\w+ = \w*(dynamic_cast|DynamicCast)\(/);
    // `Disc::move` reads neither of its parameters.
    expect(model.functions.named(`Disc::vfunc_${area + 1}`).prototype.definition.arguments).toHaveLength(3);
    const cwd = scratch({ "all.c": model.decompile().text });
    const target = /AArch64|macOS/.test(build) ? "aarch64" : "x86_64";
    const system = isMicrosoft ? "pc-windows-msvc" : build.includes("mingw") ? "w64-mingw32" : "linux-gnu";
    run("clang", [`--target=${target}-${system}`, "-fsyntax-only", "-w", "all.c"], { cwd });
  });
});

test.each([
  ["g++", () => native("g++", "-fno-rtti"), 4],
  ["clang for Microsoft's ABI", () => forMsvc("x86_64", "-fno-rtti"), 3],
])("without RTTI, %s leaves vtables and constructors", (_, build, length) => {
  const { classes } = analyze(build()).model.classes().model;
  const label = classes.find((each) => each.bases.length === 2 && lengthsOf(each)[0] > length);
  expect(lengthsOf(label)).toEqual([length === 4 ? 6 : 4, 2]);
  const [shape, named] = label.bases.map(({ name }) => classes.find((each) => each.name === name));
  expect([shape, named].map(lengthsOf)).toEqual([[length], [2]]);
  expect(label.bases.map(({ offset }) => offset)).toEqual([0n, 16n]);
  expect(shape.derived).toHaveLength(2);
  expect(shape.vtables[0].slots.some(({ isPure }) => isPure)).toBe(true);
});

test("a library's symbols name its slots, and a renamed class stays one", () => {
  const folder = join(scratch(), "zoo.osteon");
  const project = Project.analyzeSync(native("g++", "-shared", "-fPIC"), { jobs: 1, output: folder });
  expect(project.getArtifact("decompile", ["measure"]).text).toMatch(/(\w+)->vtable->area\(\1\)/);
  expect(project.getArtifact("types-svg", ["Label"]).text).toContain("derives from");
  expect(project.model.history.edits).toHaveLength(0);
  project.rename("Shape", "Figure");
  project.rename("Figure.field_8", "x");
  project.commit();
  project.analyze();
  expect(project.getArtifact("classes", ["Disc"]).text).toMatch(/^class Disc : Figure \(24 bytes\)\n/);
  expect(project.getArtifact("decompile", ["Shape::move"]).text).toContain("this->x +=");
  project.close();
});

test("a new name reaches a class's methods and a slot's overrides, and a new type costs no name", () => {
  const project = Project.analyzeSync(native("g++"), { jobs: 1, output: join(scratch(), "zoo.osteon") });
  project.batch([
    ["rename", "Label_vtable.vfunc_2", "size"],
    ["rename", "Shape_vtable.size", "area"],
    ["retype", "Label_vtable.vfunc_3", "void *"],
    ["rename", "Label_vtable", "LabelTable"],
    ["retype", "Disc.field_10", "int64_t"],
    ["rename", "Disc", "Circle"],
  ]);
  project.commit();
  const before = project.getArtifact("decompile").text;
  project.analyze();
  const { model } = project;
  const fieldsOf = (name) => model.typeDefinitions.named(name).fields;
  expect(
    fieldsOf("LabelTable")
      .map(({ name }) => name)
      .slice(0, 3),
  ).toEqual(["destructor", "deleting_destructor", "area"]);
  expect(fieldsOf("Circle").at(0)).toMatchObject({ name: "base", isBaseClass: true });
  expect(model.functions.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["Circle::Circle", "Circle::~Circle", "Circle::area", "Label::area"]),
  );
  for (const text of [before, project.getArtifact("decompile").text]) {
    expect(text).toMatch(/\(\(LabelTable \*\)\w+->base\.vtable\)->vfunc_5/);
    expect(text).toContain("&Circle__vtable");
  }
  project.close();
});

test("imports take what their symbols say, whatever their names hold", () => {
  const source = `
    #include <stdexcept>
    #include <string>
    struct Failure : std::runtime_error { Failure(); };
    Failure::Failure() : std::runtime_error("no") {}
    void add(std::string &text, const char *more) { text += more; }
    void odd() __asm__("\\"*/a~1\\"");
    void callOdd() { odd(); }`;
  const { text } = analyze(
    compile(source, { compiler: "g++", flags: ["-O2", "-shared", "-fPIC", "-s"] }),
  ).model.decompile();
  expect(text).toContain("std__runtime_error__destroy(std_runtime_error *this)");
  expect(text).toMatch(/std__string__M_append\(std_string \*this, const char \*\w+, uint64_t \w+\)/);
  run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: text });
});

test("a table of functions in C is no class", () => {
  const source =
    "static int f(void) { return 1; }\nstruct { long a, b; int (*f)(void); } const ops = { 0, 0, f };\n";
  const library = compile(`${source}void set(const void **p) { *p = &ops.f; }`, {
    flags: ["-O2", "-shared", "-fPIC", "-s"],
  });
  expect(analyze(library).model.classes().text).toBe("no C++ classes were found\n");
});

test("a struct that starts with a class stays apart from it, and an array of a class is no field of it", () => {
  const source = `
    struct Text { long size; char *data; Text(); void set(const char *); };
    Text::Text() : size(1), data(0) {}
    void Text::set(const char *text) { size = __builtin_strlen(text), data = __builtin_strdup(text); }
    struct Pair { Text key, value; };
    struct Cell { int row, column; double weight; Cell(); void clear(); static Cell *many(int); };
    Cell::Cell() : row(1) {}
    void Cell::clear() { weight *= row + 3 * column; }
    Cell *Cell::many(int count) { Cell *all = new Cell[count]; for (int i = 0; i < count; i += 1 + all[i].row) all[i].clear(); return all; }
    extern "C" void fill(Pair *pair) { pair->key.set("k"), pair->value.set("v"); }`;
  const { model } = analyze(compile(source, { compiler: "g++", flags: ["-O2", "-shared", "-fPIC", "-s"] }));
  expect(spans(model.typeDefinitions.named("Text"))).toBe("0:8 8:8");
  expect(spans(model.typeDefinitions.named("Cell"))).toBe("0:4 4:4 8:8");
  expect(parameterOf(model, "fill").fields.map(({ type }) => type.definition.name)).toEqual(["Text", "Text"]);
});
