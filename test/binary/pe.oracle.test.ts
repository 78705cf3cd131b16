import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { openPlatform } from "../../src/platforms/registry.ts";
import { functionNamed, importFile, show } from "../debug/support.ts";
import { osteon, run, scratch } from "../support/programs.ts";
import { buildForMsvc, buildWithMingw } from "../support/windows.ts";

const open = (path, bytes) => openPlatform(path, bytes).image;
const numbers = (text, pattern) => Array.from(text.matchAll(pattern), ([, hex]) => Number(hex));
const importsOf = (image) =>
  image.fixups.filter(({ slotFor }) => slotFor).map(({ symbol }) => `${symbol.library} ${symbol.name}`);

const LIBRARY = {
  "library.c": `
    #include <windows.h>
    struct point { short x; long y; };
    __declspec(dllexport) int counter = 7;
    __declspec(dllexport) int *where = &counter;
    __declspec(dllexport) long measure(struct point *point) { Sleep(point->x); return point->y; }
    int unnamed(void) { return 1; }
    static void NTAPI on_thread(void *module, DWORD reason, void *unused) { counter += reason; }
    __attribute__((section(".CRT$XLB"), used)) PIMAGE_TLS_CALLBACK callback = on_thread;`,
  "library.def": "EXPORTS\n unnamed @40 NONAME\n Nap = kernel32.Sleep\n",
};

describe("a DLL from mingw", () => {
  const path = buildWithMingw(LIBRARY, "library.dll", "-shared", "-O2", "-g", "-Wl,--out-implib=library.a");
  const { image, model, warnings } = importFile(path);
  const base = image.segments[0].address;

  test("has the imports, relocations and unwind entries that LLVM lists", () => {
    const listed = (flag) => run("llvm-readobj", [flag, path]);
    const names = Array.from(listed("--coff-imports").matchAll(/Symbol: (\S+)/g), ([, name]) => name);
    expect(importsOf(image).map((each) => each.split(" ")[1])).toEqual(names);
    expect(image.fixups.filter(({ slotFor }) => !slotFor).map(({ address }) => address - base)).toEqual(
      numbers(listed("--coff-basereloc"), /DIR64\s+Address: (\w+)/g).sort((a, b) => a - b),
    );
    expect(image.frames.map(({ start }) => start)).toEqual(
      numbers(listed("--unwind"), /StartAddress:.*\((0x\w+)\)/g),
    );
    expect(warnings).toEqual([]);
  });

  test("exports by name, by ordinal and by forwarding", () => {
    expect(functionNamed(model, "measure").exportedNames.map(String)).toEqual(["measure"]);
    expect(model.functions.filter(({ exportedNames }) => exportedNames.has("ordinal_40"))).toHaveLength(1);
    expect(model.forwardedExports.map(({ name, target }) => [name, target])).toEqual([
      ["Nap", "kernel32.Sleep"],
    ]);
    const [counter, where] = ["counter", "where"].map((name) =>
      image.dynamicSymbols.find((each) => each.name === name),
    );
    expect(image.pointerAt(where.address)).toBe(counter.address);
  });

  test("runs its TLS callbacks before its entry point", () =>
    expect(image.roots.map(({ address }) => BigInt(address))).toContain(
      functionNamed(model, "on_thread").address,
    ));

  test("has DWARF, also in a file that was split off", () => {
    const cwd = dirname(path);
    run("x86_64-w64-mingw32-objcopy", ["--only-keep-debug", "library.dll", "split.debug"], { cwd });
    run("x86_64-w64-mingw32-objcopy", ["-S", "--add-gnu-debuglink=split.debug", "library.dll", "split.dll"], {
      cwd,
    });
    for (const each of [model, importFile(join(cwd, "split.dll")).model])
      expect(show(functionNamed(each, "measure").prototype)).toBe("(point: *point) Signed4");
  });

  test("gives a program the variable that it uses without dllimport", () => {
    const source = {
      "user.c": "extern int counter; int *next = &counter + 1; int main(void) { return *next; }",
    };
    const user = open(buildWithMingw(source, "user.exe", join(dirname(path), "library.a")));
    const next = user.symbols.find(({ name }) => name === "next");
    expect(user.relocatedPointerAt(next.address)).toEqual({ importName: "counter", offset: 4 });
  });
});

