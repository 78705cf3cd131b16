import { expect, test } from "vitest";
import { RegisterSet } from "../../src/abi/register-set.ts";
import { SYSTEM_V } from "../../src/abi/system-v-x64.ts";
import { Decoder } from "../../src/arch/x86/flow/decoder.ts";
import { iced } from "../../src/arch/x86/flow/iced.ts";
import { registerOperands } from "../../src/arch/x86/flow/operand.ts";
import { X86 } from "../../src/arch/x86/meanings.ts";
import { savedRegisters } from "../../src/machine/meaning/saved-registers.ts";
import { Slice } from "../../src/machine/meaning/slice.ts";
import { tablesOf } from "../../src/machine/meaning/tables.ts";
import { Random } from "../arch/random.ts";
import { encodings } from "../arch/x86/forms.ts";

const { registerNames, generalCount, stackPointer } = X86.registerFile;
const START = 0x1000;

function decodeAll(hex) {
  const decoder = new Decoder([{ address: START, bytes: Buffer.from(hex.replaceAll(" ", ""), "hex") }]);
  const instructions = [];
  for (let at = decoder.decode(START); at !== undefined; at = decoder.decode(at.next)) instructions.push(at);
  return instructions;
}

/** The positions of the registers among the arguments of a sink's methods, where it is not only the first. */
const REGISTER_ARGUMENTS = {
  offset: [0, 1],
  store: [0, 3],
  merge: [0, 2],
  combine: [0, 2, 3],
  computeLanes: [0, 2, 3],
  interleave: [0, 1, 2],
  copyBlock: [0, 1],
  floatStack: [],
};

function callsOf(instruction) {
  const calls = [];
  const record =
    (method) =>
    (...values) =>
      calls.push({ method, values });
  X86.meaningOf(instruction).describe(instruction, new Proxy({}, { get: (_, method) => record(method) }));
  return calls;
}

function show({ method, values }) {
  const isRegister = (index) => (REGISTER_ARGUMENTS[method] ?? [0]).includes(index);
  const words = values.map((value, index) => (isRegister(index) ? registerNames[value] : value) ?? "-");
  return [method, ...words].join(" ");
}

