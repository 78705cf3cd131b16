// Single instructions do not show whether partial registers, lanes and flags survive joins and loops.
import { expect, test } from "vitest";
import { XMM0 } from "../../../src/arch/x86/flow/registers.ts";
import { describeProblems, verifyFunction } from "../../../src/ir/verify.ts";
import { PAGE, runLifted } from "../piece-runner.ts";
import { Random } from "../random.ts";
import { AT, CONDITIONS, difference, Harness } from "./harness.ts";

const EFFORT = Number(process.env.OSTEON_CPU_EFFORT ?? 1);
const random = new Random(EFFORT);

const NAMES = [
  ["al", "cl", "dl", "bl", "ah", "ch"],
  ["ax", "cx", "dx", "bx"],
  ["eax", "ecx", "edx", "ebx"],
  ["eax", "ecx", "edx", "ebx"],
  ["rax", "rcx", "rdx", "rbx"],
];
const [BYTES, , WORDS, , QUADS] = NAMES;
// biome-ignore format: a list
const VECTOR_OPERATIONS = [
  "movaps", "movss", "movsd", "movq", "paddd", "psubb", "paddq", "pand", "pandn", "por", "pxor", "xorps",
  "punpcklbw", "punpckhwd", "punpckldq", "punpcklqdq", "movhlps", "pcmpgtd", "pcmpeqb",
];
const vector = () => `xmm${random.below(3)}`;
const cell = () => `[${PAGE + AT.data + 4 * random.below(8)}]`;

function instruction() {
  const names = random.pick(NAMES);
  const [first, second] = [random.pick(names), random.pick(names)];
  const condition = random.pick(CONDITIONS);
  return random.pick([
    () =>
      `${random.pick(["mov", "mov", "add", "sub", "xor", "and", "or", "adc", "sbb", "cmp", "test", "xchg"])} ${first}, ${second}`,
    () => `${random.pick(["mov", "add", "and", "cmp"])} ${first}, ${random.below(200) - 100}`,
    () => `${random.pick(["inc", "dec", "neg", "not"])} ${first}`,
    () => `${random.pick(["shl", "shr", "sar", "rol"])} ${first}, 1`,
    () => `${random.pick(["movzx", "movsx"])} ${random.pick(WORDS)}, ${random.pick(BYTES)}`,
    () => `lea ${random.pick([...WORDS, ...QUADS])}, [${random.pick(QUADS)} + 4 * ${random.pick(QUADS)} - 3]`,
    () => `set${condition} ${random.pick(BYTES)}`,
    () => `cmov${condition} ${random.pick(WORDS)}, ${random.pick(WORDS)}`,
    () => random.pick([`mov ${first}, ${cell()}`, `mov ${cell()}, ${first}`]),
    () => `push ${random.pick(QUADS)}; pop ${random.pick(QUADS)}`,
    () => `${random.pick(VECTOR_OPERATIONS)} ${vector()}, ${vector()}`,
    () => `${random.pick(["pshufd", "shufps", "pshuflw"])} ${vector()}, ${vector()}, ${random.below(256)}`,
    () => `${random.pick(["psrldq", "pslldq", "psrad"])} ${vector()}, ${random.below(12)}`,
    () => random.pick([`movups ${vector()}, ${cell()}`, `movups ${cell()}, ${vector()}`]),
    () => random.pick([`movd ${vector()}, ${random.pick(WORDS)}`, `movq ${random.pick(QUADS)}, ${vector()}`]),
  ])();
}

/** Blocks joined by jumps to anywhere. Those that go back count down in rsi, so that the code ends. */
function body(number) {
  const count = 2 + random.below(5);
  const label = (block) => `.L${number}_${block}`;
  const blocks = Array.from({ length: count }, (_, block) => {
    const target = random.below(count + 1);
    const jump =
      target > block
        ? `j${random.pick(CONDITIONS)} ${label(target)}`
        : `${random.pick(["sub esi, 1", "dec esi"])}; jg ${label(target)}`;
    return [`${label(block)}:`, ...Array.from({ length: random.below(5) }, instruction), jump].join("\n");
  });
  return ["mov esi, 4", ...blocks, `${label(count)}:`].join("\n");
}

test("random code with joins and loops agrees with this processor", () => {
  const registers = [0, 1, 2, 3, XMM0, XMM0 + 1, XMM0 + 2];
  const pieces = Array.from({ length: 400 * EFFORT }, (_, number) => ({
    body: body(number),
    registers,
    isNarrow: true,
  }));
  const harness = new Harness(pieces);
  const cases = pieces.flatMap((_, index) =>
    Array.from({ length: 4 }, () => {
      const page = Buffer.alloc(AT.end);
      random.fill(page);
      return { index, page };
    }),
  );
  const results = harness.runNatively(cases);
  const functions = pieces.map((_, index) => harness.lift(index));
  for (const [index, fn] of functions.entries())
    expect(describeProblems(fn, verifyFunction(fn)), pieces[index].body).toEqual([]);
  for (const [number, { index, page }] of cases.entries())
    expect(
      difference(page, results[number], runLifted(functions[index], page)),
      pieces[index].body,
    ).toBeUndefined();
});
