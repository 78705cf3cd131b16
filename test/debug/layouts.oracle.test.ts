import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { alignmentOf } from "../../src/abi/alignment.ts";
import { compile, run, scratch } from "../support/programs.ts";
import {
  definitionsNamed,
  EXAMPLE,
  fixture,
  functionNamed,
  importFile,
  layoutOf,
  recordNamed,
  show,
} from "./support.ts";

const BARE = ["-shared", "-fPIC", "-nostdlib"];
const STRUCTS = ["node", "ping", "pong", "bits", "packed", "aligned", "anonymous", "flexible", "scalars"];

/** Each bit-field is set to all ones in a variable of its own, so the file's bytes show where it lies. */
const BIT_FIELDS = { bits: ["a", "b", "c", "d", "e", "f"], packed: ["c", "straddles"] };
const PROBES = Object.entries(BIT_FIELDS)
  .flatMap(([struct, fields]) =>
    fields.map((field) => `struct ${struct} probe_${struct}_${field} = { .${field} = -1 };`),
  )
  .join("\n");

function setBits(image, symbolName) {
  const { address, size } = image.symbols.find(({ name }) => name === symbolName);
  const bytes = image.bytesAt(address, size);
  const isSet = (bit) => bytes[bit >> 3] & (image.encoding.isBigEndian ? 0x80 >> (bit & 7) : 1 << (bit & 7));
  return Array.from({ length: 8 * size }, (_, bit) => bit).filter(isSet);
}

const BUILDS = [
  ...[2, 3, 4, 5].flatMap((version) => [
    ["gcc", [`-gdwarf-${version}`, "-gstrict-dwarf", version % 2 ? "-O0" : "-O2"]],
    ["clang", [`-gdwarf-${version}`, version % 2 ? "-Os" : "-O0"]],
    ["clang", [`-gdwarf-${version}`, "--target=powerpc64-linux-gnu", "-mabi=elfv2", "-fuse-ld=lld"]],
  ]),
  ["gcc", ["-g", "-m32", "-Os"]],
  ["gcc", ["-g", "-gdwarf64", "-flto", "-O2"]],
  ["gcc", ["-gdwarf-4", "-fdebug-types-section"]],
  ["clang", ["-g", "--target=mips-linux-gnu", "-fuse-ld=lld", "-O2"]],
];

describe.each(BUILDS)("%s %j", (compiler, flags) => {
  const path = compile(fixture("layouts.c") + PROBES, { compiler, flags: [...flags, ...BARE, "-w"] });
  const { image, model, warnings } = importFile(path);

  test("bit-fields lie where the compiler puts their bits", () => {
    for (const [struct, fields] of Object.entries(BIT_FIELDS))
      for (const name of fields) {
        const { bitOffset, bitSize } = recordNamed(model, struct).bitFields.find(
          (field) => field.name === name,
        );
        const claimed = Array.from({ length: bitSize }, (_, bit) => Number(bitOffset) + bit);
        expect(claimed, `${struct}.${name}`).toEqual(setBits(image, `probe_${struct}_${name}`));
      }
  });

  test("the compiler agrees with every size and offset", () => {
    const assertions = STRUCTS.flatMap((name) => {
      const struct = recordNamed(model, name);
      const offsets = struct.fields
        .filter((field) => field.name)
        .map((field) => `__builtin_offsetof(struct ${name}, ${field.name}) == ${field.offset}`);
      return [`sizeof(struct ${name}) == ${struct.size}`, ...offsets].map(
        (claim) => `_Static_assert(${claim}, "");`,
      );
    });
    expect(assertions.length).toBe(33);
    compile(fixture("layouts.c") + assertions.join("\n"), { compiler, flags: [...flags, "-fsyntax-only"] });
  });

  test("types keep their meaning", () => {
    expect(warnings).toEqual([]);
    expect(show(functionNamed(model, "sum").prototype)).toBe(
      "(first: *const node, count: Signed4, ...) Signed4",
    );
    expect(recordNamed(model, "scalars").fields.map(({ type }) => show(type))).toEqual([
      "Signed1",
      "const volatile *const Char1",
      expect.stringMatching(/^Float/),
      "Complex16",
      "[2][3]const Signed2",
      "*(*const void, ...) Signed4",
      "*[4]Signed4",
    ]);
    expect(recordNamed(model, "anonymous").fields.map(({ isAnonymous }) => isAnonymous)).toEqual([
      false,
      true,
      false,
    ]);
    expect(show(recordNamed(model, "flexible").fields.at(1).type)).toBe("[0]Float8");
    expect(recordNamed(model, "padded").byteSize()).toBe(8n);
    const values = (name) =>
      definitionsNamed(model, name)[0].entries.map((each) => [each.value, each.name, ...each.aliases]);
    expect(values("sign")).toEqual([
      [-2n, "NEGATIVE"],
      [0n, "ZERO", "NOTHING"],
      [200n, "LARGE"],
    ]);
    expect(values("wide")).toEqual([[2n ** 64n - 1n, "TOP"]]);
    expect(show(model.globalVariables.find(({ name }) => name === "calls").type)).toBe("Signed4");
  });
});

