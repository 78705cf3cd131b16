// The C of a whole binary builds with every compiler. NEW_GCC names a gcc 15 or later to try too.
import { expect, test } from "vitest";
import { roundTrip } from "../../bench/recompilation/round-trip.ts";
import { Project } from "../../src/project/index.ts";
import { attempt, compile, run, scratch } from "../support/programs.ts";

const LIBRARY = ["-O1", "-shared", "-fPIC"];
/** What gcc 14 made errors of. */
const STRICT = [
  "implicit-function-declaration",
  "implicit-int",
  "int-conversion",
  "incompatible-pointer-types",
].map((warning) => `-Werror=${warning}`);
const COMMANDS = [
  ["gcc", "-std=gnu2x", ...STRICT],
  ["clang", ...STRICT],
  ...(process.env.NEW_GCC ? [[process.env.NEW_GCC]] : []),
];

function textsOf(binary) {
  const project = Project.analyzeSync(binary, { jobs: 1, warn: () => {} });
  return ["decompile", "recompilable"].map((artifact) => project.getArtifact(artifact).text);
}

function expectToCompile(texts) {
  for (const input of texts)
    for (const [compiler, ...flags] of COMMANDS) {
      const { stderr } = attempt(compiler, [...flags, "-c", "-fPIC", "-o", "/dev/null", "-xc", "-"], {
        input,
      });
      expect(stderr.match(/.*error.*/gi) ?? [], compiler).toEqual([]);
    }
}

test("no function is declared with empty parentheses, which C23 reads as (void)", () => {
  const source = `int unknown(int, ...); struct table { int (*old)(); };
    int ask(struct table *t, int n) { return unknown(2, n, 4) + t->old(n, 5); }`;
  const texts = textsOf(compile(source, { flags: [...LIBRARY, "-g"] }));
  expectToCompile(texts);
  for (const input of texts) {
    const { stderr } = attempt("gcc", ["-fsyntax-only", "-Wstrict-prototypes", "-xc", "-"], { input });
    const lines = [...stderr.matchAll(/^<stdin>:(\d+):.*strict-prototypes/gm)].map(
      ([, line]) => input.split("\n")[line - 1],
    );
    expect(lines.length).toBeGreaterThan(0);
    for (const line of lines) expect(line).toContain("(ANY_ARGUMENTS)");
    const asNewGcc = run("gcc", ["-E", "-w", "-std=gnu2x", "-U__GNUC__", "-D__GNUC__=15", "-xc", "-"], {
      input,
    });
    expect(asNewGcc).toContain("(*old)(...)");
  }
});

test("variables and parameters of unnamed enums, and nested bit casts, compile", () => {
  const source = `enum { IDLE, BUSY } mode; static enum { LOW, HIGH } level[2];
    struct pair { float x, y; };
    int step(enum { UP, DOWN } way) { mode += way; return level[way]++; }
    struct pair scale(struct pair p, float k) { return (struct pair){ p.y * k, p.x }; }
    long mix(long a, double b) { union { long n; double d; } u = { a }; u.d += b; return u.n; }`;
  const texts = textsOf(compile(source, { flags: [...LIBRARY, "-g", "-w"] }));
  expect(texts[0]).toMatch(/bit_cast\(.*bit_cast\(/);
  expectToCompile(texts);
});

test.each(["gcc", "clang"])(
  "a library from %s that needs nothing of libc builds by its own command",
  (compiler) => {
    const library = compile("int triple(int n) { return 3 * n; }", { compiler, flags: LIBRARY });
    const host = compile("int triple(int); int main(void) { return triple(5); }", {
      flags: [roundTrip(library, scratch())],
    });
    expect(attempt(host).status).toBe(15);
  },
);

test("a parameter does not hide a helper, nor a tag the struct for two results", () => {
  const source = `struct tuple_int64_int64 { char c; } kept;
    unsigned turn(unsigned rotl32, int n) { return rotl32 << n | rotl32 >> (32 - n); }
    __asm__(".globl two; .type two, @function; two: mov %rdi, %rax; mov %rsi, %rdx; ret; .size two, . - two");`;
  const texts = textsOf(compile(source, { flags: [...LIBRARY, "-g"] }));
  expect(texts[0]).toContain("osteon_rotl32(rotl32");
  expectToCompile(texts);
});

const WORKER = `
  extern char **environ; extern __thread int own_count; __thread int own_count = 1;
  struct own_two { long own_a, own_b; };
  __attribute__((noinline)) struct own_two own_split(long n) { return (struct own_two){ n, n * 3 }; }
  __attribute__((noinline)) int own_sum(int n, ...) {
    __builtin_va_list own_list; __builtin_va_start(own_list, n);
    while (n < 9) n += __builtin_va_arg(own_list, int);
    return n;
  }
  int main(int argc) {
    unsigned own_word = argc * 77u;
    __builtin_printf("%d %ld %u %d\\n", own_sum(argc, 9), own_split(argc).own_b, own_word << argc | own_word >> (32 - argc), own_count += !environ);
    return 0;
  }`;

test.each([
  [
    "functions",
    (name, at) => `int own_${at}(void) __asm__("${name}"); int own_${at}(void) { return ${at}; }`,
    (at) => `own_${at}()`,
  ],
  ["variables", (name, at) => `int own_${at} __asm__("${name}") = ${at};`, (at) => `own_${at}`],
])("%s may have any name that the output uses", (_, define, use) => {
  const flags = ["-O1", "-w", "-rdynamic"];
  const plain = compile(WORKER, { flags });
  const symbols = new Set(run("nm", [plain]).match(/\w+/g));
  const words = textsOf(plain)
    .join("")
    .replace(/\/\*[\s\S]*?\*\/|"(\\.|[^"\\])*"/g, "")
    .match(/\b[A-Za-z]\w+/g);

  const names = [...new Set(words)].filter(
    (word) => !symbols.has(word) && !/^(own_|at_|[a-z]\d+$)/.test(word),
  );
  expect(names).toEqual(
    expect.arrayContaining(["osteon_image", "osteon_copy", "text_at", "va_start", "bit_cast"]),
  );
  const uses = `__builtin_printf("%d\\n", ${names.map((_, at) => `${use(at)} * ${at}`).join(" + ")}); return 0;`;
  const source =
    names.map((name, at) => `__attribute__((noipa)) ${define(name, at)}\n`).join("") +
    WORKER.replace("return 0;", uses);
  const binary = compile(source, { flags });
  expectToCompile(textsOf(binary));
  expect(run(roundTrip(binary, scratch()))).toBe(run(binary));
});

test("a main whose frame is realigned keeps its standard parameters", () => {
  const source = `#include <stdio.h>
    int main(int count, char **words) {
      _Alignas(64) char aligned[64] = "text"; char sized[count + 8];
      sprintf(sized, "%d%s", count, aligned);
      return puts(sized) < 0;
    }`;
  const texts = textsOf(compile(source, { flags: ["-O2", "-s"] }));
  for (const text of texts) expect(text).toMatch(/int main\(int argc, char \*\*argv\) \{/);
  expectToCompile(texts);
});
