// Which C library's types a binary gets. Stand-ins with the libraries' names are enough to link against.

import { join } from "node:path";
import { expect, test } from "vitest";
import { prototypeOf } from "../../mixins/base/types.ts";
import { Project } from "../../src/project/index.ts";
import { run, scratch } from "../support/programs.ts";

const SOURCES = {
  "stand-in.c": "int stat, sigaction;",
  "user.c": "int stat(), sigaction(); int f(void *p) { return stat(p, p) + sigaction(1, p, p); }",
};

test.each([
  ["glibc", "aarch64", [], 128, 152],
  ["musl", "aarch64", ["libc.musl-aarch64.so.1"], 128, 152],
  ["bionic", "aarch64", ["libc.so", "libdl.so"], 128, 32],
  ["bionic", "x86_64", ["libc.so", "libdl.so"], 144, 32],
])("a binary for %s on %s gets its structs", (library, architecture, needed, statSize, actionSize) => {
  const cwd = scratch(SOURCES);
  const gcc = (...args) => run(`${architecture}-linux-gnu-gcc`, ["-w", "-shared", "-fPIC", ...args], { cwd });
  for (const name of needed) gcc("-nostdlib", "stand-in.c", `-Wl,-soname,${name}`, "-o", name);
  gcc(
    "user.c",
    ...(needed.length > 0 ? ["-nostdlib", "-Wl,--no-as-needed", ...needed] : []),
    "-o",
    "user.so",
  );
  const { model } = Project.analyzeSync(join(cwd, "user.so"), { jobs: 1 });
  const pointee = (name) =>
    prototypeOf(model.importedDynamicFunctions.get(name))
      .arguments.at(1)
      .type.resolved()
      .pointeeType.resolved();
  expect(Number(pointee("stat").byteSize())).toBe(statSize);
  expect(Number(pointee("sigaction").byteSize())).toBe(actionSize);
  expect(pointee("sigaction").fields.at(0).name).toBe(
    { glibc: "__sigaction_handler", musl: "__sa_handler", bionic: "sa_flags" }[library],
  );
});

test("analysis says so when it cannot read the code", () => {
  const cwd = scratch(SOURCES);
  run("gcc", ["-m32", "-w", "-shared", "-fPIC", "-nostdlib", "user.c", "-o", "user.so"], { cwd });
  const warnings = [];
  Project.analyzeSync(join(cwd, "user.so"), { jobs: 1, warn: (text) => warnings.push(text) });
  expect(warnings).toEqual([
    expect.stringContaining("no code was analysed, because Osteon cannot read x86 instructions"),
  ]);
});