test.each([
  ["mov rax, rdi", "4889f8", "offset rax rdi 0"],
  ["mov r9d, esi", "4189f1", "read rsi 4; combine r9 4 rsi -"],
  ["mov eax, -7", "b8f9ffffff", "constant rax 4 -7"],
  ["or edx, -1", "83caff", "constant rdx 4 -1; writeFlags rdx"],
  ["or edx, 5", "83ca05", "read rdx 4; define rdx 4; writeFlags rdx"],
  ["xor esi, esi", "31f6", "constant rsi 4 0; writeFlags rsi"],
  ["xor esi, edi", "31fe", "read rsi 4; read rdi 4; define rsi 4; writeFlags rsi"],
  ["mov al, 1", "b001", "constant rax 1 1"],
  ["mov dl, 1", "b201", "merge rdx 1"],
  ["mov dh, cl", "88ce", "read rdx 1; read rcx 1; merge rdx 2"],
  ["sete al", "0f94c0", "readFlags; setFlag rax"],
  ["lea rdi, [rbp-0x30]", "488d7dd0", "offset rdi rbp -48 -"],
  ["lea rdi, [rbp+rax*4-0x30]", "488d7c85d0", "read rbp 8; read rax 8; index rbp -48; define rdi 8"],
  ["mov rcx, [rip+0x10]", "488b0d10000000", "fetch rcx 4119"],
  ["mov dword ptr [rsp+4], 48", "c744240430000000", "store rsp 4 4 - 48"],
  ["mov [rax], rax", "488900", "read rax 8; store rax 0 8 rax -"],
  ["push r12", "4154", "push r12"],
  ["leave", "c9", "read rbp 8; offset rsp rbp 0; pop rbp"],
  ["sub rsp, 0x28", "4883ec28", "offset rsp rsp -40"],
  ["mov rax, fs:[0x28]", "64488b042528000000", "spoil rax"],
  ["cdq", "99", "read rax 4; define rdx 4"],
  ["div ecx", "f7f1", "read rcx 4; read rax 4; read rdx 4; defineInPassing rax 4; defineInPassing rdx 4"],
  ["syscall", "0f05", "systemCall; define rax 8; spoil rcx; spoil r11"],
  ["addsd xmm0, xmm1", "f20f58c1", "read xmm0 8; read xmm1 8; merge xmm0 8 xmm0"],
  ["cvtsi2sd xmm2, edi", "f20f2ad7", "read rdi 4; overwrite xmm2; define xmm2 8"],
  ["rsqrtss xmm1, xmm0", "f30f52c8", "read xmm0 4; overwrite xmm1; define xmm1 4"],
  ["pcmpeqd xmm3, xmm3", "660f76db", "define xmm3 0"],
  ["andps xmm0, xmm1", "0f54c1", "read xmm0 1; read xmm1 1; combine xmm0 16 xmm0 xmm1"],
  ["addps xmm0, xmm1", "0f58c1", "read xmm0 1; read xmm1 1; computeLanes xmm0 16 xmm0 xmm1"],
  ["unpcklps xmm0, xmm1", "0f14c1", "read xmm0 1; read xmm1 1; interleave xmm0 xmm0 xmm1"],
  ["pshufd xmm0, xmm1, 0xe0", "660f70c1e0", "read xmm1 4; define xmm0 16"],
  ["psrldq xmm0, 8", "660f73d808", "read xmm0 16; define xmm0 16"],
  ["shufpd xmm0, xmm1, 2", "660fc6c102", "read xmm0 8; read xmm1 16; define xmm0 16"],
  ["movhlps xmm1, xmm0", "0f12c8", "read xmm0 16; merge xmm1 8 xmm1"],
  ["vmovhlps xmm0, xmm0, xmm1", "c5f812c1", "read xmm1 16; read xmm0 16; define xmm0 16"],
  ["vmovups ymm0, [rsp+8]", "c5fc10442408", "load rsp 8 32; define xmm0 32"],
  ["vpbroadcastb ymm16, esi", "62e27d287ac6", "read rsi 1"],
  ["stmxcsr [rsp+4]", "0fae5c2404", "store rsp 4 4 - -"],
  ["faddp", "dec1", "floatStack 2 -1"],
  ["jrcxz", "e300", "read rcx 8"],
])("the effects of %s", (_, hex, effects) => {
  expect(callsOf(decodeAll(hex)[0]).map(show).join("; ")).toBe(effects);
});

test.each([
  ["push rbx", "53", 16, 24],
  ["add rsp, 0x108", "4881c408010000", 0x110, 8],
  ["lea rsp, [rsp-0x20]", "488d6424e0", 8, 40],
  ["and rsp, -32", "4883e4e0", 8, Number.NaN],
  ["sub rsp, rax", "4829c4", 8, Number.NaN],
  ["leave", "c9", 72, 0],
  ["pop rbp", "5d", Number.NaN, 0],
  ["pop rbx", "5b", Number.NaN, Number.NaN],
])("the depth of the stack after %s", (_, hex, before, after) => {
  const [instruction] = decodeAll(hex);
  expect(X86.meaningOf(instruction).depthAfter(instruction, before)).toBe(after);
});

/** Their IR differs from the processor on purpose, or they may leave a register as it was. */
const IDIOMS = /^(syscall|xbegin|mov|xchg)$/;

