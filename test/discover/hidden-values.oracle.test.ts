// The best guess at signatures that the code does not spell out.
import { expect, test } from "vitest";
import { compile } from "../support/programs.ts";
import { discover } from "./support.ts";

function signaturesOf(source, build) {
  const [compiler, ...flags] = build.split(" ");
  const { model } = discover(
    compile(source, { compiler, flags: [...flags, "-shared", "-fPIC", "-s", "-w"] }),
  );
  const shown = model.functions
    .filter(({ exportedNames }) => exportedNames.length > 0)
    .map(({ name, signature }) => [name, [...signature.arguments, "->", ...signature.results].join(" ")]);
  return Object.fromEntries(shown);
}

const RESULTS = `#include <stdio.h>
struct words { long a, b; }; struct reals { double x, y; };
int whole(int n) { if (n > 20) printf("%d", n); return n * 2; }
int zero(void) { return 0; }
void none(int n) { printf("%d", n); putchar(n); printf("%d.", n); __asm__ volatile(""); }
double real(double x, double *to) { return *to = x * x; }
double real_zero(void) { return 0; }
struct words pair(long a, long b) { return (struct words){ a * 3, b * 5 }; }
struct reals point(double a) { return (struct reals){ a, a * 2 }; }
long double extended(long double x) { return x * x; }`;

test.each(["used-gpr-arg", "used-gpr", "used-arg", "used", "all-gpr-arg", "all-gpr", "all-arg", "all"])(
  "registers that -fzero-call-used-regs=%s clears are no results",
  (mode) => {
    const { none, ...signatures } = signaturesOf(RESULTS, `gcc -O2 -fzero-call-used-regs=${mode}`);
    expect(signatures).toEqual({
      whole: "rdi:4 -> rax:4",
      zero: "-> rax:4",
      real: "rdi:8 xmm0:8 -> xmm0:8",
      real_zero: "-> xmm0:8",
      pair: "rdi:8 rsi:8 -> rax:8 rdx:8",
      point: "xmm0:8 -> xmm0:8 xmm1:8",
      extended: "stack+0:10 -> st0:10",
    });
    // Where rax is left alone, it holds what printf gave.
    expect(none).toMatch(mode.endsWith("arg") ? /^rdi:4 ->( rax:4)?$/ : /^rdi:4 ->$/);
  },
);

test.each(["gcc -O2 -mavx512f", "clang -O2 -mavx512f"])(
  "%s: vectors and copied floats keep all their bytes",
  (build) => {
    const source = [16, 32, 64].map(
      (size) =>
        `typedef float v${size} __attribute__((vector_size(${size}))); v${size} add${size}(v${size} a, v${size} b) { return a + b; }`,
    );
    const scalars = `double negate(double x) { return -x; } double apply(double (*f)(double), double x) { return f(x) + 1; }`;
    expect(signaturesOf([...source, scalars].join("\n"), build)).toEqual({
      add16: "xmm0:16 xmm1:16 -> xmm0:16",
      add32: "xmm0:32 xmm1:32 -> xmm0:32",
      add64: "xmm0:64 xmm1:64 -> xmm0:64",
      negate: "xmm0:8 -> xmm0:8",
      apply: expect.stringMatching(/^rdi:8 .*xmm0:8 -> xmm0:8$/),
    });
  },
);
