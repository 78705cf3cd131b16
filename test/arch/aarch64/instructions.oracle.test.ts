// Each instruction is wrapped in a function that loads its registers and the flags from a page of memory, and stores them
// and every condition back. qemu runs that function, and the IR's interpreter runs it lifted.
import { expect, test } from "vitest";
import { allForms, operationOf } from "../../../src/arch/aarch64/decoding/forms.ts";
import { CONDITIONS } from "../../../src/arch/aarch64/decoding/instruction.ts";
import { textOf } from "../../../src/arch/aarch64/decoding/text.ts";
import { SP, V0 } from "../../../src/arch/aarch64/registers.ts";
import { handlerOf } from "../../../src/arch/aarch64/semantics/index.ts";
import { liftIntrinsic } from "../../../src/arch/aarch64/semantics/intrinsic.ts";
import { floatToNumber, isNaNBits, numberToFloat } from "../../../src/ir/float.ts";
import { Op } from "../../../src/ir/opcodes.ts";
import { F32, F64 } from "../../../src/ir/types.ts";
import { describeProblems, verifyFunction } from "../../../src/ir/verify.ts";
import { buildRunner, PAGE, PieceRunner, runLifted } from "../piece-runner.ts";
import { Random } from "../random.ts";
import { EFFORT, wordOf } from "./forms.ts";

const random = new Random(EFFORT);
/** Offsets in the page. */
const AT = { general: 0, vectors: 256, flags: 768, conditions: 784, data: 800, end: 896 };
/** x16 points to the page, and x17 is free. */
const RESERVED = [16, 17, 30, SP];
/** These are intrinsics, or depend on the system. Signing a pointer changes it under qemu, and is lifted as nothing. */
const UNTESTED = /^(fjcvtzs|svc|mrs|msr|hint|pac|aut|xpac|ldra)/;
const CAUTION = { sharesMemory: false, isLibrary: false, usesFloatEnvironment: false };

const offsetOf = (register) => (register < V0 ? 8 * register : AT.vectors + 16 * (register - V0));
const registersOf = ({ operands }) => [
  ...new Set(operands.flatMap(({ register, index }) => [register, index]).filter((each) => each >= 0)),
];

function isTestable(operation) {
  const { mnemonic, flow, operands } = operation;
  if (flow !== "next" && flow !== "branch") return false;
  if (UNTESTED.test(mnemonic) || handlerOf(operation) === liftIntrinsic) return false;
  const registers = registersOf(operation);
  if (registers.some((register) => RESERVED.includes(register))) return false;
  const memory = operands.find(({ kind, size }) => kind === "memory" && size > 0);
  const named = operands.filter(({ register }) => register >= 0).length + Number(memory?.index >= 0);
  return memory === undefined || (!memory.isFixed && registers.length === named);
}

function samplesOf(form) {
  const samples = new Map();
  for (let attempt = 0; attempt < 40 * EFFORT && samples.size < 2 * EFFORT; attempt++) {
    let word = wordOf(random, form);
    // A branch skips one instruction.
    if (form.flow === "branch")
      word = (word & ~((form.mnemonic[0] === "t" ? 0x3fff : 0x7ffff) << 5)) | (2 << 5);
    const operation = operationOf(word, 0);
    if (operation.mnemonic === form.mnemonic && isTestable(operation)) samples.set(word, { word, operation });
  }
  return [...samples.values()];
}

function wrap({ word, operation }) {
  const { mnemonic, operands, flow } = operation;
  const move = (verb) =>
    registersOf(operation).map(
      (each) => `${verb} ${each < V0 ? `x${each}` : `q${each - V0}`}, [x16, ${offsetOf(each)}]`,
    );
  const isStore = operation.isExclusive && mnemonic.startsWith("st");
  const spares = [20, 21, 22, 23, 24, 25].filter((each) => !registersOf(operation).includes(each));
  const loaded = operands.slice(1, -1).map((operand, index) => operand.with({ register: spares[index] }));
  const claim = textOf({
    mnemonic: mnemonic.replace(/stl?/, "ld"),
    operands: [...loaded, ...operands.slice(-1)],
  });
  return [
    `mov x16, ${PAGE}; ldr x17, [x16, ${AT.flags}]; and x17, x17, 0xf0000000; msr nzcv, x17`,
    ...move("ldr"),
    isStore ? claim : "",
    `.inst ${word >>> 0}`,
    flow === "branch" ? `str xzr, [x16, ${AT.data}]` : "",
    ...(/s$|cm[pn]|tst/.test(mnemonic) ? CONDITIONS.slice(0, 14) : []).map(
      (condition, index) => `cset w17, ${condition}; strb w17, [x16, ${AT.conditions + index}]`,
    ),
    ...move("str"),
    "ret",
  ].join("\n");
}

