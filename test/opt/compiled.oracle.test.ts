// The optimiser and the regions on what real compilers emit. `OSTEON_BINARY=path` adds any binary.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { IRContext } from "../../src/ir/context.ts";
import { interpret } from "../../src/ir/interpreter.ts";
import { isConversion, isPure, opName } from "../../src/ir/opcodes.ts";
import { Program } from "../../src/machine/program.ts";
import { createPipeline } from "../../src/opt/pipeline.ts";
import { openPlatform } from "../../src/platforms/registry.ts";
import { Project } from "../../src/project/project.ts";
import { fromMetaAddress } from "../../src/support/address.ts";
import { packagePath } from "../../src/support/package-path.ts";
import { behaviourOf } from "../ir/support/behaviour.ts";
import { describeTree } from "../ir/support/graphs.ts";
import { llvmRegions } from "../ir/support/llvm-regions.ts";
import { Random, seeds } from "../ir/support/random.ts";
import { spoil } from "../ir/support/spoil.ts";
import { compile } from "../support/programs.ts";

const BUILDS = ["gcc -O0", "gcc -O2", "clang -O0", "clang -O2", "clang -Os"];

function build(source: string, command: string): string {
  const [compiler, level] = command.split(" ");
  return compile(source, { compiler, flags: [level, "-shared", "-fPIC"] });
}

function open(binary: string) {
  const project = Project.analyzeSync(binary, { debugInfo: false, jobs: 1 });
  project.close();
  const program = new Program(project.model, openPlatform(binary));
  const functions = project.model.functions.filter(({ failure }) => !failure);
  return {
    program,
    functions: functions.map(({ name, entry }) => ({
      name,
      lift: () => program.lift(fromMetaAddress(entry)),
    })),
  };
}

const TYPES = [
  ["int", 32, true],
  ["unsigned", 32, false],
  ["long", 64, true],
  ["unsigned long", 64, false],
  ["short", 16, true],
  ["unsigned char", 8, false],
] as const;
const DIVISIONS = TYPES.flatMap(([type, bits, isSigned]) =>
  (isSigned ? [2, 3, 7, 10, 16, 100, -3, -7, -16] : [3, 7, 10, 14, 100]).flatMap((divisor) =>
    (bits >= 32 && divisor > 0 && divisor & (divisor - 1) ? ["div", "rem", "rem,eq"] : ["div", "rem"]).map(
      (kind) => ({ type, bits, isSigned, divisor, kind }),
    ),
  ),
);
const DIVISION_SOURCE = DIVISIONS.map(
  ({ type, divisor, kind }, index) =>
    `int f${index}(${type} *p) { *p = *p ${kind === "div" ? "/" : "%"} ${divisor}${kind === "rem,eq" ? " == 0" : ""}; return 0; }\n`,
).join("");

const divisions = new Map();

/** Its functions are in the order of `DIVISIONS`. */
function divisionsFrom(command: string) {
  if (!divisions.has(command)) {
    const { program, functions } = open(build(DIVISION_SOURCE, command));
    divisions.set(command, { program, functions: functions.filter(({ name }) => /^f\d+$/.test(name)) });
  }
  return divisions.get(command);
}

/** What a function leaves in the cell that it is given; undefined if it traps. */
function updated(fn, initial: bigint): bigint | undefined {
  let cell = initial;
  const store = (_address, _size, value) => {
    cell = value;
  };
  const load = (_address, size) => BigInt.asUintN(size * 8, cell);
  return interpret(fn, [8n], { frameBase: 0n, load, store }).kind === "return" ? cell : undefined;
}

test.each(["gcc -O2", "clang -O2"])("divisions by constants come back from %s", (command) => {
  const { program, functions } = divisionsFrom(command);
  const random = new Random(1);
  DIVISIONS.forEach(({ type, bits, isSigned, divisor, kind }, index) => {
    const { fn } = createPipeline().run(functions[index].lift(), { memory: program });
    const work = fn.entry.instructions().filter(({ op }) => isPure(op) && !isConversion(op));
    expect(work.map(({ op }) => opName(op).replace(/^[us]/, "")).join(), `${type} ${kind} ${divisor}`).toBe(
      kind,
    );
    for (let round = 0; round < 20; round++) {
      const input = random.bits(bits);
      const dividend = isSigned ? BigInt.asIntN(bits, input) : input;
      const exact = kind === "div" ? dividend / BigInt(divisor) : dividend % BigInt(divisor);
      expect(updated(fn, input)).toBe(kind === "rem,eq" ? BigInt(exact === 0n) : BigInt.asUintN(bits, exact));
    }
  });
});

test.each(["gcc -O2", "clang -O2"])("code from %s that is nearly a division keeps its meaning", (command) => {
  const { program, functions } = divisionsFrom(command);
  for (const seed of seeds(1500)) {
    const random = new Random(seed);
    const index = seed % DIVISIONS.length;
    const fn = functions[index].lift();
    spoil(fn, random);
    const inputs = Array.from({ length: 24 }, () => random.bits(DIVISIONS[index].bits));
    const expected = inputs.map((input) => updated(fn, input));
    if (expected.includes(undefined)) continue;
    createPipeline().run(fn, { memory: program });
    expect(
      inputs.map((input) => updated(fn, input)),
      `seed ${seed}`,
    ).toEqual(expected);
  }
});

const SAMPLE = readFileSync(packagePath("test/opt/fixtures/sample.c"), "utf8");
const SUBJECTS = [...BUILDS, ...(process.env.OSTEON_BINARY ? [process.env.OSTEON_BINARY] : [])];

describe.each(SUBJECTS)("functions from %s", (subject) => {
  let opened: ReturnType<typeof open> | undefined;
  const load = () => {
    opened ??= open(BUILDS.includes(subject) ? build(SAMPLE, subject) : subject);
    return opened;
  };

  test.each(["-O0", "-O", "-Os"])("do the same after %s, which passes its audit", (preset) => {
    const { program, functions } = load();
    let compared = 0;
    for (const { name, lift } of functions) {
      const [original, optimised] = [lift(), lift()];
      createPipeline([preset]).audited().run(optimised, { memory: program });
      for (const seed of [0, 1, 2, 3]) {
        const expected = behaviourOf(original, seed, { memory: program, fuel: 1000 });
        if (expected[0] === "out-of-fuel" || expected[0] === "bad-division") continue;
        expect(behaviourOf(optimised, seed, { memory: program }), name).toEqual(expected);
        compared++;
      }
    }
    expect(compared).toBeGreaterThan(functions.length * 2);
  });

  test("have LLVM's region trees, before and after -O", () => {
    const functions = load().functions.flatMap(({ lift }) => [lift(), createPipeline().run(lift()).fn]);
    expect(functions.map((fn) => describeTree(new IRContext(fn).regions.root))).toEqual(
      llvmRegions(functions),
    );
  });
});
