// Which x86 instructions share a meaning, and the few hints that their IR needs.

import { RegisterSet } from "../../abi/register-set.ts";
import type { InstructionSet } from "../../machine/architecture.ts";
import { Meaning } from "../../machine/meaning/meaning.ts";
import type { Hints } from "../../machine/meaning/outcome.ts";
import { registerAt, standIn } from "../../machine/meaning/sample.ts";
import { READ, WRITE } from "./flow/form.ts";
import { Instruction } from "./flow/instruction.ts";
import { Operand } from "./flow/operand.ts";
import { FS, NO_REGISTER, RAX, REGISTER_FILE, RSP, XMM16 } from "./flow/registers.ts";
import { SEMANTICS } from "./lifting.ts";
import { isCanary } from "./machine.ts";
import { isThreadPointer } from "./semantics/moves.ts";

/** These compute one lane from one source, and keep the other lanes of an operand only for want of another encoding. */
const FALSELY_DEPENDENT = /^v?(cvt(u?si2s[sd]|ss2sd|sd2ss)|(sqrt|round|rndscale|rcp|rsqrt)s[sd])$/;
const SCALAR = /^(?!v?p).*s([sd])(2u?si)?$/;
const LANE_SIZES: Readonly<Record<string, number>> = { s: 4, d: 8 };

/** By form, and then by shape. */
const meanings: (Map<number, Meaning> | undefined)[] = [];

export const X86: InstructionSet = {
  registerFile: REGISTER_FILE,
  semantics: SEMANTICS,
  meaningOf(instruction: Instruction) {
    instruction.meaning ??= meaningOfShape(instruction);
    return instruction.meaning;
  },
};

function meaningOfShape(instruction: Instruction): Meaning {
  if (instruction.parts !== undefined) return new Meaning(X86, instruction, {});
  const shape = shapeOf(instruction);
  return meanings[instruction.form.id]?.get(shape) ?? learn(instruction, shape);
}

function learn(instruction: Instruction, shape: number): Meaning {
  const { id } = instruction.form;
  const meaning = new Meaning(X86, sampleOf(instruction), hintsOf(instruction));
  while (meanings.length <= id) meanings.push(undefined);
  meanings[id] ??= new Map();
  if (Number.isSafeInteger(shape)) meanings[id].set(shape, meaning);
  return meaning;
}

/** Whether the meaning depends on the value of an operand's number. Its low 16 bits then tell it from others. */
function isTelling(operand: Operand, { operands }: Instruction): boolean {
  const { kind, size, value } = operand;
  if (kind === "immediate") return size < 4 || value === 0 || value === -1;
  return (
    kind === "memory" &&
    (isCanary(operand) || isThreadPointer(operand) || (size === 0 && operands[0].size === 2))
  );
}

/** All that handlers look at, beyond the form, as digits of one number. It is small for common instructions. */
function shapeOf(instruction: Instruction): number {
  const { operands, prefixes, mask } = instruction;
  let shape = 9 * prefixes + (mask === NO_REGISTER ? 0 : 1 + (mask % 8));
  for (let position = 0; position < operands.length; position++) {
    const operand = operands[position];
    const { kind, size, value, register, index, segment } = operand;
    if (kind === "register") {
      shape = 64 * shape + 2 * roleOf(instruction, register, 2 * position) + Number(operand.isHighByte);
      continue;
    }
    if (kind === "memory") {
      shape = 3 * shape + (segment === NO_REGISTER ? 0 : segment === FS ? 1 : 2);
      shape = 4 * shape + 2 * Number(operand.isNarrowAddress) + Number(operand.isRipRelative);
      if (index !== NO_REGISTER)
        shape =
          32 * (4 * shape + 31 - Math.clz32(operand.scale)) + roleOf(instruction, index, 2 * position + 1);
      shape = 64 * shape + 2 * roleOf(instruction, register, 2 * position) + Number(index !== NO_REGISTER);
    }
    const range = kind === "immediate" && size !== 2 ? 0x100 : 0x10000;
    shape = isTelling(operand, instruction) ? 2 * (range * shape + (value & (range - 1))) + 1 : 2 * shape;
  }
  return shape;
}

/** A number under 32 for the register at a place: which it is, if handlers may care, or else where it is first named. */
function roleOf({ form, operands }: Instruction, register: number, place: number): number {
  if (register === NO_REGISTER) return 15;
  const isCount = register === RAX && operands[0].size < 4 && operands[0].kind === "register";
  if (register === RSP || register >= XMM16 || isCount || form.implicitRegisters.has(register))
    return 16 + (register & 15);
  for (let earlier = 0; earlier < place; earlier++)
    if (registerAt(operands, earlier) === register) return earlier + 1;
  return 0;
}

function sampleOf(instruction: Instruction): Instruction {
  const { address, next, form, prefixes, mask } = instruction;
  const operands = instruction.operands.map((operand, position) => {
    if (operand.kind === "register" || form.isString || isTelling(operand, instruction)) return operand;
    const open = { value: standIn(position), wideValue: undefined };
    return Object.assign(new Operand(operand.kind, operand.size), operand, open);
  });
  return Object.assign(new Instruction(address, next, form, operands), { prefixes, mask });
}

function hintsOf({ form, operands }: Instruction): Hints {
  const { mnemonic, accesses } = form;
  const lane = SCALAR.exec(mnemonic)?.[1];
  const position = operands.findIndex(({ kind }) => kind === "memory");
  // `cdq`, `rdtsc` and `syscall` are there for their implicit results.
  const isWanted = mnemonic === "syscall" || (operands.length === 0 && form.implicitUses.length === 2);
  const exchanges = mnemonic === "xchg" || mnemonic === "xadd";
  return {
    byProducts: exchanges ? RegisterSet.ALL : isWanted ? RegisterSet.NONE : form.implicitWrites,
    falseDependency: FALSELY_DEPENDENT.test(mnemonic) ? Number(form.encoding !== "legacy") : undefined,
    // clang sets the number of vector arguments with `mov al, 1`.
    countRegister: RAX,
    leavesNothing: operands.length === 2 && isCanary(operands[1]),
    vectorSize: lane
      ? LANE_SIZES[lane]
      : Math.max(16, ...operands.map(({ size, indexSize }) => Math.max(size, indexSize))),
    memory: operands[position] && {
      size: operands[position].size,
      isRead: (accesses[position] & READ) !== 0,
      isWritten: (accesses[position] & WRITE) !== 0,
    },
  };
}
