// An instruction that is not modelled becomes an intrinsic. Its name is the mnemonic, with the arrangement of a vector or
// the name of a system register. Its inputs are the operands that it reads, in order, and its result the one that it
// writes. Memory is passed by its address. In cautious lifting, the name holds the assembly that runs it.
import { nameOfAssembly, SLOT_SIZE } from "../../../ir/assembly.ts";
import { I32, type IRType, integerType } from "../../../ir/types.ts";
import type { Value } from "../../../ir/value.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import { type Instruction, type Operand, registerOperand } from "../decoding/instruction.ts";
import { registerText, textOf } from "../decoding/text.ts";
import type { AArch64Machine } from "../machine.ts";
import { V0 } from "../registers.ts";
import { FLOAT_TYPES } from "./memory.ts";

const WRITES_NOTHING = /^(msr|sys|dc|ic|fc?cmpe?|stz?2?g)$/;
/** These also read their result's register. So does any that fills only its upper half. */
const ACCUMULATES = /ml[as]|sra$|dot$|^(ldg|suqadd|usqadd|tbx|aes[ed]|sha(?!1h))|[nh]2$/;
const HAS_FLOATS = /^f/;
/** Operand n of the assembly gets the register that is n past these. */
const FIRST_GENERAL = 9;
const FIRST_VECTOR = V0 + 16;
const EXTENSIONS = ".arch armv8.5-a+crc+crypto+sha3+fp16+dotprod+memtag";

function typeOf(mnemonic: string, { register, size, laneSize }: Operand): IRType {
  const isFloat = register >= V0 && laneSize === 0 && HAS_FLOATS.test(mnemonic);
  return (isFloat ? FLOAT_TYPES[size] : undefined) ?? integerType(size);
}

function nameOf({ mnemonic, operands }: Instruction): string {
  const vector = operands.find(({ laneSize }) => laneSize > 0);
  const names = operands.map(({ name }) => name.replace(/\W+/g, "_").replace(/^_/, ""));
  return [mnemonic, vector && registerText(vector).split(".")[1], ...names].filter(Boolean).join("_");
}

export function liftIntrinsic(machine: AArch64Machine, instruction: Instruction): void {
  const { mnemonic, operands, memory } = instruction;
  const hasResult = operands[0]?.kind === "register" && !WRITES_NOTHING.test(mnemonic);
  // An atomic update names its source first.
  const result = hasResult ? Number(/^ld[su]m/.test(mnemonic)) : -1;
  const read = operands.flatMap(({ name }, position) =>
    name === "" && (position !== result || ACCUMULATES.test(mnemonic)) ? position : [],
  );
  const inputOf = (operand: Operand): Value[] => {
    if (operand.kind === "memory") return [machine.address(operand)];
    if (operand.kind === "immediate") return [machine.read(operand, I32)];
    const lane = operand.lane < 0 ? [] : [machine.fn.constant(I32, operand.lane)];
    return [machine.read(operand, typeOf(mnemonic, operand)), ...lane];
  };
  const inputs = read.map((position) => inputOf(operands[position]));
  const value = machine.builder.intrinsic(
    machine.caution ? assemblyOf(instruction, read, result) : nameOf(instruction),
    inputs.flatMap((values) => (machine.caution ? values[0] : values)),
    hasResult ? [typeOf(mnemonic, operands[result])] : [],
  );
  if (memory?.update) machine.access(memory, () => {});
  if (hasResult) machine.write(operands[result], value);
}

/** Loads the inputs from their slots, runs the instruction on registers of its own choice, and stores the result. */
function assemblyOf(instruction: Instruction, read: readonly number[], result: number): string {
  const operands = instruction.operands.map((operand, position) => {
    const first = operand.register >= V0 ? FIRST_VECTOR : FIRST_GENERAL;
    // A lane of halves can be named only in the first sixteen vectors.
    const register = operand.lane >= 0 ? V0 + position : first + position;
    return operand.register === NO_REGISTER
      ? operand
      : operand.with(operand.kind === "memory" ? { register, value: 0, update: "" } : { register });
  });
  const transfer = (verb: string, { kind, register, size }: Operand, slot: number) =>
    kind === "immediate"
      ? []
      : `${verb} ${registerText(registerOperand(register, kind === "memory" ? 8 : size))}, [%0, #${slot * SLOT_SIZE}]`;
  const text = [
    EXTENSIONS,
    read.flatMap((position, slot) => transfer("ldr", operands[position], slot)),
    textOf({ mnemonic: instruction.mnemonic, operands }),
    result < 0 ? [] : transfer("str", operands[result], read.length),
  ].flat();
  const clobbers = operands.flatMap(({ register }) =>
    register === NO_REGISTER ? [] : register < V0 ? `x${register}` : `v${register - V0}`,
  );
  return nameOfAssembly({ mnemonic: nameOf(instruction), text: text.join("\n"), pointer: "r", clobbers });
}
