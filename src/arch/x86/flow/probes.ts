// Apple's compiler, and Rust's before 1.66, probe a large frame by a call. This decoder reads the plain code:
//
//   mov eax, N; call probe; sub rsp, rax          sub rsp, N
import { WORD } from "../../../abi/x64.ts";
import type { Address } from "../../../support/address.ts";
import type { Instruction } from "./instruction.ts";
import { Operand } from "./operand.ts";
import { RAX, RSP } from "./registers.ts";
import { formOf, nothing, replace } from "./stand-ins.ts";
import { ThunkDecoder } from "./thunks.ts";

/** The bytes of the `mov` and of the `call`. */
const STEP = 5;
/** No smaller frame is probed, and no other callee gets such a number in `eax`. So the probe needs no name. */
const PAGE_SIZE = 4096;

export class ProbeDecoder extends ThunkDecoder {
  override decode(address: Address): Instruction | undefined {
    const instruction = super.decode(address);
    if (
      instruction?.flow === "call" &&
      this.isAllocation(instruction.next) &&
      this.sizeProbedBefore(instruction.next)
    )
      return nothing(instruction);
    if (instruction?.form.mnemonic !== "sub") return instruction;
    const size = this.isAllocation(address) ? this.sizeProbedBefore(address) : undefined;
    if (size === undefined) return instruction;
    const constant = Object.assign(new Operand("immediate", WORD), { value: size });
    return replace(instruction, formOf("subtractConstant"), [instruction.operands[0], constant]);
  }

  private isAllocation(address: Address): boolean {
    const instruction = super.decode(address);
    if (instruction?.form.mnemonic !== "sub") return false;
    const [target, source] = instruction.operands;
    return (
      [target, source].every(({ kind }) => kind === "register") &&
      target.register === RSP &&
      source.register === RAX
    );
  }

  private sizeProbedBefore(address: Address): number | undefined {
    const [move, call] = [super.decode(address - 2 * STEP), super.decode(address - STEP)];
    if (call?.flow !== "call" || move?.form.mnemonic !== "mov" || move.next !== call.address)
      return undefined;
    const [target, source] = move.operands;
    return target.register === RAX && source.kind === "immediate" && source.value >= PAGE_SIZE
      ? source.value
      : undefined;
  }
}
