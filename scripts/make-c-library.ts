// Remakes a table of data/libraries from C declarations, with gcc and our own importer.
// Usage: npx tsx scripts/make-c-library.ts glibc|musl|bionic|darwin x86_64|aarch64 [output]
// It needs Debian's gcc for that architecture. musl and bionic need its `musl-dev` too, installed or unpacked in $MUSL_ROOT.
// darwin needs clang, and Apple's open-source headers in $DARWIN_HEADERS: Zig's `lib/libc/include/any-darwin-any`.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { libraryName, makeLibraryTable, OTHER_TYPES_VERSION } from "../src/debug/library/table.ts";
import { present } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";
import { declarationsIn } from "./library-declarations.ts";

const [library, architecture, output = packagePath("data", "libraries", `${library}-${architecture}.json`)] =
  process.argv.slice(2);

/** Each set of macros makes the headers declare other symbols. Where two declare one, the first counts. */
const VARIANTS = [[], ["-D_GNU_SOURCE"], ["-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-O2"]];
/** The copies of libm for `_Float32` and its kin, internal names, and the headers' compile-time warnings. */
const UNWANTED =
  /(?<!lock)f(32|64|128)x?(_r|_l)?$|^f(32|64)x?[a-z]|_(alias|warn)$|^__\w+_(missing_mode|too_many_args)$/;
const MUSL = [
  "-nostdinc",
  "-isystem",
  `${process.env.MUSL_ROOT ?? ""}/usr/include/${architecture}-linux-musl`,
];
const LINUX = packagePath("data", "libraries", "linux.c");
const BIONIC = packagePath("data", "libraries", "bionic.c");
const DARWIN = packagePath("data", "libraries", "darwin.c");

const folder = mkdtempSync(join(tmpdir(), "osteon-library-"));
const gcc = (...args: string[]) =>
  execFileSync(
    `${library === "darwin" ? "x86_64" : architecture}-linux-gnu-gcc`,
    ["-w", "-fno-builtin", ...args],
    { cwd: folder },
  );

