// What the Linux kernel does differently. This decoder reads each as the plain code:
//
//   ud2, listed as a warning                    nothing: the kernel logs it and goes on
//   gs:[0x28], or gs:[__ref_stack_chk_guard]    the stack canary
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { CodeRegion } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { CANARY_OFFSET, GS, NO_REGISTER } from "./registers.ts";
import { CANARY, formOf, replace } from "./stand-ins.ts";
import { ThunkDecoder } from "./thunks.ts";

export class KernelDecoder extends ThunkDecoder {
  constructor(
    regions: readonly CodeRegion[],
    links: CodeLinks,
    private readonly image: Image,
  ) {
    super(regions, links);
  }

  override decode(address: Address): Instruction | undefined {
    const instruction = super.decode(address);
    if (instruction?.flow === "trap" && this.image.kernelWarnings?.has(address))
      return replace(instruction, formOf("nothing"), []);
    if (instruction?.operands.length !== 2 || !this.isCanary(instruction.operands[1])) return instruction;
    return replace(instruction, instruction.form, [instruction.operands[0], CANARY]);
  }

  private isCanary({ segment, register, index, value }: Operand): boolean {
    if (segment !== GS || register !== NO_REGISTER || index !== NO_REGISTER) return false;
    return (
      value === CANARY_OFFSET || this.image.importAt(value)?.importName.endsWith("_stack_chk_guard") === true
    );
  }
}
