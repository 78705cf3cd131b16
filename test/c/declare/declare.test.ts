import { describe, expect, test } from "vitest";
import { declare, parseTypeName } from "../../../src/c/declare/index.ts";
import { spellType } from "../../../src/c/tree/spelling.ts";
import { TypeTable } from "../../../src/c/tree/type-table.ts";
import { InputError } from "../../../src/support/errors.ts";
import { readText } from "../../../src/support/files.ts";
import { packagePath } from "../../../src/support/package-path.ts";
import { headerOf, modelOf, seededRandom } from "../support.ts";

const NODE =
  "/* A list. */\nstruct node {\n  struct node *next; // Or null.\n  int key;\n};\nint parse(struct node *list);\n";
const offsets = (struct) => struct.fields.map(({ name, offset }) => [name, Number(offset)]);

test("redeclaring a type updates it in place", () => {
  const model = modelOf(NODE);
  const node = model.typeDefinitions.named("node");
  const { id } = node;
  expect(declare(model, "struct node { char tag; struct node *next; };")).toEqual({
    types: 1,
    functions: 0,
    variables: 0,
    warnings: [],
  });
  expect([node.id, node.comment, offsets(node)]).toEqual([
    id,
    "A list.",
    [
      ["tag", 0],
      ["next", 8],
    ],
  ]);
  expect(node.fields.at(1).comment).toBe("Or null.");
  expect(
    model.functions.named("parse").prototype.resolved().arguments.at(0).type.pointeeType.definition,
  ).toBe(node);
});

test("a recovered struct that is renamed throughout its header keeps its identity", () => {
  const model = modelOf(`${NODE}extern struct node *data_2000;`);
  const node = Object.assign(model.typeDefinitions.named("node"), { name: "", origin: "Inferred" });
  const header = headerOf(model)
    .replace(/struct_[0-9a-f]+/g, "cell")
    .replace("key", "weight");
  declare(model, "struct other { int a; }; int parse(struct other *);");
  expect(node.name).toBe("");
  declare(model, header);
  expect([node.name, offsets(node)[1]]).toEqual(["cell", ["weight", 8]]);
  expect(model.globalVariables.at(0).type.pointeeType.resolved()).toBe(node);
});

test("a prototype with a name of its own is updated in place", () => {
  const model = modelOf("int parse(int depth);");
  const prototype = Object.assign(model.functions.named("parse").prototype.resolved(), { name: "parser" });
  declare(model, "typedef char *parser(long, ...);");
  expect(headerOf(model)).toContain("char *parse(int64_t depth, ...);");
  expect(model.typeDefinitions.slice()).toEqual([prototype]);
});

test("prototypes and variables attach by name, automatic names too", () => {
  const model = modelOf();
  const { warnings } = declare(
    model,
    "long sub_1100(const char *format, ...);\nextern double data_2000, data_2010[2];\nint prase(void);",
    "a.h",
  );
  expect(warnings).toEqual([
    'a.h:3: the binary has no function "prase", so it is skipped; did you mean "parse"?',
  ]);
  expect(headerOf(model, { bare: true })).toBe(
    "extern double data_2000;\nextern double data_2010[2];\n\nvoid parse();\nint64_t sub_1100(const char *format, ...);\n",
  );
  expect(model.functionAt(0x1100).name).toBe("");
});

test("a replaced prototype leaves nothing behind", () => {
  const model = modelOf("void parse(int (*visit)(int));");
  declare(model, "/*\n * Parses.\n * @param depth How far.\n * @return Zero.\n */\nint parse(int depth);");
  const [prototype, ...others] = model.typeDefinitions;
  expect([prototype.arguments.at(0).comment, prototype.returnValueComment, others]).toEqual([
    "How far.",
    "Zero.",
    [],
  ]);
  expect(model.functions.named("parse").comment).toBe("Parses.");
});