test("gdb and pahole see the same structs in the example", () => {
  const { model } = importFile(EXAMPLE);
  const structs = model.typeDefinitions.filter(
    (each) => each.kind === "StructDefinition" && each.name && !each.isIncomplete,
  );
  const sizes = run("pahole", ["--sizes", EXAMPLE]).matchAll(/^(\w+)\t(\d+)/gm);
  expect(structs.map(({ name, size }) => `${name} ${size}`).sort()).toEqual(
    [...sizes]
      .map(([, name, size]) => `${name} ${size}`)
      .filter((line) => !line.startsWith("amount"))
      .sort(),
  );
  const script = `python for name in ${JSON.stringify(structs.map(({ name }) => name))}: print(*[f"{f.name}@{f.bitpos}" for f in gdb.lookup_type("struct " + name).fields()])`;
  expect(
    structs.map((struct) =>
      struct
        .members()
        .map(({ field, bitOffset }) => `${field.name}@${bitOffset}`)
        .join(" "),
    ),
  ).toEqual(run("gdb", ["-nx", "-batch", "-ex", script, EXAMPLE]).trim().split("\n"));
});

test.each(["gcc", "clang"])(
  "the gap before an atomic struct gives its alignment in %s's DWARF 4",
  (compiler) => {
    const source = "struct span { short from, to; }; struct holder { char c; _Atomic struct span s; } kept;";
    const { model } = importFile(compile(source, { compiler, flags: ["-gdwarf-4", ...BARE] }));
    expect(alignmentOf(recordNamed(model, "holder"), model)).toBe(4);
  },
);

test("a member in the other byte order is no number", () => {
  const source = 'struct __attribute__((scalar_storage_order("big-endian"))) packet { char c; int n; } kept;';
  const { model } = importFile(compile(source, { flags: ["-g", ...BARE] }));
  expect(layoutOf(recordNamed(model, "packet")).at(-1)).toBe("n@4:[1]Generic4");
});

function link(units, flags = []) {
  const names = units.map((_, index) => `unit${index}.c`);
  const folder = scratch(Object.fromEntries(names.map((name, index) => [name, units[index]])));
  run("gcc", ["-g", ...BARE, ...flags, ...names, "-o", "program"], { cwd: folder });
  return join(folder, "program");
}

const pointee = (model, name) =>
  functionNamed(model, name).prototype.resolved().arguments.at(0).type.pointeeType.resolved();

test("one struct in 200 units is one type", () => {
  const folder = scratch({
    "unit.c":
      "struct a { struct b *b; } static a; struct b { struct a *a; struct { int x; } inner; } static b;",
  });
  run("gcc", ["-g", "-c", "unit.c"], { cwd: folder });
  run("gcc", [...BARE, ...Array(200).fill("unit.o"), "-o", "program"], { cwd: folder });
  const { model } = importFile(join(folder, "program"));
  expect([model.typeDefinitions.length, model.globalVariables.filter(({ type }) => type).length]).toEqual([
    3, 400,
  ]);
});

test("two structs of one name are two types, and so are the structs that point to them", () => {
  const outer = "struct outer { struct state *state; };";
  const { model } = importFile(
    link([
      `struct state { int x; }; ${outer} void one(struct outer *o) {}`,
      `struct state { float x; }; ${outer} void two(struct outer *o) {}`,
      "struct state; void three(struct state *s) {}",
    ]),
  );
  const stateOf = (name) => layoutOf(pointee(model, name).fields.at(0).type.pointeeType.resolved());
  expect([stateOf("one"), stateOf("two")]).toEqual([["x@0:Signed4"], ["x@0:Float4"]]);
  expect(pointee(model, "three").isIncomplete).toBe(true);
});

test("a declaration takes the complete type: the only one, or the one that its user has elsewhere", () => {
  const shared = "struct handle { struct state *state; struct only *only; };";
  const { model } = importFile(
    link([
      `${shared} void opaque(struct handle *h) {}`,
      `${shared} struct state { int x; }; void open(struct handle *h) {}`,
      "struct state { char other; } s; struct only { long y; } o;",
    ]),
  );
  expect(pointee(model, "opaque")).toBe(pointee(model, "open"));
  expect(model.typeDefinitions.filter(({ isIncomplete }) => isIncomplete)).toEqual([]);
});

test("anonymous structs under different typedefs stay apart", () => {
  const { model } = importFile(
    link(["typedef struct { int x; } A; typedef struct { int x; } B; void a(A *p) {} void b(B *p) {}"]),
  );
  expect(pointee(model, "a")).not.toBe(pointee(model, "b"));
});

test("a type keeps its ID when the program around it changes", () => {
  const idsOf = (path) =>
    ["item", "unit"].map((name) => definitionsNamed(importFile(path).model, name)[0].id);
  expect(idsOf(link(["struct other { int x; } o;", readFileSync(`${EXAMPLE}.c`, "utf8")]))).toEqual(
    idsOf(EXAMPLE),
  );
});

test("long chains of types do not overflow the stack", () => {
  const links = Array.from(
    { length: 6000 },
    (_, at) => `typedef struct s${at + 1} { t${at} inner; } t${at + 1};`,
  );
  const source = `typedef int t0; ${links.join("\n")} int ${"*".repeat(500)}deep;`;
  const { model } = importFile(link([source], ["-fno-eliminate-unused-debug-types"]));
  expect(layoutOf(recordNamed(model, "s6000"))).toEqual(["inner@0:t5999"]);
});
