import { describe, expect, onTestFinished, test, vi } from "vitest";
import { compareLayouts, faultsOf, X86, X86_64 } from "../../../bench/declarations/compare.ts";
import { randomDeclarations } from "../../../bench/declarations/random-declarations.ts";
import {
  BitField,
  EnumDefinition,
  EnumEntry,
  GlobalVariable,
  Function as ModelFunction,
  StructDefinition,
  StructField,
  TypedefDefinition,
} from "../../../generated/typescript/model.ts";
import { arrayOf, definedAs, pointerTo, primitive } from "../../../mixins/base/types.ts";
import { alignmentOf } from "../../../src/abi/alignment.ts";
import { declare } from "../../../src/c/declare/index.ts";
import { importFile } from "../../debug/support.ts";
import { compile, run } from "../../support/programs.ts";
import { headerOf, modelOf, seededRandom } from "../support.ts";

const COMPILERS = ["gcc", "clang"];
const check = (compiler, input, flags = []) =>
  run(compiler, ["-fsyntax-only", "-Werror", ...flags, "-xc", "-"], { input });

describe("random declarations", () => {
  const sample = (is64Bit) => randomDeclarations(seededRandom(1), 300, is64Bit);
  const sourceOf = (declarations) => declarations.map(({ text }) => text).join("\n");

  test.each([X86_64, X86])(
    "declare, debug info and headers give the compilers' layouts ($architecture)",
    async (target) => {
      const routes = await compareLayouts(sample(target === X86_64), target);
      expect(routes.length).toBe(15);
      for (const route of routes) expect(faultsOf(route), route.name).toEqual([]);
    },
  );

  test("their header changes nothing when it is declared", () => {
    const model = modelOf(sourceOf(sample(true)));
    expect(declare(model, headerOf(model))).toEqual({ types: 0, functions: 0, variables: 0, warnings: [] });
  });

  test.each([
    ["x86_64", 8, "x86_64-linux-gnu"],
    ["aarch64", 8, "aarch64-linux-gnu"],
    ["arm", 4, "arm-linux-gnueabihf"],
    ["systemz", 8, "s390x-linux-gnu"],
  ])("their header compiles for %s", (architecture, pointerSize, target) => {
    const header = headerOf(modelOf(sourceOf(sample(false)), { architecture, pointerSize }), {
      assertions: true,
    });
    expect(check("clang", header, [`--target=${target}`])).toBe("");
  });
});

test.each([
  ["clang", "typedef float xyz __attribute__((ext_vector_type(3))); struct s { char c; xyz v; char d; };"],
  ["clang", "struct s { char c; unsigned _BitInt(17) a; char d; _BitInt(128) b; _BitInt(7) bits : 3; };"],
  [
    "clang",
    "enum e : short; enum f : unsigned char { A }; struct s { char c; enum e a; enum f b; enum f : 3; char d; };",
  ],
  ["clang", "#pragma ms_struct on\nstruct s { char a : 3; int b : 4; char d; };\n#pragma ms_struct off"],
  [
    "gcc",
    "typedef float v __attribute__((mode(V4SF))), w __attribute__((mode(DF))); struct s { char c; v a; char d; w b; };",
  ],
  [
    "gcc",
    "#pragma pack(push, outer, 2)\n#pragma pack(push, 1)\n#pragma pack(pop, outer)\nstruct s { char c; long a; };",
  ],
  ["gcc", '_Pragma("pack(2)") struct s { char c; long a; };'],
  [
    "gcc",
    "#include <stdalign.h>\nstruct s { char c; alignas(long) char a; struct { char d; } alignas(16) b; char e; };",
  ],
  [
    "gcc",
    "#include <stdatomic.h>\n#include <xmmintrin.h>\nstruct s { atomic_flag f; __m128 v; char c; __m128_u u; atomic_long n; };",
  ],
  [
    "gcc",
    "struct s { char c; float *p __attribute__((vector_size(32))), q[2] __attribute__((vector_size(16))); };",
  ],
  ["gcc", "typedef struct { char c; } t __attribute__((aligned(16))); struct s { char c; t a; char d; };"],
])("declare and debug info agree with %s on %j", (compiler, text) => {
  const model = modelOf(text);
  const struct = model.typeDefinitions.named("s");
  const claims = [
    `sizeof(struct s) == ${struct.size}`,
    `__alignof__(struct s) == ${alignmentOf(struct, model)}`,
    ...struct.fields.map(({ name, offset }) => `__builtin_offsetof(struct s, ${name}) == ${offset}`),
  ];
  const assertions = claims.map((claim) => `_Static_assert(${claim}, "");\n`).join("");
  const binary = compile(`${text}\n${assertions} struct s used; int main(void) {}`, {
    compiler,
    flags: ["-g", "-w"],
  });
  for (const source of [model, importFile(binary).model])
    for (const other of COMPILERS) expect(check(other, headerOf(source) + assertions)).toBe("");
});

