import { cpSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { buildMachO, joinSlices } from "../../bench/support/macho.ts";
import { followChain } from "../../src/binary/macho/chained-fixups.ts";
import { Command } from "../../src/binary/macho/macho-file.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/index.ts";
import { functionNamed, importFile, layoutOf, recordNamed, show } from "../debug/support.ts";
import { attemptOsteon, osteon, run, scratch } from "../support/programs.ts";

const folder = scratch();
const open = (path, opening) => openPlatform(path, undefined, opening).image;
const build = (fixture, arch, ...linkFlags) => buildMachO(folder, fixture, { arch, linkFlags });
const rows = (path, flag, pattern) => [...run("llvm-objdump", ["--macho", flag, path]).matchAll(pattern)];

function stripped(path) {
  run("llvm-strip", [path, "-o", `${path}-stripped`]);
  return `${path}-stripped`;
}

/** A place as the symbol at or before it, which is the same however the linker has laid the file out. */
function placeIn(image, address) {
  const { name, address: start } = image.symbols
    .filter((symbol) => symbol.type !== "tls" && symbol.address <= address)
    .reduce((a, b) => (a.address > b.address ? a : b));
  return `${name}+${address - start}`;
}

describe.each(["x86_64", "arm64"])("%s", (arch) => {
  const classic = build("darwin.c", arch, "-no_fixup_chains");
  const chained = build("darwin.c", arch, "-fixup_chains");

  test("opcodes fill the places that llvm-objdump lists", () => {
    const image = open(classic);
    const expected = new Map(
      rows(classic, "--rebase", /0x(\w+) +pointer/g).map(([, place]) => [Number.parseInt(place, 16), "own"]),
    );
    for (const [, place, addend = 0, name] of [
      ...rows(classic, "--bind", /0x(\w+) pointer +(-?\d+) \S+ +_(\w+)/g),
      ...rows(classic, "--lazy-bind", /0x(\w+) ()\S+ +_(\w+)/g),
    ])
      expected.set(
        Number.parseInt(place, 16),
        name === "_tlv_bootstrap" ? "own" : `${name} ${Number(addend)}`,
      );
    const found = image.fixups
      .filter(({ target }) => target.importName !== "dyld_stub_binder")
      .map(({ address, target }) => [
        address,
        target.importName ? `${target.importName} ${target.offset}` : "own",
      ]);
    expect(new Map(found)).toEqual(expected);
    expect([...expected.values()]).toContain("optind -400");
  });

  test("chained fixups give the pointers that opcodes do", () => {
    const [before, after] = [classic, chained].map((path) => {
      const image = open(path);
      const shown = ({ importName, offset, address }) =>
        importName
          ? `${importName} ${offset}`
          : image.sectionAt(address).holdsStrings
            ? image.readerAt(address).string()
            : placeIn(image, address);
      return image.fixups
        .filter(({ address }) => image.sectionAt(address).role === "data")
        .map(({ address, target }) => `${placeIn(image, address)}: ${shown(target)}`);
    });
    expect(after).toEqual(before);
    expect(after).toEqual(
      expect.arrayContaining(["names+16: ccc", "measure+0: by_key+0", "before_optind+0: optind -400"]),
    );
  });

  test("exports and function starts are llvm-objdump's, and roots survive stripping", () => {
    const image = open(stripped(chained));
    const exported = rows(classic, "--exports-trie", /0x(\w+) +_(\w+)/g).map(([, , name]) => name);
    expect(image.dynamicSymbols.flatMap(({ name, isDefined }) => (isDefined ? name : [])).sort()).toEqual(
      exported.sort(),
    );
    expect(image.frames.map(({ start }) => start)).toEqual(
      rows(chained, "--function-starts", /^0000(\w+)$/gm).map(([, start]) => Number.parseInt(start, 16)),
    );
    for (const path of [classic, chained])
      expect(open(stripped(path)).roots.map(({ address }) => placeIn(open(path), address))).toEqual([
        "main+0",
        "early+0",
      ]);
  });

  test("imports have Darwin's types", () => {
    const { model, warnings } = importFile(chained);
    const imports = model.importedDynamicFunctions;
    expect([warnings, imports.get("exit").attributes.has("NoReturn")]).toEqual([[], true]);
    expect(imports.get("stat").symbolVersion).toBe(arch === "x86_64" ? "INODE64" : "");
    expect(show(imports.get("stat").prototype)).toBe("(*const Char1, *stat) Signed4");
    expect(layoutOf(recordNamed(model, "stat"))).toEqual(
      expect.arrayContaining(["st_mode@4:mode_t", "st_size@96:off_t"]),
    );
    expect([show(model.importedVariables.get("__stderrp").type), recordNamed(model, "__sFILE").size]).toEqual(
      ["*FILE", 152n],
    );
    expect(model.importedVariables.has("maybe_there")).toBe(true);
  });

  test("compact unwind gives exception tables, with function starts or without", () => {
    for (const flags of [[], ["-no_function_starts"]]) {
      const path = build("darwin.cc", arch, ...flags);
      const { address } = open(path).symbols.find(({ name }) => name === "_ZN6shapes7guardedEi");
      const image = open(stripped(path));
      const frame = image.frameAt(address);
      const [, lsda] = rows(path, "--unwind-info", /function offset=\w+, LSDA offset=0x(\w+)/g)[0];
      expect([frame.start, frame.lsda]).toEqual([address, image.file.base + Number.parseInt(lsda, 16)]);
      expect(placeIn(open(path), frame.end)).toBe("_Z5firsti+0");
      expect(image.callSites(frame).some(({ clauses }) => clauses.length > 0)).toBe(true);
    }
  });

  // The linker crashes on x86-64 if it is asked for relative method lists.
  test.each([
    ["-no_fixup_chains"],
    ["-fixup_chains", ...(arch === "arm64" ? ["-objc_relative_method_lists"] : [])],
  ])("Objective-C metadata gives the names that stripping took, with %s", (...flags) => {
    const path = build("darwin.m", arch, ...flags);
    const named = [
      ...run("llvm-nm", [path]).matchAll(/^(\w+) \w _?([-+]\[.*|OBJC_(?:META)?CLASS_\$_.*|OBJC_IVAR.*)$/gm),
    ];
    const found = new Map(open(stripped(path)).symbols.map(({ name, address }) => [name, address]));
    expect(named.length).toBe(11);
    for (const [, address, name] of named)
      expect([name, found.get(name)]).toEqual([name, Number.parseInt(address, 16)]);
    expect(found.has("cfstr_area_of")).toBe(true);
  });

  test("Objective-C metadata gives the layouts and prototypes that DWARF does", () => {
    const path = buildMachO(folder, "darwin.m", { arch, flags: ["-g"] });
    run("dsymutil", [path]);
    const [described, bare] = [true, false].map((debugInfo) => importFile(path, { debugInfo }).model);
    expect(layoutOf(recordNamed(bare, "Shape"))).toEqual([
      "isa@0:Class",
      "width@8:Signed4",
      "scale@16:Float8",
      "origin@24:{}",
      "parent@40:*Shape",
    ]);
    expect(recordNamed(bare, "Shape").size).toBe(recordNamed(described, "Shape").size);
    const prototypes = (model) =>
      ["+[Shape unit]", "-[Shape grow:times:]"].map((name) =>
        show(functionNamed(model, name).prototype).replace(/(by|count): /g, ""),
      );
    expect(prototypes(bare)).toEqual(prototypes(described));
    expect(
      functionNamed(bare, "-[Shape moveTo:]").prototype.definition.arguments.get(2).type.byteSize(),
    ).toBe(16n);
  });

  test("the linker's stubs for selectors are named after them", () => {
    const path = build("selector-stubs.c", arch);
    const stubs = (image) =>
      image.symbols
        .filter(({ name }) => name.startsWith("objc_msgSend$"))
        .map(({ name, address }) => [name, address])
        .sort();
    expect(stubs(open(stripped(path)))).toEqual(stubs(open(path)));
    expect(stubs(open(path))).toHaveLength(2);
  });
});

test("arm64e's pointers lose their signatures", () => {
  const [auth, bind, next] = [1n << 63n, 1n << 62n, 1n << 51n];
  const words = [
    auth | next | (0xbeefn << 32n) | 0x40n,
    next | (0x80n << 43n) | 0x50n,
    bind | next | (0x7fff8n << 32n),
    auth | bind | (0xbeefn << 32n),
  ];
  const { file } = open(build("darwin.cc", "arm64"));
  file.bytes.set(new Uint8Array(BigUint64Array.from(words).buffer), 0x100);
  const seen = [];
  const writes = {
    rebase: (_, target) => seen.push(target - file.base),
    bind: (_, { name }, addend) => seen.push(`${name} ${addend}`),
  };
  followChain(
    file,
    file.base + 0x100,
    { mayBeSigned: true, stride: 8, isRelative: true, indexBits: 24 },
    [{ name: "f", addend: 0 }],
    writes,
  );
  expect(seen).toEqual([0x40, 0x50, "f -8", "f 0"]);
});

describe("a universal file", () => {
  const path = joinSlices(build("darwin.c", "x86_64"), build("darwin.c", "arm64"));

  test("gives arm64 and says so, unless another slice is named", () => {
    expect([open(path).architecture, open(path).warnings]).toEqual([
      "aarch64",
      [expect.stringMatching(/taking the arm64 slice.*--arch picks x86_64/)],
    ]);
    for (const [arch, architecture] of [
      ["x86_64", "x86_64"],
      ["AMD64", "x86_64"],
      ["aarch64", "aarch64"],
    ])
      expect([open(path, { arch }).architecture, open(path, { arch }).warnings]).toEqual([architecture, []]);
    expect(() => open(path, { arch: "arm64e" })).toThrow("it holds no arm64e code, only x86_64 and arm64");
    expect(() => open("/bin/sh", { arch: "ppc" })).toThrow("it holds no ppc code");
  });

  test("takes its slice from a Python script too", () => {
    const script = `from osteon.project import Project\nprint(Project.open(${JSON.stringify(path)}, arch="x86_64").model.architecture)`;
    expect(osteon(["run", join(scratch({ "slice.py": script }), "slice.py")])).toBe("x86_64\n");
  });

  test("has a project that keeps its slice", () => {
    const project = join(folder, "universal.osteon");
    osteon(["analyze", path, "--arch", "x86_64", "-o", project]);
    osteon(["edit", project, "rename", "push", "prepend"]);
    osteon(["analyze", project]);
    expect(osteon(["artifact", "disassemble", project, "prepend"])).toContain("push rbp");
    expect(attemptOsteon(["decompile", project, "--arch", "arm64"]).stderr).toContain(
      "the project is of the x86_64 code",
    );
    expect(attemptOsteon(["analyze", project, "--arch", "arm64"]).stderr).toContain("holds your work");
  });
});

test("an encrypted file, an object file and a dSYM are refused with the reason", () => {
  const path = build("darwin.c", "arm64", "-encryptable");
  const { file } = open(path);
  file.command(Command.encryption64).bytes[16] = 1;
  expect(() => openPlatform("x", file.bytes)).toThrow("x: its code is encrypted");
  expect(() => open(join(dirname(path), "main.o"))).toThrow("a relocatable file");
  expect(() => openPlatform("x", readFileSync(path).fill(10, 12, 13))).toThrow(
    "the debug info of another file",
  );
});

describe("a dSYM bundle", () => {
  const [path, other] = ["x86_64", "arm64"].map((arch) =>
    buildMachO(folder, "darwin.c", { arch, flags: ["-g"] }),
  );
  const unlinked = importFile(path).warnings;
  run("dsymutil", [other]);
  const describes = ({ model }) => recordNamed(model, "node") !== undefined;

  test("names and types what stripping left bare", () => {
    const { model, warnings } = importFile(stripped(other), { debugDirectories: [`${other}.dSYM`] });
    expect([warnings, unlinked]).toEqual([[], [expect.stringContaining("dsymutil")]]);
    expect(show(functionNamed(model, "push").prototype)).toBe("(head: *node, key: Signed4) *node");
    expect(show(functionNamed(model, "by_key").prototype)).toBe("(unused: *void, node: *node) Signed4");
    const threadLocals = model.globalVariables.filter(({ isThreadLocal }) => isThreadLocal);
    expect(threadLocals.map(({ name, type }) => `${name} ${show(type)}`)).toEqual([
      "calls Signed4",
      "total Signed8",
    ]);
  });

  test("is found beside the bundle that holds the binary, and in an archive, by its UUID", () => {
    const root = scratch();
    const binary = join(root, "A.app/Contents/MacOS/A");
    cpSync(stripped(other), binary);
    cpSync(`${other}.dSYM`, join(root, "A.app.dSYM"), { recursive: true });
    expect(describes(importFile(binary))).toBe(true);
    cpSync(stripped(path), binary);
    const stale = importFile(binary);
    expect([describes(stale), stale.warnings]).toEqual([false, [expect.stringContaining("another build")]]);
    const inner = "Contents/Resources/DWARF";
    run("dsymutil", [path]);
    mkdirSync(join(root, "archive/dSYMs/B.dSYM", inner), { recursive: true });
    renameSync(
      joinSlices(...[other, path].map((each) => `${each}.dSYM/${inner}/program`)),
      join(root, "archive/dSYMs/B.dSYM", inner, "B"),
    );
    expect(describes(importFile(binary, { debugDirectories: [join(root, "archive")] }))).toBe(true);
  });
});

describe.each(["x86_64", "arm64"])("the C of %s code", (arch) => {
  const analysed = (fixture, options) =>
    Project.analyzeSync(
      stripped(buildMachO(folder, fixture, { arch, flags: ["-fstack-protector-strong"] })),
      { jobs: 1, ...options },
    );

  test("shows thread-local variables and Darwin's C library, and no canary", () => {
    const text = analysed("darwin.c").getArtifact("decompile").text;
    expect(text).toMatch(/fprintf\(__stderrp, "%d\\n", errno\)/);
    expect(text).toMatch(/_Thread_local \w+ total/);
    expect(text).toMatch(/int main\(int argc, char \*\*argv\)/);
    expect(text).not.toMatch(/tlv_bootstrap|volatile int|__stack_chk_fail\(\);|UNDEF[,;)]/);
  });

  test("shows an imported thread-local variable as a variable", () => {
    const { text } = analysed("imported-thread-local.c").getArtifact("decompile");
    expect(text).toMatch(/extern _Thread_local .*depth/);
    expect(text).toMatch(/depth = v1;\s+return v1 \* a2;/);
    expect(text).not.toMatch(/unset|tlv_bootstrap|volatile int/);
  });

  test("shows each message with its selector and its own arguments", () => {
    const text = analysed("darwin.m").getArtifact("decompile").text.replace(/\s+/g, " ");
    expect(text).toMatch(/objc_msgSend\)\([^;]*"grow:times:", [^,]*argc, 1\.5\)/);
    expect(text).toMatch(/objc_msgSend\)\([^;]*"hash"\)/);
  });

  test("keeps the arguments of a message that goes through a stub", () => {
    const text = analysed("selector-stubs.c").getArtifact("decompile", ["main"]).text.replace(/\s+/g, " ");
    expect(text).toMatch(/setCount[^;]*, (\(\w+\))*argc\);/);
  });

  test("has no probe of the stack", () => {
    const { text } = analysed("darwin-probe.S").getArtifact("decompile");
    expect(text).toMatch(/\w = argc;\s+return puts\(/);
    expect(text).not.toContain("chkstk");
  });

  test("comes after steps that were written for ELF", () => {
    const step = { name: "mine", after: "import-elf", dependencies: ["import-elf"], run: () => false };
    expect(
      analysed("darwin.cc", { steps: [step] })
        .reports.slice(0, 2)
        .map(({ name }) => name),
    ).toEqual(["import-macho", "mine"]);
  });
});
