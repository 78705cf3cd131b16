import { appendFileSync, copyFileSync, mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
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

test("split DWARF is named in a warning", () => {
  expect(importFile(build("-gsplit-dwarf")).warnings).toEqual([expect.stringMatching(/split DWARF.*\.dwo/)]);
});
