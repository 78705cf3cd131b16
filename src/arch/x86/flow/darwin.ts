// Apple's compiler probes a large frame through the C library, and finds an imported thread-local variable through a
// slot. This decoder reads both as the plain code:
//
//   mov eax, N; call ___chkstk_darwin; sub rsp, rax          sub rsp, N
//   mov rdi, [slot]; call [rdi]                              lea rdi, [slot]; call [rdi]
import { WORD } from "../../../abi/x64.ts";
import type { Address } from "../../../support/address.ts";
import type { Instruction } from "./instruction.ts";
import { Operand } from "./operand.ts";
import { RAX, RSP } from "./registers.ts";
import { formOf, memoryAt, replace } from "./stand-ins.ts";
import { ThunkDecoder } from "./thunks.ts";

const DARWIN_PROBE = "___chkstk_darwin";

/** The bytes of the `mov` and of the `call`. */
const STEP = 5;

export class DarwinDecoder extends ThunkDecoder {
  override decode(address: Address): Instruction | undefined {
    const instruction = super.decode(address);
    if (instruction?.form.mnemonic === "mov") return this.takingDescriptor(instruction) ?? instruction;
    if (instruction?.form.mnemonic !== "sub") return instruction;
    const [target, source] = instruction.operands;
    const isAllocation =
      [target, source].every(({ kind }) => kind === "register") &&
      target.register === RSP &&
      source.register === RAX;
    const size = isAllocation ? this.sizeProbedBefore(address) : undefined;
    if (size === undefined) return instruction;
    const constant = Object.assign(new Operand("immediate", WORD), { value: size });
    return replace(instruction, formOf("subtractConstant"), [target, constant]);
  }

  private takingDescriptor(move: Instruction): Instruction | undefined {
    const [target, source] = move.operands;
    if (!source.isRipRelative || !this.links.standsForDescriptor(source.value)) return undefined;
    return replace(move, formOf("lea"), [target, memoryAt(source.value, 0)]);
  }

  private sizeProbedBefore(address: Address): number | undefined {
    const [move, call] = [super.decode(address - 2 * STEP), super.decode(address - STEP)];
    const stub = call?.flow === "call" ? this.stubAt(call.destination) : undefined;
    if (!stub || this.links.nameThrough(stub.slot) !== DARWIN_PROBE || move?.form.mnemonic !== "mov")
      return undefined;
    const [target, source] = move.operands;
    return move.next === call?.address && target.register === RAX && source.kind === "immediate"
      ? source.value
      : undefined;
  }
}
