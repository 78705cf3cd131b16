import { expect, test } from "vitest";
import { Builder } from "../../src/ir/builder.ts";
import { IRFunction } from "../../src/ir/function.ts";
import { interpret } from "../../src/ir/interpreter.ts";
import { isConversion, Op, opName } from "../../src/ir/opcodes.ts";
import { printIR } from "../../src/ir/text/print.ts";
import { I8, I32 } from "../../src/ir/types.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { behaviourOf } from "../ir/support/behaviour.ts";
import { Random, seeds } from "../ir/support/random.ts";
import { spoil } from "../ir/support/spoil.ts";
import { parseFunction } from "../ir/support/text.ts";

const PARAMETERS = "%a:i32, %b:i32, %p:i64, %q:i64, %x:f64, %y:f64";
const NAMES = "abpqxy";

function spell(value): string {
  if (value.op === Op.Param) return NAMES[value.imm];
  if (value.op === Op.Const) return value.isSmallConstant ? `${value.imm}` : `0x${value.bits.toString(16)}`;
  return `${opName(value.op)}${isConversion(value.op) ? value.type.bits : ""}(${value.operands.map(spell).join(", ")})`;
}

/** Lines are `type opcode operands`, and define %1, %2 and so on. The last is returned. */
function optimised(source: string, change = (_fn) => {}): string {
  const lines = source.split("; ");
  const body = lines.map((line, index) => `%${index + 1}:${line.replace(" ", " = ")}\n`).join("");
  const type = lines.at(-1).split(" ")[0];
  const fn = parseFunction(`function f(${PARAMETERS}) -> ${type} {\nb0:\n${body}return %${lines.length}\n}`);
  change(fn);
  const behaviour = () => Array.from({ length: 24 }, (_, seed) => behaviourOf(fn, seed));
  const before = behaviour();
  createPipeline(["-O"]).audited().run(fn);
  expect(behaviour()).toEqual(before);
  return spell(fn.entry.terminator.operands[0]);
}

