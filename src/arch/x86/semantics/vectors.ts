// How vector instructions read and write their operands. A legacy instruction has two operands and keeps the
// upper bytes of its destination; its VEX form has three, and clears them.
import { Op } from "../../../ir/opcodes.ts";
import { I64, I128, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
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
    return new Piece(0, load(machine, type ?? integerType(operand.size), address), ZERO);
  const parts: Value[] = [];
  for (let offset = 0; offset < operand.size; offset += XMM_SIZE)
    parts.push(load(machine, I128, machine.builder.binaryWith(Op.Add, address, offset)));
  return fromValues(parts);
}

/** Masks and float constants lie in read-only memory, and what they are decides what an instruction means. */
function load(machine: X86Machine, type: IRType, address: Value): Value {
  return machine.addresses.constantAt(address, type) ?? machine.load(type, address);
}

/** The lowest lane of a vector register, a general register or memory. */
export function scalarOf(machine: X86Machine, operand: Operand, type: IRType): Value {
  return operand.kind === "memory"
    ? load(machine, type, machine.address(operand))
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

export function lanesOf(machine: X86Machine, content: Content, type: IRType, count: number): Value[] {
  return Array.from({ length: count }, (_, index) => machine.reader.read(content, index * type.size, type));
}

/** Writes the whole of an instruction's destination, be that a register or memory. */
export function setVector(
  machine: X86Machine,
  { form, operands: [target] }: Instruction,
  content: Content,
): void {
  if (target.kind === "memory") {
    storeVector(machine, target, content, 0);
    return;
  }
  const { register, size } = target;
  const above = form.encoding === "legacy" ? beneath(machine.contentOf(register), 0, size) : ZERO;
  machine.state.registers[register] = machine.hasWideVectors
    ? new ByteSlice(0, size, content, 0, above)
    : content;
}

/** Stores bytes of a vector. Values that were packed only to be stored are stored one by one. */
export function storeVector(
  machine: X86Machine,
  target: Operand,
  content: Content,
  start: number,
  guess?: IRType,
): void {
  const { builder } = machine;
  const address = machine.address(target);
  let offset = 0;
  for (const part of partsToStore(machine, content, start, target.size, guess)) {
    builder.store(builder.binaryWith(Op.Add, address, offset), part);
    offset += part.type.size;
  }
}

/** Another thread sees the bytes of a word change at once, so where memory is shared, a word is stored whole. */
function partsToStore(
  machine: X86Machine,
  content: Content,
  start: number,
  size: number,
  guess?: IRType,
): Value[] {
  const parts = machine.reader.parts(content, start, size, guess);
  const isTorn = parts.length > 1 && size <= I64.size && machine.caution?.sharesMemory;
  return isTorn ? [machine.reader.read(content, start, integerType(size))] : parts;
}

/** Writes a value to a general register or memory; a narrow one fills a register with zeros. */
export function setGeneral(machine: X86Machine, target: Operand, value: Value): void {
  const isWidened = target.kind === "register" && target.register < XMM0 && value.type !== I64;
  if (isWidened) machine.state.registers[target.register] = new Piece(0, value, ZERO);
  else machine.write(target, value);
}

/** Lanes of `size` bytes, each taken from some place of some content. */
export function gather(
  count: number,
  size: number,
  pick: (lane: number) => readonly [Content, number],
): Content {
  let content: Content = ZERO;
  for (let lane = 0; lane < count; lane++) {
    const [source, sourceLane] = pick(lane);
    if (source !== ZERO) content = new ByteSlice(lane * size, size, source, sourceLane * size, content);
  }
  return content;
}
