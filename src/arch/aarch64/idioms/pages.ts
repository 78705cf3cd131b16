// Code reaches an address through its page, and then its place in that. The second instruction is read as one that
// spells the address out:
//
//   adrp x0, 0x4000; add x0, x0, #0x10            adr x0, 0x4010
//   adrp x1, 0x4000; ldr x1, [x1, #8]; blr x1     ldr x1, [0x4008]; blr [0x4008]
//
// gcc also reaches all the variables of a file from one address, an anchor. Such an access keeps its base register, so
// that the anchor is seen to be used, and only notes its `referent`.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { AddressFlow, AddressIdioms } from "../../../machine/address-flow.ts";
import { isCall } from "../../../machine/architecture.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Address } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, Instruction, numberOperand } from "../decoding/instruction.ts";
import { PAGE_SIZE, SP } from "../registers.ts";
import { REACH, readersOf, writerOf } from "./neighbours.ts";
import type { WindowsIdioms } from "./windows.ts";

/** The bits that make a word `adrp`, and those of its register. */
const ADRP = { mask: 0x9f00_001f | 0, bits: 0x9000_0000 | 0 };
/** Registers from this one up keep their values across calls. */
const FIRST_SAVED = 19;

/** The register from which an instruction could take a page; otherwise `NO_REGISTER`. */
function pageRegisterOf({ mnemonic, operands, memory }: Instruction): number {
  if (memory !== undefined) {
    const isPlain = memory.update === "" && memory.modifier === "" && operands.length === 2;
    return isPlain && memory.register !== SP ? memory.register : NO_REGISTER;
  }
  const isSum = mnemonic === "add" && operands[2].kind === "immediate" && operands[0].size === 8;
  return isSum && operands[2].value < PAGE_SIZE && operands[1].register !== SP
    ? operands[1].register
    : NO_REGISTER;
}

/** The same, for any fixed address. */
function anchorRegisterOf(instruction: Instruction): number {
  const { memory } = instruction;
  return memory?.update === "" && memory.modifier === "" ? memory.register : pageRegisterOf(instruction);
}

