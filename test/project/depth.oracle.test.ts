// Types and functions far deeper than any real program's. Work that grew too fast here would never end.
import { join } from "node:path";
import { expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { compile, run, scratch } from "../support/programs.ts";

const LIBRARY = ["-shared", "-fPIC", "-nostdlib", "-w"];
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n");

function open(path) {
  const warnings = [];
  return { project: Project.openSync(path, { jobs: 1, warn: (text) => warnings.push(text) }), warnings };
}

test.each([
  ["typedefs", 2000, (at) => `typedef t${at} t${at + 1};`],
  ["pointers", 2000, (at) => `typedef t${at} *t${at + 1};`],
  ["function pointers", 600, (at) => `typedef t${at} (*t${at + 1})(void);`],
  ["structs", 2000, (at) => `typedef struct { t${at} a; } t${at + 1};`],
  ["unions", 2000, (at) => `typedef union { t${at} a; char b; } t${at + 1};`],
])("a chain of %s in debug info gives C that compiles, and pictures", (_, count, link) => {
  const source = `typedef long t0; ${lines(count, link)}
    struct top { t${count} deep; long after; };
    long f(struct top *p) { return *(long *)p + p->after; }`;
  const { project, warnings } = open(compile(source, { flags: ["-g", "-O1", ...LIBRARY] }));
  const { text } = project.getArtifact("decompile");
  expect(text).toContain("p->after");
  run("gcc", ["-fsyntax-only", "-w", "-xc", "-"], { input: text });
  for (const name of ["layout-svg", "types-svg"])
    expect(project.getArtifact(name, ["top"]).text).toContain("struct top");
  expect(project.getArtifact("report").text).toContain("<html");
  expect(warnings).toEqual([]);
});

const reference = (id, kind) => `{Kind: DefinedType, Definition: "/TypeDefinitions/${id}-${kind}Definition"}`;
const LONG = "{Kind: PrimitiveType, PrimitiveKind: Signed, Size: 8}";
const pointerTo = (type) => `{Kind: PointerType, PointerSize: 8, PointeeType: ${type}}`;

/** A model in which each of `count` definitions is made of the one before, and `top` points to the last. */
function chainModel(kind, count, fields) {
  const link = (at) =>
    `  - {ID: ${at + 1}, Kind: ${kind}Definition, ${fields(at === 0 ? LONG : reference(at, kind))}}`;
  const top = `  - {ID: 0, Kind: TypedefDefinition, Name: top, UnderlyingType: ${pointerTo(reference(count, kind))}}`;
  const text = `Version: 1\nArchitecture: x86_64\nTypeDefinitions:\n${top}\n${lines(count, link)}\n`;
  return open(join(scratch({ "chain.yml": text }), "chain.yml")).project;
}

const twice = (type) => `[{Index: 0, Type: ${type}}, {Index: 1, Type: ${type}}]`;

test("a model's chain of 30,000 typedefs is refused, as are prototypes that double at each level", () => {
  const typedefs = chainModel("Typedef", 30_000, (inner) => `UnderlyingType: ${inner}`);
  expect(() => typedefs.getArtifact("header")).toThrow("nested more than 500 levels deep");
  const prototypes = chainModel(
    "CABIFunction",
    60,
    (inner) => `ABI: SystemV_x86_64, Arguments: ${twice(pointerTo(inner))}`,
  );
  expect(() => prototypes.getArtifact("header")).toThrow("too long to spell in C");
});

test("the sizes in a chain of 30,000 unions follow an edit", () => {
  const { model } = chainModel("Union", 30_000, (inner) => `Fields: ${twice(inner)}`);
  const sizes = () => new Set(model.typeDefinitions.slice(1).map((union) => union.byteSize()));
  expect(sizes()).toEqual(new Set([8n]));
  model.definition(1n).size = 24n;
  expect(sizes()).toEqual(new Set([24n]));
});

function assemble(body) {
  const define = (name, code) =>
    `.globl ${name}\n.type ${name}, @function\n${name}: mov %rdi, %rax\n${code}\nret\n.size ${name}, . - ${name}\n`;
  const cwd = scratch({ "f.s": define("f", body) + define("sound", "") });
  run("gcc", ["f.s", "-o", "f", ...LIBRARY], { cwd });
  return open(join(cwd, "f"));
}

test("a function past the budget for loops is reported, and the rest goes on", () => {
  const count = 20_000;
  const { project, warnings } = assemble(`${lines(count, (at) => `.L${at}: incl (%rsi)`)}
    ${lines(count, (at) => `decl (%rdi); jne .L${count - 1 - at}`)}`);
  expect(project.getArtifact("decompile").text).toMatch(/ sound\(.*\) \{/);
  expect(warnings).toEqual([expect.stringMatching(/^f, .* decompiled: its loops are nested too deeply$/)]);
});

const DEPTH = 1500;
const outwards = (line) => lines(DEPTH, (at) => line(DEPTH - 1 - at));

test.each([
  ["a straight line", lines(20 * DEPTH, (at) => `imul %rsi, %rax; xor $${at}, %rax`)],
  [
    "nested ifs",
    `${lines(DEPTH, (at) => `cmpl $1, ${4 * at}(%rdi); je .L${at}; incl (%rsi)`)}
    ${outwards((at) => `.L${at}: addl $${at}, 4(%rsi)`)}`,
  ],
  [
    "nested loops",
    `${lines(DEPTH, (at) => `.L${at}: addl $${at + 1}, (%rsi)`)}
    ${outwards((at) => `decl ${4 * at}(%rdi); jne .L${at}`)}`,
  ],
])("a function of %s gives C, regions and a picture", (_, body) => {
  const { project, warnings } = assemble(body);
  for (const name of ["decompile", "regions", "cfg-svg"])
    expect(project.getArtifact(name, ["f"]).text.length).toBeGreaterThan(500);
  expect(warnings).toEqual([]);
});
