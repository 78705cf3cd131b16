import { describe, expect, test } from "vitest";
import { LINUX_X64 } from "../../../src/abi/data-model.ts";
import { convert, integer } from "../../../src/c/tree/conversions.ts";
import { assign, binary } from "../../../src/c/tree/expressions.ts";
import { quoteBytes } from "../../../src/c/tree/literals.ts";
import { BODY_PRELUDE, foreignPointerMacro, typePrelude } from "../../../src/c/tree/prelude.ts";
import { printExpression } from "../../../src/c/tree/printer.ts";
import { spellDeclaration } from "../../../src/c/tree/spelling.ts";
import { isInteger, isSigned, U128 } from "../../../src/c/tree/types.ts";
import { compile, run } from "../../support/programs.ts";
import { seededRandom } from "../support.ts";
import {
  DECLARATIONS,
  LEAVES,
  randomBits,
  randomExpression,
  SCALARS,
  VARIABLES,
  wrap,
} from "./random-expressions.ts";

const SEEDS = Number(process.env.OSTEON_PRINTER_SEEDS ?? 2);
const PRELUDE = typePrelude(LINUX_X64) + foreignPointerMacro(4) + BODY_PRELUDE;
// These are about what the random trees do, not about how they are spelled.
const QUIET = ["-Wno-overflow", "-Wno-div-by-zero", "-Wno-address"];
const QUIET_CLANG = [
  "-Wno-tautological-compare",
  "-Wno-constant-conversion",
  "-Wno-constant-logical-operand",
  "-Wno-integer-overflow",
  "-Wno-shift-overflow",
  "-Wno-shift-negative-value",
  "-Wno-bitfield-constant-conversion",
  "-Wno-xor-used-as-pow",
  "-Wno-int-to-void-pointer-cast",
];

function randomChecks(seed) {
  const random = seededRandom(seed);
  const lines = [];
  const check = (expression, value) => {
    const expected = printExpression(integer(value, U128), LINUX_X64);
    lines.push(
      `{ uint128_t a = ${printExpression(convert(expression, U128), LINUX_X64)}, b = ${expected}; if (a != b) printf("%d\\n", __LINE__); }`,
    );
  };
  for (let round = 0; round < 30; round++) {
    const values = LEAVES.map((leaf) => {
      const bits = leaf.field?.bitSize ?? leaf.type.size * 8;
      const value = isSigned(leaf.type)
        ? BigInt.asIntN(bits, randomBits(random))
        : BigInt.asUintN(bits, randomBits(random));
      lines.push(`${printExpression(assign(leaf, integer(value, leaf.type)), LINUX_X64)};`);
      return value;
    });
    for (let count = 0; count < 40; count++)
      check(...randomExpression(random, values, random.pick(SCALARS), 1 + random.below(3)));
    for (const [position, leaf] of LEAVES.slice(0, VARIABLES.length).entries()) {
      const [operand, value] = randomExpression(random, values, leaf.type, 1);
      const stored = isInteger(leaf.type)
        ? [binary("-", leaf, operand), values[position] - value]
        : [operand, value];
      values[position] = wrap(stored[1], leaf.type);
      check(assign(leaf, stored[0]), values[position]);
    }
  }
  const variables = VARIABLES.map(({ type, name }) => `${spellDeclaration(type, name)};`);
  return [
    PRELUDE,
    DECLARATIONS,
    ...variables,
    "int printf(const char *, ...);",
    "int main(void) {",
    ...lines,
    "}",
  ].join("\n");
}

describe.each(["gcc", "clang"])("%s", (compiler) => {
  test("computes what random trees mean, with no warning", () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const source = randomChecks(seed + (compiler === "gcc" ? 0 : 1000));
      const flags = [
        "-fwrapv",
        "-fno-strict-aliasing",
        "-Werror",
        "-Wno-unused-value",
        ...(compiler === "gcc" ? QUIET : QUIET_CLANG),
      ];
      const wrong = run(compile(source, { compiler, flags })).split("\n").slice(0, -1);
      expect(wrong.map((line) => source.split("\n")[line - 1])).toEqual([]);
    }
  }, 600_000);

  test("reads every byte of a string back", () => {
    const bytes = `${String.fromCharCode(...Array(256).keys())}??/??=\x011\\`;
    const source = `#include <stdio.h>\nint main(void) { fwrite(${quoteBytes(bytes)}, 1, ${bytes.length}, stdout); }`;
    expect(
      run(compile(source, { compiler, flags: ["-std=c11", "-Werror"] }), [], { encoding: "latin1" }),
    ).toBe(bytes);
  });
});
