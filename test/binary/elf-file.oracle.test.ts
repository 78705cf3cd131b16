import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { coldPartsOf } from "../../src/binary/function-symbols.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { fixture, functionNamed, importFile, show, withoutSectionHeaders } from "../debug/support.ts";
import { compile, osteon, run, scratch } from "../support/programs.ts";

const LIBRARY = `
extern int outside(int), outside_data[];
__thread int per_thread = 1;
static int own[80], *pointers[] = { ${Array.from({ length: 80 }, (_, index) => (index % 7 ? `own + ${index}` : 0))} };
int *into_import = outside_data + 3;
int **table(void) { return pointers; }
__attribute__((visibility("protected"), weak)) int call(int x) { return outside(x) + per_thread; }
__attribute__((constructor)) static void set_up(void) { own[0] = outside(0); }`;
const BARE = ["-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", "-fasynchronous-unwind-tables", "-O1"];
const open = (path) => openPlatform(path).image;
const hexColumn = (text, pattern) => [...text.matchAll(pattern)].map(([, hex]) => Number.parseInt(hex, 16));

describe.each([
  ["x86_64", "gcc", ["-shared", "-fPIC"]],
  [
    "x86_64",
    "gcc",
    ["-shared", "-fPIC", "-Wl,-z,pack-relative-relocs,--hash-style=sysv", "-fcf-protection", "-Wl,-z,ibtplt"],
  ],
  ["x86", "gcc", ["-m32", "-shared", "-fPIC"]],
  ["aarch64", "clang", ["--target=aarch64_be-linux-gnu", ...BARE, "-Wl,--pack-dyn-relocs=relr"]],
  ["arm", "clang", ["--target=armv7-linux-gnueabihf", "-mthumb", ...BARE]],
  ["ppc", "clang", ["--target=powerpc-linux-gnu", ...BARE]],
  ["ppc64", "clang", ["--target=powerpc64le-linux-gnu", ...BARE]],
  ["mips64", "clang", ["--target=mips64el-linux-gnuabi64", ...BARE]],
  ["riscv64", "clang", ["--target=riscv64-linux-gnu", "-mno-relax", ...BARE]],
])("%s from %s %j", (architecture, compiler, flags) => {
  const path = compile(LIBRARY, { compiler, flags });
  const { image, model, warnings } = importFile(path);

  test("symbols, relocations and unwind entries are readelf's", () => {
    expect([image.architecture, warnings]).toEqual([architecture, []]);
    const symbols = run("readelf", ["-W", "--dyn-syms", path]).matchAll(
      /^ *\d+: (\w+) +(\d+) .*? (UND|ABS|\d+) (\w+)(?:@+(\S+).*)?$/gm,
    );
    expect(
      image.dynamicSymbols
        .filter(({ name }) => name)
        .map((each) => [each.address, each.size, each.isDefined, each.name, each.version?.name]),
    ).toEqual(
      [...symbols]
        .filter(([line]) => !/SECTION/.test(line))
        .map(([, value, size, section, name, version]) => [
          Number.parseInt(value, 16),
          Number(size),
          section !== "UND",
          name,
          version,
        ]),
    );
    const places = hexColumn(run("readelf", ["-rW", path]), /^([0-9a-f]{8,})\b/gm);
    expect(image.fixups.map(({ address }) => address)).toEqual(places.sort((a, b) => a - b));
    const starts = hexColumn(run("readelf", ["-wf", path]), /FDE .* pc=(\w+)/g);
    expect(image.frames.map(({ start }) => start)).toEqual(starts.sort((a, b) => a - b));
  });

  test("pointers are relocated, and functions and imports reach the model", () => {
    const symbol = (name) => image.symbols.find((each) => each.name === name);
    expect(image.pointerAt(symbol("pointers").address + 2 * image.pointerSize)).toBe(
      symbol("own").address + 8,
    );
    expect(image.fixupAt(symbol("into_import").address)).toMatchObject({
      target: { importName: "outside_data", offset: 12 },
      symbol: { name: "outside_data" },
    });
    expect(image.roots).toContainEqual({ kind: "constructor", address: symbol("set_up").address });
    expect(symbol("call")).toMatchObject({ binding: "weak" });
    expect([...functionNamed(model, "call").exportedNames]).toEqual(["call"]);
    expect(functionNamed(model, "call").entry.endsWith("thumb")).toBe(architecture === "arm");
    expect(model.globalVariables.find(({ name }) => name === "per_thread").isThreadLocal).toBe(true);
    expect(model.importedVariables.get("outside_data").relocations.at(0).addend).toBe(12n);
  });

  test("section headers are not needed", () => {
    const bare = importFile(path, { bytes: withoutSectionHeaders(readFileSync(path)) });
    for (const table of ["dynamicSymbols", "fixups", "frames", "roots"])
      expect(bare.image[table]).toEqual(image[table]);
    expect(bare.model.functions.filter(({ entry }) => !model.functions.has(entry))).toEqual([]);
  });
});