const CASES = [
  ["shl(zext32(and(trunc8(a), 31)), 6)", "i8 trunc %a; i32 zext %1; i32 shl %2, 6; i32 and %3, 1984"],
  [
    "srem(a, 12)",
    "i64 sext %a; i64 mul %1, 715827883; i64 lshr %2, 63; i64 lshr %2, 33; i32 trunc %4; i32 trunc %3; i32 add %5, %6; i32 mul %7, 12; i32 sub %a, %8",
  ],
  ["slt(a, 5)", "i32 add %a, -5; bool slt %1, 0:i32; bool ssuboverflow %a, 5:i32; bool xor %2, %3"],
  ["fne(x, y)", "bool feq %x, %y; bool funordered %x, %y; bool or %1, %2; bool not %3; bool or %4, %2"],
  [
    "select(slt(a, b), p, q)",
    "bool slt %a, %b; i64 zext %1; i64 neg %2; i64 and %3, %p; i64 not %3; i64 and %5, %q; i64 or %4, %6",
  ],
  [
    "p",
    "i64 lshr %p, 32; i32 trunc %1; i64 zext %2; i64 shl %3, 32; i32 trunc %p; i64 zext %5; i64 or %4, %6",
  ],
  ["concat(p, q)", "i128 zext %p; i128 shl %1, 64; i128 zext %q; i128 or %2, %3"],
  ["and(a, -2)", "i8 trunc %a; i8 and %1, -2; i32 zext %2; i32 and %a, -256; i32 or %4, %3"],
  ["sext32(trunc8(a))", "i32 shl %a, 24; i32 ashr %1, 24"],
  ["eq(and(a, 4), 0)", "i32 not %a; i32 and %1, 4; bool ne %2, 0:i32"],
  ["zext32(and(trunc8(a), 63))", "i8 trunc %a; i32 zext %1; i32 and %2, 63"],
  ["eq(a, b)", "i32 add %a, 3; i32 add %b, 3; bool eq %1, %2"],
  ["or(ne(a, 0), ne(b, 0))", "i32 or %a, %b; bool ne %1, 0:i32"],
  ["umulhigh(p, q)", "i128 zext %p; i128 zext %q; i128 mul %1, %2; i128 lshr %3, 64; i64 trunc %4"],
  ["and(and(a, 7), b)", "i32 and %a, 7; i32 shl %a, 8; i32 or %2, %b; i32 and %1, %3"],
  ["slt(a, b)", "i32 sub %a, %b; bool slt %1, 0:i32; bool ssuboverflow %a, %b; bool ne %2, %3"],
  ["ugt(a, b)", "bool ult %a, %b; bool eq %a, %b; bool or %1, %2; bool not %3"],
  ["eq(a, b)", "i32 sub %a, %b; bool eq %1, 0:i32"],
  ["feq(x, y)", "bool feq %x, %y; bool funordered %x, %y; bool or %1, %2; bool not %2; bool and %3, %4"],
  ["slt(a, 10)", "bool sle %a, 9:i32"],
  ["sge(trunc8(a), 65)", "i8 trunc %a; i32 sext %1; bool sgt %2, 64:i32"],
  ["ne(and(a, 1024), 0)", "i32 lshr %a, 8; i8 trunc %1; i8 and %2, 4; bool ne %3, 0:i8"],
  ["select(ult(a, b), 5, 12)", "bool ult %a, %b; i32 zext %1; i32 neg %2; i32 and %3, -7; i32 add %4, 12"],
  ["select(slt(a, 0), neg(a), a)", "i32 neg %a; bool slt %1, 0:i32; i32 select %2, %a, %1"],
  ["mul(a, 10)", "i32 shl %a, 2; i32 add %1, %a; i32 add %2, %2"],
  ["mul(a, 31)", "i32 shl %a, 5; i32 sub %1, %a"],
  ["add(add(p, mul(q, 8)), 24)", "i64 add %q, 1; i64 shl %1, 3; i64 add %p, 16; i64 add %2, %3"],
  ["add(a, b)", "i64 zext %a; i64 sext %b; i64 add %1, %2; i32 trunc %3"],
  ["trunc8(b)", "i8 trunc %b; i32 zext %1; i32 and %a, -256; i32 or %3, %2; i8 trunc %4"],
  ["or(a, 1)", "i8 trunc %a; i8 or %1, 1; i32 zext %2; i32 and %a, -256; i32 or %4, %3"],
  ["q", "i128 concat %q, %p; i128 lshr %1, 64; i64 trunc %2"],
  ["rotl(a, 5)", "i32 shl %a, 5; i32 lshr %a, 27; i32 or %2, %1"],
  ["udiv(a, 10)", "i64 zext %a; i64 mul %1, 0xcccccccd; i64 lshr %2, 35; i32 trunc %3"],
  ["urem(p, 3)", "i64 umulhigh %p, 0xaaaaaaaaaaaaaaab; i64 lshr %1, 1; i64 mul %2, 3; i64 sub %p, %3"],
  ["sdiv(a, 4)", "i32 add %a, 3; bool slt %a, 0:i32; i32 select %2, %1, %a; i32 ashr %3, 2"],
  ["lshr(mul(zext64(a), 3435973838), 35)", "i64 zext %a; i64 mul %1, 0xccccccce; i64 lshr %2, 35"],
  [
    "trunc32(sdiv(sext64(a), or(sext64(b), 1)))",
    "i64 sext %a; i64 sext %b; i64 or %2, 1; i64 sdiv %1, %3; i32 trunc %4",
  ],
  [
    "select(fge(x, 0x43e0000000000000), or(ftos64(fsub(x, 0x43e0000000000000)), 0x8000000000000000), ftos64(x))",
    "i64 ftos %x; f64 fsub %x, 0x43e0000000000000; i64 ftos %2; i64 ashr %1, 63; i64 and %3, %4; i64 or %5, %1",
  ],
  ["fneg(x)", "i64 bitcast %x; i64 xor %1, 0x8000000000000000; f64 bitcast %2"],
  [
    "utof64(p)",
    "i32 trunc %p; i64 lshr %p, 32; i32 trunc %2; i64 concat 0x43300000:i32, %1; i64 concat 0x45300000:i32, %3; f64 bitcast %4; f64 bitcast %5; f64 fsub %6, 0x4330000000000000; f64 fsub %7, 0x4530000000000000; f64 fadd %9, %8",
  ],
];

