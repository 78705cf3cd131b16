// Where calls pass values: the rare rules, C++ classes, other conventions, and prototypes that users give.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { behaviour, roundTrip } from "../../bench/recompilation/round-trip.ts";
import { Project } from "../../src/project/index.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { compile, run, scratch } from "../support/programs.ts";

const PASSING = readFileSync(packagePath("test/recompile/fixtures/passing.c"), "utf8");

function build(source, command) {
  const [compiler, ...flags] = command.split(" ");
  return compile(source, { compiler, flags: [...flags, "-w", "-fPIC"] });
}

function open(binary) {
  const warnings = [];
  const project = Project.analyzeSync(binary, { jobs: 1, warn: (text) => warnings.push(text) });
  const c = (...names) => project.getArtifact("decompile", names).text.replace(/\s+/g, " ");
  return { project, warnings, c };
}

test.each(["gcc -O0", "gcc -O2 -mavx", "clang -O1", "clang -O2 -mavx"])(
  "the rare rules hold with debug info from %s",
  (command) => {
    const original = build(PASSING, `${command} -g`);
    const { c, warnings } = open(original);
    const text = c();
    expect(warnings).toEqual([]);
    for (const head of [
      "struct one_extended one(int n)",
      "two(struct two_extended *result, int n)",
      "ends(struct boxed b, float k)",
      "int64_t g, struct over o, int64_t h)",
      "skip(struct nothing none, int64_t k)",
      "declared(double x,",
      "old(double x, int c, double y)",
      "__attribute__((ms_abi)) double windows(int a, double b, struct two_extended *t,",
      ...(command.includes("avx") ? ["top(struct boxed_wide w, double k)"] : []),
      ...(command.startsWith("gcc") ? ["_Decimal64 decimal(_Decimal32 a, _Decimal64 b, _Decimal128 c,"] : []),
    ])
      expect(text).toContain(head);
    expect(behaviour(original)).toMatch(/^1.5 1 1.25\n.*ended with 0$/s);
    expect(behaviour(roundTrip(original, scratch(), { types: "debug info" }))).toBe(behaviour(original));
  },
);

test.each(["g++", "clang++"])("classes from %s pass as the Itanium ABI says", (compiler) => {
  const source = `
    struct Plain { long v; Plain(const Plain &) = default; Plain &operator=(const Plain &o) { v = o.v; return *this; } };
    struct Copied { long v; Copied(const Copied &o) : v(o.v + 1) {} };
    struct Holder { Copied parts[1]; };
    struct Assigned { long v; Assigned &operator=(Assigned &&o) { v = o.v; return *this; } };
    struct Moved { long v; Moved(Moved &&) = default; Moved &operator=(Moved &&o) { v = o.v; return *this; } };
    struct Defaults { long v; Defaults(const Defaults &o, int step = 1) : v(o.v + step) {} };
    struct alignas(16) Tag {};
    extern "C" {
      long plain(Plain a) { return a.v; }
      long holder(Holder a) { return a.parts[0].v; }
      long assigned(Assigned a) { return a.v + 1; }
      long moved(Moved a) { return a.v + 2; }
      long defaults(Defaults a) { return a.v + 3; }
      long tagged(Tag, long k) { return 3 * k; }
    }`;
  const { c, warnings } = open(build(source, `${compiler} -O1 -g -shared`));
  expect(c("plain", "moved")).toMatch(/plain\(struct Plain a\).*moved\(struct Moved a\)/);
  expect(c("holder", "assigned")).toMatch(/holder\(struct Holder \*a\).*assigned\(struct Assigned \*a\)/);
  expect(c("defaults")).toMatch(/defaults\([\w ]+ \*a1?\)/);
  expect(c("tagged")).toContain("tagged(int64_t k)");
  expect(warnings).toEqual([]);
});

