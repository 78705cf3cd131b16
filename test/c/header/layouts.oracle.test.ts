import { describe, expect, test } from "vitest";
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
import { declare } from "../../../src/c/declare/index.ts";
import { spellType } from "../../../src/c/tree/spelling.ts";
import { TypeTable } from "../../../src/c/tree/type-table.ts";
import { importFile } from "../../dwarf/support.ts";
import { compile, run } from "../../support/programs.ts";
import { headerOf, modelOf, randomRecords, seededRandom } from "../support.ts";

const SEEDS = Number(process.env.OSTEON_LAYOUT_SEEDS ?? 1);
const COMPILERS = ["gcc", "clang"];
const check = (compiler, input, flags = []) =>
  run(compiler, ["-fsyntax-only", "-Werror", ...flags, "-xc", "-"], { input });

/** A program that prints nothing if every size, offset and bit position is the model's. */
function layoutProbe(model) {
  const table = new TypeTable(model);
  const lines = [];
  const probe = (type, record, base) => {
    for (const { name, type: inner, bitOffset, bitSize } of record.fields) {
      const at = base + bitOffset;
      if (name === "") probe(type, inner.resolved, at);
      else if (bitSize === 0)
        lines.push(`if (__builtin_offsetof(${type}, ${name}) != ${at / 8}) puts("${name}");`);
      else
        lines.push(
          `{ static ${type} v; v.${name} = ones; if (!covers(&v, sizeof v, ${at}, ${bitSize})) puts("${name}"); }`,
        );
    }
  };
  for (const definition of model.typeDefinitions.filter(({ name }) => /^t\d+$/.test(name))) {
    const record = table.defined(definition);
    lines.push(`if (sizeof(${spellType(record)}) != ${record.size}) puts("${definition.name}");`);
    probe(spellType(record), record, 0);
  }
  expect(lines.length).toBeGreaterThan(100);
  return `int puts(const char *); long long ones = -1;
    int covers(void *bytes, long size, long first, long count) {
      for (long bit = 0; bit < size * 8; bit++)
        if ((((unsigned char *)bytes)[bit / 8] >> bit % 8 & 1) != (bit >= first && bit < first + count)) return 0;
      return 1;
    }
    int main(void) { ${lines.join("\n")} }`;
}

describe.each(Array.from({ length: SEEDS }, (_, seed) => seed + 1))("random records, seed %i", (seed) => {
  const source = randomRecords(seededRandom(seed), 120);

  test.each([
    ["x86_64", 8, []],
    ["x86", 4, ["-m32"]],
  ])(
    "declare lays them out as gcc does, and the header keeps that (%s)",
    (architecture, pointerSize, flags) => {
      const model = modelOf(source, { architecture, pointerSize });
      const probe = layoutProbe(model);
      expect(run(compile(source + probe, { flags: ["-w", ...flags] }))).toBe("");
      const header = headerOf(model, { assertions: true });
      for (const compiler of COMPILERS) expect(run(compile(header + probe, { compiler, flags }))).toBe("");
      expect(declare(model, header)).toEqual({ types: 0, functions: 0, variables: 0, warnings: [] });
      expect(
        run(compile(header + layoutProbe(modelOf(header, { architecture, pointerSize })), { flags })),
      ).toBe("");
    },
  );

  test("their debug info gives a header with the same layout", () => {
    const binary = compile(`${source}int main(void) {}`, {
      flags: ["-w", "-g", "-fno-eliminate-unused-debug-types"],
    });
    const header = headerOf(importFile(binary).model, { assertions: true });
    expect(run(compile(header + layoutProbe(modelOf(source))))).toBe("");
  });

  test.each([
    ["aarch64", 8, "aarch64-linux-gnu"],
    ["arm", 4, "arm-linux-gnueabihf"],
    ["systemz", 8, "s390x-linux-gnu"],
  ])("the header compiles for %s", (architecture, pointerSize, target) => {
    const header = headerOf(modelOf(source, { architecture, pointerSize }), { assertions: true });
    expect(check("clang", header, [`--target=${target}`])).toBe("");
  });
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
    add(new TypedefDefinition({ name, comment, underlyingType: pointerTo(definedAs(struct)) }));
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
    new StructField({ offset: 5n, name: "x", type: pointerTo(definedAs(loopedName)) }),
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

test("faults are reported by the line of the original", () => {
  expect(() => modelOf("#include <stdio.h>\n#define N 2\nstruct a { widget w[N]; };")).toThrow(
    'test.h:3: unknown type "widget"',
  );
  expect(() => modelOf('\n#include "absent.h"')).toThrow(/test\.h:2:.*absent\.h/);
});
