// Moves between general registers, memory and the stack.
import { isAddressLeaf, Op } from "../../../ir/opcodes.ts";
import { I8, I16, I32, I64, type IRType, integerType } from "../../../ir/types.ts";
import { PAGE } from "../../../machine/lifting/allocas.ts";
import { CANARY } from "../../../machine/lifting/stack.ts";
import { Blank, type Content, Piece, ZERO } from "../../../machine/registers/content.ts";
import type { Instruction } from "../flow/instruction.ts";
import type { Operand } from "../flow/operand.ts";
import { FS, NO_REGISTER, RAX, RBP, RDX, RSP } from "../flow/registers.ts";
import { type Handler, type Handlers, isCanary, type X86Machine } from "../machine.ts";
import { liftIntrinsic } from "./intrinsic.ts";

function isWholeRegister({ kind, size, register }: Operand): boolean {
  return kind === "register" && size === 8 && register !== RSP;
}

export function isStackPointer({ kind, register, size }: Operand): boolean {
  return register === RSP && kind === "register" && size === 8;
}

/** All eight bytes of an operand. A register's stay as narrow as they were written. */
export function contentOf(machine: X86Machine, operand: Operand): Content {
  if (isWholeRegister(operand)) return machine.state.registers[operand.register];
  if (operand.kind === "register") return machine.stack.allocas.copyPointer();
  return new Piece(0, machine.read(operand, I64), ZERO);
}

export function setContent(machine: X86Machine, operand: Operand, content: Content): void {
  if (isWholeRegister(operand)) machine.state.registers[operand.register] = content;
  else if (operand.kind === "register" || !(content instanceof Blank) || content === ZERO)
    machine.write(operand, machine.reader.read(content, 0, I64));
  else if (content === CANARY) machine.stack.keepCanaryAt(machine.address(operand));
  else if (machine.address(operand).op !== Op.Frame)
    machine.write(operand, machine.reader.read(content, 0, I64));
}

export function isThreadPointer({ segment, register, index, value }: Operand): boolean {
  return segment === FS && value === 0 && register === NO_REGISTER && index === NO_REGISTER;
}

/** On Linux the canary lies at a fixed distance from the thread pointer. On Darwin it is an imported variable. */
function readsCanary(machine: X86Machine, source: Operand): boolean {
  if (source.segment === FS) return isCanary(source);
  const { kind, register, index, value } = source;
  const isBarePointer = kind === "memory" && register !== NO_REGISTER && index === NO_REGISTER && value === 0;
  return isBarePointer && machine.addresses.isCanary(machine.address(source));
}

function move(machine: X86Machine, instruction: Instruction): void {
  const [target, source] = instruction.operands;
  if (target.size !== 8) {
    const isAddress = source.kind === "immediate" && machine.addresses.isAbsolute(source.value);
    const type =
      isAddress && target.kind === "register" && target.size === 4 ? I64 : integerType(target.size);
    machine.write(target, machine.read(source, type));
  } else if (readsCanary(machine, source)) setContent(machine, target, CANARY);
  else if (source.segment === FS && isThreadPointer(source))
    machine.write(target, machine.addresses.threadPointer());
  else if (!isProbe(machine, instruction)) setContent(machine, target, contentOf(machine, source));
  if (target.register === RBP && isStackPointer(source) && machine.state.stackOffset === -8)
    machine.stack.frame.hasFramePointer = true;
}

/** Whether it is the store with which clang touches a page, between adding it to the stack and the next. */
function isProbe({ neighbours }: X86Machine, instruction: Instruction): boolean {
  const [target, source] = instruction.operands;
  if (target.register !== RSP || target.value !== 0 || source.kind !== "immediate") return false;
  const index = neighbours.indexOf(instruction);
  const [before, after] = [neighbours[index - 1]?.operands, neighbours[index + 1]?.operands];
  if (!(before?.length === 2 && after?.length === 2)) return false;
  return before[1].value === PAGE && [before[0], after[0]].every(isStackPointer);
}

