// What the rest of a program says of a function's signature, and what a register holds by chance.
import { expect, test } from "vitest";
import { prototypeOf } from "../../mixins/base/types.ts";
import { compile, run, scratch } from "../support/programs.ts";
import { discover, show } from "./support.ts";

function library(source, compiler) {
  const flags = ["-O2", "-shared", "-fPIC", "-s", "-w", "-Wl,-Bsymbolic"];
  const { model } = discover(compile(source, { compiler, flags }));
  const named = (name) => model.functions.find((each) => each.name === name);
  const shape = (name) => {
    const prototype = prototypeOf(named(name));
    return `${prototype.returnType ? "value" : "void"}(${prototype.arguments.length})`;
  };
  return { model, named, shapes: (...names) => names.map(shape) };
}

test.each(["gcc", "clang"])(
  "%s: a leftover is no result, but the cautious signature keeps it",
  (compiler) => {
    const { named, shapes } = library(
      `#include <stdio.h>
    #include <stdlib.h>
    void copy(long *to, long *from) { *to = *from + 1; }
    void greet(int n) { printf("%d", n); }
    void chat(int n) { printf("a%d", n); printf("b%d", n); printf("c%d", n); printf("d%d", n); exit(0); }
    long *make(long n) { long *p = malloc(24); p[1] = n; return p; }
    static int count;
    int next(void) { return ++count; }
    long grow(long *p, long by) { return *p += by; }
    long forward(long (*f)(void)) { return f(); }`,
      compiler,
    );
    expect(shapes("copy", "greet", "make", "forward")).toEqual([
      "void(2)",
      "void(1)",
      "value(1)",
      "value(1)",
    ]);
    expect(shapes("next", "grow")).toEqual(["value(0)", "value(2)"]);
    for (const name of ["copy", "greet"]) expect(named(name).signature.cautiousResults[0]).toMatch(/^rax/);
  },
);

test.each(["gcc", "clang"])("%s: functions that one pointer may call have one prototype", (compiler) => {
  const { shapes } = library(
    `#include <signal.h>
    long seen;
    int add(int a, int b, int c) { return a + b + c; }
    int twice(int a, int b, int c) { return 2 * a; }
    int note(int a, int b, int c) { return seen += 3, seen; }
    void open_one(long *p) { *p = 1; }
    void open_none(long *p) { seen = 7; }
    void open_two(long *p) { *p = 2; }
    struct { const char *name; int (*run)(int, int, int); void (*open)(long *); } commands[] = {
      { "add", add, open_one }, { "twice", twice, open_none }, { "note", note, open_two } };

    void on_signal(int number) { seen = 1; }
    void count(long item, void *context) { seen++; }
    __attribute__((noinline)) void each(void (*visit)(long, void *)) { visit(1, &seen); visit(2, &seen); seen = 0; }
    void start(void) { signal(SIGINT, on_signal); each(count); seen = 2; }`,
    compiler,
  );
  expect(shapes("twice", "note", "open_none")).toEqual(["value(3)", "value(3)", "void(1)"]);
  expect(shapes("on_signal", "count")).toEqual(["void(1)", "void(2)"]);
});

test("flags beside the functions of a table may stand for their types", () => {
  const { shapes } = library(
    `long one(long a) { return a + 1; } long uno(long a) { return a + 2; }
    long two(long a, long b) { return a * b; } long dos(long a, long b) { return a + 3; }
    struct { const char *name; void *run; long flags; } methods[] = {
      { "a", one, 4 }, { "b", two, 8 }, { "c", uno, 4 }, { "d", dos, 8 }, { 0 } };`,
    "gcc",
  );
  expect(shapes("one", "uno", "dos")).toEqual(["value(1)", "value(1)", "value(2)"]);
});

test("the members of one struct of functions keep their own prototypes", () => {
  const methods = Array.from({ length: 30 }, (_, index) => {
    const parameters = ["a", "b", "c", "d"].slice(0, index % 7 === 0 ? 4 : 1 + (index % 2));
    return `long m${index}(long ${parameters.join(", long ")}) { return ${parameters.join(" * ")} + ${index}; }`;
  });
  const table = `void *methods[] = { ${methods.map((_, index) => `m${index}`)} };`;
  expect(library([...methods, table].join("\n"), "gcc").shapes("m1", "m2", "m7")).toEqual([
    "value(2)",
    "value(1)",
    "value(4)",
  ]);
});

