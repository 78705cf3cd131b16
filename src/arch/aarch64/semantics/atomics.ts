// Ordered accesses, exclusive pairs and LSE. Each is lifted with the strongest order, whichever it asks for.
import { Op } from "../../../ir/opcodes.ts";
import { I32, integerType, VOID } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { present } from "../../../support/errors.ts";
import type { Operand } from "../decoding/instruction.ts";
import type { AArch64Machine, Handler } from "../machine.ts";
import { MONITOR } from "../registers.ts";

export const fence: Handler = ({ builder }) => {
  builder.emit(Op.Fence, VOID, []);
};

/** C orders volatile accesses, but the processor needs a fence as well. */
const fenceIfShared: Handler = (machine, instruction) => {
  if (machine.caution?.sharesMemory) fence(machine, instruction);
};

/** The value in one register, or in two of which the first is the lower. */
function joined(machine: AArch64Machine, [low, high]: readonly Operand[], size: number): Value {
  if (high === undefined) return machine.read(low, integerType(size));
  return machine.builder.binary(Op.Concat, machine.read(high), machine.read(low));
}

function split(machine: AArch64Machine, targets: readonly Operand[], value: Value): void {
  const part = integerType(value.type.size / targets.length);
  for (const [index, target] of targets.entries())
    machine.write(target, machine.builder.extract(value, index * part.size, part));
}

const loadOrdered: Handler = (machine, instruction) => {
  const { builder } = machine;
  const { mnemonic, operands, operation } = instruction;
  const memory = present(instruction.memory);
  const value = builder.load(integerType(memory.size), machine.address(memory), true);
  if (operation.isExclusive) machine.set(MONITOR, value);
  const isSigned = /s[bhw]$/.test(mnemonic);
  const whole = isSigned ? builder.convert(Op.SExt, value, integerType(operands[0].size)) : value;
  split(machine, operands.slice(0, -1), whole);
  fenceIfShared(machine, instruction);
};

const storeOrdered: Handler = (machine, instruction) => {
  const [source, memory] = instruction.operands;
  fenceIfShared(machine, instruction);
  machine.builder.store(machine.address(memory), machine.read(source, integerType(memory.size)), true);
  fenceIfShared(machine, instruction);
};

/** It succeeds if memory still holds what the exclusive load found. Compilers ask no more of it. */
const storeExclusive: Handler = (machine, instruction) => {
  const { builder } = machine;
  const [status, ...sources] = instruction.operands.slice(0, -1);
  const memory = present(instruction.memory);
  const desired = joined(machine, sources, memory.size);
  const expected = machine.get(MONITOR, desired.type);
  const old = builder.compareExchange(machine.address(memory), expected, desired);
  machine.write(status, builder.convert(Op.ZExt, builder.binary(Op.Ne, old, expected), I32));
};

const compareAndSwap: Handler = (machine, instruction) => {
  const memory = present(instruction.memory);
  const registers = instruction.operands.slice(0, -1);
  const [expected, desired] = [
    registers.slice(0, registers.length / 2),
    registers.slice(registers.length / 2),
  ];
  const [before, after] = [expected, desired].map((operands) => joined(machine, operands, memory.size));
  split(machine, expected, machine.builder.compareExchange(machine.address(memory), before, after));
};

const updating =
  (op: Op): Handler =>
  (machine, { operands: [source, target, memory] }) => {
    const { builder } = machine;
    const value = machine.read(source, integerType(memory.size));
    const operand = op === Op.AtomicAnd ? builder.unary(Op.Not, value) : value;
    machine.write(target, builder.atomic(op, machine.address(memory), operand));
  };

/** By the mnemonics that each serves, whatever their order and size. */
export const ATOMICS: readonly (readonly [RegExp, Handler])[] = [
  [/^ld(a?x[rp]|l?ar|apr|apur)/, loadOrdered],
  [/^stl?x[rp]/, storeExclusive],
  [/^stl[lu]?r/, storeOrdered],
  [/^cas/, compareAndSwap],
  [/^swp/, updating(Op.AtomicExchange)],
  [/^ldadd/, updating(Op.AtomicAdd)],
  [/^ldclr/, updating(Op.AtomicAnd)],
  [/^ldset/, updating(Op.AtomicOr)],
  [/^ldeor/, updating(Op.AtomicXor)],
];
