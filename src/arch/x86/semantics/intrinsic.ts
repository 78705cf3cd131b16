// An instruction that is not modelled becomes an intrinsic named by its mnemonic. Its inputs are the
// operands, implicit registers and flags that it reads, in that order, and its results those that it writes.
// A memory operand is passed by its address, and a vector in parts of 16 bytes. In cautious lifting, the
// name holds the assembly that runs it, if there is such.

import { nameOfAssembly } from "../../../ir/assembly.ts";
import { BOOL, F80, I16, I64, I128, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { ComputedFlags, type Flag } from "../../../machine/lifting/status-flags.ts";
import { fromValues } from "../../../machine/registers/content.ts";
import { givesStatus } from "../float-environment.ts";
import { READ, WRITE } from "../flow/form.ts";
import { type Instruction, LOCK, REP, REPNE, ZEROING_MASK } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { ES, K0, NO_REGISTER, RSP, ST0, XMM0 } from "../flow/registers.ts";
import type { X86Machine } from "../machine.ts";
import { Assembler, canAssemble } from "./assembly.ts";

/** Each flag with its bit in a form's masks. */
const FLAG_BITS: readonly (readonly [Flag, number])[] = [
  ["o", 1],
  ["s", 2],
  ["e", 4],
  ["b", 16],
  ["p", 32],
];

function isFloatRegister(register: number): boolean {
  return register >= ST0 && register < K0;
}

function typesOf({ register, size }: Operand): IRType[] {
  if (isFloatRegister(register)) return [F80];
  return size > 16 ? new Array<IRType>(size / 16).fill(I128) : [integerType(size)];
}

/** An x87 operand counts from the top of its stack. */
function registerOf(machine: X86Machine, { register }: Operand): number {
  return isFloatRegister(register) ? machine.floatRegister(register - ST0) : register;
}

function inputsOf(machine: X86Machine, operand: Operand): Value[] {
  if (operand.kind === "memory")
    return operand.index >= XMM0 ? gatherInputs(machine, operand) : [machine.address(operand)];
  if (operand.kind !== "register" || operand.register < XMM0) return [machine.read(operand)];
  if (operand.register >= ES) return [];
  const content = machine.contentOf(registerOf(machine, operand));
  return typesOf(operand).map((type, index) => machine.reader.read(content, 16 * index, type));
}

/** A gather's address is a base and a vector of indices. */
function gatherInputs(machine: X86Machine, { register, index, indexSize, scale, value }: Operand): Value[] {
  const { fn, reader } = machine;
  const base = register === NO_REGISTER ? fn.constant(I64, 0) : machine.get(register, I64);
  const indices = (indexSize > 32 ? [0, 16, 32, 48] : [0, 16]).map((offset) =>
    reader.read(machine.contentOf(index), offset, I128),
  );
  return [base, ...indices, fn.constant(I64, scale), fn.constant(I64, value)];
}

export function liftIntrinsic(machine: X86Machine, instruction: Instruction): void {
  const { form, operands, prefixes, mask } = instruction;
  const { builder, state, neighbours, caution } = machine;
  const hasStatus = caution !== undefined && givesStatus(neighbours, neighbours.indexOf(instruction));
  const assembler = caution && canAssemble(instruction, hasStatus) ? new Assembler(instruction) : undefined;
  const inputs: Value[] = [];
  const written: Operand[] = [];
  const positions: number[] = [];
  const use = (operand: Operand, access: number, position: number) => {
    const isRegister = operand.kind === "register";
    const isMerged = access & WRITE && mask !== NO_REGISTER && !(prefixes & ZEROING_MASK);
    if (!isRegister || access & READ || isMerged) {
      inputs.push(...inputsOf(machine, operand));
      assembler?.input(operand, position);
    }
    if (isRegister && access & WRITE && operand.register < ES) {
      written.push(operand);
      positions.push(position);
    }
  };
  for (const [index, operand] of operands.entries()) use(operand, form.accesses[index], index);
  for (const { operand, access } of form.implicitUses) if (operand.register !== RSP) use(operand, access, -1);
  if (mask !== NO_REGISTER) {
    inputs.push(machine.get(mask, I64));
    assembler?.mask();
  }
  for (const [flag, bit] of FLAG_BITS) if (form.flagsRead & bit) inputs.push(machine.test(flag));

  const flags = FLAG_BITS.filter(([, bit]) => form.flagsWritten & bit).map(([flag]) => flag);
  const types = [...written.flatMap(typesOf), ...(form.x87Pushes > 0 ? [F80] : []), ...flags.map(() => BOOL)];
  const prefix = prefixes & LOCK ? "lock_" : prefixes & REP ? "rep_" : prefixes & REPNE ? "repne_" : "";
  if (hasStatus) types.push(I16);
  const assembly = assembler?.finish(written, positions, flags, hasStatus);
  const intrinsic = builder.intrinsic(
    assembly ? nameOfAssembly(assembly) : prefix + form.mnemonic,
    inputs,
    types,
  );
  const results = types.map((_, index) => builder.result(intrinsic, index));
  if (hasStatus) machine.floatStatus = results.pop();

  for (const operand of written) {
    const values = results.splice(0, typesOf(operand).length);
    if (operand.register < XMM0) machine.write(operand, values[0]);
    else state.registers[registerOf(machine, operand)] = fromValues(values);
  }
  state.floatDepth += form.x87Pushes;
  if (form.x87Pushes > 0) state.registers[machine.floatRegister(0)] = fromValues(results.splice(0, 1));
  if (flags.length > 0)
    machine.flags = ComputedFlags.over(builder, machine.flags, (flag) => results[flags.indexOf(flag)]);
}
