// The system's constants by name: the names are those that the source had, and the program still runs the same.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { Project } from "../../src/project/index.ts";
import { compile, run, scratch } from "../support/programs.ts";

const SOURCE = readFileSync(new URL("fixtures/constants.c", import.meta.url), "utf8");
const open = (binary) => Project.analyzeSync(binary, { jobs: 1, debugInfo: false });
const textOf = (project, ...names) => project.getArtifact("decompile", names).text.replace(/\s+/g, " ");

test.each(["gcc", "clang", "aarch64-linux-gnu-gcc"])("%s's numbers read as in the source", (compiler) => {
  const binary = compile(SOURCE, { compiler, flags: ["-O2"] });
  const project = open(binary);
  const text = textOf(
    project,
    "mapped",
    "opened",
    "option",
    "raw",
    "is_folder",
    "digits",
    "keep_old",
    "dial",
  );
  for (const expected of [
    "PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS",
    "MAP_FAILED",
    "errno = 0;",
    "O_WRONLY | O_CREAT | O_APPEND, 0644)",
    "= ENOENT",
    "~FD_CLOEXEC",
    "SOL_SOCKET, SO_REUSEADDR",
    "SYS_openat",
    "AT_FDCWD",
    "O_RDONLY | O_CLOEXEC",
    "= O_WRONLY | O_APPEND;",
    ".sin6_port = ",
    "S_ISDIR(",
    "isdigit(",
    "toupper(",
  ])
    expect(text).toContain(expected);
  expect(text).not.toMatch(/__errno_location|__ctype/);
  expect(textOf(project, "plain")).not.toMatch(/\b[A-Z]{3,}_|\bE[A-Z]{3}/);
  run("gcc", ["-fsyntax-only", "-w", "all.c"], {
    cwd: scratch({ "all.c": project.getArtifact("decompile").text }),
  });
  if (!compiler.startsWith("aarch64"))
    expect(behaviour(roundTrip(binary, scratch()))).toBe(behaviour(binary));
});

test("a name that the program has for something else is left to it", () => {
  const source = `int SEEK_END = 7; long lseek(int, long, int);
    int main(int argc) { return lseek(argc, SEEK_END, 2) + lseek(argc, 0, 1); }`;
  expect(textOf(open(compile(source, { flags: ["-O1", "-w"] })), "main")).toMatch(/SEEK_END, 2\).*SEEK_CUR/);
});

test("Windows has its own constants and types", () => {
  const folder = scratch({
    "a.c": `#include <windows.h>
      int main(int argc, char **argv) {
        HANDLE file = CreateFileA(argv[1], GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, 0, OPEN_EXISTING, 0, 0);
        if (file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_ACCESS_DENIED) ExitProcess(2);
        return 0;
      }`,
  });
  run("x86_64-w64-mingw32-gcc", ["-O1", "a.c", "-o", "a.exe"], { cwd: folder });
  const project = open(`${folder}/a.exe`);
  expect(textOf(project, "main")).toMatch(
    /GENERIC_WRITE \| GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING.*INVALID_HANDLE_VALUE.*ERROR_ACCESS_DENIED/,
  );
  project.declare("struct job { PROCESS_INFORMATION process; SYSTEMTIME started; };");
  expect(project.model.typeDefinitions.named("job").size).toBe(40n);
});

test("a user shows a number another way, and names a system type with no header", () => {
  const project = open(compile(SOURCE, { flags: ["-O2"] }));
  project.declare("enum letter { FIRST = 65 };");
  for (const [style, shown] of [
    ["hex", "0x41"],
    ["char", "'A'"],
    ["letter", "FIRST"],
    ["errno", "ENOPKG"],
    ["default", "65"],
  ]) {
    project.show("plain", 65, style);
    expect(textOf(project, "plain")).toContain(`= ${shown}`);
  }
  expect(() => project.show("plain", 65, "hax")).toThrow(/"hax" is no enum.*hex/);

  project.retype("option.a2", "struct sockaddr_in *");
  expect(project.model.typeDefinitions.named("sockaddr_in").size).toBe(16n);
  const count = project.model.typeDefinitions.length;
  expect(() => project.declare("struct both { struct termios modes; nonsense other; };")).toThrow(/nonsense/);
  expect(project.model.typeDefinitions.length).toBe(count);
  project.declare("struct group; struct own { struct group *group; };");
  expect(project.model.typeDefinitions.named("group").isIncomplete).toBe(true);
});
