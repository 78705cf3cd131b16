import { expect, test } from "vitest";
import {
  Function as ModelFunction,
  StructDefinition,
  StructField,
} from "../../../generated/typescript/model.ts";
import { definedAs, pointerTo, primitive } from "../../../mixins/base/types.ts";
import { Names } from "../../../src/c/names/index.ts";
import { headerOf, modelOf } from "../support.ts";

const bare = (model, ...names) =>
  headerOf(model, {
    bare: true,
    entities: names.map((name) => model.typeDefinitions.named(name) ?? model.functions.named(name)),
  });

test.each([
  ["point", "/* A place. */\ntypedef struct {\n  int x;\n  /* Downwards. */\n  int y;\n} point;\n"],
  ["n", "typedef struct n {\n  struct n *next;\n} n;\n"],
  [
    "v",
    "struct v {\n  char tag;\n  union {\n    double real;\n    void (*call)(struct v *, ...);\n  };\n  uint32_t low : 3;\n  uint32_t : 2;\n  uint32_t high : 4;\n  char text[];\n};\n",
  ],
  ["wire", "struct __attribute__((packed)) wire {\n  char kind;\n  int length;\n};\n"],
  ["line", "struct __attribute__((aligned(64))) line {\n  int owner;\n};\n"],
  ["mode", "enum __attribute__((packed)) mode {\n  READ = 0x1,\n  WRITE = 0x2,\n  APPEND = 0x8,\n};\n"],
  ["a", "struct b;\n\nstruct a {\n  struct b *b;\n};\n\nstruct b {\n  struct a a;\n};\n"],
])("%s comes back as it was written", (name, text) => {
  const model = modelOf(text);
  const entities = model.typeDefinitions.filter((definition) => definition.name === name);
  expect(headerOf(model, { bare: true, entities })).toBe(text);
});

test("a function comes with the types that it needs, and no others", () => {
  const model = modelOf(
    "struct used { int a; }; struct unused { int b; }; _Noreturn void parse(struct used *input);",
  );
  expect(bare(model, "parse")).toBe(
    "struct used {\n  int a;\n};\n\n_Noreturn void parse(struct used *input);\n",
  );
});

test("the unnamed get automatic names, and gaps get padding", () => {
  const model = modelOf();
  const struct = model.typeDefinitions.add(new StructDefinition({ id: 7n, size: 48n, origin: "Inferred" }));
  struct.fields.add(new StructField({ offset: 0n, type: primitive("Generic", 4) }));
  struct.fields.add(new StructField({ offset: 24n, type: pointerTo(definedAs(struct), 8) }));
  expect(headerOf(model, { bare: true })).toBe(`typedef struct struct_0007 struct_0007;

struct struct_0007 {
  uint32_t field_0;
  uint8_t _padding_4[20];
  struct_0007 *field_18;
  uint8_t _padding_20[16];
};

extern uint8_t data_2000[8];

void parse();
void sub_1100();
`);
});

test("colliding names take their address, and valid ones stay", () => {
  const model = modelOf();
  const functions = ["a::b", "a__b", "parse", "while", "sub_1100", "list<int>::~list"].map((name, position) =>
    model.functions.add(new ModelFunction({ entry: model.codeAddress(0x1200 + position), name })),
  );
  const names = new Names(model);
  expect(functions.map((fn) => names.of(fn))).toEqual([
    "a__b_1200",
    "a__b",
    "parse_1202",
    "while_",
    "sub_1100",
    "list__destroy",
  ]);
  expect(names.of(model.functionAt(0x1100))).toBe("sub_1100_");
  const locals = names.localScope();
  expect(["i", "i", "parse", "int", "data", "data"].map((name) => locals.claim(name))).toEqual([
    "i",
    "i_2",
    "parse_2",
    "int_",
    "data",
    "data_v2",
  ]);
});

test("automatic names of types are as short as tells them apart", () => {
  const model = modelOf();
  const structs = [0x1c03an, 0x2c03an, 0xabcdef01n].map((id) =>
    model.typeDefinitions.add(new StructDefinition({ id })),
  );
  expect(structs.map((struct) => new Names(model).type(struct).identifier)).toEqual([
    "struct_1c03a",
    "struct_2c03a",
    "struct_ef01",
  ]);
});
