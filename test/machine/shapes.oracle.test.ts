// That lifted code is right is tested by running it. These test that it says what the source said.
import { describe, expect, test } from "vitest";
import { Op } from "../../src/ir/opcodes.ts";
import { F64, I32, I128 } from "../../src/ir/types.ts";
import { compile } from "../support/programs.ts";
import { liftNamed, programOf } from "./support.ts";

const SOURCE = `
#include <stdarg.h>
#include <stdio.h>
#define KEPT __attribute__((noinline))
struct pair { void *first, *second; };
__thread int counter;
int table[10];
KEPT unsigned steps(unsigned n) { unsigned count = 0; for (; n > 1; count++) n = n & 1 ? 3 * n + 1 : n / 2; return count; }
KEPT double power(double x, int n) { double y = 1; while (n--) y = -(y + x); return __builtin_fabs(y); }
KEPT void same(double a, double b) { if (a == b) puts("same"); }
KEPT void copy(struct pair *to, const struct pair *from) { *to = *from; }
KEPT int guarded(void) { char line[64]; return fgets(line, sizeof line, stdin) ? line[0] : -1; }
KEPT int choose(int n) {
  switch (n) { case 10: return puts("a"); case 11: return getchar(); case 12: return rand(); case 14: return clock(); case 15: return 7; }
  return 0;
}
KEPT int say(const char *format, ...) { va_list list; va_start(list, format); int n = vprintf(format, list); va_end(list); return n; }
KEPT int next(void) { return ++counter; }
KEPT int lookup(long index) { return table[index]; }
KEPT unsigned mix(unsigned a, unsigned b) { __asm__("crc32 %1, %0" : "+r"(a) : "r"(b)); return a; }
int main(int n, char **v) {
  same(power(n, n), steps(n)); copy((void *)v, (void *)v[1]); table[n] = n;
  return guarded() + choose(n) + say("%d", n) + next() + lookup(n) + mix(n, 3);
}`;

describe.each(["gcc -fPIE -pie", "gcc -fno-pic -no-pie", "clang -fPIE -pie -fno-unroll-loops"])(
  "%s",
  (build) => {
    const [compiler, ...flags] = build.split(" ");
    const program = programOf(
      compile(SOURCE, { compiler, flags: [...flags, "-O2", "-w", "-fstack-protector-strong"] }),
    );
    const lift = (name) => liftNamed(program, name);

    test("32-bit code has 32-bit phis, and flags are comparisons", () => {
      const { all, text } = lift("steps");
      expect(new Set(all(Op.Phi).map(({ type }) => type))).toEqual(new Set([I32]));
      expect(text).not.toMatch(/i64|overflow/);
    });

    test("scalar floats have no upper lanes, and masks are negation and magnitude", () => {
      const { all, text } = lift("power");
      expect(all(Op.Phi).some(({ type }) => type === F64)).toBe(true);
      expect([all(Op.FNeg).length > 0, all(Op.FAbs).length > 0]).toEqual([true, true]);
      expect(text).not.toMatch(/i128|bitcast/);
    });

    test("the two jumps of a float equality are one branch", () => {
      expect(
        lift("same")
          .all(Op.Branch)
          .map(({ operands }) => operands[0].op),
      ).toEqual([Op.FEq]);
    });

    test("a 16-byte move stays one", () => {
      expect(
        lift("copy")
          .all(Op.Store)
          .map(({ operands }) => operands[1].type),
      ).toEqual([I128]);
    });

    test("saved registers and the canary leave no trace", () => {
      const { all, text } = lift("guarded");
      expect(all(Op.Store)).toEqual([]);
      expect(text).not.toContain("__stack_chk_fail");
      expect(text).toContain('import("fgets")');
    });

    test("a jump table is a switch on the source's values", () => {
      const { fn, all } = lift("choose");
      const [{ operands, cases }] = all(Op.Switch);
      expect(operands[0]).toBe(fn.parameters[0]);
      expect(cases.map(({ value }) => value)).toEqual([10, 11, 12, 13, 14, 15]);
    });

    test("a variadic definition starts its list, and saves no registers", () => {
      const { fn, all } = lift("say");
      expect([fn.isVariadic, all(Op.VaStart).length, all(Op.Store).length]).toEqual([true, 1, 0]);
    });

    test("addresses are leaves", () => {
      expect(lift("next").all(Op.Store)[0].operands[0].op).toBe(Op.ThreadLocal);
      expect(lift("lookup").text).toContain("global(");
    });

    test("an instruction that is not modelled keeps its inputs and outputs", () => {
      const { fn, all } = lift("mix");
      const [intrinsic] = all(Op.Intrinsic);
      expect([intrinsic.name, intrinsic.operands[0]]).toEqual(["crc32", fn.parameters[0]]);
      expect(all(Op.Return)[0].operands).toEqual([intrinsic]);
    });
  },
);

test("a landing pad is reachable", () => {
  const source = '#include <cstdio>\nint main() { try { puts("a"); } catch (int n) { return n; } }';
  const { intrinsics, text } = liftNamed(
    programOf(compile(source, { compiler: "g++", flags: ["-O2"] })),
    "main",
  );
  expect(intrinsics.toSorted()).toEqual(["exception", "unwinding"]);
  expect(text).toContain("__cxa_begin_catch");
});

test.each(["nop", ""])("a branch to the end of a function is unreachable, with padding '%s'", (padding) => {
  const source = `
    __asm__(".globl pick; .type pick, @function; pick: .cfi_startproc; push %rbx; test %edi, %edi; js 1f;"
            "call getchar@PLT; pop %rbx; ret; 1: ${padding}; .cfi_endproc;"
            ".globl next; .type next, @function; next: .cfi_startproc; mov $1, %eax; ret; .cfi_endproc");
    int pick(int), next(void);
    int main(int n) { return pick(n) + next(); }`;
  const { text } = liftNamed(programOf(compile(source)), "pick");
  expect(text).toContain("unreachable");
  expect(text).toContain("getchar");
});
