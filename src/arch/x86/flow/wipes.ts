// Hardened code (`-fzero-call-used-regs`) clears scratch registers just before it returns, so that no value leaks.
import { RegisterSet } from "../../../abi/register-set.ts";
import type { Wipe } from "../../../machine/architecture.ts";
import type { Instruction } from "./instruction.ts";
import { NO_REGISTER, R8, RSP, VECTORS, XMM0 } from "./registers.ts";

const LOW_GENERAL = RegisterSet.range(0, R8);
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
  let registers = RegisterSet.NONE;
  let isPastFloatStack = false;
  let index = instructions.length - 1;
  for (; index >= 0; index--) {
    const { form, operands } = instructions[index];
    const [target, source] = [operands.at(0), operands.at(-1)];
    if (form.mnemonic === "vzeroall") registers = registers.union(VECTORS);
    else if (FLOAT_STACK_WIPES.has(form.mnemonic) && target?.kind !== "memory") isPastFloatStack = true;
    else if (form.mnemonic !== "vzeroupper") {
      if (target?.kind !== "register" || source?.kind !== "register" || isPastFloatStack) break;
      const isCleared = form.mnemonic.includes("xor") && source === operands.at(-2);
      const isLate = target.register >= XMM0 && registers.intersects(LOW_GENERAL);
      if (!isCleared || isLate || registers.has(target.register)) break;
      registers = registers.with(target.register);
    }
  }
  const followsEpilogue = index >= 0 && freesStack(instructions[index]);
  const first = instructions.at(index + 1)?.operands.at(0)?.register ?? NO_REGISTER;
  return {
    registers,
    doubtful: followsEpilogue || first === NO_REGISTER ? RegisterSet.NONE : RegisterSet.of(first),
  };
}

function freesStack({ form: { mnemonic }, operands }: Instruction): boolean {
  if (mnemonic === "add") return operands[0].kind === "register" && operands[0].register === RSP;
  return mnemonic === "pop" || mnemonic === "leave";
}