test.each([
  ["1 << 4 | 0x3", 19n],
  ["-1 < 0u ? 1 : 2", 2n],
  ["'a' + '\\n' + 010 + 0b11", 118n],
  ["(unsigned char)-1", 255n],
  ["(small)-1 + (small)(257)", 256n],
  ["sizeof(struct { char c; long l; }) / _Alignof(int)", 4n],
  ["FIRST * sizeof(small)", 7n],
  ["~0ULL >> 1", 2n ** 63n - 1n],
])("the constant %s", (expression, value) => {
  const model = modelOf(`typedef uint8_t small; enum { FIRST = 7 }; enum e { A = ${expression} };`);
  expect(model.typeDefinitions.named("e").entries.at(0).value).toBe(value);
});

describe("a header as people write it reads like a clean one", () => {
  const clean = modelOf(NODE).toYaml();
  test.each([
    ["CRLF and a BOM", `\uFEFF${NODE.replaceAll("\n", "\r\n")}`],
    ["CR", NODE.replaceAll("\n", "\r")],
    ["stray semicolons", NODE.replace("key;", "key;;").replace("};", "};;")],
    ["pragmas and standard includes", `#pragma once\n#include <stdint.h>\n\n${NODE}`],
    [
      "extensions",
      NODE.replace("int parse", "__extension__ extern signed int parse").replace(
        "*list)",
        '*restrict list) __attribute__((nonnull(1), section(")")))',
      ),
    ],
    ["a definition", NODE.replace("list);", "list) { for (;;) return list->key; }")],
    ["C++ linkage", `extern "C" {\n${NODE}}`],
  ])("%s", (_, text) => expect(modelOf(text).toYaml()).toBe(clean));
});

test.each([
  ["enum e : unsigned char { A }; struct t { enum e a, b; };", 2n],
  ["struct t { char a; _Alignas(long) char b; };", 16n],
  ["struct t { float _Complex a; _Atomic(int) b; _Atomic int c; };", 16n],
  ["typedef int word __attribute__((mode(DI))); struct t { word a; };", 8n],
  ["struct t { char a; [[gnu::aligned(2 * 2)]] char b; };", 8n],
  ["typedef char text[3]; struct t { text *(*a)(text (*)[2]), b; pointer32_t(text) c; };", 16n],
  ["struct t { char a; __int128 b; };", 32n],
])("%s", (text, size) => expect(modelOf(text).typeDefinitions.named("t").size).toBe(size));

describe("a fault is reported by line, and changes nothing", () =>
  test.each([
    ["struct node { char a; };\nstruct b { nod *n; };", 'a.h:2: unknown type "nod"'],
    ["struct b {\n  int a\n};", 'a.h:2: expected ";"'],
    ["struct b { int a; }\nstruct c { int a; };", 'a.h:1: expected ";"'],
    ["struct b {\n  int a;\n  char a;\n};", 'a.h:3: the field "a" is declared twice'],
    [
      "struct node { struct node inner; };",
      'a.h:1: the field "inner" cannot be of the type that it is part of',
    ],
    ["struct b { struct c c; };", 'a.h:1: the field "c" cannot be the incomplete type "c"'],
    ["struct b { int a : 33; };", "a.h:1: a bit-field of this type has 1 to 32 bits, not 33"],
    [
      "struct b { int a[-1]; };\nenum { A = 1 / 0 };",
      "a.h:1: an array cannot have -1 elements\na.h:2: division by zero",
    ],
    ["union node { int a; };", 'a.h:1: "node" is already the tag of a struct'],
    ["struct b {};\nstruct b {};", "a.h:2: struct b is defined already, at a.h:1"],
    ["int parse;", 'a.h:1: "parse" is a function in the binary'],
    ["\nstruct node { char big[99]; };", "a.h:2: in holder,"],
    ["typedef int a;\ntypedef a *b;\ntypedef b a;", 'a.h:3: "a" names another type already'],
    [`int ${"(".repeat(600)}a${")".repeat(600)};`, "a.h:1: this is nested more than 500 levels deep"],
    ["struct b { int a; }; /* open", "a.h:1: "],
  ])("%s", (text, message) => {
    const model = modelOf(`${NODE}struct holder { struct node first; int after; };`);
    const before = model.toYaml();
    expect(() => declare(model, text, "a.h")).toThrow(message);
    expect(() => declare(model, text, "a.h")).toThrow(InputError);
    expect(model.toYaml()).toBe(before);
  }));

