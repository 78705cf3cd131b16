import { expect, test } from "vitest";
import { evaluateBinary, evaluateUnary } from "../../src/ir/evaluate.ts";
import { Op } from "../../src/ir/opcodes.ts";
import { F32, F64, F80, I64 } from "../../src/ir/types.ts";
import { Random, seeds } from "./support/random.ts";

const FORMATS = [
  [F64, (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0], (value) => value],
  [F32, (bits) => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0], Math.fround],
];
const BINARY = [
  [Op.FAdd, (a, b) => a + b],
  [Op.FSub, (a, b) => a - b],
  [Op.FMul, (a, b) => a * b],
  [Op.FDiv, (a, b) => a / b],
];
const UNARY = [
  [Op.FSqrt, Math.sqrt],
  [Op.FFloor, Math.floor],
  [Op.FCeil, Math.ceil],
  [Op.FTrunc, Math.trunc],
];

test.each(FORMATS)("float arithmetic agrees with this machine's, in format %#", (type, numberOf, round) => {
  for (const seed of seeds(400)) {
    const random = new Random(seed);
    const nearOne = () =>
      evaluateBinary(Op.FDiv, type, ...[0, 1].map(() => evaluateUnary(Op.SToF, I64, type, random.bits(64))));
    const [a, b] = [0, 1].map(() => (random.chance(50) ? random.bits(type.bits) : nearOne()));
    const [x, y] = [numberOf(a), numberOf(b)];
    for (const [op, native] of BINARY)
      expect(numberOf(evaluateBinary(op, type, a, b))).toBe(round(native(x, y)));
    for (const [op, native] of UNARY)
      expect(numberOf(evaluateUnary(op, type, type, a))).toBe(round(native(x)));
    expect(evaluateBinary(Op.FLe, type, a, b)).toBe(BigInt(x <= y));
    expect(numberOf(evaluateUnary(Op.FConvert, F80, type, evaluateUnary(Op.FConvert, type, F80, a)))).toBe(x);
  }
});

test("f80 holds every 64-bit integer, and what does not fit an integer gives the top bit", () => {
  const odd = 0x7fff_ffff_ffff_fffdn;
  expect(evaluateUnary(Op.FToS, F80, I64, evaluateUnary(Op.SToF, I64, F80, odd))).toBe(odd);
  expect(evaluateUnary(Op.FToS, F64, I64, evaluateUnary(Op.SToF, I64, F64, odd))).toBe(1n << 63n);
});