/** The declaration of each function, by name. */
function declaredIn(source: string, flags: readonly string[]): Map<string, string> {
  gcc(...flags, "-fsyntax-only", "-aux-info", "declared.txt", source);
  const lines = readFileSync(join(folder, "declared.txt"), "utf8").matchAll(
    /\*\/ (extern .*?(\w+) \((?!\*).*)/g,
  );
  return new Map([...lines].flatMap(([, text, name]) => (UNWANTED.test(name) ? [] : [[name, text]])));
}

/** Compiles a source that takes the address of each of these functions, and names the object. */
function useAll(source: string, names: Iterable<string>, flags: readonly string[], variant: number): string {
  const uses = `${source}\nvoid *const used_${variant}[] = { ${[...names].join(", ")} };\n`;
  writeFileSync(join(folder, `uses-${variant}.c`), uses);
  gcc(...flags, "-g", "-fPIC", "-c", `uses-${variant}.c`);
  return `uses-${variant}.o`;
}

/** Bionic's own declarations, and those of musl's that its types can spell. */
function useBionic(): string {
  const own = declaredIn(BIONIC, []);
  const text = readFileSync(BIONIC, "utf8").replace(/\/\*.*?\*\//gs, "");
  const known = new Set([
    ...(text.match(/\w+/g) ?? []),
    "float",
    "double",
    "volatile",
    "__va_list_tag",
    "__isoc_va_list",
  ]);
  const typeNames = (name: string, declaration: string) =>
    declaration
      .replace(/\b(struct|union) \w+/g, "")
      .match(new RegExp(`\\b(?!${name} \\()[a-zA-Z_]\\w*`, "g")) ?? [];
  // On x86-64, Android's `long double` is not the x87's.
  const isAlike = (declaration: string) => architecture === "aarch64" || !declaration.includes("long double");
  const shared = [...declaredIn(LINUX, MUSL)].filter(
    ([name, declaration]) =>
      !own.has(name) && isAlike(declaration) && typeNames(name, declaration).every((word) => known.has(word)),
  );
  const { noReturn } = JSON.parse(
    readFileSync(packagePath("data", "libraries", `musl-${architecture}.json`), "utf8"),
  );
  // gcc's list has no attributes, calls a `_Noreturn` function volatile, and has an array parameter as a pointer.
  const declarations = shared
    .map(([name, declaration]) => (noReturn.includes(name) ? `NORETURN ${declaration}` : declaration))
    .join("\n")
    .replaceAll("extern volatile", "extern")
    .replace(/__va_list_tag \*|__isoc_va_list/g, "va_list")
    .replaceAll("struct __jmp_buf_tag *", "jmp_buf");
  const tags = [...new Set(declarations.match(/\b(struct|union) \w+/g))].map((tag) => `${tag};`).join(" ");
  const names = [...own.keys(), ...shared.map(([name]) => name)];
  return useAll(`#include "${BIONIC}"\n${tags}\n${declarations}`, names, [], 0);
}

/**
 * clang describes no function that is only declared, so it preprocesses and gcc compiles. Both architectures lay out
 * records as gcc does for x86-64, but for arm64's `long double` and `va_list`.
 */
function useDarwin(): string {
  const isArm = architecture === "aarch64";
  const text = execFileSync(
    "clang",
    [
      `--target=${isArm ? "arm64" : "x86_64"}-apple-macos13`,
      ...[
        "-E",
        "-P",
        "-w",
        "-fno-blocks",
        "-D_FORTIFY_SOURCE=0",
        "-Davailability(...)=",
        "-Dunavailable(...)=",
        "-D__builtin_assume(...)=",
        "-D__availability__(...)=",
      ],
      ...[
        "-D_Nullable=",
        "-D_Nonnull=",
        "-D_Null_unspecified=",
        ...(isArm ? ["-D__builtin_va_list=char *"] : []),
      ],
      // clang 14 takes a system that it does not know for any that it is asked about.
      "-D__is_target_environment(name)=0",
      ...["-isystem", present(process.env.DARWIN_HEADERS, "$DARWIN_HEADERS"), DARWIN],
    ],
    { encoding: "utf8", maxBuffer: 2 ** 26 },
  )
    .replace(/__asm(?:__)?\(("_[\w$" ]*)\)/g, (_, parts: string) => {
      const [name, ...variants] = parts.replace(/[" ]/g, "").slice(1).split("$");
      return variants.includes(OTHER_TYPES_VERSION)
        ? `__asm("${libraryName(name, OTHER_TYPES_VERSION)}")`
        : "";
    })
    // gcc 12 has no enums of a stated type.
    .replace(/typedef enum [^{;:]*: ([\w ]+?) \{[^}]*\}/g, "typedef $1")
    .replace(/enum : [\w ]+? \{/g, "enum {");
  const [source, flags] = [join(folder, "darwin.c"), isArm ? ["-mlong-double-64"] : []];
  writeFileSync(source, text);
  return useAll(text, declaredIn(source, flags).keys(), flags, 0);
}

try {
  const objects =
    library === "bionic" || library === "darwin"
      ? [library === "bionic" ? useBionic() : useDarwin()]
      : VARIANTS.map((macros, variant) => {
          const flags = library === "musl" ? [...macros, ...MUSL] : macros;
          return useAll(`#include "${LINUX}"`, declaredIn(LINUX, flags).keys(), flags, variant);
        });
  gcc("-shared", "-nostdlib", ...objects, "-o", "uses.so");

  const text = JSON.stringify(makeLibraryTable(declarationsIn(join(folder, "uses.so"))));
  const formatted = execFileSync(
    packagePath("node_modules", ".bin", "biome"),
    ["format", "--stdin-file-path=table.json"],
    {
      input: text,
      cwd: packagePath(),
    },
  );
  writeFileSync(output, formatted);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
