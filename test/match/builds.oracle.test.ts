// Two builds from gcc, with their symbols as the truth.
import { copyFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../../src/project/index.ts";
import { attemptOsteon, compile, osteon, run, scratch } from "../support/programs.ts";
import { patchedProgram } from "./patched-program.ts";

const COUNT = Number(process.env.OSTEON_MATCH_FUNCTIONS ?? 60);

/** The binary with debug info, a stripped copy, and the address of each symbol. */
function build(source, flags = ["-O2"]) {
  const binary = compile(source, { flags: ["-g", ...flags] });
  run("strip", ["-o", `${binary}-stripped`, binary]);
  const symbols = [...run("nm", [binary]).matchAll(/^(\w+) [tTbBdDrR] (\S+)$/gm)];
  const at = Object.fromEntries(symbols.map(([, address, name]) => [name, BigInt(`0x${address}`)]));
  return { binary, stripped: `${binary}-stripped`, at };
}

type Build = ReturnType<typeof build>;

const analyse = (binary, options = {}) =>
  Project.analyzeSync(binary, { output: join(scratch(), "p"), jobs: 1, warn() {}, ...options });
const codeOf = (project, name) => project.getArtifact("decompile", [name]).text;
const offsetsOf = ({ model }, name) =>
  Object.fromEntries(
    model.typeDefinitions
      .find((each) => each.name === name)
      .fields.map((each) => [each.name, Number(each.offset)]),
  );
const filesOf = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile())
    .map((each) => [each.name, readFileSync(join(each.parentPath, each.name), "latin1")]);
const editedLines = ({ patch }) => patch.split("\n").filter((line) => /^[-+] /.test(line));