function assemble(samples) {
  const saved = [19, 21, 23, 25, 27, 29].map((first) => `x${first}, x${first + 1}`);
  const source = [
    ".globl enter, functions",
    `enter: ${saved.map((pair) => `stp ${pair}, [sp, -16]!;`).join("")} blr x0`,
    `${saved
      .toReversed()
      .map((pair) => `ldp ${pair}, [sp], 16;`)
      .join("")} ret`,
    ...samples.map((each, index) => `piece${index}:\n${wrap(each)}\n.size piece${index}, .-piece${index}`),
    ".data\nfunctions:",
    ...samples.map((_, index) => `.quad piece${index}`),
  ];
  return buildRunner("aarch64-linux-gnu-gcc", `${source.join("\n")}\n`, AT.end, ["-static"]);
}

/** Random operands, but for those that must make a valid address. */
function pageFor({ operands, mnemonic }) {
  const page = Buffer.alloc(AT.end);
  random.fill(page);
  page[AT.flags + 3] = random.below(256);
  const { kind, register, index, value, update, modifier, amount } = operands.at(-1) ?? {};
  if (kind !== "memory" || mnemonic.startsWith("adr")) return page;
  const count = index < 0 ? 0 : random.below(200) - (modifier === "uxtw" ? 0 : 100);
  if (index >= 0)
    page[modifier.endsWith("w") ? "writeInt32LE" : "writeBigInt64LE"](
      modifier.endsWith("w") ? count : BigInt(count),
      offsetOf(index),
    );
  const distance = update === "after" ? 0 : value + count * 2 ** amount;
  page.writeBigInt64LE(BigInt(PAGE + AT.data - distance), offsetOf(register));
  return page;
}

/** The IR leaves the bits of a NaN open. */
function forgiveNaNs(native, lifted) {
  for (const type of [F32, F64])
    for (let offset = AT.vectors; offset < AT.flags; offset += type.size) {
      const bitsIn = (page) =>
        type === F32 ? BigInt(page.readUInt32LE(offset)) : page.readBigUInt64LE(offset);
      if (
        bitsIn(native) !== bitsIn(lifted) &&
        [native, lifted].every((page) => isNaNBits(type, bitsIn(page)))
      )
        native.copy(lifted, offset, offset, offset + type.size);
    }
}

/** A double holds the product of two floats exactly. Only those are checked, as the wider share their handler. */
function fusedProduct(_, operands) {
  const [a, b, c] = operands.map((bits) => floatToNumber(F32, bits));
  return [numberToFloat(F32, a * b + c)];
}

test("every modelled form agrees with qemu on random operands and flags", () => {
  const samples = allForms().flatMap(samplesOf);
  const runner = new PieceRunner(assemble(samples), "qemu-aarch64-static");
  const cases = samples.flatMap(({ operation }, index) =>
    Array.from({ length: 4 * EFFORT }, () => ({ index, page: pageFor(operation) })),
  );
  const results = runner.runNatively(cases);

  const failures = new Map();
  const fail = ({ operation }, problem) =>
    failures.set(operation.mnemonic, `${textOf(operation)}: ${problem}`);
  const functions = samples.map((sample, index) => {
    // Only cautious lifting defines a division by zero.
    const isDivision = sample.operation.mnemonic.endsWith("div");
    const fn = (isDivision ? runner.program.withCaution(CAUTION) : runner.program).lift(
      runner.entries[index],
    );
    const [problem] = describeProblems(fn, verifyFunction(fn));
    if (problem) fail(sample, problem);
    const isOpaque = ({ op, name, type }) => op === Op.Intrinsic && !(name === "fma" && type === F32);
    return problem || fn.blocks.some((block) => block.instructions().some(isOpaque)) ? undefined : fn;
  });
  const checked = new Set();
  for (const [number, { index, page }] of cases.entries()) {
    const [sample, native] = [samples[index], results[number]];
    if (native === undefined) fail(sample, "qemu stopped it");
    if (native === undefined || functions[index] === undefined) continue;
    const lifted = runLifted(functions[index], page, fusedProduct);
    if (sample.operation.mnemonic.startsWith("f")) forgiveNaNs(native, lifted);
    const offset = native.findIndex((byte, at) => byte !== lifted[at]) & ~7;
    const word = (bytes) => bytes.readBigUInt64LE(offset).toString(16);
    if (offset >= 0)
      fail(sample, `at ${offset} was ${word(page)}, is ${word(native)}, lifted ${word(lifted)}`);
    checked.add(sample.operation.mnemonic);
  }
  expect([...failures.values()]).toEqual([]);
  const modelled = samples.filter((_, index) => functions[index] !== undefined);
  expect(modelled.length).toBeGreaterThan(1000 * EFFORT);
  const unchecked = samples
    .map(({ operation }) => operation.mnemonic)
    .filter((mnemonic) => !checked.has(mnemonic));
  // Only constant indices make a look-up a shuffle, and a small sample may hold only the fused products of doubles.
  expect(unchecked.filter((mnemonic) => !/^(tb[lx]|fn?m(add|sub)|fml[as])$/.test(mnemonic))).toEqual([]);
});
