// Hardened code (`-fzero-call-used-regs`) clears scratch registers just before it returns, so that no value leaks.
import type { Wipe } from "../../../machine/target.ts";
import { behaviourOf } from "./behaviours.ts";
import type { Instruction } from "./instruction.ts";
import { NO_REGISTER, R8, RSP, registerBit, XMM0 } from "./registers.ts";

const VECTORS = -1 << XMM0;
const FLOAT_STACK_WIPES = new Set(["fldz", "fstp"]);

/**
 * The registers that are cleared by the last of `instructions`, which a return follows. gcc clears the x87 first, then
 * the low general registers, then vectors one by one, so a zero that is made out of that order is the code's own:
 *
 *     pxor xmm0, xmm0     ; return 0.0
 *     xor  eax, eax       ; the wipe starts here
 *     pxor xmm1, xmm1
 */
export function wipeAtEnd(instructions: readonly Instruction[]): Wipe {
  let registers = 0;
  let isPastFloatStack = false;
  let index = instructions.length - 1;
  for (; index >= 0; index--) {
    const { form, operands } = instructions[index];
    const [target, source] = [operands.at(0), operands.at(-1)];
    if (form.mnemonic === "vzeroall") registers |= VECTORS;
    else if (FLOAT_STACK_WIPES.has(form.mnemonic) && target?.kind !== "memory") isPastFloatStack = true;
    else if (form.mnemonic !== "vzeroupper") {
      if (target?.kind !== "register" || source?.kind !== "register" || isPastFloatStack) break;
      const isCleared = form.mnemonic.includes("xor") && source === operands.at(-2);
      const isLate = target.register >= XMM0 && (registers & ((1 << R8) - 1)) !== 0;
      if (!isCleared || isLate || registers & registerBit(target.register)) break;
      registers |= registerBit(target.register);
    }
  }
  const followsEpilogue = index >= 0 && freesStack(instructions[index]);
  const first = instructions.at(index + 1)?.operands.at(0)?.register ?? NO_REGISTER;
  return { registers, doubtful: followsEpilogue ? 0 : registerBit(first) };
}

function freesStack({ form, operands }: Instruction): boolean {
  const { kind } = behaviourOf(form);
  return (
    kind === "pop" ||
    kind === "leave" ||
    (kind === "add" && operands[0].kind === "register" && operands[0].register === RSP)
  );
}