test("defined versions, hidden versions and indirect functions", () => {
  const folder = scratch({ "versions.map": "V1 { global: pick; f; }; V2 { global: f; } V1;" });
  const source = `
    __attribute__((symver("f@V1"))) int old(void) { return 1; }
    __attribute__((symver("f@@V2"))) int new(void) { return 2; }
    static void *choose(void) { return new; }
    int pick(void) __attribute__((ifunc("choose")));`;
  const flags = [
    "-shared",
    "-fPIC",
    `-Wl,--version-script=${join(folder, "versions.map")},-soname,libv.so.1`,
  ];
  const image = open(compile(source, { flags }));
  expect(image.libraryName).toBe("libv.so.1");
  expect(image.relinking.versions).toEqual(["V1", "V2"]);
  const versions = image.dynamicSymbols
    .filter(({ name }) => name === "f")
    .map((each) => [each.version.name, each.isHiddenVersion]);
  expect(versions.sort()).toEqual([
    ["V1", true],
    ["V2", false],
  ]);
  expect(image.dynamicSymbols.find(({ name }) => name === "pick").type).toBe("ifunc");
});

test.each(["enable", "disable"])("library search paths, with --%s-new-dtags", (choice) => {
  const flags = [`-Wl,--${choice}-new-dtags,-rpath,/opt/lib:$ORIGIN`];
  expect(open(compile("int main(void) {}", { flags })).relinking.searchPaths).toEqual([
    "/opt/lib",
    "$ORIGIN",
  ]);
});

test("a static executable has its resolvers' relocations, and its C library's attributes", () => {
  const { image, model } = importFile(compile("int main(void) { return 0; }", { flags: ["-static"] }));
  expect(new Set(image.fixups.map(({ kind }) => kind))).toEqual(new Set(["chosen"]));
  expect([...functionNamed(model, "abort").attributes]).toEqual(["NoReturn"]);
  expect([...functionNamed(model, "_setjmp").attributes]).toEqual(["ReturnsTwice"]);
});

test("landing pads and cold parts belong to their function", () => {
  const path = compile(fixture("classes.cc"), { compiler: "g++", flags: ["-O2"] });
  const { image, model } = importFile(path);
  const addressOf = (name) => image.symbols.find((each) => each.name === name).address;
  const main = image.frameAt(addressOf("main"));
  const [site, ...others] = image.callSites(main).filter(({ landingPad }) => landingPad);
  expect([others, site.clauses.length > 0, image.frameAt(site.landingPad)]).toEqual([[], true, main]);
  const listing = run("objdump", ["-d", `--start-address=${site.start}`, `--stop-address=${site.end}`, path]);
  expect(listing).toContain("<_Z4faili>");
  expect(coldPartsOf(image.symbols).get(addressOf("main.cold"))).toBe(main.start);
  expect([main.startsMidFrame, image.frameAt(addressOf("main.cold")).startsMidFrame]).toEqual([false, true]);
  expect(model.functionAt(addressOf("main.cold"))).toBeUndefined();
});

test.each(["ffffffff80000000", "9800000000000000"])("addresses from 0x%s are exact", (base) => {
  const source = "char pad = 1; char odd = 2; char _start(int x) { return odd + x; }";
  const path = compile(source, {
    flags: ["-g", "-fPIE", "-static", "-nostdlib", "-fuse-ld=lld", `-Wl,--image-base=0x${base}`],
  });
  const { model } = importFile(path);
  const addressOf = (name) => new RegExp(`(\\w+) . ${name}\\n`).exec(run("nm", [path]))[1];
  expect(show(model.globalVariables.get(`0x${addressOf("odd")}:Generic64`).type)).toBe("Char1");
  expect(model.entryPoint).toBe(`0x${addressOf("_start")}:Code_x86_64`);
  expect(model.functions.map(({ entry, prototype }) => [entry, show(prototype)])).toEqual([
    [model.entryPoint, "(x: Signed4) Char1"],
  ]);
});

const POINTERS = `extern int other[]; static int own[64];
  int *table[] = { ${Array.from({ length: 40 }, (_, index) => (index % 9 > 6 ? `other + ${index % 2}` : `own + ${index}`))} };`;

test.each(["aarch64", "armv7a", "x86_64"])(
  "Android's packed relocations for %s are the plain ones",
  (machine) => {
    const [plain, ...packed] = ["none", "android", "android+relr,--use-android-relr-tags"].map((packing) => {
      const flags = [`--target=${machine}-linux-android`, "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld"];
      const image = open(
        compile(POINTERS, { compiler: "clang", flags: [...flags, `-Wl,--pack-dyn-relocs=${packing}`] }),
      );
      const table = image.symbols.find(({ name }) => name === "table").address;
      return image.fixups.map(({ address, target }) => [
        address - table,
        target.importName,
        target.offset ?? target.address - table,
      ]);
    });
    expect(plain).toHaveLength(40);
    expect(packed).toEqual([plain, plain]);
  },
);

test("the nops after a patchable entry are no function, although gcc 12 leaves them out of the unwind entry", () => {
  const source =
    "__attribute__((noinline)) static int twice(int x) { return 2 * x; } int f(int x) { return twice(x) + 1; }";
  const flags = [
    "-O2",
    "-s",
    "-shared",
    "-nostdlib",
    "-mbranch-protection=standard",
    "-fpatchable-function-entry=5,2",
  ];
  const path = compile(source, { compiler: "aarch64-linux-gnu-gcc", flags });
  expect(osteon(["artifact", "functions", path]).match(/sub_/g)).toHaveLength(1);
});

test("the nops before a patchable entry are no function", () => {
  const path = compile("int main(int count) { return count; }", {
    flags: ["-O2", "-s", "-fpatchable-function-entry=5,2"],
  });
  expect(osteon(["artifact", "functions", path])).not.toContain("sub_");
});
