import { expect, test } from "vitest";
import { BODY_PRELUDE, typePrelude } from "../../src/c/tree/prelude.ts";
import { interpret } from "../../src/ir/interpreter.ts";
import { printIR } from "../../src/ir/text/print.ts";
import { integerType } from "../../src/ir/types.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { seeds } from "../ir/support/random.ts";
import { compile, run } from "../support/programs.ts";
import { MEMORY_SIZE, randomProgram } from "./random-program.ts";
import { decompileIr, TABLES } from "./support.ts";

const INPUTS = [0, 1, 2, 3, 5, -1].map((b, index) => [BigInt(index * 7 - 9), BigInt(b)]);

/** The world of `expected`, in C. */
const WORLD = `
int printf(const char *, ...);
uint8_t memory[${MEMORY_SIZE}];
static uint64_t state;
__attribute__((noinline)) int64_t effect(int64_t x) {
  state = (state ^ x) * 6364136223846793005 + 1;
  memory[(state >> 40) % 24] = state >> 61;
  return state >> 62;
}
static void check(const char *name, int64_t (*f)(int64_t, int), int64_t a, int b) {
  state = 0;
  for (int i = 0; i < ${MEMORY_SIZE}; i++) memory[i] = i % 4 ? 0 : i % 3;
  uint64_t result = f(a, b), sum = 0;
  for (int i = 0; i < ${MEMORY_SIZE}; i++) sum = sum * 31 + memory[i];
  printf("%s %llu %llu %llu\\n", name, 0ULL + result, 0ULL + state, 0ULL + sum);
}
`;

/** The line that `check` must print, or nothing if the function runs for too long. */
function expected(fn, args) {
  const memory = Uint8Array.from({ length: MEMORY_SIZE }, (_, index) => (index % 4 ? 0 : index % 3));
  let state = 0n;
  const machine = {
    frameBase: 0n,
    load: (address, size) =>
      memory
        .subarray(Number(address), Number(address) + size)
        .reduceRight((bits, byte) => (bits << 8n) | BigInt(byte), 0n),
    store(address, size, value) {
      for (let index = 0; index < size; index++)
        memory[Number(address) + index] = Number((value >> BigInt(index * 8)) & 255n);
    },
    call(_, [, argument]) {
      state = BigInt.asUintN(64, (state ^ argument) * 6364136223846793005n + 1n);
      memory[Number((state >> 40n) % 24n)] = Number(state >> 61n);
      return [state >> 62n];
    },
  };
  const outcome = interpret(fn, args, machine, 1500);
  const sum = memory.reduce((total, byte) => BigInt.asUintN(64, total * 31n + BigInt(byte)), 0n);
  return outcome.kind === "return" ? `${fn.name} ${outcome.values[0]} ${state} ${sum}` : undefined;
}

const BATCH = 150;

test("a case that enters the middle of a loop leaves that loop's blocks in it", () => {
  const fn = randomProgram(1398);
  const text = decompileIr(fn);
  for (const [, label] of text.matchAll(/goto (\w*);/g)) expect(text).toContain(`${label}:`);
});

const BATCHES = [...seeds(2).map((batch) => [batch, 64]), [0, 32]];

test.each(BATCHES)("random functions run as their IR does, batch %i with %i-bit addresses", (batch, bits) => {
  const helpers = new Map();
  const sources = new Map();
  const checks = [];
  const lines = [];
  for (let seed = batch * BATCH; seed < (batch + 1) * BATCH; seed++) {
    const fn = randomProgram(seed, integerType(bits / 8));
    if (seed % 3 > 0) createPipeline(["-O"]).run(fn);
    for (const args of INPUTS) {
      const line = expected(fn, args);
      if (line === undefined) continue;
      lines.push(line);
      checks.push(`check("${fn.name}", ${fn.name}, ${args.join(", ")});`);
    }
    const ir = printIR(fn);
    try {
      sources.set(fn.name, { ir, c: decompileIr(fn, helpers) });
    } catch (error) {
      throw new Error(`cannot decompile\n${ir}`, { cause: error });
    }
  }
  const source = [
    typePrelude(TABLES[bits / 8].dataModel),
    BODY_PRELUDE,
    WORLD,
    ...[...helpers.values()].map(({ text }) => text),
    ...[...sources.values()].map(({ c }) => c),
    `int main(void) {\n${checks.join("\n")}\n}`,
  ].join("\n");
  const flags = [
    `-m${bits}`,
    "-O1",
    "-fno-strict-aliasing",
    "-fwrapv",
    "-Werror=int-conversion",
    "-Werror=pointer-to-int-cast",
    "-Werror=int-to-pointer-cast",
    "-Werror=incompatible-pointer-types",
    "-Werror=sequence-point",
  ];
  const printed = run(compile(source, { flags }), [], { timeout: 20_000 }).split("\n");
  const wrong = sources.get(lines.find((line, index) => line !== printed[index])?.split(" ")[0]);
  expect(wrong && `${wrong.ir}\n${wrong.c}`).toBeUndefined();
  expect(lines.length).toBeGreaterThan(BATCH);
});
