import { describe, expect, test } from "vitest";
import { LINUX_X64 } from "../../../src/abi/data-model.ts";
import { colourCode } from "../../../src/c/tree/colour.ts";
import {
  bitCast,
  convert,
  convertNumber,
  decay,
  extend,
  integer,
  resizePointer,
  signExtend,
  truncate,
  zeroExtend,
} from "../../../src/c/tree/conversions.ts";
import {
  assign,
  binary,
  call,
  compare,
  dereference,
  float,
  logical,
  not,
  reference,
  string,
  subscript,
  unary,
} from "../../../src/c/tree/expressions.ts";
import { printExpression, printFunction } from "../../../src/c/tree/printer.ts";
import { spellDeclaration } from "../../../src/c/tree/spelling.ts";
import * as T from "../../../src/c/tree/types.ts";

const variable = (name, type, role = "local") =>
  reference({ role, name, type, identity: `/${name}`, pointerSize: 8 });
const [i, u, b, c, n] = [
  ["i", T.I32],
  ["u", T.U32],
  ["b", T.U8],
  ["c", T.CHAR],
  ["n", T.U64],
].map(([name, type]) => variable(name, type));
const [x, f] = [variable("x", T.DOUBLE), variable("f", T.FLOAT)];
const p = variable("p", T.pointerTo(T.I32, 8));
const text = variable("text", T.pointerTo(T.qualified(T.CHAR, T.CONST), 8));
const narrow = variable("narrow", T.pointerTo(T.I32, 8, 4));
const row = variable("row", T.arrayOf(T.I32, 4));
const printf = variable("printf", new T.FunctionType(T.I32, [text.type], true), "function");

describe("casts and parentheses appear only where C needs them", () =>
  test.each([
    ["i = b", assign(i, zeroExtend(b, T.I32))],
    ["n = (int)u", assign(n, signExtend(u, T.U64))],
    ["n = (uint32_t)i", assign(n, zeroExtend(i, T.U64))],
    ["b = n", assign(b, n)],
    ["i = (uint8_t)(b + b)", assign(i, binary("+", b, b))],
    ["n = b * 4", assign(n, binary("*", convert(b, T.U64), integer(4, T.U64)))],
    ["n = i * 4L", assign(n, binary("*", convert(i, T.I64), integer(4, T.I64)))],
    ["n = 1UL << i", assign(n, binary("<<", integer(1, T.U64), i))],
    ["u < i", compare("<", u, bitCast(i, T.U32))],
    ["(int)u < i", compare("<", bitCast(u, T.I32), i)],
    ["u == -1", compare("==", u, integer(-1, T.U32))],
    ["c == '/'", compare("==", c, integer(47, T.CHAR))],
    ["!p || !(u & 0x10)", not(logical("&&", p, binary("&", u, integer(16, T.U32))))],
    ["n &= ~7", assign(n, binary("&", n, integer(-8, T.U64)))],
    ["i - (i - 1)", binary("-", i, binary("+", i, integer(-1, T.I32)))],
    ["-(-i)", unary("-", unary("-", i))],
    ["p = row", assign(p, row)],
    ["p = (int *)text", assign(p, text)],
    ["p = (int *)(uint64_t)narrow", assign(p, narrow)],
    ["*(char *)text = '\\0'", assign(dereference(text), integer(0, T.CHAR))],
    [
      "x = x * i + 0.5",
      assign(x, binary("+", binary("*", x, convertNumber(i, T.DOUBLE)), float(0.5, T.DOUBLE))),
    ],
    ["f = 0.1f", assign(f, integer(0x3dcccccd, T.U32))],
    ["u = bit_cast(uint32_t, f)", assign(u, f)],
    ["!(x < x)", not(compare("<", x, x))],
    [
      'printf("%ld\\n", (int64_t)i, b)',
      call(printf, [string("%ld\n", 8), convert(i, T.I64), convert(b, T.I32)]),
    ],
  ])("%s", (expected, expression) => expect(printExpression(expression, LINUX_X64)).toBe(expected)));

