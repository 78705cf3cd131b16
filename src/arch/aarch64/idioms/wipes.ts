// `-fzero-call-used-regs` clears registers just before each return.
import { RegisterSet } from "../../../abi/register-set.ts";
import type { Wipe } from "../../../machine/architecture.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Instruction } from "../decoding/instruction.ts";
import { V0, X0 } from "../registers.ts";

/** No function returns a value in these. */
const NO_RESULTS = RegisterSet.range(2, 19).union(RegisterSet.range(V0 + 4, V0 + 32));
const NO_WIPE: Wipe = { registers: RegisterSet.NONE, doubtful: RegisterSet.NONE };

function clears({ mnemonic, operands: [target, source] }: Instruction): boolean {
  if (mnemonic !== "mov" && mnemonic !== "movi") return false;
  return target.size >= 8 && source.register === NO_REGISTER && source.value === 0;
}

export function wipeAtEnd(instructions: readonly Instruction[]): Wipe {
  const end = instructions.findLastIndex(({ mnemonic }) => !mnemonic.startsWith("aut")) + 1;
  const start = instructions.findLastIndex((each, index) => index < end && !clears(each)) + 1;
  const cleared = instructions.slice(start, end).map(({ operands }) => operands[0].register);
  const registers = RegisterSet.of(...cleared.filter((register) => register !== NO_REGISTER));
  if (!registers.intersects(NO_RESULTS)) return NO_WIPE;
  return {
    registers,
    doubtful: cleared[0] === X0 || cleared[0] === V0 ? RegisterSet.of(cleared[0]) : RegisterSet.NONE,
  };
}
