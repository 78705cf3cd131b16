// clang builds functions that copy out their arguments. Each is called with every byte of the registers and the stack
// numbered, so what it copies tells where it took each byte from.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pick, randomSource } from "../../bench/mutations/mutators.ts";
import { behaviour } from "../../bench/recompilation/round-trip.ts";
import { AAPCS64, APPLE_AAPCS64, MICROSOFT_AAPCS64 } from "../../src/abi/aapcs64.ts";
import { buildShape } from "../../src/abi/value-shape.ts";
import { alignUp } from "../../src/support/numbers.ts";
import { run, scratch } from "../support/programs.ts";

const number = (name, size, kind = "integer") => ({ name, size, alignment: size, form: "number", kind });
const vector = (name, size) => ({ name, size, alignment: size, form: "vector" });
const [CHAR, SHORT, INT, LONG] = ["char", "short", "int", "long long"].map((name, at) =>
  number(name, 2 ** at),
);
const [FLOAT, DOUBLE] = [number("float", 4, "float"), number("double", 8, "float")];
const [V8, V16] = [vector("v8", 8), vector("v16", 16)];

function struct(...types) {
  const alignment = Math.max(...types.map((type) => type.alignment));
  let end = 0;
  const members = types.map((type) => {
    end = alignUp(end, type.alignment) + type.size;
    return { type, bitOffset: 8 * (end - type.size), bitSize: 0 };
  });
  const text = types.map(({ name }, index) => `${name} f${index};`).join(" ");
  return { name: `struct { ${text} }`, size: alignUp(end, alignment), alignment, form: "record", members };
}

// biome-ignore format: a table
const TYPES = [
  CHAR, SHORT, INT, LONG, FLOAT, DOUBLE, V8, V16, number("__int128", 16),
  struct(CHAR, CHAR, CHAR), struct(INT, FLOAT), struct(LONG, INT), struct(FLOAT, DOUBLE), struct(DOUBLE, V8),
  struct(FLOAT), struct(FLOAT, FLOAT, FLOAT), struct(DOUBLE, struct(DOUBLE, DOUBLE), DOUBLE), struct(V16, V16),
];
/** Those that `...` does not promote. */
const UNNAMED = TYPES.filter((type) => ![CHAR, SHORT, FLOAT].includes(type));
const shapeOf = (type) => buildShape(type, type.alignment, (each) => each);

/** Bytes are numbered through x0 to x7, v0 to v7, and the stack. */
const [FIRST_VECTOR, FIRST_STACK, BYTES] = [64, 192, 1216];
function numberOf({ register, offset }) {
  if (register === undefined) return FIRST_STACK + offset;
  return register[0] === "x" ? 8 * register[1] : FIRST_VECTOR + 16 * register[1];
}

const HARNESS = `#include <stdio.h>
extern void (*const callees[])(void);
extern const int count;
unsigned char out[2048], *next;
void keep(const void *value, int size) { __builtin_memcpy(next, value, size); next += size; }
void call(void (*)(void), const void *);
__asm__("call: stp x29, x30, [sp, -16]!; mov x29, sp; sub sp, sp, ${BYTES - FIRST_STACK}; mov x16, x0; mov x17, x1; mov x9, 0;"
  "1: add x10, x17, x9; ldr x10, [x10, ${FIRST_STACK}]; str x10, [sp, x9]; add x9, x9, 8; cmp x9, ${BYTES - FIRST_STACK}; b.ne 1b;"
  "ldp x0, x1, [x17]; ldp x2, x3, [x17, 16]; ldp x4, x5, [x17, 32]; ldp x6, x7, [x17, 48];"
  "ldp q0, q1, [x17, 64]; ldp q2, q3, [x17, 96]; ldp q4, q5, [x17, 128]; ldp q6, q7, [x17, 160];"
  "blr x16; mov sp, x29; ldp x29, x30, [sp], 16; ret");
int main(void) {
  static unsigned char in[${BYTES}];
  for (int callee = 0; callee < count; callee++) {
    next = out;
    for (int shift = 0; shift <= 8; shift += 8) {
      for (int at = 0; at < ${BYTES}; at++) in[at] = at >> shift;
      call(callees[callee], in);
    }
    for (int at = 0, size = (next - out) / 2; at < size; at++) printf("%d ", out[at] | out[size + at] << 8);
    puts("");
  }
}`;

function definition({ types, named }, index) {
  const typedefs = types.map(({ name }, at) => `typedef ${name} t${index}_${at};`).join(" ");
  const declared = types.map((_, at) => `t${index}_${at} a${at}`);
  const rest = declared
    .slice(named ?? types.length)
    .map((each) => `${each} = __builtin_va_arg(list, ${each.split(" ")[0]});`);
  const start = named
    ? `__builtin_va_list list; __builtin_va_start(list, a${named - 1}); ${rest.join(" ")}`
    : "";
  const keeps = types.map((_, at) => `keep(&a${at}, sizeof a${at});`).join(" ");
  return `${typedefs} void f${index}(${[...declared.slice(0, named), ...(named ? ["..."] : [])]}) { ${start} ${keeps} }`;
}

test.each([
  ["aarch64-unknown-linux", AAPCS64],
  ["arm64-apple-macos11", APPLE_AAPCS64],
  ["aarch64-pc-windows", MICROSOFT_AAPCS64],
])("arguments lie where clang for %s takes them from", (target, convention) => {
  const random = randomSource(1);
  const prototypes = Array.from({ length: 60 }, () => {
    const isVariadic = random(3) === 0;
    // clang 14 reads these otherwise than it passes them on Windows.
    const isRow = isVariadic && convention === MICROSOFT_AAPCS64;
    const choices = isVariadic
      ? UNNAMED.filter((type) => !isRow || (type.size <= 16 && type.alignment < 16 && type !== V8))
      : TYPES;
    const types = Array.from({ length: 1 + random(16) }, () => pick(choices, random));
    return { types, named: isVariadic ? 1 + random(Math.min(types.length, 3)) : undefined };
  });
  const cwd = scratch();
  writeFileSync(join(cwd, "harness.c"), HARNESS);
  writeFileSync(
    join(cwd, "callees.c"),
    `typedef float v8 __attribute__((vector_size(8))), v16 __attribute__((vector_size(16)));
void keep(const void *, int);
${prototypes.map(definition).join("\n")}
void *const callees[] = { ${prototypes.map((_, index) => `f${index}`)} };
const int count = ${prototypes.length};`,
  );
  run(
    "clang",
    [
      `--target=${target}`,
      "-w",
      "-O1",
      "-fno-stack-protector",
      "-fno-asynchronous-unwind-tables",
      "-S",
      "-emit-llvm",
      "callees.c",
    ],
    { cwd },
  );
  // The object is ELF, so that it links and runs here, but its code is that system's.
  run("llc", [`-mtriple=${target}-elf`, "-filetype=obj", "callees.ll", "-o", "callees.o"], { cwd });
  run("aarch64-linux-gnu-gcc", ["-no-pie", "harness.c", "callees.o", "-o", "program"], { cwd });
  const lines = behaviour(join(cwd, "program")).split("\n");

  for (const [index, { types, named }] of prototypes.entries()) {
    const shapes = types.map(shapeOf);
    const found = lines[index].split(" ").map(Number);
    for (const [at, parts] of convention.assign(shapes, undefined, named).arguments.entries()) {
      const bytes = found.splice(0, types[at].size);
      expect(
        parts.map(({ place }) => numberOf(place)),
        `argument ${at} of ${definition(prototypes[index], index)}`,
      ).toEqual(parts.map(({ offset }) => bytes[offset]));
    }
  }
});
