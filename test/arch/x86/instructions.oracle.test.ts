import { expect, test } from "vitest";
import { NO_REGISTER, RAX, RCX, RDX, XMM0 } from "../../../src/arch/x86/flow/registers.ts";
import { isNaNBits, numberToFloat } from "../../../src/ir/float.ts";
import { Op } from "../../../src/ir/opcodes.ts";
import { F32, F64, F80 } from "../../../src/ir/types.ts";
import { describeProblems, verifyFunction } from "../../../src/ir/verify.ts";
import { PAGE, runLifted } from "../piece-runner.ts";
import { Random } from "../random.ts";
import { modelledInstructions } from "./forms.ts";
import { AT, difference, Harness, offsetOf, registersOf } from "./harness.ts";

/** Raises the number of instructions for each form, and of operands for each instruction. */
const EFFORT = Number(process.env.OSTEON_CPU_EFFORT ?? 1);
const random = new Random(EFFORT);

/** The flags that each pair of conditions reads, in iced's bits. */
const FLAGS_READ = [1, 16, 4, 20, 2, 32, 3, 7];

function writeExtended(page, offset) {
  const bits = numberToFloat(F80, random.float()) ^ (random.below(2) ? 0n : BigInt(random.below(2048)));
  page.writeBigUInt64LE(BigInt.asUintN(64, bits), offset);
  page.writeUInt16LE(Number(bits >> 64n), offset + 8);
}

/** Random operands, but for those that must make valid addresses and counts. */
function pageFor({ form, operands }) {
  const page = Buffer.alloc(AT.end);
  const set = (register, value) => page.writeBigInt64LE(BigInt(value), offsetOf(register));
  random.fill(page);
  for (let index = 0; index < 3; index++) writeExtended(page, AT.floats + 16 * index);
  if (/^i?div$/.test(form.mnemonic) && random.below(4)) set(RDX, random.pick([0, 0, 1, -1]));
  if (form.mnemonic === "idiv" && operands[0].size === 1) set(RAX, random.below(512) - 256);
  if (/^bt/.test(form.mnemonic) && operands[0].kind === "memory" && operands[1].kind === "register")
    set(operands[1].register, random.below(512) - 256);
  if (form.isString) set(RCX, random.below(6) + (/^(scas|cmps)/.test(form.mnemonic) ? 1 : 0));
  for (const { kind, register, index, scale, value, size } of operands) {
    if (kind !== "memory" || form.mnemonic === "lea") continue;
    const steps = index === NO_REGISTER ? 0 : 32 * random.below(100);
    const offset = AT.data + (form.isString ? 8 * random.below(8) : 0);
    if (index !== NO_REGISTER) set(index, steps);
    set(register, PAGE + offset - steps * scale);
    if (size === 10) writeExtended(page, offset + value);
  }
  return page;
}

/** Overwrites, in the lifted result, what the processor's manual or the IR leaves open. */
function forgive({ instruction: { form, operands }, undefinedFlags }, before, native, lifted) {
  const accept = (offset, size) => native.copy(lifted, offset, offset, offset + size);
  const { mnemonic } = form;
  let open = undefinedFlags;
  if (/^(sh[lr]d?|sa[lr])$/.test(mnemonic)) {
    const amount = operands.at(-1);
    const count = (amount.kind === "immediate" ? amount.value : before[offsetOf(RCX)]) & 31;
    if (operands[0].size < 4 && count >= 8 * operands[0].size) open |= 16;
    if (operands.length === 3 && operands[0].size === 2 && count > 16) accept(0, AT.end);
  }
  const foundNoBit = /^bs[fr]$/.test(mnemonic) && native[AT.conditions + 4];
  if (foundNoBit || (mnemonic === "bswap" && operands[0].size === 2))
    accept(offsetOf(operands[0].register), 8);
  for (const [pair, flags] of FLAGS_READ.entries()) if (flags & open) accept(AT.conditions + 2 * pair, 2);

  if (!/^(f|v?(h?add|h?sub|mul|div|sqrt|round|cvt).*[sp][sd]$)/.test(mnemonic)) return;
  const bits = (page, offset, size) =>
    page.subarray(offset, offset + size).reduceRight((all, byte) => (all << 8n) | BigInt(byte), 0n);
  for (const [type, step] of [
    [F32, 4],
    [F64, 8],
    [F80, 16],
  ])
    for (let offset = offsetOf(XMM0); offset < AT.end; offset += step) {
      if (native.compare(lifted, offset, offset + step, offset, offset + step) === 0) continue;
      if ([native, lifted].every((page) => isNaNBits(type, bits(page, offset, type.size))))
        accept(offset, type.size);
    }
}

test("every modelled form agrees with this processor on random operands and flags", () => {
  const samples = modelledInstructions(random, EFFORT);
  const harness = new Harness(
    samples.map(({ instruction, bytes }) => ({
      body: `.byte ${bytes.join()}`,
      registers: registersOf([instruction]),
      floatResults: instruction.form.mnemonic.startsWith("f") ? instruction.form.x87Pushes : undefined,
    })),
  );
  const cases = samples.flatMap(({ instruction }, index) =>
    Array.from({ length: 8 * EFFORT }, () => ({ index, page: pageFor(instruction) })),
  );
  const results = harness.runNatively(cases);

  const failures = new Map();
  const checked = new Set();
  const functions = samples.map(({ text }, index) => {
    const fn = harness.lift(index);
    const problems = describeProblems(fn, verifyFunction(fn));
    if (problems.length > 0) failures.set(text, problems[0]);
    const isModelled = fn.blocks.every((block) =>
      block.instructions().every(({ op }) => op !== Op.Intrinsic),
    );
    return isModelled && problems.length === 0 ? fn : undefined;
  });
  for (const [number, { index, page }] of cases.entries()) {
    const native = results[number];
    if (native === undefined || functions[index] === undefined) continue;
    const lifted = runLifted(functions[index], page);
    forgive(samples[index], page, native, lifted);
    const found = difference(page, native, lifted);
    if (found) failures.set(samples[index].text, found);
    checked.add(samples[index].instruction.form);
  }
  expect([...failures].map((failure) => failure.join(": "))).toEqual([]);
  expect(checked.size).toBeGreaterThan(1500);
});
