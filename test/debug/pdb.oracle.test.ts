import { copyFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { osteon, run, scratch } from "../support/programs.ts";
import { buildForMsvc } from "../support/windows.ts";
import {
  definitionsNamed,
  fixture,
  functionNamed,
  importFile,
  layoutOf,
  recordNamed,
  show,
} from "./support.ts";

const SOURCE = { "windows.cc": fixture("windows.cc") };
const build = (machine, ...flags) =>
  buildForMsvc(SOURCE, "windows.exe", {
    machine,
    flags: ["-fno-rtti", ...flags],
    linkerFlags: ["/force:unresolved"],
  });
const path = build("x86_64");

describe("a PDB", () => {
  const { model, warnings } = importFile(path);
  const inner = (field) => field.type.definition;

  test("gives back the anonymous members that it lists flat", () => {
    const packet = recordNamed(model, "Packet");
    expect(layoutOf(packet)).toEqual([
      "tag@0:Char1",
      "@8:{}",
      "after@16:Unsigned4",
      "names@24:[2][3]volatile *const Unsigned2",
      "colour@72:Colour",
      "next@80:*Packet",
    ]);
    const [pair, real, bits] = inner(packet.fields.get(8n)).fields;
    expect([layoutOf(inner(pair)), real.name, layoutOf(inner(bits))]).toEqual([
      ["low@0:Signed4", "high@4:Signed2"],
      "real",
      ["ready@0/1", "count@1/9"],
    ]);
    expect(recordNamed(model, "Either").fields.map(({ name, type }) => `${name}:${show(type)}`)).toEqual([
      ":{}",
      "whole:Signed4",
    ]);
    expect(warnings).toEqual([]);
  });

  test("has bases, vtables, enums and typedefs", () => {
    expect(layoutOf(recordNamed(model, "Shape"))).toEqual([
      "base@0:Base",
      "base_16@16:Other",
      "extra@20:Signed4",
    ]);
    expect(layoutOf(recordNamed(model, "Base"))).toEqual(["vtable@0:*void", "sides@8:Signed4"]);
    expect(definitionsNamed(model, "Colour")[0].entries.map(({ value }) => value)).toEqual([0n, 200n]);
    expect(show(definitionsNamed(model, "DWORD")[0].underlyingType)).toBe("Unsigned4");
  });

  test.each([
    ["start", "(seed: Signed4, packet: *Packet) Signed4"],
    ["fill", "(*void, ...) void"],
    ["Shape::Shape", "(this: *Shape, count: Signed4) *Shape"],
    ["Shape::either", "(this: *Shape, result: *Either, which: Signed4) *Either"],
    ["keep", "(result: *Owner, owner: *Owner, plain: Either) *Owner"],
  ])("spells out how %s is called", (name, prototype) =>
    expect(show(functionNamed(model, name).prototype)).toBe(prototype),
  );

  test("types globals", () =>
    expect(show(model.globalVariables.find(({ name }) => name === "first").type)).toBe("Packet"));

  test("gives a header that agrees with clang on every offset", () => {
    const cwd = scratch({ "types.c": osteon(["artifact", "header", path, "--assertions"]) });
    expect(readFileSync(join(cwd, "types.c"), "utf8")).toContain("_Static_assert");
    run("clang", ["--target=x86_64-pc-windows-msvc", "-ffreestanding", "-fsyntax-only", "-w", "types.c"], {
      cwd,
    });
  });
});

test.each([[[]], [["-fno-omit-frame-pointer"]]])(
  "frame variables are where the code has them, with %j",
  (flags) =>
    expect(osteon(["decompile", build("x86_64", ...flags), "start"])).toMatch(
      /fill\((frame\.)?numbers, &(frame\.)?either\)/,
    ),
);

test.each(["aarch64", "i686"])("types are read for %s", (machine) => {
  const { model } = importFile(build(machine));
  expect(layoutOf(recordNamed(model, "Packet")).at(-1)).toBe(`next@${machine === "i686" ? 48 : 80}:*Packet`);
  expect(show(functionNamed(model, "start").prototype)).toBe("(seed: Signed4, packet: *Packet) Signed4");
});

describe("finding a PDB", () => {
  const pdb = path.replace(/exe$/, "pdb");
  const alone = () => join(scratch({ "renamed.exe": readFileSync(path) }), "renamed.exe");

  test("never follows the path that the binary stores", () =>
    expect(recordNamed(importFile(alone()).model, "Packet")).toBeUndefined());

  test("in a symbol store", () => {
    const [, guid] = /GUID: \{(.*)\}/.exec(run("llvm-pdbutil", ["dump", "-summary", pdb]));
    const store = scratch();
    const folder = join(store, "windows.pdb", `${guid.replaceAll("-", "")}1`);
    mkdirSync(folder, { recursive: true });
    copyFileSync(pdb, join(folder, "windows.pdb"));
    expect(recordNamed(importFile(alone(), { debugDirectories: [store] }).model, "Packet")).toBeDefined();
  });

  test("leaves one of another build, or a damaged one, with a warning", () => {
    const binary = alone();
    const beside = join(dirname(binary), "windows.pdb");
    renameSync(build("x86_64", "-O2").replace(/exe$/, "pdb"), beside);
    expect(importFile(binary).warnings).toEqual([
      `${beside}: it belongs to another build of renamed.exe, so it is ignored`,
    ]);
    writeFileSync(beside, readFileSync(pdb).subarray(0, 5000));
    expect(importFile(binary).warnings).toEqual([
      expect.stringMatching(/windows\.pdb: .*, so it is ignored/),
    ]);
  });
});

describe("what a PDB leaves open", () => {
  const { model } = importFile(
    buildForMsvc(
      {
        "a.cc": `
          struct Owner { Owner(const Owner &); int *held; };
          struct Wrapper { const Owner owners[1]; };
          struct Pair { short a, b; };
          struct Derived : Pair {};
          class Secret { int hidden; };
          struct Maker { static Pair pair(); static Owner own(Owner *); };
          Owner::Owner(const Owner &) {}
          Pair Maker::pair() { return {}; }
          Owner Maker::own(Owner *from) { return *from; }
          Derived derived() { Derived made; return made; }
          Secret secret() { Secret made; return made; }
          int wrapped(Wrapper wrapper) { return *wrapper.owners[0].held; }`,
        "b.c": "struct state { int left, right; }; int start(struct state *s) { return s->right; }",
        "c.c": "struct state { char *text; }; char *other(struct state *s) { return s->text; }",
      },
      "a.exe",
    ),
  );

  test.each([
    ["Maker::pair", "() Pair"],
    ["Maker::own", "(result: *Owner, from: *Owner) *Owner"],
    ["derived", "(result: *Derived) *Derived"],
    ["secret", "(result: *Secret) *Secret"],
    ["wrapped", "(wrapper: *Wrapper) Signed4"],
  ])("how %s passes a class", (name, prototype) =>
    expect(show(functionNamed(model, name).prototype)).toBe(prototype),
  );

  test("a pointer is to neither of two structs of one name and size", () =>
    expect(
      definitionsNamed(model, "state")
        .map(({ fields }) => fields.length)
        .sort(),
    ).toEqual([0, 1, 2]));
});