const PROGRAM = {
  "program.c": `
    __declspec(dllimport) int early(int), late(int), numbered(int);
    void *__delayLoadHelper2(void *list, void **slot) { return *slot; }
    int start(void) { return early(1) + late(2) + numbered(3); }`,
  "first.def": "LIBRARY first.dll\nEXPORTS\n early\n numbered @9 NONAME\n",
  "second.def": "LIBRARY second.dll\nEXPORTS\n late\n",
};

describe.each(["x86_64", "aarch64"])("a program for %s", (machine) => {
  const path = buildForMsvc(PROGRAM, "program.exe", { machine, linkerFlags: ["/delayload:second.dll"] });

  test("has its delayed imports, and those by ordinal", () =>
    expect(importsOf(open(path)).sort()).toEqual([
      "first.dll early",
      "first.dll first_ordinal_9",
      "second.dll late",
    ]));

  test("has the extent of a function that makes calls", () => {
    const image = open(path);
    const size = Number(
      /`start`\n.*code size = (\d+)/.exec(
        run("llvm-pdbutil", ["dump", "-symbols", path.replace(/exe$/, "pdb")]),
      )[1],
    );
    expect(image.frameAt(image.entry)).toMatchObject({
      start: image.entry,
      end: image.entry + size,
      startsMidFrame: false,
    });
  });
});

describe("what is no plain program", () => {
  const bytes = readFileSync(buildForMsvc({ "a.c": "int start(void) { return 0; }" }, "a.exe"));
  const optional = bytes.readUInt32LE(0x3c) + 24;
  const patched = (edit) => {
    const copy = Buffer.from(bytes);
    edit(copy);
    return open("x", copy);
  };

  test.each([
    [1, "DriverEntry"],
    [10, "_ModuleEntryPoint"],
  ])("subsystem %d starts at %s", (subsystem, name) =>
    expect(patched((copy) => copy.writeUInt16LE(subsystem, optional + 68)).roots[0].name).toBe(name),
  );

  test("a kernel's addresses stay exact", () => {
    const image = patched((copy) => copy.writeBigUInt64LE(0xffff_f800_0000_0000n, optional + 24));
    expect(image.exactAddress(image.entry)).toBe(0xffff_f800_0000_1000n);
  });

  test("a packed file is named", () =>
    expect(patched((copy) => copy.write("UPX0\0", copy.indexOf(".text"))).warnings).toEqual([
      "x: it seems to be packed with UPX, so only the unpacker can be analysed; unpack it first",
    ]));

  test("a .NET assembly is refused", () => {
    const managed = (copy) => {
      copy.writeUInt32LE(0x20, optional + 112 + 14 * 8);
      copy.writeUInt32LE(1, 0x30);
    };
    expect(() => patched(managed)).toThrow("x: a .NET assembly, which holds no machine code");
  });
});

test("MSVC's names tell imported variables from functions", () => {
  const names = ["?swap@@YAXAEAVItem@@0@Z", "?count@Item@@2HA", "??$zero@H@@3HB"];
  const uses = names.map((name, at) => `.quad \\"__imp_${name}\\"; u${at}:`).join(" ");
  const files = {
    "a.c": `__asm__(".data; ${uses}; .text"); int start(void) { return 0; }`,
    "a.def": `LIBRARY a.dll\nEXPORTS\n${names.join("\n")}\n`,
  };
  const { dynamicSymbols } = open(buildForMsvc(files, "a.exe"));
  expect(names.map((name) => dynamicSymbols.find((each) => each.name === name).type)).toEqual([
    "function",
    "object",
    "object",
  ]);
});

test("a function may have the name of a linker's mark", () => {
  const { model } = importFile(
    buildWithMingw({ "a.c": "int end(void) { return 1; } int main(void) { return end(); }" }, "a.exe"),
  );
  expect(functionNamed(model, "end")).toBeDefined();
});

