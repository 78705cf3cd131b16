// What an instruction does to registers and to the stack, in the neutral terms of `EffectSink`.
import type { EffectSink } from "../../../machine/architecture.ts";
import { type Behaviour, behaviourOf } from "./behaviours.ts";
import { READ, WRITE } from "./form.ts";
import { type Instruction, REP } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { isTracked, isVector, readAddress, readOperand } from "./operand-effects.ts";
import { FS, NO_REGISTER, R11, RAX, RBP, RCX, RDI, RSP, XMM0 } from "./registers.ts";
import {
  describeFloatStack,
  describeHalves,
  describeInsert,
  describeLanes,
  describeLowShuffle,
  describeShuffle,
} from "./vector-effects.ts";

const CANARY_OFFSET = 0x28;

export function describe(instruction: Instruction, sink: EffectSink): void {
  const { form, operands } = instruction;
  const behaviour = behaviourOf(form);
  if (form.flagsRead !== 0) sink.readFlags();
  if (form.flow !== "next") {
    if (operands.length > 0) readOperand(operands[0], sink);
    if (operands.length > 0 && isTracked(operands[0])) sink.callThrough(operands[0].register);
  } else if (behaviour.cancels && describeCancelling(instruction, sink)) return;
  else if (!describeSpecial(instruction, behaviour, sink)) describePlain(instruction, behaviour, sink);
  if (form.flagsWritten !== 0)
    sink.writeFlags(form.accesses[0] & WRITE && isTracked(operands[0]) ? operands[0].register : NO_REGISTER);
}

function isCanary({ segment, value, register }: Operand): boolean {
  return segment === FS && value === CANARY_OFFSET && register === NO_REGISTER;
}

/** `xor eax, eax` and its like, which read nothing. */
function describeCancelling({ form, operands, mask }: Instruction, sink: EffectSink): boolean {
  const [destination] = operands;
  const last = operands.length - 1;
  if (operands[last] !== operands[last - 1] || !isTracked(destination) || mask !== NO_REGISTER) return false;
  if (isVector(destination)) sink.define(destination.register, 0);
  else if (destination.size < 4) writeRegister(destination, sink);
  else if (form.mnemonic === "sbb") sink.define(destination.register, destination.size);
  else sink.constant(destination.register, 4, 0);
  return true;
}

/** Returns false to leave the instruction to `describePlain`. */
function describeSpecial(instruction: Instruction, behaviour: Behaviour, sink: EffectSink): boolean {
  const { operands } = instruction;
  switch (behaviour.kind) {
    case "plain":
      if (instruction.prefixes & REP && operands[0].register === RDI && operands[1].kind === "memory")
        sink.copyBlock(RDI, RCX, operands[0].size);
      return false;
    case "nothing":
      return true;
    case "move":
      return instruction.mask === NO_REGISTER && describeMove(operands[0], operands[1], sink);
    case "conditional-move":
      return describeConditionalMove(operands[0], operands[1], sink);
    case "set-flag":
      if (operands.length === 0 || !isTracked(operands[0]) || operands[0].isHighByte) return false;
      sink.setFlag(operands[0].register);
      return true;
    case "lea":
      return describeLea(operands[0], operands[1], sink);
    case "add":
      return describeAddition(operands[0], operands[1], 1, sink);
    case "subtract":
      return describeAddition(operands[0], operands[1], -1, sink);
    case "and-or":
      return describeAbsorbing(instruction, sink);
    case "push": {
      const isRegister = operands.length > 0 && isTracked(operands[0]);
      if (operands.length > 0 && !isRegister) readOperand(operands[0], sink);
      sink.push(isRegister ? operands[0].register : NO_REGISTER);
      return true;
    }
    case "pop":
      if (operands.length > 0 && operands[0].kind === "memory") readAddress(operands[0], sink);
      sink.pop(operands.length > 0 && isTracked(operands[0]) ? operands[0].register : NO_REGISTER);
      return true;
    case "leave":
      sink.offset(RSP, RBP, 0);
      sink.pop(RBP);
      return true;
    case "syscall":
      sink.systemCall();
      sink.define(RAX, 8);
      sink.spoil(RCX);
      sink.spoil(R11);
      return true;
    case "scalar-move":
      return describeScalarMove(instruction, behaviour, sink);
    case "lanes":
    case "packed":
    case "interleave":
      return describeLanes(instruction, behaviour, sink);
    case "insert":
      return describeInsert(instruction, sink);
    case "shuffle":
      return describeShuffle(instruction, sink);
    case "low-shuffle":
      return describeLowShuffle(instruction, sink);
    case "halves":
      return instruction.mask === NO_REGISTER && describeHalves(instruction, sink);
    case "x87":
      describeFloatStack(instruction, sink);
      return false;
  }
}

function describeMove(destination: Operand, source: Operand, sink: EffectSink): boolean {
  if (destination.kind === "memory") {
    const isPlain = readAddress(destination, sink);
    const constant = source.kind === "immediate" ? source.value : undefined;
    const stored = isTracked(source) && !source.isHighByte ? source.register : NO_REGISTER;
    if (stored === NO_REGISTER) readOperand(source, sink);
    else if (!isPlain) sink.read(stored, destination.size);
    if (isPlain) sink.store(destination.register, destination.value, destination.size, stored, constant);
    return true;
  }
  // clang sets the number of vector arguments with `mov al, 1`.
  const isCount = destination.register === RAX && !destination.isHighByte && source.kind === "immediate";
  if (!isTracked(destination) || (destination.size < 4 && !isCount)) return false;
  const { register, size } = destination;
  if (source.kind === "immediate") sink.constant(register, size, source.value);
  else if (isCanary(source)) sink.spoil(register);
  else if (source.isRipRelative && size === 8) sink.fetch(register, source.value);
  else if (!isTracked(source)) return false;
  else if (size === 8) sink.offset(register, source.register, 0);
  else {
    sink.read(source.register, isVector(source) ? 1 : 4);
    sink.combine(register, size, source.register, NO_REGISTER);
  }
  return true;
}