describe("a patch that inserts a field", () => {
  const { touching } = patchedProgram(COUNT, false);
  let before: Build, after: Build;
  beforeAll(() => {
    [before, after] = [false, true].map((isPatched) => build(patchedProgram(COUNT, isPatched).source));
  });

  describe("from debug info", () => {
    let old: Project, fresh: Project, files: string[][];
    beforeAll(() => {
      old = analyse(before.binary);
      files = filesOf(old.directory);
      fresh = analyse(after.stripped, { from: old.directory });
    });

    test("every name is carried, and the old project stays as it is", () => {
      const names = Object.keys(after.at).filter((name) => /^(step_|check_|new_|main)/.test(name));
      expect(names.map((name) => fresh.model.functionAt(after.at[name]).name)).toEqual(names);
      for (const name of ["counter_3", "weights", "steps", "version", "reserve"])
        expect(fresh.model.globalVariables.get(fresh.model.dataAddress(after.at[name])).name).toBe(name);
      expect(offsetsOf(fresh, "session")).toEqual({
        id: 0,
        flags: 4,
        count: 16,
        limit: 20,
        total: 24,
        next: 32,
        origin: 40,
      });
      expect(offsetsOf(fresh, "header")).toEqual({ kind: 0, length: 2 });
      expect(codeOf(fresh, "check_length")).toContain(
        "check_length(struct pair *p, const char *text, int n)",
      );
      expect(fresh.carried.lost.map(({ subject }) => subject)).toEqual([]);
      expect(filesOf(old.directory)).toEqual(files);
    });

    test.each(["carried", "plain"])(
      "diff shows the patch and the moved accesses alone, in a %s project",
      (kind) => {
        const { functions, variables } = old.diff(kind === "plain" ? analyse(after.stripped) : fresh);
        expect(new Set(functions.map(({ oldName }) => oldName))).toEqual(
          new Set([...touching, "check_length"]),
        );
        expect(variables.length).toBe(0);
        for (const each of functions)
          if (each.oldName === "check_length")
            expect(editedLines(each).join("")).toMatch(
              /^\+ {2}if .*> 4096.*\+ +puts\("too long"\);\+ +return -1;\+ {2}}$/,
            );
          else for (const line of editedLines(each)) expect(line).toMatch(/\/\* \+0x\w+ \*\//);
      },
    );

    test("match gives the moved fields", () => {
      const { functions, added, removed, types } = old.match(fresh);
      expect([added.length, removed.length]).toEqual([0, 0]);
      expect(functions.find(({ oldName }) => oldName === "check_length").newAddress).toBe(
        after.at.check_length,
      );
      const { fields } = types.find(({ oldName }) => oldName === "session");
      expect(fields.find(({ oldName }) => oldName === "total")).toMatchObject({
        oldOffset: 16n,
        newOffset: 24n,
      });
    });

    test("what was carried survives later analyses, and gives way to the user", () => {
      const again = Project.openSync(fresh.directory, { jobs: 1 });
      again.rename("step_1", "mine");
      const code = again.getArtifact("decompile").text;
      again.analyze();
      expect(again.getArtifact("decompile").text).toBe(code);
      again.analyze({ from: old.directory });
      expect(again.getArtifact("decompile").text).toBe(code);
    });

    test("it gives way to a later build's own debug info", () => {
      const renamed = build(patchedProgram(COUNT, true).source.replaceAll("new_session", "open_session"));
      const third = analyse(renamed.binary, { from: fresh.directory });
      expect(third.model.functionAt(renamed.at.open_session).name).toBe("open_session");
      expect(third.model.typeDefinitions.filter(({ name }) => name === "session").length).toBe(1);
    });
  });

  test("a user's work on a stripped build is carried", () => {
    const old = analyse(before.stripped);
    const summing = /int (step_\d+)[^\n]*sum \+= s->(count|limit)/.exec(patchedProgram(COUNT, false).source);
    old.rename(before.at[summing[1]], "sum_up");
    old.rename("sum_up.a1", "first");
    const struct = old.model.functionAt(before.at[summing[1]]).prototype.resolved().arguments[0].type
      .pointeeType.definition;
    old.rename(struct, "client");
    old.rename("client.0xc", "ceiling");
    old.rename(before.at.check_length, "check");
    old.rename("check.v2", "roll");
    old.comment("check", "Reads a length.");
    old.comment(old.model.callsTo("rand")[0].address, "Not secure.");
    old.rename(before.at.counter_3, "third");
    old.model.functionAt(before.at.check_length).tags.add("input");
    old.model.metadata.set("reviewer", { round: 2 });
    old.commit();

    const fresh = analyse(after.stripped, { from: old.directory });
    for (const _ of ["carried", "analysed again"]) {
      expect(codeOf(fresh, "sum_up")).toMatch(/sum_up\((struct )?client \*first/);
      expect(offsetsOf(fresh, "client").ceiling).toBe(20);
      expect(codeOf(fresh, "check")).toMatch(/Reads a length\..*Not secure\. \*\/\s+int roll = rand\(\)/s);
      expect([...fresh.model.functionAt(after.at.check_length).tags]).toEqual(["input"]);
      expect(fresh.model.globalVariables.get(fresh.model.dataAddress(after.at.counter_3)).name).toBe("third");
      expect(fresh.model.metadata.get("reviewer")).toEqual({ round: 2 });
      expect(fresh.model.history.edits.filter(({ waiting }) => waiting !== "")).toEqual([]);
      if (fresh.carried) expect(fresh.carried.lost.length).toBe(0);
      fresh.analyze();
    }
  });
});

const SERVER = `#include <stdio.h>
#include <stdlib.h>
#define KEEP __attribute__((noipa))
struct range { int low, high; };
struct config { int port; /*FIELD*/ int depth; struct range sizes; long spare; char *name; } config;
struct job { int id; struct range time; int unused; /*GAP*/ int state; } jobs[8];
int limits[4] = { 10, 20, 30, 40 };
KEEP void configure(int n) { config.port = n; puts("configure"); config.depth = rand(); config.name = getenv("NAME"); }
KEEP int describe(void) { return printf("%s %d %d %d\\n", config.name, config.port, config.depth, config.sizes.high); }
KEEP int run_job(struct job *job, int tries) { printf("job %d\\n", job->id); job->state = tries * 3; return job->time.low - job->time.high; }
KEEP long scale(long *value, int factor) { printf("scale %d\\n", factor); return *value / 7; }
KEEP int legacy(int n) { return fprintf(stderr, "legacy %d\\n", n) ^ 0x55; }
KEEP int framed(int n) { /*LOCAL*/ char label[24]; snprintf(label, sizeof label, "n%d", n); return puts(label); }
int main(int argc, char **argv) {
  long value = argc;
  configure(limits[argc & 3]);
  return describe() + run_job(&jobs[argc], 2) + scale(&value, 3) + legacy(argc) + framed(argc);
}`;

describe("other changes", () => {
  let after: Build, old: Project, fresh: Project;
  beforeAll(() => {
    const changed = SERVER.replace("/*FIELD*/", "long timeout;")
      .replace("int low, high", "int low, middle, high")
      .replace("/*GAP*/", "int owner;")
      .replace("30, 40", "35, 40")
      .replace("long *value, int factor", "int factor, long *value")
      .replace("scale(&value, 3)", "scale(3, &value)")
      .replace("/*LOCAL*/", "char line[64]; fgets(line, sizeof line, stdin);")
      .replace(/KEEP int legacy.*/, "")
      .replace("+ legacy(argc)", "");
    after = build(changed, ["-O1"]);
    old = analyse(build(SERVER, ["-O1"]).binary);
    fresh = analyse(after.stripped, { from: old.directory });
  });

  test("fields move in variables and in nested structs", () => {
    expect(offsetsOf(fresh, "range")).toEqual({ low: 0, high: 8 });
    expect(offsetsOf(fresh, "job")).toEqual({ id: 0, time: 4, state: 24 });
    expect(offsetsOf(fresh, "config")).toEqual({ port: 0, depth: 16, sizes: 20, spare: 32, name: 40 });
    expect(codeOf(fresh, "describe")).toContain("config.name, config.port, config.depth, config.sizes.high");
  });

  test("a local moves in its frame", () => {
    expect(codeOf(fresh, "framed")).toMatch(/puts\((frame\.)?label\)/);
  });

  test("what has no place is listed", () => {
    const lines = fresh.carried.lost.map(({ subject, reason }) => `${subject}: ${reason}`).join("\n");
    expect(lines).toMatch(/the function legacy, at 0x\w+: it has no match/);
    expect(lines).toMatch(
      /the prototype of the function scale, at 0x\w+: its parameters have changed places/,
    );
    expect(lines).toContain("the field unused of the struct job: its place in the struct is in doubt");
  });

  test("diff shows a removed function and a changed table", () => {
    const { functions, variables } = old.diff(fresh);
    expect(
      functions.filter(({ status }) => status !== "Changed").map(({ status, oldName }) => [status, oldName]),
    ).toEqual([["Removed", "legacy"]]);
    expect(variables.map(({ oldName }) => oldName)).toEqual(["limits"]);
    expect(variables[0].patch).toMatch(/^-.*30.*\n\+.*35/m);
    expect(old.diff(fresh, ["describe"]).functions.map(({ oldName }) => oldName)).toEqual(["describe"]);
    expect(() => old.diff(fresh, ["describ"])).toThrow(/describe/);
  });

  test("a build that overwrote the old one is carried to, as the message says", () => {
    const cwd = scratch();
    copyFileSync(build(SERVER, ["-O1"]).binary, join(cwd, "server"));
    osteon(["analyze", "server"], { cwd });
    osteon(["edit", "server.osteon", "rename", "describe", "report"], { cwd });
    copyFileSync(after.stripped, join(cwd, "server"));
    const refusal = (...args) => attemptOsteon(args, { cwd }).stderr;
    expect(refusal("decompile", "server.osteon")).toContain("--from server.osteon");
    expect(refusal("analyze", "server", "--from", "server.osteon", "-o", "server.osteon")).toContain(
      "is the old project",
    );
    expect(osteon(["analyze", "server", "--from", "server.osteon"], { cwd })).toMatch(
      /^server-2\.osteon: .*Not carried:.*legacy/s,
    );
    expect(osteon(["decompile", "server-2.osteon", "report"], { cwd })).toContain("config.port");
    rmSync(join(cwd, "server.osteon/history"), { recursive: true });
    expect(refusal("match", "server.osteon", "server")).toContain("has no copy");
  });
});

const PORTABLE = `#include <setjmp.h>
#include <stdio.h>
#define KEEP __attribute__((noipa))
struct guard { struct guard *outer; jmp_buf buffer; int status; unsigned is_open : 1; };
struct extent { long start, size, step; };
KEEP struct extent extent_of(struct guard *guard) { return (struct extent){ guard->status, 5, 77 }; }
KEEP void open_guard(struct guard *guard) { guard->is_open = 1; puts("open"); }
KEEP int protect(struct guard *guard) { puts("protect"); return _setjmp(guard->buffer) ? guard->status : 0; }
int main(void) { static struct guard guard; open_guard(&guard); return protect(&guard) + extent_of(&guard).size; }`;

test("types and prototypes are carried to another architecture, whose jmp_buf is larger", () => {
  const old = analyse(build(PORTABLE).binary);
  const arm = compile(PORTABLE, { compiler: "aarch64-linux-gnu-gcc", flags: ["-O2", "-s"] });
  const fresh = analyse(arm, { from: old.directory });
  expect(offsetsOf(fresh, "guard")).toEqual({ outer: 0, buffer: 8, status: 320 });
  expect(codeOf(fresh, "extent_of")).toMatch(/result->start = guard\w*->status/);
  expect(codeOf(fresh, "open_guard")).toContain("->is_open = 1");
});

test("a prototype is carried to Windows, where a float takes a position", () => {
  const source = `#include <stdio.h>
    __attribute__((noipa)) void put(int *count, double price, long *serial) { puts("put"); *count = price; *serial ^= 77; }
    int main(void) { int count; long serial = 1; put(&count, 2, &serial); return count; }`;
  const cwd = scratch({ "put.c": `${source} void __main(void) {}` });
  run("x86_64-w64-mingw32-gcc", ["-O2", "-s", "-nostartfiles", "-emain", "put.c", "-o", "put.exe"], { cwd });
  const fresh = analyse(join(cwd, "put.exe"), { from: build(source).binary });
  expect(codeOf(fresh, "put")).toMatch(/put\(int \*count, double price, .*serial\)/);
});

test("diff shows a bit-field that has moved", () => {
  const moved = build(PORTABLE.replace("int status;", "int depth, status;")).stripped;
  const [{ patch }] = analyse(build(PORTABLE).binary).diff(analyse(moved), ["open_guard"]).functions;
  expect(patch).toMatch(/^-.*is_open \/\* \+0xd4 \*\/.*^\+.*is_open \/\* \+0xd8 \*\//ms);
});
