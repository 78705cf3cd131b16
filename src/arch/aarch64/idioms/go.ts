// Go's plumbing, as AArch64 spells it.
import { AARCH64 } from "../../../abi/aarch64.ts";
import type { GoTable } from "../../../binary/go-table.ts";
import { GoPlumbing } from "../../../machine/go-plumbing.ts";
import { Instruction, Operation } from "../decoding/instruction.ts";
import type { Decode } from "./fragments.ts";
import { transferTo } from "./pages.ts";

/** The assembler's own register, in which no value of the program stays. */
const TEMPORARY = 27;

export function goPlumbingOf(table: GoTable, decode: Decode): GoPlumbing<Instruction> {
  return new GoPlumbing(table, {
    framePointer: AARCH64.framePointer,
    decode,
    flagReadBy: ({ mnemonic, memory }) =>
      mnemonic === "ldr" && memory?.isFixed && memory.size === 4 ? memory.value : undefined,
    isNilCheck: ({ mnemonic, operands }) => mnemonic === "ldrsb" && operands[0].register === TEMPORARY,
    isTakenOnZero: ({ mnemonic }) => mnemonic === "cbz" || mnemonic === "b.eq",
    nothing: (original) => original.as("hint", [], "next"),
    jump: (branch) => transferTo(branch, branch.destination, false),
    inlined: ({ address }, parts) => new Instruction(address, new Operation("nop", "next", [], parts)),
  });
}