test("exports that all share one long name are damage", () => {
  const source = `
    struct { unsigned head[10], names[4000]; short numbers[4000]; char name[4000]; } table = {{0x21212121}};
    int start(void) { return table.head[0]; }`;
  const bytes = readFileSync(buildForMsvc({ "a.c": source }, "a.exe"));
  const [at, { segments }] = [bytes.indexOf("!!!!"), open("x", bytes)];
  const rva = segments.find(({ offset }) => offset === at).address - segments[0].address;
  for (const [index, word] of [1, 4000, rva, rva + 40, rva + 16040].entries())
    bytes.writeUInt32LE(word, at + 20 + 4 * index);
  for (let index = 0; index < 4000; index++) bytes.writeUInt32LE(rva + 24040, at + 40 + 4 * index);
  bytes.fill("x", at + 24040, at + 28039).writeUInt32LE(rva, bytes.readUInt32LE(0x3c) + 24 + 112);
  const image = open("x", bytes);
  expect([image.dynamicSymbols, image.warnings]).toEqual([[], [expect.stringContaining("names are longer")]]);
});

test("a program is mingw's also if LLVM links and strips it", () => {
  const cwd = scratch({ "a.c": "int main(void) { return 0; }" });
  const libraries = dirname(run("x86_64-w64-mingw32-gcc", ["-print-libgcc-file-name"]).trim());
  run(
    "clang",
    ["--target=x86_64-w64-mingw32", "-s", "-fuse-ld=lld", `-L${libraries}`, "a.c", "-o", "a.exe"],
    { cwd },
  );
  expect(open(join(cwd, "a.exe")).isMinGw).toBe(true);
});

test("a UEFI image that was converted from ELF keeps its convention, strings and pointers", () => {
  const cwd = scratch({
    "a.c": `
      typedef __attribute__((ms_abi)) long (*Output)(void *, const unsigned short *);
      __attribute__((noipa)) static long say(Output *console, const unsigned short *text) { return console[1](console, text) + 1; }
      void *pointer = say;
      long start(Output *console) { return say(console, u"Booting") + 2; }`,
    "a.ld":
      "SECTIONS { . = 0x1000; .text : { *(.text) } . = 0x2000; .data : { *(.rodata*) *(.data*) } . = 0x3000; .dynamic : { *(.dynamic) } . = 0x4000; .rela : { *(.rela*) } . = 0x5000; .dynsym : { *(.dynsym) } }",
  });
  run(
    "gcc",
    [
      "-O2",
      "-fpic",
      "-shared",
      "-nostdlib",
      "-Wl,-Bsymbolic,-estart,--build-id=none",
      "-Ta.ld",
      "a.c",
      "-o",
      "a.so",
    ],
    { cwd },
  );
  const kept = [".text", ".data", ".dynamic", ".rela"].flatMap((name) => ["-j", name]);
  run("objcopy", [...kept, "--target=efi-app-x86_64", "a.so", "a.efi"], { cwd });
  const image = open(join(cwd, "a.efi"));
  expect(image.fixups.map(({ target }) => target.address)).toEqual([image.segments[1].address]);
  expect(osteon(["decompile", join(cwd, "a.efi")])).toMatch(/sub_1000\(a1, .*L"Booting"\)/);
});

test.each([
  ["ntoskrnl.exe", ["/dll"], "DriverEntry"],
  ["ntdll.dll", [], "_start"],
])("the entry of a native file that needs %s has its name and its result", (library, flags, name) => {
  const files = {
    "a.c":
      "__declspec(dllimport) void prepare(void); int start(int *device) { prepare(); return device ? 0xc0000001 : 7; }",
    "a.def": `LIBRARY ${library}\nEXPORTS\n prepare\n`,
  };
  const path = buildForMsvc(files, "a.sys", { flags: ["-O2"], linkerFlags: ["/subsystem:native", ...flags] });
  expect(osteon(["decompile", path, name, "--no-debug-info"])).toMatch(/return .*7/);
});