describe("each conversion has its rule", () =>
  test.each([
    ["decay needs an array or a function", () => decay(p)],
    ["a bit cast keeps the size", () => bitCast(i, T.U64)],
    ["a bit cast needs value types", () => bitCast(row, T.U128)],
    ["an extension widens", () => extend(i, T.U32)],
    ["an extension needs integers", () => extend(f, T.U64)],
    ["a truncation narrows", () => truncate(i, T.I64)],
    ["a truncation needs integers", () => truncate(p, T.I32)],
    ["a resize changes the width", () => resizePointer(p, 8)],
    ["a resize needs a pointer", () => resizePointer(n, 4)],
  ])("%s", (_, make) => expect(make).toThrow("ill-typed")));

test("declarators nest inside out", () => {
  const handler = T.pointerTo(new T.FunctionType(T.pointerTo(row.type, 8), [T.I32], false), 8);
  expect(spellDeclaration(T.arrayOf(T.qualified(handler, T.CONST), 2), "table")).toBe(
    "int (*(*const table[2])(int))[4]",
  );
});

describe("a function", () => {
  const effect = (expression, address?) => ({ kind: "expression", expression, address });
  const increment = assign(i, binary("+", i, integer(1, T.I32)));
  const definition = {
    dataModel: LINUX_X64,
    variable: variable("count", new T.FunctionType(T.I32, [c.type], false), "function").variable,
    parameters: [c.variable],
    address: 0x1000,
    comment: "Counts */ up.",
    body: [
      { kind: "declaration", variable: i.variable, initializer: integer(0, T.I32) },
      {
        kind: "if",
        condition: c,
        body: [effect(increment, 0x1004)],
        otherwise: [{ kind: "if", condition: i, body: [{ kind: "goto", label: "out" }], otherwise: [] }],
      },
      {
        kind: "switch",
        value: c,
        cases: [{ values: [97n], isDefault: true, body: [{ kind: "return", value: c }] }],
      },
      { kind: "label", label: "out" },
    ],
  };
  const code = `/* Counts * / up. */
int count(char c) {
  int i = 0;
  if (c)
    i++;
  else if (i)
    goto out;
  switch (c) {
  case 'a':
  default:
    return c;
  }
out:;
}
`;

  test("prints", () => expect(printFunction(definition).text).toBe(code));

  test("breaks long lines between operands, never in a string, and alike with spans", () => {
    const words = string("one, two && three, ".repeat(4), 8);
    const test = compare("<", call(printf, [words, i, i]), i);
    const condition = logical("||", logical("&&", test, test), compare("==", i, i));
    const long = { ...definition, comment: "", body: [{ kind: "while", condition, body: [] }] };
    const quoted = printExpression(words, LINUX_X64);
    expect(printFunction(long).text.split("\n").slice(1, 5)).toEqual([
      `  while ((printf(${quoted}, i,`,
      "          i) < i &&",
      `        printf(${quoted}, i,`,
      "          i) < i) ||",
    ]);
    expect(printFunction(long, { spans: true }).text).toBe(printFunction(long).text);
  });

  test("hides the bounds of arrays from code that will run", () => {
    const indexing = { ...definition, body: [{ kind: "return", value: subscript(row, i) }] };
    expect(printFunction(indexing).text).toContain("return row[i];");
    expect(printFunction(indexing, { isInPlace: true }).text).toContain("return (&row[0])[i];");
  });

  test("gives each line's address", () => {
    const { text, lineAddresses } = printFunction(definition, { addresses: true });
    expect(lineAddresses.slice(0, 5)).toEqual([undefined, 0x1000, undefined, undefined, 0x1004]);
    expect(text.split("\n")[4]).toBe("/* 0x1004 */     i++;");
  });

  test("says what its pieces are, without changing them", () => {
    const printed = printFunction(definition, { spans: true });
    expect(printed.text).toBe(code);
    expect(
      printed.spans
        .slice(0, 3)
        .map(({ start, end, kind, identity }) => [code.slice(start, end), kind, identity]),
    ).toEqual([
      ["/* Counts * / up. */", "comment", ""],
      ["int", "type", ""],
      ["count", "function", "/count"],
    ]);
    expect(colourCode(printed)).toContain("\x1b[34mcount\x1b[0m");
  });
});
