import { Op } from "../../ir/opcodes.ts";
import { I32, I64 } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import type { Fork } from "../../machine/lifting/semantics.ts";
import { FloatComparison } from "./flags.ts";
import type { Instruction } from "./flow/instruction.ts";
import { RAX, RCX } from "./flow/registers.ts";
import type { X86Machine } from "./machine.ts";

export function fork(machine: X86Machine): Fork {
  const { instructions, successors } = machine.block;
  return (
    floatEquality(machine) ?? {
      condition: branchCondition(machine, instructions[instructions.length - 1]),
      ifTrue: successors[0],
      ifFalse: successors[1],
    }
  );
}

/** Whether a conditional jump is taken. The `loop` instructions also count down. */
function branchCondition(machine: X86Machine, { form }: Instruction): Value {
  const { builder } = machine;
  const { mnemonic, condition } = form;
  if (mnemonic.startsWith("loop")) {
    const count = builder.binaryWith(Op.Sub, machine.get(RCX, I64), 1);
    machine.set(RCX, count);
    const goesOn = builder.binaryWith(Op.Ne, count, 0);
    return condition === "" ? goesOn : builder.binary(Op.And, goesOn, machine.test(condition));
  }
  if (condition !== "") return machine.test(condition);
  if (mnemonic === "jrcxz" || mnemonic === "jecxz")
    return builder.binaryWith(Op.Eq, machine.get(RCX, mnemonic === "jrcxz" ? I64 : I32), 0);
  const status = builder.intrinsic(mnemonic, [], [I32]);
  machine.set(RAX, status);
  return builder.binaryWith(Op.Ne, status, -1);
}

/** Comparing floats for equality takes two jumps, one for a NaN. If the block ends in the first, gives both. */
function floatEquality({ flags, builder, block }: X86Machine): Fork | undefined {
  if (!(flags instanceof FloatComparison)) return undefined;
  const [unequal, second] = block.successors;
  if (second.instructions.length !== 1 || second.predecessors.length !== 1) return undefined;
  const { flow, form } = second.instructions[0];
  const pair = `${block.instructions.at(-1)?.form.condition} ${flow === "branch" ? form.condition : ""}`;
  const isInverted = pair === "p e" || pair === "ne np";
  if (!isInverted && pair !== "p ne" && pair !== "ne p") return undefined;
  if (second.successors[isInverted ? 1 : 0] !== unequal) return undefined;
  const condition = builder.binary(Op.FEq, flags.left, flags.right);
  return { condition, ifTrue: second.successors[isInverted ? 0 : 1], ifFalse: unequal };
}