test("every opcode writes the general registers that iced says, and reads no others", () => {
  const random = new Random(1);
  const candidates = [...encodings(random)].filter(() => random.below(8) === 0);
  const bytes = new Uint8Array(16 * candidates.length);
  for (const [index, candidate] of candidates.entries()) bytes.set(candidate.slice(0, 16), 16 * index);
  const { Decoder: Theirs, InstructionInfoFactory, OpAccess } = iced();
  const [decoder, theirs, factory] = [
    new Decoder([{ address: 0, bytes }]),
    new Theirs(64, bytes, 0),
    new InstructionInfoFactory(),
  ];
  const operands = registerOperands();
  const general = (registers) =>
    [...new Set(registers)]
      .filter((each) => each >= 0 && each < generalCount && each !== stackPointer)
      .sort();
  const counts = new Map();
  const faults = [];
  for (let address = 0; address < bytes.length; address += 16) {
    const instruction = decoder.decode(address);
    const { form, flow } = instruction;
    counts.set(form, (counts.get(form) ?? 0) + 1);
    if (flow !== "next" || counts.get(form) > 6) continue;
    theirs.position = address;
    const decoded = theirs.decode();
    const uses = factory.info(decoded).usedRegisters();
    const used = (from) =>
      general(uses.filter(({ access }) => access >= from).map((use) => operands[use.register].register));
    const written = general(X86.meaningOf(instruction).written(instruction));
    const read = general(
      callsOf(instruction).flatMap(({ method, values }) => (method === "read" ? values[0] : [])),
    );
    const isExcused =
      IDIOMS.test(form.mnemonic) &&
      (form.accesses.length < 2 || instruction.operands[0] === instruction.operands[1]);
    const agrees =
      `${written}` === `${used(OpAccess.Write)}` && read.every((each) => used(OpAccess.Read).includes(each));
    if (!agrees && !isExcused) faults.push(decoded.toString());
  }
  expect(counts.size).toBeGreaterThan(1500);
  expect(faults).toEqual([]);
});

/** A slice through code that runs straight on, past any branch. */
function sliceOf(instructions) {
  const predecessors = (at) => instructions.filter(({ next }) => next === at.address);
  return new Slice(X86, SYSTEM_V, { predecessors });
}

test.each([
  [
    "cmp dil, 127; ja; movzx edi, dil; lea rdx, [table]; movsxd rax, [rdx+rdi*4]; add rax, rdx; jmp rax",
    "4080ff7f 7740 400fb6ff 488d15ef0f0000 486304ba 4801d0 ffe0",
    { table: 0x2000, entrySize: 4, isSigned: true, base: 0x2000, checkedCount: 128 },
  ],
  [
    "mov eax, edi; mov [rbp-8], rax; sub rax, 5; ja; mov rax, [rbp-8]; jmp [table+rax*8]",
    "89f8 488945f8 4883e805 7740 488b45f8 ff24c500200000",
    { table: 0x2000, entrySize: 8, base: undefined, checkedCount: 6 },
  ],
  [
    "and edi, 7; shl rdi, 3; add rdi, table; mov rax, [rdi]; jmp rax",
    "83e707 48c1e703 4881c700200000 488b07 ffe0",
    { table: 0x2000, entrySize: 8, checkedCount: undefined, maximumCount: 8 },
  ],
  [
    "lea rax, [table]; movq xmm1, rax; shr edi, 29; movq rdx, xmm1; jmp [rdx+rdi*8]",
    "488d05f90f0000 66480f6ec8 c1ef1d 66480f7eca ff24fa",
    { table: 0x2000, entrySize: 8, maximumCount: 8 },
  ],
])("the table of %s", (_, hex, shape) => {
  const instructions = decodeAll(hex);
  expect(tablesOf(sliceOf(instructions), instructions.at(-1))).toMatchObject([[shape]]);
});

test("general and vector registers that are stored and loaded back are saved", () => {
  // push rdi; push rsi; sub rsp, 24; movups [rsp], xmm0; movsd [rsp+16], xmm1; and back, but with rsi into rdx.
  const code = decodeAll("57 56 4883ec18 0f110424 f20f114c2410 f20f104c2410 0f100424 4883c418 5a 5f c3");
  const saved = savedRegisters(X86, RegisterSet.ALL, code, [code]);
  expect(saved.toArray().map((register) => registerNames[register])).toEqual(["rdi", "xmm0", "xmm1"]);
});
