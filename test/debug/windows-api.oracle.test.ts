import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Binary } from "../../generated/typescript/model.ts";
import { libraryShape, readLibraryTable } from "../../src/debug/library/table.ts";
import { ModelTypes } from "../../src/debug/types/model-types.ts";
import { formatTextAt } from "../../src/discover/strings.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { osteon, run, scratch } from "../support/programs.ts";
import { buildForMsvc, buildWithMingw } from "../support/windows.ts";
import { importFile, show } from "./support.ts";

const TABLES = readdirSync(packagePath("data/libraries/windows")).map((name) => name.replace(".json", ""));
const OWN_FLAGS = { ucrtbase: ["-D_UCRT"], winhttp: ["-DHTTP"] };
const SKIPPED = ["ordinals", "ntoskrnl", "hal", ...Object.keys(OWN_FLAGS)];

/** How x64 passes a value: `f` in a vector register, or else the bytes of an integer one. */
function passing(type) {
  if (!type) return "void";
  let plain = type;
  while (plain.definition?.kind === "TypedefDefinition") plain = plain.definition.underlyingType;
  if (plain.primitiveKind === "Void") return "void";
  const size = Number(type.byteSize());
  return plain.primitiveKind === "Float" ? `f${size}` : [1, 2, 4].includes(size) ? `${size}` : "8";
}

const LOWERED = { void: "void", float: "f4", double: "f8", i1: "1", i8: "1", i16: "2", i32: "4" };

test.each([
  ["the system's DLLs", TABLES.filter((name) => !SKIPPED.includes(name)), []],
  ["the universal C runtime", ["ucrtbase"], OWN_FLAGS.ucrtbase],
])("each prototype of %s agrees with clang's lowering", (_, libraries, flags) => {
  const ours = new Map();
  for (const library of libraries) {
    const table = readLibraryTable(`windows/${library}`);
    const model = new Binary({ architecture: "x86_64", pointerSize: 8, defaultAbi: "Microsoft_x86_64" });
    const types = new ModelTypes(model, { origin: "Library", shapeAt: (at) => libraryShape(table, at) });
    const prototypes = Object.entries(table.functions).map(([name, at]) => [
      name,
      types.prototype(at, name).definition,
    ]);
    types.finish();
    for (const [name, { returnType, arguments: parameters, isVariadic }] of prototypes) {
      const isHidden = returnType && ![0, 1, 2, 4, 8].includes(Number(returnType.byteSize()));
      const places = [
        ...(isHidden ? ["void", "8"] : [passing(returnType)]),
        ...parameters.map(({ type }) => passing(type)),
      ];
      ours.set(name, [...places, ...(isVariadic ? ["..."] : [])].join(" "));
    }
  }
  const cwd = scratch();
  // These two are in the header that the compiler supplies.
  for (const name of ["__threadid", "__threadhandle"]) ours.delete(name);
  const uses = [...ours.keys()].map(
    (name) => `#ifndef ${name}\nvoid *used_${name}(void) { return ${name}; }\n#endif`,
  );
  writeFileSync(
    join(cwd, "uses.c"),
    `#include "${packagePath("data/libraries/windows.c")}"\n${uses.join("\n")}\n`,
  );
  const options =
    "-w -fno-builtin -mlong-double-64 -D_WIN32_WINNT=0x0A00 -D__CRT__NO_INLINE -D__USE_MINGW_ANSI_STDIO=0";
  const ir = run(
    "clang",
    [
      "--target=x86_64-w64-windows-gnu",
      ...options.split(" "),
      ...flags,
      "-S",
      "-emit-llvm",
      "-o",
      "-",
      "uses.c",
    ],
    { cwd },
  );
  const differences = [];
  let compared = 0;
  for (const [, head, name, list] of ir.matchAll(/^declare (.*?) @(\w+)\((.*)\)[^)\n]*$/gm)) {
    if (!ours.has(name)) continue;
    const lowered = (text) =>
      text.includes("*")
        ? "8"
        : text === "..."
          ? text
          : (LOWERED[/\b(void|float|double|i\d+)\b/.exec(text)?.[1]] ?? "8");
    let flat = list;
    while (/\([^()]*\)/.test(flat)) flat = flat.replace(/\([^()]*\)/g, "");
    const theirs = [head, ...(flat ? flat.split(", ") : [])].map(lowered).join(" ");
    compared++;
    if (theirs !== ours.get(name)) differences.push(`${name}: ${ours.get(name)}, not ${theirs}`);
  }
  expect(differences).toEqual([]);
  expect(compared).toBeGreaterThan(0.95 * ours.size);
});

test("a stripped program's calls have names, structs and wide strings", () => {
  const source = `
    #include <stdio.h>
    #include <windows.h>
    int main(int count, char **words) {
      SYSTEM_INFO info;
      GetSystemInfo(&info);
      MessageBoxW(NULL, L"Gr\\xf6\\xdf" L"e \\x0436" L"1", L"x", info.dwPageSize);
      if (count > 5) ExitProcess(3);
      return printf("%I64d %ld\\n", (long long)count << 40, (long)count);
    }`;
  const path = buildWithMingw({ "a.c": source }, "a.exe", "-O2", "-s", "-D__USE_MINGW_ANSI_STDIO=0");
  const text = osteon(["decompile", path, "main"]);
  expect(text).toContain('L"Gr\\366\\337e \\x436" L"1", L"x"');
  expect(text).toContain(".dwPageSize");
  expect(osteon(["artifact", "strings", path])).toContain(String.raw`"Gr\303\266\303\237e \320\2661"`);
  const { model, image } = importFile(path);
  const data = image.segments.find(({ address }) => Buffer.from(image.bytesAt(address)).includes("%I64d"));
  const format = data.address + Buffer.from(image.bytesAt(data.address)).indexOf("%I64d");
  expect(formatTextAt(image, format, "Printf")).toBe("%lld %d\n");
  expect(show(model.importedDynamicFunctions.get("ExitProcess").prototype)).toBe("(uExitCode: UINT) void");
  expect(model.importedDynamicFunctions.get("ExitProcess").attributes.has("NoReturn")).toBe(true);
});

test("a socket function that is imported by number has its name, and ARM64 gets no x64 context", () => {
  const files = {
    "a.c":
      "int htons(int), RtlCaptureContext(int); int start(void) { return htons(1) + RtlCaptureContext(0); }",
    "ws2_32.def": "LIBRARY WS2_32.dll\nEXPORTS\n htons @9 NONAME\n",
    "kernel32.def": "LIBRARY api-ms-win-core-rtlsupport-l1-1-0.dll\nEXPORTS\n RtlCaptureContext\n",
  };
  const { model } = importFile(buildForMsvc(files, "a.exe", { machine: "aarch64" }));
  expect(show(model.importedDynamicFunctions.get("htons").prototype)).toBe("(hostshort: u_short) u_short");
  expect(model.typeDefinitions.named("_CONTEXT").isIncomplete).toBe(true);
});
