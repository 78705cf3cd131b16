import { expect, test } from "vitest";
import { tryCsmith } from "../../bench/recompilation/csmith.ts";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { trySignatures } from "../../bench/signatures/trial.ts";
import { run, scratch } from "../support/programs.ts";
import { buildForMsvc, buildWithMingw } from "../support/windows.ts";

const build = (source, ...flags) => buildWithMingw({ "a.c": source }, "a.exe", "-O2", "-s", ...flags);

test.each([
  [
    "constructors, exit handlers and mingw's own printf",
    `#include <stdio.h>
     #include <stdlib.h>
     static int start;
     __attribute__((constructor)) static void early(void) { start = 5; }
     static void late(void) { puts("late"); }
     int main(int count, char **words) { atexit(late); printf("%d %s %Lg\\n", count + start, words[1], count / 3.0L); return 3; }`,
    [],
    "7 word 0.666667\r\nlate\r\nended with 3",
  ],
  [
    "wmain, a thread, a wide literal and a large frame",
    `#include <windows.h>
     static DWORD WINAPI work(void *text) { volatile char room[9000]; room[8999] = L"uvwxyz"[lstrlenW(text)] - 'u'; return room[8999]; }
     int wmain(int count, wchar_t **words) {
       DWORD code;
       HANDLE thread = CreateThread(0, 0, work, words[1], 0, 0);
       WaitForSingleObject(thread, INFINITE);
       GetExitCodeThread(thread, &code);
       return code;
     }`,
    ["-municode"],
    "ended with 4",
  ],
])("%s behave the same under wine", (_, source, flags, expected) => {
  const binary = build(source, ...flags);
  expect([binary, roundTrip(binary, scratch())].map((each) => behaviour(each, ["word"]))).toEqual([
    expected,
    expected,
  ]);
});

test.each([2, 3])("Csmith program %d prints the same checksum", (seed) =>
  expect(tryCsmith(seed, scratch(), { target: "windows" }).verdict).toBe("same"),
);

test("random signatures pass the same values, in a program and to a DLL", () =>
  expect(trySignatures(10, 30, scratch(), { target: "windows", types: ["recovered"] })).toEqual([]));

test.each([
  ["only x64 programs", () => buildWithMingw({ "a.c": "int one(void) { return 1; }" }, "a.dll", "-shared")],
  ["Microsoft's start-up code", () => buildForMsvc({ "a.c": "int start(void) { return 0; }" }, "a.exe")],
  [
    "it uses gs_base",
    () => {
      const cwd = scratch({
        "a.c": "_Thread_local int depth = 5; int main(int count) { return depth += count; }",
      });
      run("clang", ["--target=x86_64-w64-mingw32", "-w", "-O2", "-c", "a.c"], { cwd });
      return buildWithMingw({}, "a.exe", "-s", `${cwd}/a.o`);
    },
  ],
  [
    "TLS callbacks of its own",
    () =>
      build(
        'static void on(void) {} __attribute__((section(".CRT$XLB"), used)) void *call = on; int main(void) {}',
      ),
  ],
])("the refusal says: %s", (reason, make) => expect(() => roundTrip(make(), scratch())).toThrow(reason));
