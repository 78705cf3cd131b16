import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { incompatibilities } from "../../generator/compatibility.ts";
import { memberNames } from "../../generator/names.ts";
import { describeSchema } from "../../generator/schema/describe.ts";
import { resolveSchema } from "../../generator/schema/resolve.ts";
import { InputError } from "../../src/support/errors.ts";
import { rootClassOf } from "../../src/tree/index.ts";
import { CONFORMANCE_FILES } from "../support/generated.ts";
import { scratch } from "../support/programs.ts";

const HOSTILE =
  String(CONFORMANCE_FILES["schema.yml"]).replace(/^imports:.*\n/m, "") +
  String(CONFORMANCE_FILES["parts.yml"]).split("definitions:")[1];
const descriptorOf = (text) => describeSchema(resolveSchema(text, "s.yml"));

function mistakesOf(text) {
  try {
    resolveSchema(text, "s.yml");
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.split("\n");
  }
}

test("every mistake is reported at once, on the line that says so", () => {
  const text = readFileSync(new URL("fixtures/mistakes.yml", import.meta.url), "utf8");
  const expected = text.split("\n").flatMap((line, at) => {
    const [, message] = /# error: (.*)/.exec(line) ?? [];
    return message ? [[at + 1, expect.stringContaining(message)]] : [];
  });
  expect(mistakesOf(text).map((mistake) => [Number(mistake.split(":")[1]), mistake])).toEqual(expected);
});

test("a mistake has its column, and broken YAML its place", () => {
  expect(mistakesOf("version: 1\nroot_type:   Nope\ndefinitions: []")[0]).toMatch(
    /^s.yml:2:14: there is no type "Nope"/,
  );
  expect(mistakesOf("version: 1\ndefinitions: [a, b\nroot_type: A")[0]).toMatch(/^s.yml:\d:\d+: /);
  expect(mistakesOf("[".repeat(20_000))).toHaveLength(1);
  expect(mistakesOf("")).toHaveLength(3);
});

test.each(["[", "- ", "a: ", "? "])("%j nested past the parser's stack is refused", (level) => {
  expect(mistakesOf(`${level.repeat(20_000)}\nb: c`)).toEqual([expect.stringMatching(/^s\.yml:/)]);
});

test("a schema with CRLF, a byte-order mark and other spellings is the same schema", () => {
  const respelled = HOSTILE.replaceAll("true", "True").replaceAll("type: string", "type: 'string'");
  expect(descriptorOf(`\ufeff---\n${respelled}`.replaceAll("\n", "\r\n"))).toEqual(descriptorOf(HOSTILE));
});

test("an outside type is a string, under a name that both languages can spell", () => {
  const text =
    "{version: 1, root_type: A, definitions: [{name: A, type: struct, fields: [{name: B, type: 'x::y::Z'}]}]}";
  const { scalars } = resolveSchema(text, "s.yml", ["x::y::Z"]);
  expect(scalars.map(({ names }) => names)).toEqual([{ wire: "x::y::Z", ts: "XYZ", python: "XYZ" }]);
  expect(() => resolveSchema(text, "s.yml", ["a b"])).toThrow("--external");
});

test("imports may form circles, and a mistake in one names its file", () => {
  const folder = scratch({
    "a.yml": "{version: 1, root_type: A, imports: [b.yml, ./b.yml], definitions: [{name: A, type: struct}]}",
    "b.yml": "imports: [a.yml]\ndefinitions:\n  - {name: B, type: struct, fields: [{name: X, type: A}]}",
    "c.yml": "definitions:\n  - {name: A, type: struct}",
  });
  const [file, read] = [join(folder, "a.yml"), []];
  const text = readFileSync(file, "utf8");
  expect(resolveSchema(text, file, [], (each) => read.push(each)).structs).toHaveLength(2);
  expect(read).toContain(join(folder, "b.yml"));
  expect(() => resolveSchema(text.replace("./b", "c"), file)).toThrow(/c\.yml:2:12: "A" is defined twice/);
});

test("a schema that has its own type named bytes or any keeps it", () => {
  const Model = rootClassOf(
    descriptorOf(`{version: 1, root_type: A, definitions: [
      {name: A, type: struct, fields: [{name: B, type: bytes}, {name: C, type: any}]},
      {name: bytes, type: struct, fields: [{name: Size, type: uint8_t}]}, {name: any, type: scalar}]}`),
  );
  expect(Model.fromYaml("{B: {Size: 1}, C: 2}").toData()).toEqual({ Version: 1, B: { Size: 1 }, C: "2" });
});

