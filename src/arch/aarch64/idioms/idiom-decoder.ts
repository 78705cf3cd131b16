// Reads each instruction in the light of its neighbours, so that an idiom of several is one plain instruction. It looks
// back only over instructions that always lead to the one at hand; src/machine/address-flow.ts finds the rest.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { GoPlumbing } from "../../../machine/go-plumbing.ts";
import type { Address } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, type Instruction, numberOperand } from "../decoding/instruction.ts";
import { LR, SP, X18 } from "../registers.ts";
import { goPlumbingOf } from "./go.ts";
import { readersOf, writerOf } from "./neighbours.ts";
import { goesThroughRegister, isAnchoredAt, Pages, transferTo } from "./pages.ts";
import { Transfers } from "./transfers.ts";
import { WindowsIdioms } from "./windows.ts";

/** Instructions are kept in so many places, by the low bits of their address. */
const CACHE_SIZE = 1 << 18;
/** An unscaled displacement reaches less far than this. */
const FAR_SLOT = 256;
/** Compilers move the stack pointer by a large constant through these. */
const STACK_TEMPORARIES = [12, 13, 15, 16, 17];

export class IdiomDecoder {
  readonly pages: Pages;
  readonly transfers: Transfers;
  readonly go: GoPlumbing<Instruction> | undefined;
  private readonly windows: WindowsIdioms | undefined;
  private readonly cache: (Instruction | undefined)[];

  constructor(
    private readonly plain: Decoder,
    private readonly image: Image,
    private readonly links: CodeLinks,
  ) {
    if (image.defaultAbi === "Microsoft_AAPCS64")
      this.windows = new WindowsIdioms(plain, this.decodeLocally, image, links);
    this.pages = new Pages(plain, image, links, this.windows);
    this.transfers = new Transfers(plain, this.decodeLocally, image, links);
    this.go = image.go && goPlumbingOf(image.go, this.decodeLocally);
    const words = Math.max(1, image.bytes.length / INSTRUCTION_SIZE);
    this.cache = new Array(Math.min(CACHE_SIZE, 2 ** Math.ceil(Math.log2(words)))).fill(undefined);
  }

  decode(address: Address): Instruction | undefined {
    const place = (address >> 2) & (this.cache.length - 1);
    const known = this.cache[place];
    if (known?.address === address) return known;
    const original = this.plain.decode(address - (address & 3));
    const instruction = original && this.read(original)[address & 3];
    this.cache[place] = instruction;
    return instruction;
  }

  /** The pieces that take an instruction's addresses. */
  private read(original: Instruction): Instruction[] {
    const local = this.readLocally(original);
    const plumbing = this.go?.read(original.address) ?? this.windows?.read(local);
    return plumbing ? [plumbing] : (this.transfers.read(original) ?? [local]);
  }

  private readonly decodeLocally = (address: Address): Instruction | undefined => {
    const original = this.plain.decode(address);
    return original && this.readLocally(original);
  };

  private readLocally(instruction: Instruction): Instruction {
    if (instruction.flow === "trap" && this.image.kernelWarnings?.has(instruction.address))
      return instruction.as("hint", []);
    const { mnemonic, operands } = instruction;
    if (usesShadowStack(instruction)) return instruction.as("hint", []);
    const plain = this.pages.read(instruction);
    if (plain !== undefined) return plain;
    if (goesThroughRegister(instruction)) return this.readIndirect(instruction);
    if (operands[0]?.register === SP && STACK_TEMPORARIES.includes(operands[2]?.register))
      return this.withConstantStep(instruction);
    if (mnemonic === "add" && operands[1].register === SP && this.reachesIntoFrame(instruction))
      return withHint(instruction, "isOnlyBase");
    if ((mnemonic !== "mov" && mnemonic !== "subs") || !this.scrubsCanary(instruction)) return instruction;
    return withHint(instruction, "leavesNothing");
  }

  private readIndirect(transfer: Instruction): Instruction {
    const before = this.plain.decode(transfer.address - INSTRUCTION_SIZE);
    const descriptor = before?.mnemonic === "add" ? this.readLocally(before).memory?.value : undefined;
    if (descriptor !== undefined && this.links.threadLocalDescriptors.has(descriptor))
      return transferTo(transfer, descriptor, true);
    // Other paths may bring other destinations, so only following the whole function can tell.
    const writer = writerOf(this.plain, transfer.operands[0].register, transfer);
    transfer.holdsOffset = writer !== undefined && this.readLocally(writer).memory?.isFixed === true;
    return transfer;
  }

  /** For a slot that is too far for one instruction: `add x0, sp, #0x200; sturh w1, [x0, #-250]`. */
  private reachesIntoFrame(sum: Instruction): boolean {
    const [{ register }] = sum.operands;
    const readers =
      register === SP || sum.operands[2].value < FAR_SLOT ? [] : readersOf(this.plain, sum).readers;
    return (
      readers.length > 0 &&
      readers.every((each) => isAnchoredAt(each, register) && (each.memory?.value ?? 0) < 0)
    );
  }

  /** `mov x12, #size; sub sp, sp, x12` */
  private withConstantStep(instruction: Instruction): Instruction {
    const [target, first, second] = instruction.operands;
    const last = writerOf(this.plain, second.register, this.windows?.probeBefore(instruction) ?? instruction);
    const low = last?.mnemonic === "movk" ? writerOf(this.plain, second.register, last) : last;
    if (low?.mnemonic !== "mov" || low.operands[1].kind !== "immediate") return instruction;
    const high =
      last === low || last === undefined ? 0 : last.operands[1].value * 2 ** last.operands[1].amount;
    return instruction.as(instruction.mnemonic, [
      target,
      first,
      numberOperand("immediate", (low.operands[1].value + high) * 2 ** second.amount),
    ]);
  }

  /**
   * gcc clears the register that held the canary, and what it clears must not pass for an argument or a result:
   * `ldr x3, [guard]; str x3, [sp, #8]; mov x3, #0`, and later `ldr x1, [guard]; subs x2, x2, x1; mov x1, #0`.
   */
  private scrubsCanary(instruction: Instruction): boolean {
    const at = (distance: number) => this.plain.decode(instruction.address + distance * INSTRUCTION_SIZE);
    const isCheck = instruction.mnemonic === "subs";
    const clear = isCheck ? at(1) : instruction;
    if (clear?.mnemonic !== "mov") return false;
    const [{ register, size }, zero] = clear.operands;
    if (size !== 8 || zero.kind !== "immediate" || zero.value !== 0) return false;
    const [load, use] = isCheck ? [at(-1), instruction] : [at(-2), at(-1)];
    if (load?.mnemonic !== "ldr" || load.operands[0].register !== register || use === undefined) return false;
    if (use.mnemonic === "subs") return use.operands[2].register === register && load.operands[1].value === 0;
    const base = use.mnemonic === "str" ? writerOf(this.plain, load.operands[1].register, load) : undefined;
    return (
      base !== undefined &&
      use.operands[0].register === register &&
      this.readLocally(base).operation.leavesNothing
    );
  }
}

/** Android keeps a second copy of each return address: `str x30, [x18], #8`, and later `ldr x30, [x18, #-8]!`. */
function usesShadowStack({ operands, memory }: Instruction): boolean {
  return memory?.register === X18 && memory.update !== "" && operands[0].register === LR;
}

/** Instructions with the same bits share their operation, so one with a hint needs its own. */
function withHint(instruction: Instruction, hint: "leavesNothing" | "isOnlyBase"): Instruction {
  const copy = instruction.as(instruction.mnemonic, instruction.operands);
  copy.operation[hint] = true;
  return copy;
}
