import {
  appendFileSync,
  copyFileSync,
  mkdirSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { fixture, functionNamed, importFile, recordNamed } from "../debug/support.ts";
import { compile, run, scratch } from "../support/programs.ts";

const build = (...flags) => compile(fixture("layouts.c"), { flags: ["-g", "-shared", "-fPIC", ...flags] });
const WITH_ID = build("-Wl,--build-id=0xabcdef12");
const WITHOUT_ID = build("-Wl,--build-id=none");
const hasTypes = ({ model }) => recordNamed(model, "bits") !== undefined;

function move(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}

/** A folder with `bin/lib`, stripped, and `bin/lib.debug`, to which it links. */
function split(built) {
  const root = scratch({ "bin/lib": "", "debug/empty": "" });
  const [binary, debugFile] = [join(root, "bin/lib"), join(root, "bin/lib.debug")];
  run("objcopy", ["--only-keep-debug", built, debugFile]);
  run("objcopy", ["--strip-all", `--add-gnu-debuglink=${debugFile}`, built, binary]);
  return { root, binary, debugFile, debugDirectories: [join(root, "debug")] };
}

test("a debug link is followed beside the binary, in .debug and in a folder that the user names", () => {
  const { root, binary, debugFile, debugDirectories } = split(WITHOUT_ID);
  const beside = importFile(binary);
  expect([hasTypes(beside), beside.warnings]).toEqual([true, []]);
  expect(functionNamed(beside.model, "frame_dummy")).toBeDefined();
  expect(hasTypes(importFile(binary, { debugInfo: false }))).toBe(false);
  move(debugFile, join(root, "bin/.debug/lib.debug"));
  expect(hasTypes(importFile(binary))).toBe(true);
  move(join(root, "bin/.debug/lib.debug"), join(root, "debug/lib.debug"));
  expect([hasTypes(importFile(binary)), hasTypes(importFile(binary, { debugDirectories }))]).toEqual([
    false,
    true,
  ]);
});

test("a build ID finds the file, and a folder without it is reported", () => {
  const { root, binary, debugFile, debugDirectories } = split(WITH_ID);
  move(debugFile, join(root, "elsewhere"));
  expect(importFile(binary, { debugDirectories }).warnings).toEqual([
    expect.stringContaining("found no debug file"),
  ]);
  move(join(root, "elsewhere"), join(root, "debug/.build-id/ab/cdef12.debug"));
  expect(hasTypes(importFile(binary, { debugDirectories }))).toBe(true);
  expect(() => importFile(binary, { debugDirectories: [join(root, "absent")] })).toThrow(
    "it is not a folder",
  );
});

test("a file with another checksum or build ID is ignored", () => {
  const changed = split(WITHOUT_ID);
  appendFileSync(changed.debugFile, "x");
  const rebuilt = split(WITH_ID);
  copyFileSync(build("-Wl,--build-id=0x12345678"), rebuilt.debugFile);
  for (const result of [importFile(changed.binary), importFile(rebuilt.binary)])
    expect([hasTypes(result), result.warnings]).toEqual([
      false,
      [expect.stringContaining("belongs to another build")],
    ]);
});

test("a debug link cannot leave the folders searched, by its name or through a symbolic link", () => {
  const { root, binary, debugFile } = split(WITH_ID);
  move(debugFile, join(root, "outside"));
  symlinkSync("../outside", debugFile);
  writeFileSync(join(root, "link"), "../outside\0\0\0\0\0\0");
  run("objcopy", ["--update-section", `.gnu_debuglink=${join(root, "link")}`, binary, `${binary}2`]);
  for (const result of [importFile(binary), importFile(`${binary}2`)])
    expect([hasTypes(result), result.warnings]).toEqual([
      false,
      [expect.stringContaining("outside the folders searched")],
    ]);
});

test.each([[[]], [["--dwarf-5"]]])(
  "dwz %j changes nothing, and its shared file must be in a folder searched",
  (flags) => {
    const root = scratch({ "bin/a": "", "debug/.dwz/empty": "" });
    const [a, b, shared] = ["bin/a", "bin/b", "debug/.dwz/shared"].map((name) => join(root, name));
    for (const copy of [a, b]) copyFileSync(WITH_ID, copy);
    const typesOf = ({ model }) => model.toYaml().split("\nTypeDefinitions:")[1];
    const expected = typesOf(importFile(a));
    run("dwz", [...flags, "-m", shared, a, b]);
    expect(typesOf(importFile(a, { debugDirectories: [join(root, "debug")] }))).toBe(expected);
    const confined = importFile(a);
    expect([hasTypes(confined), confined.warnings.at(-1)]).toEqual([
      false,
      expect.stringContaining("its shared file"),
    ]);
  },
);

test.each(["zlib", "zlib-gnu", "zstd"])("sections compressed with %s are read", (method) => {
  const path = join(scratch(), "lib");
  run("objcopy", [`--compress-debug-sections=${method}`, WITH_ID, path]);
  expect(hasTypes(importFile(path))).toBe(true);
});

test("debuginfod's cache is searched, and its record of a miss is no damaged file", () => {
  const { root, binary, debugFile, debugDirectories } = split(WITH_ID);
  const cached = join(root, "debug/abcdef12/debuginfo");
  move(debugFile, cached);
  expect([hasTypes(importFile(binary)), hasTypes(importFile(binary, { debugDirectories }))]).toEqual([
    false,
    true,
  ]);
  vi.stubEnv("DEBUGINFOD_CACHE_PATH", join(root, "debug"));
  expect(hasTypes(importFile(binary))).toBe(true);
  writeFileSync(cached, "");
  expect(importFile(binary).warnings).toEqual([]);
  vi.unstubAllEnvs();
});

test("MiniDebugInfo names functions, and costs only its names if it is cut short", () => {
  const { root, binary, debugFile } = split(WITH_ID);
  const packed = join(root, "mini");
  run("objcopy", ["--strip-all", "--keep-symbol=frame_dummy", debugFile, packed]);
  run("xz", [packed]);
  rmSync(debugFile);
  const imported = () => {
    run("objcopy", ["--add-section", `.gnu_debugdata=${packed}.xz`, binary, `${binary}2`]);
    const { model, warnings } = importFile(`${binary}2`);
    return [functionNamed(model, "frame_dummy") !== undefined, warnings];
  };
  expect(imported()).toEqual([true, []]);
  truncateSync(`${packed}.xz`, 100);
  expect(imported()).toEqual([false, [expect.stringContaining("ignoring its MiniDebugInfo")]]);
});

const SECOND_UNIT = `struct pair { long left; char right; };
  __thread struct pair own = {1}; static short hidden[3]; void stop(void) __attribute__((cold));
  int second(struct pair *pair, int index) { if (!pair) { stop(); stop(); } return hidden[index]++ + pair->right; }`;

/** The model's text, but for what the layout of the file changes. */
const describedIn = ({ model }) => model.toYaml().replace(/^Binaries:\n( .*\n)*/m, "");

function twoUnits(compiler, flags) {
  const root = scratch({ "src/a.c": fixture("layouts.c"), "src/b.c": SECOND_UNIT, "obj/.keep": "" });
  const common = ["-w", "-O2", "-fPIC", ...flags];
  for (const unit of "ab")
    run(compiler, [...common, "-c", `src/${unit}.c`, "-o", `obj/${unit}.o`], { cwd: root });
  run(compiler, ["-shared", "obj/a.o", "obj/b.o", "-o", "lib"], { cwd: root });
  return { root, binary: join(root, "lib") };
}

test.each([
  ["gcc", "-gdwarf-4 -fdebug-types-section", "dwp"],
  ["gcc", "-gdwarf-5 -fdebug-types-section", undefined],
  ["gcc", "-gdwarf-5", "llvm-dwp"],
  ["clang", "-gdwarf-4", "llvm-dwp"],
  ["clang", "-gdwarf-5", "llvm-dwp"],
])(
  "split DWARF of %s %s gives the same model as whole DWARF, and so does a package by %s",
  (compiler, flags, packer) => {
    const expected = describedIn(importFile(twoUnits(compiler, flags.split(" ")).binary));
    const { root, binary } = twoUnits(compiler, [...flags.split(" "), "-gsplit-dwarf"]);
    const loose = importFile(binary);
    expect([describedIn(loose), loose.warnings]).toEqual([expected, []]);
    if (packer === undefined) return;
    run(packer, ["obj/a.dwo", "obj/b.dwo", "-o", "lib.dwp"], { cwd: root, timeout: 10_000 });
    rmSync(join(root, "obj"), { recursive: true });
    expect(describedIn(importFile(binary))).toBe(expected);
  },
);

test("a .dwo file counts only in the folders searched, and only if it is of this build", () => {
  const { root, binary } = twoUnits("gcc", ["-g", "-gsplit-dwarf"]);
  const moved = join(scratch(), "lib");
  copyFileSync(binary, moved);
  expect(importFile(moved).warnings).toEqual([expect.stringContaining('no "obj/a.dwo" and 1 more')]);
  renameSync(join(root, "obj"), join(root, "kept"));
  const debugDirectories = [join(root, "kept")];
  expect(importFile(moved, { debugDirectories }).warnings).toEqual([]);
  run("gcc", ["-w", "-g", "-gsplit-dwarf", "-c", "src/a.c", "-o", "kept/a.o"], { cwd: root });
  const stale = importFile(moved, { debugDirectories });
  expect([hasTypes(stale), stale.warnings]).toEqual([
    false,
    [expect.stringContaining('no "obj/a.dwo" of this build')],
  ]);
});
