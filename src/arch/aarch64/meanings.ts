// Which AArch64 instructions share a meaning, and the few hints that their IR needs.
import { RegisterSet } from "../../abi/register-set.ts";
import type { InstructionSet } from "../../machine/architecture.ts";
import { Meaning } from "../../machine/meaning/meaning.ts";
import type { Hints } from "../../machine/meaning/outcome.ts";
import { registerAt, standIn } from "../../machine/meaning/sample.ts";
import { NO_REGISTER } from "../../machine/register-file.ts";
import { Instruction, type Operand, Operation } from "./decoding/instruction.ts";
import { SEMANTICS } from "./lifting.ts";
import { REGISTER_FILE, SP, V0 } from "./registers.ts";

/** The instructions whose meaning does not depend on the value of their immediate, unless that is 0 or -1. */
const ARITHMETIC = new Set(["mov", "movk", "add", "adds", "sub", "subs", "cmp", "cmn", ".inst", "udf"]);
/** These are often there for their flags, or for their effect on memory. */
const HAS_BY_PRODUCTS = /^(subs|adds|ands|negs|cas|swp|ld(add|clr|set|eor))/;

const meanings = new Map<string, Meaning>();

export const AARCH64_SET: InstructionSet = {
  registerFile: REGISTER_FILE,
  semantics: SEMANTICS,
  meaningOf(instruction: Instruction) {
    instruction.operation.meaning ??= meaningOfShape(instruction);
    return instruction.operation.meaning;
  },
};

function meaningOfShape(instruction: Instruction): Meaning {
  if (instruction.parts !== undefined) return new Meaning(AARCH64_SET, instruction, {});
  const { mnemonic, flow, operands, operation } = instruction;
  const shape = shapeOf(operation);
  let meaning = meanings.get(shape);
  if (meaning === undefined) {
    const open = operands.map((operand, position) =>
      isOpen(mnemonic, operand) ? operand.with({ value: standIn(position), wideValue: undefined }) : operand,
    );
    const sample = new Instruction(instruction.address, new Operation(mnemonic, flow, open));
    meaning = new Meaning(AARCH64_SET, sample, hintsOf(operation));
    meanings.set(shape, meaning);
  }
  return meaning;
}

function isOpen(mnemonic: string, { kind, value, modifier }: Operand): boolean {
  if (kind === "immediate") return value !== 0 && value !== -1 && ARITHMETIC.has(mnemonic);
  return kind === "branch" || (kind === "memory" && modifier === "");
}

/** All that handlers look at. */
function shapeOf({ mnemonic, flow, operands, leavesNothing, isOnlyBase }: Operation): string {
  let shape = (leavesNothing ? "-" : isOnlyBase ? "+" : "") + mnemonic;
  if (flow === "jump" || flow === "call") return shape;
  for (let position = 0; position < operands.length; position++) {
    const operand = operands[position];
    const { kind, size, laneSize, lane, modifier, amount } = operand;
    shape += ` ${kind[0]}${size}${roleOf(operands, 2 * position)}`;
    if (kind === "memory") shape += roleOf(operands, 2 * position + 1) + operand.update;
    else if (kind === "immediate" && !isOpen(mnemonic, operand))
      shape += `=${operand.name || (operand.wideValue ?? operand.value)}`;
    if (laneSize > 0) shape += `.${laneSize}.${lane}`;
    if (modifier !== "") shape += modifier + amount;
  }
  return shape;
}

/** Which kind of register is at a place, or else where it is first named. */
function roleOf(operands: readonly Operand[], place: number): string {
  const register = registerAt(operands, place);
  if (register === NO_REGISTER || register === SP) return register === SP ? "s" : "z";
  for (let earlier = 0; earlier < place; earlier++)
    if (registerAt(operands, earlier) === register) return `@${earlier}`;
  return register < V0 ? "x" : "v";
}

function hintsOf({ mnemonic, memory, leavesNothing, isOnlyBase }: Operation): Hints {
  const moved =
    memory === undefined || memory.update === "" ? RegisterSet.NONE : RegisterSet.of(memory.register);
  // gcc knows that the register that held the canary ends up as zero, and may pass that on.
  const isScrub = leavesNothing && mnemonic === "mov";
  return {
    byProducts: isScrub || HAS_BY_PRODUCTS.test(mnemonic) ? RegisterSet.ALL : moved,
    leavesNothing: (leavesNothing && !isScrub) || mnemonic === "adrp",
    isOnlyBase,
  };
}