/** The instruction that does the same, given what its `pageRegisterOf` holds. */
function atPage(instruction: Instruction, page: Address): Instruction {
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

export function goesThroughRegister({ flow, operands }: Instruction): boolean {
  return (flow === "indirect-call" || flow === "indirect-jump") && operands[0].kind === "register";
}

export class Pages implements AddressIdioms {
  readonly retake = taking;

  constructor(
    private readonly plain: Decoder,
    private readonly image: Image,
    private readonly links: CodeLinks,
    private readonly windows: WindowsIdioms | undefined,
  ) {}

  /** For an instruction that gives or uses a page, what its neighbours show of it. */
  read(instruction: Instruction): Instruction | undefined {
    const { mnemonic, memory } = instruction;
    if (!memory?.isFixed) {
      const page = this.pageFor(instruction);
      return page === undefined ? undefined : this.complete(atPage(instruction, page));
    }
    // To avoid a fault of the Cortex-A53, linkers may turn an `adrp` into an `adr`.
    if (mnemonic === "adr") {
      instruction.holdsOffset = memory.value % PAGE_SIZE === 0;
      instruction.operation.isOnlyBase = this.isBaseOfCases(instruction);
    } else if (mnemonic === "adrp") instruction.holdsOffset = this.needsFollowing(instruction);
    else return this.complete(instruction);
    return instruction;
  }

  plainFormOf(instruction: Instruction, flow: AddressFlow): Instruction | undefined {
    const plain = this.speltOut(instruction, flow);
    return plain && (this.windows?.read(plain) ?? plain);
  }

  private speltOut(instruction: Instruction, flow: AddressFlow): Instruction | undefined {
    if (instruction.parts !== undefined) return undefined;
    if (goesThroughRegister(instruction)) {
      const destination = flow.destinationIn(instruction.operands[0].register);
      return destination && transferTo(instruction, destination.address, destination.isSlot);
    }
    const known = flow.get(anchorRegisterOf(instruction));
    if (known?.kind === "page" && pageRegisterOf(instruction) !== NO_REGISTER)
      return this.complete(atPage(instruction, known.value));
    if (known?.kind !== "address") return undefined;
    const noted = new Instruction(instruction.address, instruction.operation);
    noted.referent = known.value + (instruction.memory ?? instruction.operands[2]).value;
    return noted;
  }

  /** For an instruction whose address is spelt out, and whose operation is its own. */
  private complete(instruction: Instruction): Instruction {
    const { links } = this;
    const { mnemonic, operands } = instruction;
    const { value: address, size } = operands[1];
    const isPointer = mnemonic === "ldr" && size === 8 && operands[0].register < SP;
    if (isPointer && links.standsForDescriptor(address)) return this.complete(taking(instruction, address));
    if (isPointer && links.threadLocalDescriptors.has(address)) return instruction.as("nop", []);
    const own = isPointer ? this.ownAddressIn(address) : undefined;
    if (own !== undefined) return this.complete(taking(instruction, own));
    instruction.operation.leavesNothing =
      links.isCanary(address) ||
      (isPointer && (links.isCanarySlot(address) || this.windows?.isPlumbingSlot(address) === true));
    if (mnemonic === "adr") {
      const { readers, end } = readersOf(this.plain, instruction);
      instruction.operation.isOnlyBase =
        end === undefined &&
        readers.length > 0 &&
        readers.every((each) => isAnchoredAt(each, operands[0].register));
    }
    return instruction;
  }

  /** What a slot of the GOT holds, if the linker could as well have spelt that out. */
  private ownAddressIn(slot: Address): Address | undefined {
    const { image } = this;
    const pointer = image.constantPointerAt(slot);
    const isOwn =
      pointer !== undefined && pointer.importName === undefined && image.fixupAt(slot)?.symbol === undefined;
    return isOwn && image.sectionAt(slot)?.role !== "data" ? pointer.address : undefined;
  }

  private pageFor(instruction: Instruction): Address | undefined {
    const register = pageRegisterOf(instruction);
    if (register === NO_REGISTER) return undefined;
    const { plain } = this;
    // Most registers hold no page, and the bits alone show that soonest.
    let count = 1;
    const isPageAt = (address: Address) =>
      ((plain.wordAt(address) ?? 0) & ADRP.mask) === (ADRP.bits | register);
    while (count <= REACH && !isPageAt(instruction.address - count * INSTRUCTION_SIZE)) count++;
    const writer = count > REACH ? undefined : writerOf(plain, register, instruction);
    if (writer?.mnemonic !== "adrp") return undefined;
    // Another path may join this one with a pointer, which a sum can use even where it holds only a spent page.
    const page = writer.operands[1].value;
    if (
      instruction.memory === undefined &&
      !this.links.threadLocalDescriptors.has(page + instruction.operands[2].value)
    )
      for (
        let at = plain.decode(writer.next);
        at && at.address < instruction.address;
        at = plain.decode(at.next)
      )
        if (pageRegisterOf(at) === register) return undefined;
    return page;
  }

  /** Whether a page may have uses that `pageFor` does not find, or may lead to an anchor. */
  private needsFollowing(adrp: Instruction): boolean {
    const { readers, end } = readersOf(this.plain, adrp);
    if (end !== undefined && end.flow !== "return") return true;
    return readers.some((reader) => {
      const plain = pageRegisterOf(reader) === adrp.operands[0].register ? this.read(reader) : undefined;
      return plain === undefined || (plain.mnemonic === "adr" && this.mayBeAnchor(plain));
    });
  }

  /** The label from which a jump table's entries count is no target of a computed `goto`. */
  private isBaseOfCases(adr: Instruction): boolean {
    const { readers } = readersOf(this.plain, adr);
    const [sum] = readers;
    return (
      sum?.mnemonic === "add" && sum.operands[2].amount === 2 && this.links.isCode(adr.operands[1].value)
    );
  }

  private mayBeAnchor(adr: Instruction): boolean {
    const [{ register }, { value }] = adr.operands;
    const { readers, end } = readersOf(this.plain, adr);
    if (readers.some((each) => anchorRegisterOf(each) === register)) return true;
    if (end === undefined || end.flow === "return" || (isCall(end) && register < FIRST_SAVED)) return false;
    return !this.image.isReadOnly(value, 1);
  }
}

/** Whether an instruction only adds a constant to a register, for an address. */
export function isAnchoredAt(instruction: Instruction, register: number): boolean {
  const isStored =
    instruction.mnemonic.startsWith("st") &&
    instruction.operands.some((each) => each.kind === "register" && each.register === register);
  return anchorRegisterOf(instruction) === register && !isStored;
}