describe("type names", () => {
  test.each([
    "struct node *",
    "const char *const *",
    "int (*)(struct node *, ...)",
    "uint8_t [16]",
    "size_t",
  ])("%s", (text) => {
    const model = modelOf(NODE);
    const type = parseTypeName(model, text);
    expect(spellType(new TypeTable(model).of(type))).toBe(text);
    model.globalVariables.at(0).type = type;
    expect(model.verify()).toEqual([]);
  });

  test.each([
    ["struct nod *", 'unknown type "struct nod"; did you mean "node"?'],
    ["int x", "expected just a type"],
    ["int, int", "expected just a type"],
    ["int); int g(int", "it is not a C type name"],
    ["", "expected just a type"],
  ])("%s is refused", (text, message) => expect(() => parseTypeName(modelOf(NODE), text)).toThrow(message));
});

test("the manual's example", () => {
  const [, example] = /```c declare\n([^`]*)```/.exec(readText(packagePath("docs/internals/c-types.md")));
  const model = modelOf();
  expect(declare(model, example)).toEqual({ types: 2, functions: 1, variables: 1, warnings: [] });
  expect(offsets(model.typeDefinitions.named("entry"))).toEqual([
    ["next", 0],
    ["key", 28],
  ]);
});

test("a damaged header is refused cleanly, or gives a sound model", () => {
  const { below, pick } = seededRandom(1);
  const tokens =
    `${NODE} typedef struct { int a[2 + 1], b : 3; union { long c; }; } __attribute__((aligned(4 * 2))) t, *p;
    enum e : short { A = sizeof(t), B = (char)A ? -1 : 'x' }; extern t (*data_2000)(enum e, ...); typedef void f(p); f sub_1100;`.match(
      /\/[/*].*\n|\w+|\.\.\.|'.'|\S/g,
    );
  for (let round = 0; round < Number(process.env.OSTEON_DAMAGE_ROUNDS ?? 300); round++) {
    const damaged = [...tokens];
    for (let edits = 1 + below(2); edits > 0; edits--)
      damaged.splice(below(damaged.length), below(3), ...(below(2) ? [pick(tokens)] : []));
    const text = damaged.join(" ");
    const model = modelOf(below(2) ? tokens.join(" ") : "");
    const before = model.toYaml();
    try {
      declare(model, text);
    } catch (error) {
      expect(error, `${text}\n${error.stack}`).toBeInstanceOf(InputError);
      expect(model.toYaml(), text).toBe(before);
    }
    expect(model.verify(), text).toEqual([]);
  }
});

test.each([
  ['struct __attribute__((scalar_storage_order("big-endian"))) s { int a; };', "one byte order"],
  ["#pragma scalar_storage_order big-endian\nstruct s { int a; };", "one byte order"],
  ["#pragma options align=packed\nstruct s { int a; };", "use #pragma pack"],
  ["#pragma pack(3)\nstruct s { int a; };", "1, 2, 4, 8 or 16"],
  ["struct __attribute__((randomize_layout)) s { int a; };", "can change a layout"],
  ["struct s { char c; int a; } [[gnu::packed]];", '"packed" is not supported here'],
  ["struct s { int *__attribute__((aligned(16))) *a; };", '"aligned" is not supported here'],
  ["enum __attribute__((aligned(8))) e { A };", "alignment of an enum"],
  ["typedef union { double a; long b; } u __attribute__((transparent_union));", "transparent_union"],
  ["typedef int v __attribute__((vector_size(12)));", "power of two of elements"],
  ["typedef int t __attribute__((aligned(8))); struct s { t a[2]; };", "multiple of its alignment"],
])("what would be laid out wrongly is refused: %j", (text, message) => {
  expect(() => modelOf(text)).toThrow(message);
});