function zeroExtend(machine: X86Machine, { operands: [target, source] }: Instruction): void {
  const value = machine.read(source);
  if (target.size >= 4 && target.register !== RSP)
    machine.state.registers[target.register] = new Piece(0, value, ZERO);
  else machine.write(target, machine.builder.resize(value, integerType(target.size)));
}

function signExtend(machine: X86Machine, { operands: [target, source] }: Instruction): void {
  machine.write(target, machine.builder.resize(machine.read(source), integerType(target.size), Op.SExt));
}

function loadAddress(machine: X86Machine, { operands: [target, source] }: Instruction): void {
  const { builder } = machine;
  const type = source.isNarrowAddress || target.size < 8 ? I32 : I64;
  const value = machine.offset(source, machine.addresses.isAbsolute(source.value) ? I64 : type);
  machine.write(target, isAddressLeaf(value.op) ? value : builder.resize(value, integerType(target.size)));
}

const widenAccumulator =
  (from: IRType, to: IRType): Handler =>
  (machine) =>
    machine.set(RAX, machine.builder.convert(Op.SExt, machine.get(RAX, from), to));

const spreadSign =
  (type: IRType): Handler =>
  (machine) => {
    const { registers } = machine.state;
    machine.set(RDX, machine.builder.binaryWith(Op.AShr, machine.get(RAX, type), type.bits - 1));
    machine.signExtension = { low: registers[RAX], high: registers[RDX], size: type.size };
  };

export function conditionalMove(
  machine: X86Machine,
  { form, operands: [target, source] }: Instruction,
): void {
  const value = machine.read(source);
  machine.write(target, machine.builder.select(machine.test(form.condition), value, machine.read(target)));
}

export function conditionalSet(machine: X86Machine, { form, operands: [target] }: Instruction): void {
  machine.write(target, machine.builder.convert(Op.ZExt, machine.test(form.condition), I8));
}

const nothing: Handler = () => {};
// biome-ignore format: a list
const WITHOUT_EFFECT = [
  "nop", "reservednop", "endbr64", "endbr32", "pause", "wait", "fnop", "vzeroupper", "emms", "cld",
  "prefetchnta", "prefetcht0", "prefetcht1", "prefetcht2", "prefetchw", "prefetch",
];

export const MOVES: Handlers = {
  ...Object.fromEntries(WITHOUT_EFFECT.map((mnemonic) => [mnemonic, nothing])),
  mov: move,
  movnti: move,
  movzx: zeroExtend,
  movsx: signExtend,
  movsxd: signExtend,
  lea: loadAddress,
  cbw: widenAccumulator(I8, I16),
  cwde: widenAccumulator(I16, I32),
  cdqe: widenAccumulator(I32, I64),
  cwd: spreadSign(I16),
  cdq: spreadSign(I32),
  cqo: spreadSign(I64),
  movbe(machine, { operands: [target, source] }) {
    machine.write(target, machine.builder.unary(Op.ByteSwap, machine.read(source)));
  },
  push(machine, instruction) {
    const [source] = instruction.operands;
    if (source.size === 8) machine.stack.push(contentOf(machine, source));
    else liftIntrinsic(machine, instruction);
  },
  pop(machine, instruction) {
    const [target] = instruction.operands;
    if (target.size === 8) setContent(machine, target, machine.stack.pop(target.register));
    else liftIntrinsic(machine, instruction);
  },
  pushfq(machine) {
    machine.stack.push(new Piece(0, machine.builder.intrinsic("read_flags", [], [I64]), ZERO));
  },
  popfq(machine) {
    machine.builder.intrinsic(
      "write_flags",
      [machine.reader.read(machine.stack.pop(NO_REGISTER), 0, I64)],
      [],
    );
  },
  leave(machine) {
    machine.stack.assign(machine.get(RBP, I64));
    machine.state.registers[RBP] = machine.stack.pop(RBP);
  },
};
