// Exchanges, fences and instructions with a `lock` prefix.
import { Op } from "../../../ir/opcodes.ts";
import { I32, I64, integerType, VOID } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { ComputedFlags, Difference } from "../../../machine/lifting/status-flags.ts";
import { Piece, ZERO } from "../../../machine/registers/content.ts";
import { type Instruction, LOCK } from "../flow/instruction.ts";
import { RAX, RBX, RCX, RDX, RSP } from "../flow/registers.ts";
import type { Handler, Handlers, X86Machine } from "../machine.ts";
import { OPERATIONS, type Operation } from "./arithmetic.ts";
import { bitMask, locateBit, setCarryToBit } from "./bits.ts";
import { liftIntrinsic } from "./intrinsic.ts";
import { contentOf, setContent } from "./moves.ts";

const fence: Handler = ({ builder }) => {
  builder.emit(Op.Fence, VOID, []);
};

/** Writes the source to the destination if that equals the accumulator, which receives the old value. */
function compareExchange(machine: X86Machine, instruction: Instruction): void {
  const [target, source] = instruction.operands;
  if (target.kind === "register") {
    liftIntrinsic(machine, instruction);
    return;
  }
  const { builder } = machine;
  const desired = machine.read(source);
  const expected = machine.get(RAX, desired.type);
  const isAtomic = instruction.prefixes & LOCK;
  const old = isAtomic
    ? builder.compareExchange(machine.address(target), expected, desired)
    : machine.read(target);
  const isEqual = builder.binary(Op.Eq, old, expected);
  if (!isAtomic) machine.write(target, builder.select(isEqual, desired, old));
  machine.flags = new Difference(expected, old, undefined);
  receive(machine, RAX, old, isEqual);
}

/** After a successful exchange the register is not written, so four bytes do not clear the rest. */
function receive(machine: X86Machine, register: number, old: Value, isEqual: Value): void {
  const upper = old.type === I32 ? machine.reader.read(machine.contentOf(register), 4, I32) : undefined;
  if (upper === undefined || upper.op === Op.Undef || upper.is(0)) machine.set(register, old);
  else {
    const kept = machine.builder.select(isEqual, upper, machine.fn.constant(I32, 0));
    machine.state.registers[register] = new Piece(0, old, new Piece(4, kept, ZERO));
  }
}

const comparePair =
  (size: number): Handler =>
  (machine, { operands: [target] }) => {
    const { builder } = machine;
    const half = integerType(size);
    const pair = (high: number, low: number) =>
      builder.binary(Op.Concat, machine.get(high, half), machine.get(low, half));
    const expected = pair(RDX, RAX);
    const old = builder.compareExchange(machine.address(target), expected, pair(RCX, RBX));
    const isEqual = builder.binary(Op.Eq, old, expected);
    machine.flags = ComputedFlags.over(builder, machine.flags, (flag) =>
      flag === "e" ? isEqual : undefined,
    );
    receive(machine, RAX, builder.extract(old, 0, half), isEqual);
    receive(machine, RDX, builder.extract(old, size, half), isEqual);
  };

function exchange(machine: X86Machine, { operands: [target, source] }: Instruction): void {
  if (target.kind === "memory") {
    machine.write(
      source,
      machine.builder.atomic(Op.AtomicExchange, machine.address(target), machine.read(source)),
    );
  } else if (target.size === I64.size) {
    const old = contentOf(machine, target);
    setContent(machine, target, contentOf(machine, source));
    setContent(machine, source, old);
  } else {
    const old = machine.read(target);
    machine.write(target, machine.read(source));
    machine.write(source, old);
  }
}

export const ATOMICS: Handlers = {
  mfence: fence,
  lfence: fence,
  sfence: fence,
  xchg: exchange,
  cmpxchg: compareExchange,
  cmpxchg8b: comparePair(4),
  cmpxchg16b: comparePair(8),
  xadd(machine, { operands: [target, source] }) {
    const old = machine.read(target);
    const sum = OPERATIONS.add(machine, old, machine.read(source));
    machine.write(source, old);
    machine.write(target, sum);
  },
};

/** Updates memory in one step, and sets the flags from the old value as the plain instruction would. */
function update(
  machine: X86Machine,
  instruction: Instruction,
  op: Op,
  operation: Operation,
  negates = false,
): Value {
  const { builder, fn } = machine;
  const [target, source] = instruction.operands;
  const type = integerType(target.size);
  const operand = instruction.operands.length > 1 ? machine.read(source, type) : fn.constant(type, 1);
  const old = builder.atomic(op, machine.address(target), negates ? builder.unary(Op.Neg, operand) : operand);
  operation(machine, old, operand);
  return old;
}

const updating =
  (op: Op, operation: Operation, negates = false): Handler =>
  (machine, instruction) => {
    const [target, source] = instruction.operands;
    // A locked change of nothing at the top of the stack is the cheapest full fence.
    if (target.register === RSP && source?.kind === "immediate" && source.value === 0 && op !== Op.AtomicAnd)
      fence(machine, instruction);
    else update(machine, instruction, op, operation, negates);
  };

const updatingBit =
  (atomic: Op, op: Op): Handler =>
  (machine, instruction) => {
    const { builder } = machine;
    const { position, address } = locateBit(machine, instruction);
    setCarryToBit(
      machine,
      builder.atomic(atomic, address as Value, bitMask(builder, op, position)),
      position,
    );
  };

const LOCKED: Handlers = {
  ...ATOMICS,
  add: updating(Op.AtomicAdd, OPERATIONS.add),
  sub: updating(Op.AtomicAdd, OPERATIONS.sub, true),
  inc: updating(Op.AtomicAdd, OPERATIONS.inc),
  dec: updating(Op.AtomicAdd, OPERATIONS.dec, true),
  and: updating(Op.AtomicAnd, OPERATIONS.and),
  or: updating(Op.AtomicOr, OPERATIONS.or),
  xor: updating(Op.AtomicXor, OPERATIONS.xor),
  bts: updatingBit(Op.AtomicOr, Op.Or),
  btr: updatingBit(Op.AtomicAnd, Op.And),
  btc: updatingBit(Op.AtomicXor, Op.Xor),
  xadd(machine, instruction) {
    machine.write(instruction.operands[1], update(machine, instruction, Op.AtomicAdd, OPERATIONS.add));
  },
};

export function liftLocked(machine: X86Machine, instruction: Instruction): void {
  (LOCKED[instruction.form.mnemonic] ?? liftIntrinsic)(machine, instruction);
}
