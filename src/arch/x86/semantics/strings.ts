// String instructions, by their mnemonic less its size letter. They run upwards: the ABI keeps the direction
// flag clear, and one that follows `std` in its block is an intrinsic.
import { Op } from "../../../ir/opcodes.ts";
import { I64, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { Difference } from "../../../machine/lifting/status-flags.ts";
import { type Instruction, REP, REPNE } from "../flow/instruction.ts";
import { NO_REGISTER, RAX, RCX, RDI, RSI } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";

/** `count` is undefined without a repeat prefix. */
type StringHandler = (
  machine: X86Machine,
  type: IRType,
  count: Value | undefined,
  instruction: Instruction,
) => void;

const string =
  (lift: StringHandler): Handler =>
  (machine, instruction) => {
    const { operands, prefixes, address } = instruction;
    const direction = machine.neighbours.findLast(
      (other) => other.address < address && (other.form.mnemonic === "std" || other.form.mnemonic === "cld"),
    );
    const isUnusual = operands.some(
      ({ segment, isNarrowAddress }) => segment !== NO_REGISTER || isNarrowAddress,
    );
    if (isUnusual || direction?.form.mnemonic === "std") liftIntrinsic(machine, instruction);
    else {
      const count = prefixes & (REP | REPNE) ? machine.get(RCX, I64) : undefined;
      lift(machine, integerType(operands[0].size), count, instruction);
    }
  };

function advance(
  machine: X86Machine,
  registers: readonly number[],
  type: IRType,
  steps: Value | undefined,
): void {
  const { builder, fn } = machine;
  const bytes = builder.binaryWith(Op.Mul, steps ?? fn.constant(I64, 1), type.size);
  for (const register of registers)
    machine.set(register, builder.binary(Op.Add, machine.get(register, I64), bytes));
  if (steps !== undefined) machine.set(RCX, builder.binary(Op.Sub, machine.get(RCX, I64), steps));
}

/** `scas` compares the accumulator with the string at rdi, and `cmps` the string at rsi with it. */
const comparing = (registers: readonly number[]) =>
  string((machine, type, count, { prefixes, address }) => {
    const { builder, fn } = machine;
    const accumulator = registers.length === 1 ? [machine.get(RAX, type)] : [];
    const starts = registers.map((register) => machine.get(register, I64));
    const elementsAt = (index: Value) => {
      const bytes = builder.binaryWith(Op.Mul, index, type.size);
      const loaded = starts.map((start) => builder.load(type, builder.binary(Op.Add, start, bytes)));
      return [...accumulator, ...loaded];
    };
    const zero = fn.constant(I64, 0);
    if (count === undefined) {
      const [left, right] = elementsAt(zero);
      machine.flags = new Difference(left, right, undefined);
      advance(machine, registers, type, undefined);
      return;
    }
    // With a count of zero the flags stay as they were: these two stand in for their zero and carry.
    const unchanged = (["a", "b"] as const).map((condition) =>
      builder.convert(Op.ZExt, machine.test(condition), type),
    );
    const [loop, done] = [fn.addBlock(address), fn.addBlock(address)];
    builder.branch(builder.binaryWith(Op.Eq, count, 0), done, loop);
    const index = builder.atEnd(loop).phi(loop, I64, [zero]);
    const elements = elementsAt(index);
    const next = builder.binaryWith(Op.Add, index, 1);
    const matches = builder.binary(prefixes & REP ? Op.Eq : Op.Ne, elements[0], elements[1]);
    builder.branch(builder.binary(Op.And, matches, builder.binary(Op.Ne, next, count)), loop, done);
    index.operands.push(next);
    const [left, right] = elements.map((element, side) =>
      builder.phi(done, type, [unchanged[side], element]),
    );
    builder.atEnd(done);
    machine.flags = new Difference(left, right, undefined);
    advance(machine, registers, type, builder.phi(done, I64, [zero, next]));
  });

export const STRINGS: Handlers = {
  movs: string((machine, type, count) => {
    const { builder } = machine;
    const [target, source] = [machine.get(RDI, I64), machine.get(RSI, I64)];
    if (count === undefined) builder.store(target, builder.load(type, source));
    else builder.memCopy(target, source, count, type.size);
    advance(machine, [RDI, RSI], type, count);
  }),
  stos: string((machine, type, count) => {
    const [target, element] = [machine.get(RDI, I64), machine.get(RAX, type)];
    if (count === undefined) machine.builder.store(target, element);
    else machine.builder.memFill(target, element, count);
    advance(machine, [RDI], type, count);
  }),
  lods: string((machine, type, count, instruction) => {
    if (count !== undefined) {
      liftIntrinsic(machine, instruction);
      return;
    }
    machine.set(RAX, machine.builder.load(type, machine.get(RSI, I64)));
    advance(machine, [RSI], type, undefined);
  }),
  scas: comparing([RDI]),
  cmps: comparing([RSI, RDI]),
};