test.each(CASES)("gives %s", (expected, source) => {
  expect(optimised(source)).toBe(expected);
});

test("code that nearly fits a rule keeps its meaning", () => {
  const harmless = CASES.filter(([expected]) => !expected.includes("sdiv(sext"));
  for (const seed of seeds(400))
    optimised(harmless[seed % harmless.length][1], (fn) => spoil(fn, new Random(seed)));
});

test("the builder applies the same rules, and adds nothing for what folds", () => {
  const fn = new IRFunction("f");
  const builder = new Builder(fn);
  const x = fn.addParameter(I32);
  expect(builder.binaryWith(Op.Add, fn.frameAddress(-16), 8)).toBe(fn.frameAddress(-8));
  expect(builder.binary(Op.Xor, x, x)).toBe(fn.constant(I32, 0));
  expect(builder.binaryWith(Op.Mul, fn.constant(I32, 0x10001), 0x10001)).toBe(fn.constant(I32, 0x20001));
  expect(fn.entry.first).toBeNull();
});

test.each([Op.ZExt, Op.SExt])(
  "a multiplication becomes a division only if all 256 inputs agree (%#)",
  (extension) => {
    let recovered = 0;
    for (let multiplier = -255; multiplier < 256; multiplier++)
      for (let shift = 7; shift < 13; shift++) {
        const fn = new IRFunction("f");
        const b = new Builder(fn);
        const x = b.convert(extension, fn.addParameter(I8), I32);
        const product = b.binaryWith(Op.Mul, x, multiplier);
        const isSigned = extension === Op.SExt;
        const floor = b.binaryWith(isSigned ? Op.AShr : Op.LShr, product, shift);
        b.return([isSigned ? b.binary(Op.Add, floor, b.binaryWith(Op.LShr, product, 31)) : floor]);
        if (!/div/.test(printIR(fn))) continue;
        recovered++;
        const inputs = Array.from({ length: 256 }, (_, index) => index - (isSigned ? 128 : 0));
        const results = inputs.map(
          (input) => Number(interpret(fn, [BigInt(input)], { frameBase: 0n }).values[0]) | 0,
        );
        const expected = inputs.map(
          (input) => ((input * multiplier) >> shift) + ((input * multiplier) >>> 31),
        );
        expect(results, `${multiplier} >> ${shift}`).toEqual(expected);
      }
    expect(recovered).toBeGreaterThan(50);
  },
);

test("a multiplication becomes a test of divisibility only if all 256 inputs agree", () => {
  let recovered = 0;
  for (let odd = 3; odd < 128; odd += 2)
    for (const [twos, isSigned, slack] of [0, 1, 2].flatMap((k) =>
      [0, 1].flatMap((s) => [-1, 0, 1].map((d) => [k, s, d])),
    )) {
      const inverse = [...Array(256).keys()].find((candidate) => ((candidate * odd) & 255) === 1);
      const multiples = Math.floor((isSigned ? 127 : 255) / (odd << twos));
      const offset = isSigned ? multiples << twos : 0;
      const bound = ((multiples << isSigned) + slack) & 255;
      const fn = new IRFunction("f");
      const b = new Builder(fn);
      const sum = b.binaryWith(Op.Add, b.binaryWith(Op.Mul, fn.addParameter(I8), inverse), offset);
      b.return([b.binaryWith(Op.ULe, b.binaryWith(Op.RotR, sum, twos), bound)]);
      if (!/rem/.test(printIR(fn))) continue;
      recovered++;
      const inputs = [...Array(256).keys()];
      const rotated = (input) => ((((input * inverse + offset) & 255) * 257) >> twos) & 255;
      const results = inputs.map(
        (input) => interpret(fn, [BigInt(input)], { frameBase: 0n }).values[0] === 1n,
      );
      expect(results, `${odd} << ${twos}`).toEqual(inputs.map((input) => rotated(input) <= bound));
    }
  expect(recovered).toBeGreaterThan(150);
});