test.each([
  ["ID", "id", "id"],
  ["DefaultABI", "defaultAbi", "default_abi"],
  ["MaximumGPRsPerArgument", "maximumGprsPerArgument", "maximum_gprs_per_argument"],
  ["UseX86ATTSyntax", "useX86AttSyntax", "use_x86_att_syntax"],
  ["snake_case", "snakeCase", "snake_case"],
])("the field %s is %s and %s", (wire, ts, python) => {
  expect(memberNames(wire)).toEqual({ wire, ts, python });
});

test("any damaged schema gives a message, or a model that works", () => {
  const words = [...new Set(HOSTILE.match(/[\w:]+/g)), "", "[]", "{}", "-1", "*a", "__proto__", "\n"];
  const pieces = HOSTILE.split(/([\w:]+)/);
  const edits = fc.array(fc.tuple(fc.noBias(fc.nat((pieces.length >> 1) - 1)), fc.constantFrom(...words)), {
    maxLength: 2,
  });
  fc.assert(
    fc.property(edits, (replacements) => {
      const text = replacements.reduce((all, [at, word]) => all.with(2 * at + 1, word), pieces).join("");
      if (mistakesOf(text).length > 0) return;
      const Model = rootClassOf(descriptorOf(text));
      expect(Model.fromYaml(new Model().toYaml()).diff(new Model()).changes).toEqual([]);
    }),
    { seed: 4, numRuns: Number(process.env.OSTEON_TEST_RUNS ?? 100) },
  );
});

describe("stored files", () => {
  const baseline = (text, migrations = []) => ({ descriptor: descriptorOf(text), migrations });
  const after = (from, to, migrations) =>
    incompatibilities(baseline(HOSTILE), baseline(HOSTILE.replaceAll(from, to), migrations));

  test.each([
    ["a new field", "- { name: Radius,", "- { name: New, type: string }\n      - { name: Radius,"],
    ["a wider integer", "Word, type: uint32_t", "Word, type: int64_t"],
    ["a new member", "- { name: Amber }", "- { name: Amber }\n      - { name: Blue }"],
    ["a wider bound", "maximum: 32", "maximum: 64"],
    ["a field that is no longer required", "Name, type: string, required: true", "Name, type: string"],
    ["a wider value in a map", "value: int32_t", "value: int64_t"],
    ["a new name for a struct that files do not name", /\bItem\b/g, "Thing"],
  ])("survive %s", (_, from, to) => {
    expect(HOSTILE.replaceAll(from, to)).not.toBe(HOSTILE);
    expect(after(from, to)).toEqual([]);
  });

  test.each([
    ["name: Radius", "name: Width", "Circle.Radius is removed"],
    ["Word, type: uint32_t", "Word, type: int32_t", "Numbers.Word can no longer hold 4294967295"],
    ["Unit, type: string", "Unit, type: Address", 'Literal.Unit can no longer hold "any text"'],
    ["default: 0.5", "default: 1", 'Numbers.Ratio changes its default from "0.5" to "1"'],
    ["name: Amber", "name: Yellow", 'World.Colours can no longer hold "Amber"'],
    ["name: Literal", "name: Constant", "World.Term can no longer be Literal"],
    ["key: [Left, Right]", "key: [Left]", "the key of Map changes from [Left, Right] to [Left]"],
    [
      "std::vector, elementType: int32_t",
      "SortedVector, elementType: int32_t",
      "World.Steps changes from positional to keyed",
    ],
    ["maximum: 32", "maximum: 16", "Board.Layers can no longer hold 32"],
    [
      "Image, type: bytes",
      "Image, type: string",
      "Board.Image changes between text, bytes and free-form data",
    ],
    ["Unit, type: string", "Unit, type: string, required: true", "Literal.Unit becomes required"],
    ["Label, type: string,", "Label, type: string, pattern: a,", "Board.Label must now match a"],
    [
      "Count, type: uint64_t, optional: true",
      "Count, type: uint64_t",
      'Board.Count changes its default from "unset" to "0"',
    ],
    ["value: int32_t", "value: uint32_t", "Board.Grid.Value.Value can no longer hold -2147483648"],
    ["value: 0x10", "value: 2", "Finish.Gold changes its value"],
    ["version: 1", "version: 2", "the manifest has no migration to version 2"],
  ])("do not survive %s becoming %s", (from, to, reason) => {
    expect(after(from, to)).toContain(reason);
  });

  test("survive anything that comes with a migration, as long as it stays", () => {
    const next = HOSTILE.replace("version: 1", "version: 2").replace("Radius", "Width");
    expect(incompatibilities(baseline(HOSTILE), baseline(next, [2]))).toEqual([]);
    expect(incompatibilities(baseline(next, [2]), baseline(next))).toEqual([
      "the migration to version 2 is gone",
    ]);
  });
});