test.each(COMPILERS)("%s takes awkward names and layouts that no C source gives", (compiler) => {
  const model = modelOf();
  let id = 1n;
  const add = (definition) => model.typeDefinitions.add(Object.assign(definition, { id: id++ }));
  const int = primitive("Signed", 4);
  const names = [
    "int",
    "a b",
    "a_b",
    "a::b",
    "*/ x",
    "linux",
    "9",
    "",
    "é",
    "名",
    "NULL",
    "__attribute__",
    "_padding_0",
    "field_1c",
    "operator<<",
    "\n#error",
  ];
  const comment = "ends */ here /* \\\n/ ??/\n\x1b[31m";
  names.forEach((name, position) => {
    const fields = names.map(
      (inner, at) => new StructField({ offset: BigInt(at * 4), name: inner, comment, type: int }),
    );
    const struct = add(new StructDefinition({ name, comment, size: 100n, fields }));
    add(new TypedefDefinition({ name, comment, underlyingType: pointerTo(definedAs(struct), 8) }));
    add(
      new EnumDefinition({
        name,
        underlyingType: primitive("Unsigned", 1 << (position % 4)),
        entries: [new EnumEntry({ value: 3n, name, aliases: [name] })],
      }),
    );
    model.functions.add(new ModelFunction({ entry: model.codeAddress(0x1200 + position), name, comment }));
    model.globalVariables.add(
      new GlobalVariable({ address: model.dataAddress(0x2100 + position * 4), name, comment, type: int }),
    );
  });
  const base = add(
    new StructDefinition({ name: "base", size: 8n, fields: [new StructField({ name: "x", type: int })] }),
  );
  const looped = add(new StructDefinition({ size: 43n }));
  const loopedName = add(new TypedefDefinition({ name: "looped", underlyingType: definedAs(looped) }));
  looped.fields = [
    new StructField({ offset: 0n, isBaseClass: true, type: definedAs(base) }),
    new StructField({ offset: 5n, name: "x", type: pointerTo(definedAs(loopedName), 8) }),
    new StructField({ offset: 13n, type: pointerTo(definedAs(base), 4) }),
    new StructField({ offset: 17n, type: primitive("Generic", 10) }),
    new StructField({ offset: 40n, type: primitive("Float", 2) }),
    new StructField({ offset: 43n, type: arrayOf(int, 0) }),
  ];
  looped.bitFields = [new BitField({ bitOffset: 253n, bitSize: 30, type: int })];
  add(
    new StructDefinition({
      name: "wide",
      size: 24n,
      fields: [new StructField({ offset: 8n, type: primitive("Generic", 16) })],
    }),
  );
  add(new EnumDefinition({ name: "empty", underlyingType: primitive("Signed", 2) }));
  expect(model.verify()).toEqual([]);

  const header = headerOf(model, { assertions: true });
  expect(check(compiler, header)).toBe("");
  expect(header).not.toContain("\x1b");
  const before = model.toYaml();
  declare(model, header);
  expect(model.toYaml()).toBe(before);
});

test("headers with macros and includes go through the preprocessor", () => {
  const model = modelOf(`#include <stdio.h>
#include <sys/time.h>
#include <pthread.h>
#include <netinet/in.h>
#define COUNT (BUFSIZ / 1024)
#define FIELD(name) int name
/* A job. */
struct job {
  FIELD(linux); // Not a macro.
  struct timeval due[COUNT];
  pthread_mutex_t lock;
  struct sockaddr_in6 peer;
  FILE *log;
};
int parse(const char *format, va_list rest);`);
  const header = headerOf(model, { assertions: true });
  expect(header).toContain(
    "/* A job. */\nstruct job {\n  /* Not a macro. */\n  int linux_;\n  struct timeval due[8];",
  );
  expect(model.typeDefinitions.named("job").size).toBe(216n);
  expect(header).not.toContain("fpos_t");
  expect(check("gcc", header)).toBe("");
});

test("a system type comes only from the headers of the binary's architecture", () => {
  const x86 = { architecture: "x86", pointerSize: 4 };
  const sizeOf = (member) =>
    modelOf(`#include <time.h>\nstruct s { ${member}; };`, x86).typeDefinitions.named("s").size;
  expect(sizeOf("size_t n")).toBe(4n);
  expect(() => sizeOf("struct tm t")).toThrow("headers of x86_64, but the binary is for x86");
  vi.stubEnv("CC", "gcc -m32");
  onTestFinished(vi.unstubAllEnvs);
  expect(sizeOf("struct tm t")).toBe(44n);
});

test("faults are reported by the line of the original", () => {
  expect(() => modelOf("#include <stdio.h>\n#define N 2\nstruct a { widget w[N]; };")).toThrow(
    'test.h:3: unknown type "widget"',
  );
  expect(() => modelOf('\n#include "absent.h"')).toThrow(/test\.h:2:.*absent\.h/);
});
