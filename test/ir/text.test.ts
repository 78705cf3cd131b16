import { expect, test } from "vitest";
import type { IRFunction } from "../../src/ir/function.ts";
import { parseModule } from "../../src/ir/text/parse.ts";
import { printIR } from "../../src/ir/text/print.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { InputError } from "../../src/support/errors.ts";
import { behaviourOf } from "./support/behaviour.ts";
import { Random, seeds } from "./support/random.ts";
import { randomFunction } from "./support/random-function.ts";
import { parseFunction } from "./support/text.ts";

const EVERYTHING = `entry function "a \\"b\\"\\n"(%0:i64 "rdi:8", %1:ptr32<array<u16, 4>>, %2:def<7, 24>, ...) -> i32 "rax:4", f80 @0xffffffff81000000 {
  object -64, 48
  private -24, 8
  align -8, 32
b0: @0x1000
  %3:tuple<i32, f64> = call import("f", 8), global(0x20), 1.5:f64 in("rdi:8", "xmm0:8") out("rax:4", "xmm0:8") variadic(1) returnstwice @0x1004
  %4:i32 = result %3, 0 name "count" comment "of things"
  %5:ptr64<fn<void, s8, pn64>> = load threadlocal("errno") volatile
  %6:bool = intrinsic "unwinding"
  %7:i64 = alloca %0
  %8:n32 = load %1
  %9:i32 = compareexchange threadlocal(0x10), %4, -1
  %10:i32 = atomicadd %7, 0xdeadbeef
  store frame(-64), %2
  memcopy frame(-40), %7, 3:i64, 8
  memfill %7, 0:i8, %0
  vastart frame(-64)
  fence
  switch %4, b1, -1 b2, 5 b3, 6 b2
b1:
  call %5, undef:i8, true noreturn
  unreachable
b2:
  branch %6, b3, b4
b3:
  %11:f80 = phi b0 0x7fff8000000000000000, b2 -2.5e-7
  return %4, %11
b4:
  trap
}
`;

test("every construct prints as it was read", () => {
  expect(printIR(parseFunction(EVERYTHING))).toBe(EVERYTHING);
});

test("random functions keep their text and their behaviour", () => {
  for (const seed of seeds(60)) {
    const fn = randomFunction(seed, 5);
    const text = printIR(fn);
    const copy = parseFunction(text);
    expect(printIR(copy)).toBe(text);
    expect(behaviourOf(copy, seed)).toEqual(behaviourOf(fn, seed));
  }
});

test("line endings, comments and spacing do not matter", () => {
  const messy = EVERYTHING.replaceAll("\n  ", " ; note\r\n\r\n\t")
    .replaceAll(", ", " ,")
    .replace("0xdeadbeef", "0XDEADBEEF");
  expect(printIR(parseFunction(`# heading\n${messy.trimEnd()}`))).toBe(EVERYTHING);
});

test.each([
  ["%y:i32 = addd %x, 1\nreturn", '3:10: unknown opcode addd; did you mean "add"?'],
  ["%y:i32 = add %z, 1\nreturn", "3:14: %z is not defined"],
  ["%x:i32 = add %x, 1\nreturn", "3:1: %x is defined twice"],
  ["%y:i64 = add %x, 1\nreturn", "3:1: add: cannot make i64 of (i32, i64)"],
  ["%y:i32 = add %y, 1\nreturn", "3:1: add: operand 1 is not defined on every path to here"],
  ["%y:i32 = neg %x, %x\nreturn", "3:1: neg: needs 1 operands, and has 2"],
  ["%y:i16 = zext %x\nreturn", "zext: cannot make i16 of (i32)"],
  ["%y:i8 = add 1, 256\nreturn", "3:16: 256 does not fit i8"],
  ["%y:bool = eq %x, 0\nreturn", "3:18: 0 needs a type, as in 0:i32"],
  ["%y:array<i8, 4> = load global(0)\nreturn", "load: cannot make array<i8, 4> of (i64)"],
  ["%y:i12 = neg %x\nreturn", "3:4: unknown type i12"],
  [`%y:${"ptr64<".repeat(99)}`, "types nest at most 64 deep"],
  ["jump b9", "3:6: there is no block b9"],
  ["jump b0", "2:1: the entry has predecessors"],
  ["branch true, b1, b1\nb1: return", "two edges lead to one block"],
  ["fence\nb1: return", "4:1: the block before this one has no terminator"],
  ["jump b1\nb1: %y:i32 = phi b1 0\nreturn", "a phi needs one input from each predecessor"],
  ["jump b1\nb1: fence\n%y:i32 = phi b0 0\nreturn", "a phi does not lead its block"],
  ["return %x", "return: needs 0 operands, and has 1"],
  ['call import("puts)', "3:13: the string is not closed"],
])("%j is refused with its place and cause", (body, message) => {
  expect(() => parseFunction(`function f(%x:i32) {\nb0:\n${body}\n}`)).toThrow(message);
});

test("damaged text is refused cleanly, or can be optimised and printed", () => {
  const pipeline = createPipeline(["-Os"]).audited();
  let accepted = 0;
  for (const seed of seeds(1500)) {
    const random = new Random(seed);
    const source = seed % 2 ? EVERYTHING : printIR(randomFunction(seed % 40, 3));
    const words = source.split(/(?<=[\s(:<])|(?=[,):>\n])/);
    const place = random.below(words.length);
    const alike = words.filter(
      (word) => /\d/.test(word) === /\d/.test(words[place]) && word[0] === words[place][0],
    );
    words[place] = random.pick([
      random.pick(alike),
      random.pick(alike),
      random.pick(words),
      "",
      "u32",
      "9".repeat(30),
    ]);
    let fn: IRFunction;
    try {
      [fn] = parseModule(words.join(""), "test.ir").functions;
    } catch (error) {
      expect(error, `seed ${seed}`).toBeInstanceOf(InputError);
      expect(error.message).toMatch(/^test\.ir:\d+:\d+: /);
      continue;
    }
    if (accepted++ % 4 > 0) continue;
    const text = printIR(pipeline.run(fn).fn);
    expect(printIR(parseFunction(text))).toBe(text);
  }
  expect(accepted).toBeGreaterThan(100);
});

test("32-bit addresses survive the text form, and 64-bit ones are then ill-typed", () => {
  const text = (type) =>
    `function f(%p:${type}) -> i8 addresses32 {\nb0:\n  %v:i8 = load %p\n  store frame(-4), %v\n  return %v\n}\n`;
  const again = parseFunction(printIR(parseFunction(text("i32"))));
  expect(again.frameAddress(-4).type.name).toBe("i32");
  expect(() => parseFunction(text("i64"))).toThrow(/load/);
});