describe("other conventions", () => {
  const SOURCE = `
    #include <stdio.h>
    __attribute__((CONVENTION)) long blend(long a, long b) { printf("%ld\\n", a); return a - b; }`;

  test.each(["gcc", "clang"])(
    "an exported ms_abi function from %s keeps its caller's registers",
    (compiler) => {
      const library = build(SOURCE, `${compiler} -O2 -g -shared -DCONVENTION=ms_abi`);
      const host = `
      #include <stdio.h>
      __attribute__((ms_abi)) long blend(long, long);
      int main(int n, char **v) { double x = n * 1.5; asm("" : "+x"(x)); long r = blend(7, n); printf("%ld %g\\n", r, x * r); }`;
      const outputs = [library, roundTrip(library, scratch(), { types: "debug info" })].map((each) =>
        behaviour(compile(host, { flags: ["-O2", each] })),
      );
      expect(outputs).toEqual(Array(2).fill("7\n6 9\nended with 0"));
    },
  );

  const MIXED = readFileSync(packagePath("test/recompile/fixtures/mixed-conventions.c"), "utf8");

  test.each([
    ["gcc -O0", "recovered"],
    ["gcc -O2", "recovered"],
    ["gcc -Os -g", "debug info"],
    ["clang -O0 -g", "debug info"],
    ["clang -O2", "recovered"],
  ])("each function from %s gets its own convention, with types %s", (command, types) => {
    const original = build(MIXED, command);
    const { project, c, warnings } = open(original);
    const names = Array.from(MIXED.matchAll(/^(?:KEEP .*?|int )(\w+)\(/gm), ([, name]) => name);
    const found = project.model.functions.filter(({ signature }) => signature.abi === "Microsoft_x86_64");
    expect(found.map(({ name }) => name).sort()).toEqual(
      names.filter((name) => name.startsWith("ms_")).sort(),
    );
    expect(c("ms_mix")).toMatch(
      /ms_abi\)\) double ms_mix\(\w+ \w+, double \w+, \w+ \w+, float \w+, \w+ \w+, \w+ \w+\)/,
    );
    expect(c("ms_total")).toMatch(/ms_total\([^,]+, \.\.\.\).* ms_va_start\(/);
    if (types === "recovered") expect(c("repeat")).toMatch(/ chosen\(/);
    expect(c("main")).toMatch(/^int main\(int argc, char \*\*argv\)/);
    expect(warnings).toEqual([]);
    expect(behaviour(roundTrip(original, scratch(), { types }))).toBe(behaviour(original));
  });

  test("an exported function in a convention that C cannot spell is refused", () => {
    const { project, warnings } = open(build(SOURCE, "clang -O2 -g -shared -DCONVENTION=preserve_most"));
    expect(project.getArtifact("header").text).toContain(
      "/* in another calling convention */ int64_t blend(",
    );
    expect(() => project.getArtifact("recompilable")).toThrow(
      "blend: it is exported, in a calling convention",
    );
    expect(warnings).toEqual([]);
  });

  test("declaring ms_abi settles at once a function whose code does not tell", () => {
    const source = "__attribute__((ms_abi)) long add(long a, long b) { return a + 2 * b; }";
    const { project, c, warnings } = open(build(source, "gcc -O2 -s -shared"));
    expect(c("add")).not.toContain("ms_abi");
    project.declare("__attribute__((ms_abi)) long add(long a, long b);");
    expect(c("add")).toContain(
      "__attribute__((ms_abi)) int64_t add(int64_t a, int64_t b) { return a + b * 2; }",
    );
    expect(warnings).toEqual([]);
  });

  test("declare honours ms_abi wherever it stands, and refuses the rest", () => {
    const { project, c, warnings } = open(build(SOURCE, "gcc -O2 -s -shared -DCONVENTION=ms_abi"));
    const text = `
      long blend(long a, long b) __attribute__((ms_abi));
      struct hooks { long (__attribute__((ms_abi)) *(*pick)(int))(long, long); };`;
    project.declare(text);
    project.analyze();
    expect(c("blend")).toContain("__attribute__((ms_abi)) int64_t blend(int64_t a, int64_t b)");
    const header = project.getArtifact("header").text;
    const check = "void check(struct hooks *h) { __typeof__(&blend) same = h->pick(0); }";
    run("clang", ["-fsyntax-only", "-Werror=incompatible-function-pointer-types", "-xc", "-"], {
      input: header + check,
    });
    const before = project.model.toYaml();
    project.declare(header);
    expect(project.model.toYaml()).toBe(before);
    for (const attribute of ["regparm(2)", "preserve_most", "vectorcall"])
      expect(() => project.declare(`__attribute__((${attribute})) long blend(long, long);`)).toThrow(
        "changes the calling convention",
      );
    expect(warnings).toEqual([]);
  });
});

describe("a user's prototypes", () => {
  const SOURCE = `
    #include <stdbool.h>
    #include <stdio.h>
    #include <stdlib.h>
    #define KEEP __attribute__((noinline, weak))
    struct item { bool on; char tag; short count; };
    KEEP struct item *make(bool on, char tag, short count) { struct item *p = malloc(4); *p = (struct item){ on, tag, count }; return p; }
    KEEP bool is_odd(unsigned char n) { return n & 1; }
    KEEP char next(char c) { return c + 1; }
    KEEP int scale(short n) { return 3 * n; }
    KEEP short pass(long a, long b, long c, long d, long e, long f, char g) { return scale(next(g)) + f; }
    KEEP int triple(int n) { return 3 * n; }
    KEEP double third(double x) { return x / 3; }
    int main(int n, char **v) {
      struct item *p = make(n > 0, n + 64, -n);
      printf("%d %d %d %d %d\\n", p->on, p->tag, p->count, is_odd(n), pass(1, 2, 3, 4, 5, 6, -5 * n));
      printf("%d %d %.12f\\n", triple(1000), triple(n * 70000), third(n + 0.1));
    }`;
  const OWN = [
    "struct item *make(bool on, char tag, int16_t count)",
    "bool is_odd(uint8_t n)",
    "char next(char c)",
    "int scale(int16_t n)",
    "int16_t pass(int64_t a, int64_t b, int64_t c, int64_t d, int64_t e, int64_t f, char g)",
  ];

  test.each(["gcc -O0", "gcc -O2", "clang -O0", "clang -O2"])(
    "the source's own narrow ones fit code from %s",
    (command) => {
      const { project, c, warnings } = open(build(SOURCE, command));
      project.declare(`struct item { bool on; char tag; short count; }; ${OWN.join(";")};`);
      for (const analyse of [() => {}, () => project.analyze()]) {
        analyse();
        const text = c();
        for (const head of OWN) expect(text).toContain(head);
        expect(warnings).toEqual([]);
      }
    },
  );

  test("a result that is only handed on to unseen code is as wide as they say, but recompiles whole", () => {
    const source = `
      __attribute__((noipa, visibility("protected"))) long count(long *p) { return *p; }
      long pick(long *p, long (*hook)(long *)) { return hook ? hook(p) : count(p); }`;
    const { project, c, warnings } = open(build(source, "gcc -O2 -s -shared -fPIC"));
    project.retype("count", "int (long *)");
    project.analyze();
    expect(c("count")).toMatch(/^int count\(/m);
    expect(warnings).toEqual([]);
    const main = `#include <stdio.h>
      long pick(); int main(void) { long n = 5L << 40; printf("%ld", pick(&n, 0L)); }`;
    const library = compile(project.getArtifact("recompilable").text, {
      flags: ["-O1", "-w", "-shared", "-fPIC"],
    });
    expect(run(compile(main, { flags: ["-Wl,--no-as-needed", library] }), [])).toBe(String(5 * 2 ** 40));
  });

  test.each(["gcc -O2", "clang -O2"])(
    "those that are too narrow for code from %s are reported, and change nothing",
    (command) => {
      const original = build(SOURCE, command);
      const { project, c, warnings } = open(original);
      project.declare("char triple(char n); float third(float x);");
      project.analyze();
      expect(c("main")).toContain("triple(1000)");
      c("third");
      expect(warnings.join("\n")).toMatch(/main: .*prototype of triple.*third: the code contradicts/s);
      const source = project.getArtifact("recompilable").text;
      expect(behaviour(compile(source, { flags: ["-O1", "-w", "-fno-strict-aliasing"] }))).toBe(
        behaviour(original),
      );
    },
  );
});
