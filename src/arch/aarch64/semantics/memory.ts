// Loads and stores of one register, or of two.
import { Op } from "../../../ir/opcodes.ts";
import { F32, F64, I64, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { LARGE_PAGE } from "../../../machine/lifting/allocas.ts";
import { loadLanes, storeVector } from "../../../machine/lifting/lanes.ts";
import { CANARY } from "../../../machine/lifting/stack.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import { Blank, type Content, Piece, ZERO } from "../../../machine/registers/content.ts";
import { present } from "../../../support/errors.ts";
import type { Instruction, Operand } from "../decoding/instruction.ts";
import type { AArch64Machine, Handler, Handlers } from "../machine.ts";
import { LR, REGISTER_FILE, SP, V0 } from "../registers.ts";

const RETURN_ADDRESS = REGISTER_FILE.unset[LR];
/** Where Android keeps the stack canary, from the thread pointer. */
const CANARY_OFFSET = 0x28;
/** Where gcc touches each page of a large frame. */
const PROBE_OFFSET = 0x400;
/** How many instructions after a load are searched for its use. */
const USE_REACH = 12;

export const FLOAT_TYPES: Readonly<Record<number, IRType | undefined>> = { 4: F32, 8: F64 };

/** `d0` holds a `double` or a short vector, and only the instruction that uses it next tells which. A copy claims nothing. */
function vectorType({ neighbours }: AArch64Machine, load: Instruction, { register, size }: Operand): IRType {
  const float = FLOAT_TYPES[size];
  if (float === undefined) return integerType(size);
  const start = neighbours.indexOf(load) + 1;
  for (const { mnemonic, operands } of neighbours.slice(start, start + USE_REACH)) {
    const use = operands.findLast((operand) => operand.register === register);
    if (use === undefined) continue;
    const isFloat = mnemonic === "fmov" ? operands[0].register >= V0 : /^(f|ld|mov|dup)/.test(mnemonic);
    return isFloat && (use.laneSize === 0 || use.laneSize === size || use.laneSize === 1)
      ? float
      : integerType(size);
  }
  return float;
}

/** A whole register may come back as what it was, where the IR keeps that in no memory. */
function loadWord(machine: AArch64Machine, memory: Operand, address: Value): Content {
  const { frame } = machine.stack;
  const isThreadCanary =
    memory.value === CANARY_OFFSET &&
    machine.contentOf(memory.register) === machine.threadPointer &&
    !machine.addresses.isThreadData(address);
  if (isThreadCanary || machine.addresses.isCanary(address)) return CANARY;
  if (address.op === Op.Frame && address.imm === frame.canarySlot) return CANARY;
  if (address.op === Op.Frame && address.imm === frame.returnAddressSlot) return RETURN_ADDRESS;
  return new Piece(0, machine.load(I64, address), ZERO);
}

const load =
  (isSigned: boolean): Handler =>
  (machine, instruction) => {
    const [memory, targets] = [present(instruction.memory), instruction.operands.slice(0, -1)];
    const size = memory.size / targets.length;
    machine.access(memory, (start) => {
      for (const [index, target] of targets.entries()) {
        const address = machine.plus(start, index * size);
        if (target.register >= V0)
          machine.write(target, loadLanes(machine, vectorType(machine, instruction, target), address));
        else if (size === I64.size) machine.setContent(target, loadWord(machine, memory, address));
        else {
          const value = machine.load(integerType(size), address);
          machine.write(
            target,
            isSigned ? machine.builder.convert(Op.SExt, value, integerType(target.size)) : value,
          );
        }
      }
    });
  };

/** Saving what the caller left in a register leaves no trace. Returns whether that is all that a store does. */
function isSave({ stack }: AArch64Machine, source: Operand, content: Content, address: Value): boolean {
  if (content === CANARY) stack.keepCanaryAt(address);
  if (address.op !== Op.Frame) return false;
  const { frame } = stack;
  if (content === RETURN_ADDRESS && source.register === LR) frame.returnAddressSlot = address.imm;
  else if (address.imm === frame.returnAddressSlot) frame.returnAddressSlot = undefined;
  return (
    content instanceof Blank && content !== ZERO && (content !== RETURN_ADDRESS || source.register === LR)
  );
}

/** Whether it is the store with which gcc touches a page that it has just added to the stack. */
function isProbe({ neighbours }: AArch64Machine, instruction: Instruction): boolean {
  const [source, memory] = instruction.operands;
  if (source.register !== NO_REGISTER || memory.register !== SP || source.size !== I64.size) return false;
  const before = neighbours[neighbours.indexOf(instruction) - 1];
  return (
    memory.value === PROBE_OFFSET &&
    before?.operands[0]?.register === SP &&
    before.operands[2]?.value === LARGE_PAGE
  );
}

const store: Handler = (machine, instruction) => {
  if (isProbe(machine, instruction)) return;
  const [memory, sources] = [present(instruction.memory), instruction.operands.slice(0, -1)];
  const size = memory.size / sources.length;
  machine.access(memory, (start) => {
    for (const [index, source] of sources.entries()) {
      const address = machine.plus(start, index * size);
      const content = source.register === NO_REGISTER ? ZERO : machine.contentOf(source.register);
      if (size >= I64.size && isSave(machine, source, content, address)) continue;
      if (source.register >= V0) storeVector(machine, address, content, 0, size, FLOAT_TYPES[size]);
      else machine.builder.store(address, machine.read(source, integerType(size)));
    }
  });
};

function named(handler: Handler, prefixes: string, suffixes: string): Handlers {
  const names = prefixes.split(" ").flatMap((prefix) => suffixes.split(" ").map((suffix) => prefix + suffix));
  return Object.fromEntries(names.map((name) => [name, handler]));
}

export const MEMORY: Handlers = {
  ...named(load(false), "ld ldu ldt", "r rb rh"),
  ...named(load(false), "ld", "p np raa rab"),
  ...named(load(true), "ld ldu ldt", "rsb rsh rsw"),
  ldpsw: load(true),
  ...named(store, "st stu stt", "r rb rh"),
  ...named(store, "st", "p np"),
};
