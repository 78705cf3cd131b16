// How vector instructions read and write their operands. A legacy instruction has two operands and keeps the
// upper bytes of its destination; its VEX form has three, and clears them.
import { Op } from "../../../ir/opcodes.ts";
import { I64, I128, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { loadLanes, storeVector } from "../../../machine/lifting/lanes.ts";
import {
  ByteSlice,
  beneath,
  type Content,
  fromValues,
  Piece,
  ZERO,
} from "../../../machine/registers/content.ts";
import type { Instruction } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { XMM0 } from "../flow/registers.ts";
import type { X86Machine } from "../machine.ts";

/** Most operations on wider vectors work on each part of this size by itself. */
export const XMM_SIZE = 16;

/** A register's content, or what a memory operand holds, read as `type` if it is narrower than a vector. */
export function vectorOf(machine: X86Machine, operand: Operand, type?: IRType): Content {
  if (operand.kind === "register") return machine.contentOf(operand.register);
  const address = machine.address(operand);
  if (operand.size < XMM_SIZE)
    return new Piece(0, loadLanes(machine, type ?? integerType(operand.size), address), ZERO);
  const parts: Value[] = [];
  for (let offset = 0; offset < operand.size; offset += XMM_SIZE)
    parts.push(loadLanes(machine, I128, machine.builder.binaryWith(Op.Add, address, offset)));
  return fromValues(parts);
}

/** The lowest lane of a vector register, a general register or memory. */
export function scalarOf(machine: X86Machine, operand: Operand, type: IRType): Value {
  return operand.kind === "memory"
    ? loadLanes(machine, type, machine.address(operand))
    : machine.get(operand.register, type);
}

/** The two sources of an operation. In a legacy encoding, the first is also the destination. */
export function sourcesOf({ form, operands }: Instruction): readonly [Operand, Operand] {
  return form.encoding === "legacy" ? [operands[0], operands[1]] : [operands[1], operands[2]];
}

/** The last operand, as a byte. A legacy float comparison has only the first eight predicates. */
export function immediateOf({ form, operands }: Instruction): number {
  return operands[operands.length - 1].value & (form.mnemonic.startsWith("cmp") ? 7 : 0xff);
}

/** Writes the whole of an instruction's destination, be that a register or memory. */
export function setVector(
  machine: X86Machine,
  { form, operands: [target] }: Instruction,
  content: Content,
): void {
  if (target.kind === "memory") {
    storeVector(machine, machine.address(target), content, 0, target.size);
    return;
  }
  const { register, size } = target;
  const above = form.encoding === "legacy" ? beneath(machine.contentOf(register), 0, size) : ZERO;
  machine.state.registers[register] = machine.hasWideVectors
    ? new ByteSlice(0, size, content, 0, above)
    : content;
}

/** Writes a value to a general register or memory; a narrow one fills a register with zeros. */
export function setGeneral(machine: X86Machine, target: Operand, value: Value): void {
  const isWidened = target.kind === "register" && target.register < XMM0 && value.type !== I64;
  if (isWidened) machine.state.registers[target.register] = new Piece(0, value, ZERO);
  else machine.write(target, value);
}
