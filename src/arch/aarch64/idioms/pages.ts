// Code reaches an address through its page, and then its place in that. The second instruction is read as one that
// spells the address out:
//
//   adrp x0, 0x4000; add x0, x0, #0x10            adr x0, 0x4010
//   adrp x1, 0x4000; ldr x1, [x1, #8]; blr x1     ldr x1, [0x4008]; blr [0x4008]
import type { AddressFlow, AddressIdioms } from "../../../machine/address-flow.ts";
import { isCall } from "../../../machine/architecture.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Address } from "../../../support/address.ts";
import { type Instruction, numberOperand } from "../decoding/instruction.ts";
import { PAGE_SIZE, SP } from "../registers.ts";

/** The register from which an instruction could take a page; otherwise `NO_REGISTER`. */
export function pageRegisterOf({ mnemonic, operands, memory, parts }: Instruction): number {
  if (memory !== undefined) {
    const isPlain = memory.update === "" && memory.modifier === "" && operands.length === 2;
    return isPlain && memory.register !== SP ? memory.register : NO_REGISTER;
  }
  const isSum = mnemonic === "add" && operands[2].kind === "immediate" && operands[0].size === 8 && !parts;
  return isSum && operands[2].value < PAGE_SIZE && operands[1].register !== SP
    ? operands[1].register
    : NO_REGISTER;
}

/** The instruction that does the same, given what its `pageRegisterOf` holds. */
export function atPage(instruction: Instruction, page: Address): Instruction {
  const { mnemonic, operands, memory } = instruction;
  if (memory === undefined) return taking(instruction, page + operands[2].value);
  return instruction.as(mnemonic, [operands[0], numberOperand("memory", page + memory.value, memory.size)]);
}

function taking(instruction: Instruction, address: Address): Instruction {
  return instruction.as("adr", [instruction.operands[0], numberOperand("memory", address)]);
}

/** The call or jump that goes straight to an address, or through the slot at one. */
export function transferTo(transfer: Instruction, address: Address, isSlot: boolean): Instruction {
  const links = isCall(transfer);
  if (isSlot) return transfer.as(links ? "blr" : "br", [numberOperand("memory", address, 8)]);
  return transfer.as(links ? "bl" : "b", [numberOperand("branch", address)], links ? "call" : "jump");
}

export function goesThroughRegister({ flow, operands, parts }: Instruction): boolean {
  return (flow === "indirect-call" || flow === "indirect-jump") && operands[0].kind === "register" && !parts;
}

/** For pages that reach their uses across branches, or through the frame. `complete` notes what else an address shows. */
export function pageIdioms(complete: (plain: Instruction) => Instruction): AddressIdioms {
  return {
    plainFormOf(instruction: Instruction, flow: AddressFlow) {
      if (goesThroughRegister(instruction)) {
        const destination = flow.destinationIn(instruction.operands[0].register);
        return destination && transferTo(instruction, destination.address, destination.isSlot);
      }
      const known = flow.get(pageRegisterOf(instruction));
      return known?.kind === "page" ? complete(atPage(instruction, known.value)) : undefined;
    },
    retake: taking,
  };
}
