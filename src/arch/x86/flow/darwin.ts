// Apple's compiler finds an imported thread-local variable through a slot. This decoder reads the plain code:
//
//   mov rdi, [slot]; call [rdi]          lea rdi, [slot]; call [rdi]
import type { Address } from "../../../support/address.ts";
import type { Instruction } from "./instruction.ts";
import { ProbeDecoder } from "./probes.ts";
import { formOf, memoryAt, replace } from "./stand-ins.ts";

export class DarwinDecoder extends ProbeDecoder {
  override decode(address: Address): Instruction | undefined {
    const instruction = super.decode(address);
    if (instruction?.form.mnemonic !== "mov") return instruction;
    const [target, source] = instruction.operands;
    if (!source.isRipRelative || !this.links.standsForDescriptor(source.value)) return instruction;
    return replace(instruction, formOf("lea"), [target, memoryAt(source.value, 0)]);
  }
}