test("a value that is set for the call on another path is no argument of an import", () => {
  const { model } = library(
    `void lock(void *), tick(void);
    void locked(void *p) { tick(); lock(p); tick(); lock(p); tick(); }
    __asm__(".text; .globl either; .type either, @function; either: mov $5, %esi; test %rdi, %rdi; je 1f;"
      "jmp lock@PLT; 1: jmp report@PLT");`,
    "gcc",
  );
  const { signature } = model.importedDynamicFunctions.get("lock");
  expect(show(signature)).toMatch(/^rdi:8 ->/);
  expect(signature.cautiousArguments).toContain("rsi:8");
});

test("registers that a function leaves alone are no arguments once it has replaced an earlier one unread", () => {
  const { named } = library(
    `void use(), pass(); void fill(void) { char a[64]; use(a, 64); }
    void wrap(char *p, long b, long c) { pass(p + 1, b, c); }`,
    "gcc",
  );
  expect(named("fill").signature.arguments).toEqual([]);
  expect(named("fill").signature.cautiousArguments).toContain("rdx:8");
  expect(named("wrap").signature.arguments).toContain("rdx:8");
});

test("the calls through one global pointer bound each other's arguments", () => {
  const { named } = library(
    `void *(*allocate)(long); void tick(void);
    long first(long n) { return (long)allocate(n + 1) + 1; }
    long second(void) { tick(); return (long)allocate(8) + 1; }`,
    "gcc",
  );
  expect(named("first").signature.arguments).toEqual(["rdi:8"]);
});

test("on Windows, the calls of an import show that it is variadic, and parked arguments do not", () => {
  const folder = scratch({
    "say.def": "LIBRARY say.dll\nEXPORTS\nsay\n",
    "main.c": `__declspec(dllimport) void say(void *, const char *, ...);
    __declspec(dllexport) void talk(void *p, int n) { say(p, "%d", n); say(p, "%d %d %d", n, 1, 2); say(p, "hello"); }
    __asm__(".text; .globl parked; parked: sub $40, %rsp; mov %r8, 64(%rsp); mov %r9, 72(%rsp); call talk;"
      "mov 64(%rsp), %rax; add 72(%rsp), %rax; add $40, %rsp; ret; .section .drectve; .ascii \\" -export:parked\\"; .text");`,
  });
  run("x86_64-w64-mingw32-dlltool", ["-d", "say.def", "-l", "say.a"], { cwd: folder });
  const flags = ["-O2", "-shared", "-nostdlib", "-Wl,-e,0", "-s", "main.c", "say.a", "-o", "main.dll"];
  run("x86_64-w64-mingw32-gcc", flags, { cwd: folder });
  const { model } = discover(`${folder}/main.dll`);
  const named = (name) => model.functions.find((each) => each.name === name);
  expect(model.importedDynamicFunctions.get("say").signature.isVariadic).toBe(true);
  expect(named("talk").callSites.map(({ signature }) => signature.arguments.length)).toEqual([3, 5, 2]);
  expect(show(named("parked").signature)).toBe("rcx:8 rdx:4 r8:8 r9:8 -> rax:8");
});

test.each(["gcc", "clang"])("%s: a zero that is passed twice is two arguments of an import", (compiler) => {
  const { model } = library(
    `void move(float, float, float), turn(float, float, float, float), fade(float), mark(void);
    void draw(double *cleared) {
      mark();
      move(0, 0, 1.5f);
      turn(90, 1, 0, 0);
      cleared[0] = cleared[1] = 0;
      fade(0);
      mark();
    }`,
    compiler,
  );
  const countOf = (name) => prototypeOf(model.importedDynamicFunctions.named(name)).arguments.length;
  expect(["move", "turn", "fade"].map(countOf)).toEqual([3, 4, 1]);
});

test.each([
  ["return 0;", 0],
  ["return argc;", 2],
])("a main that does `%s` has %i parameters", (body, count) => {
  const { model } = discover(
    compile(`int main(int argc, char **argv) { ${body} }`, { flags: ["-O2", "-s"] }),
  );
  expect(prototypeOf(model.functions.named("main")).arguments).toHaveLength(count);
});