function describeConditionalMove(destination: Operand, source: Operand, sink: EffectSink): boolean {
  if (!isTracked(source) || destination.size < 4) return false;
  readOperand(destination, sink);
  readOperand(source, sink);
  sink.combine(destination.register, destination.size, destination.register, source.register);
  return true;
}

function describeLea(destination: Operand, address: Operand, sink: EffectSink): boolean {
  const { register, size } = destination;
  if (address.index === NO_REGISTER && address.register === NO_REGISTER)
    sink.constant(register, size, address.value);
  else if (address.index === NO_REGISTER && size === 8 && !address.isNarrowAddress)
    sink.offset(register, address.register, address.value);
  else {
    readAddress(address, sink, address.isNarrowAddress ? 4 : size);
    writeRegister(destination, sink);
  }
  return true;
}

function describeAddition(destination: Operand, source: Operand, sign: number, sink: EffectSink): boolean {
  if (destination.kind !== "register") return false;
  if (isCanary(source)) sink.spoil(destination.register);
  else if (destination.register === RSP && source.kind === "immediate")
    sink.offset(RSP, RSP, sign * source.value);
  else return false;
  return true;
}

/** `or eax, -1` and `and eax, 0`: short ways to load a constant. */
function describeAbsorbing(
  { form, operands: [destination, source] }: Instruction,
  sink: EffectSink,
): boolean {
  const absorbing = form.mnemonic === "or" ? -1 : 0;
  if (source.kind !== "immediate" || source.value !== absorbing) return false;
  return describeMove(destination, source, sink);
}

/** Moves into the low part of a vector register that keep the rest. */
function describeScalarMove(
  { form, operands }: Instruction,
  behaviour: Behaviour,
  sink: EffectSink,
): boolean {
  const [destination, source] = operands;
  const size = behaviour.sourceSize || 8;
  if (destination.kind === "memory") return describeMove(destination, source, sink);
  if (source.kind === "memory" && !form.mnemonic.startsWith("movl")) return false;
  if (source.kind === "memory") readOperand(source, sink);
  else sink.read(source.register, behaviour.sourceSize || 16);
  sink.merge(destination.register, size);
  return true;
}

function describePlain(instruction: Instruction, behaviour: Behaviour, sink: EffectSink): void {
  const { operands, form, mask } = instruction;
  const { accesses, implicitUses } = form;
  const keptIndex = form.encoding === "legacy" ? 0 : 1;
  const sourceSize = operands[0]?.size > 16 && !behaviour.broadcasts ? 0 : behaviour.sourceSize;
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index];
    const access = index === 0 && mask !== NO_REGISTER ? accesses[0] | READ : accesses[index];
    if (operand.kind === "memory") {
      if (!readAddress(operand, sink)) continue;
      // A repeated store counts as a read only because it may not happen.
      if (form.isString ? access === READ : access & READ)
        sink.load(operand.register, operand.value, operand.size);
      if (access & WRITE) sink.store(operand.register, operand.value, operand.size, NO_REGISTER, undefined);
    } else if (!(access & READ) || !isTracked(operand)) continue;
    else if (operand.register < XMM0) readOperand(operand, sink);
    else {
      const isKept = index === keptIndex && index < operands.length - 1 && isVector(operands[0]);
      const size = (isKept ? behaviour.keptSize : undefined) ?? (sourceSize || operand.size);
      if (size > 0) sink.read(operand.register, size);
      else sink.overwrite(operand.register);
    }
  }
  for (const { operand, access } of implicitUses) if (access & READ) readOperand(operand, sink);
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index];
    if (!(accesses[index] & WRITE) || !isTracked(operand)) continue;
    if (operand.register >= XMM0) {
      const upper = operands[accesses[0] & READ ? 0 : keptIndex];
      if (
        behaviour.keepsUpperLanes &&
        operands.length > keptIndex + 1 &&
        isVector(upper) &&
        (accesses[0] & READ || keptIndex > 0)
      )
        sink.merge(operand.register, behaviour.resultSize, upper.register);
      else sink.define(operand.register, behaviour.resultSize || operand.size);
    } else if (isCanary(operands[operands.length - 1])) sink.spoil(operand.register);
    else if (form.mnemonic === "xchg" || form.mnemonic === "xadd") writeInPassing(operand, sink);
    else writeRegister(operand, sink);
  }
  for (const { operand, access } of implicitUses) {
    if (!(access & WRITE) || !isTracked(operand)) continue;
    if (operands.length === 0 && implicitUses.length === 2) writeRegister(operand, sink);
    else writeInPassing(operand, sink);
  }
}

function writeRegister({ register, size, isHighByte }: Operand, sink: EffectSink): void {
  if (isHighByte) sink.read(register, 1);
  if (size < 4) sink.merge(register, isHighByte ? 2 : size);
  else sink.define(register, size);
}

function writeInPassing(operand: Operand, sink: EffectSink): void {
  if (operand.size < 4) writeRegister(operand, sink);
  else sink.defineInPassing(operand.register, operand.size);
}
