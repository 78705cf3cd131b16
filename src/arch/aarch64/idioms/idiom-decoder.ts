// Reads each instruction in the light of its neighbours, so that an idiom of several is one plain instruction. It looks
// back only over instructions that always lead to the one at hand; src/machine/address-flow.ts finds the rest.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { Address } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, Instruction, numberOperand, Operation } from "../decoding/instruction.ts";
import { textOf } from "../decoding/text.ts";
import { LR, SP } from "../registers.ts";
import { Fragments, gistOfHelper, isCallable, type Run } from "./fragments.ts";
import { readersOf, writerOf } from "./neighbours.ts";
import { goesThroughRegister, isAnchoredAt, Pages, transferTo } from "./pages.ts";
import { readStub } from "./stubs.ts";

/** Instructions are kept in so many places, by the low bits of their address. */
const CACHE_SIZE = 1 << 18;
/** An unscaled displacement reaches less far than this. */
const FAR_SLOT = 256;
/** gcc moves the stack pointer by a large constant through these. */
const STACK_TEMPORARIES = [12, 13, 16, 17];

/** What a call or a jump to some address comes to. */
interface Target {
  readonly veneerTo: Address | undefined;
  readonly fragment: Run | undefined;
  readonly gist: Instruction | undefined;
}

export class IdiomDecoder {
  readonly pages: Pages;
  private readonly cache: (Instruction | undefined)[];
  private readonly targets = new Map<Address, Target>();
  /** Go has conventions of its own, which all its functions would seem to break. */
  private readonly fragments: Fragments | undefined;

  constructor(
    private readonly plain: Decoder,
    private readonly image: Image,
    private readonly links: CodeLinks,
  ) {
    this.pages = new Pages(plain, image, links);
    const words = Math.max(1, image.bytes.length / INSTRUCTION_SIZE);
    this.cache = new Array(Math.min(CACHE_SIZE, 2 ** Math.ceil(Math.log2(words)))).fill(undefined);
    this.fragments = image.isBuiltBy("go")
      ? undefined
      : new Fragments(this.decodeLocally, links, image.isBuiltBy("llvm"));
  }

  decode(address: Address): Instruction | undefined {
    const place = (address >> 2) & (this.cache.length - 1);
    const known = this.cache[place];
    if (known?.address === address) return known;
    const original = this.plain.decode(address);
    const isDirect = original?.flow === "call" || original?.flow === "jump";
    let instruction = original && (isDirect ? this.readTransfer(original) : this.readLocally(original));
    if (instruction?.mnemonic === "mov" && this.onlyKeepsLink(instruction))
      instruction = instruction.as("hint", []);
    this.cache[place] = instruction;
    return instruction;
  }

  /** Whether the code at an address is a veneer or a fragment of the code decoded so far. What nothing uses stays a function. */
  isThunk(address: Address): boolean {
    const target = this.targets.get(address);
    return target?.veneerTo !== undefined || target?.fragment !== undefined;
  }

  private readonly decodeLocally = (address: Address): Instruction | undefined => {
    const original = this.plain.decode(address);
    return original && this.readLocally(original);
  };

  private readLocally(instruction: Instruction): Instruction {
    const { mnemonic, operands } = instruction;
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
    const last = writerOf(this.plain, second.register, instruction);
    const low = last?.mnemonic === "movk" ? writerOf(this.plain, second.register, last) : last;
    if (low?.mnemonic !== "mov" || low.operands[1].kind !== "immediate" || second.amount > 0)
      return instruction;
    const high =
      last === low || last === undefined ? 0 : last.operands[1].value * 2 ** last.operands[1].amount;
    return instruction.as(instruction.mnemonic, [
      target,
      first,
      numberOperand("immediate", low.operands[1].value + high),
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

  /** `mov x1, x30; bl fragment; mov x30, x1` */
  private keepsLinkAround(call: Address): boolean {
    const [before, after] = [-1, 1].map((step) => this.plain.decode(call + step * INSTRUCTION_SIZE));
    if (before?.mnemonic !== "mov" || after?.mnemonic !== "mov") return false;
    const [[keeper, saved], [restored, source]] = [before.operands, after.operands];
    return saved.register === LR && restored.register === LR && keeper.register === source.register;
  }

  /** Whether it is one of those two moves, which a fragment that is read in place does not need. */
  private onlyKeepsLink({ address, operands: [target, source] }: Instruction): boolean {
    if (target.register !== LR && source.register !== LR) return false;
    const call = address + (target.register === LR ? -1 : 1) * INSTRUCTION_SIZE;
    return this.keepsLinkAround(call) && this.decode(call)?.parts !== undefined;
  }

  private readTransfer(original: Instruction): Instruction {
    const { veneerTo } = this.targetAt(original.destination);
    const transfer = veneerTo === undefined ? original : transferTo(original, veneerTo, false);
    const target = this.targetAt(transfer.destination);
    const fragment =
      target.fragment ??
      (this.keepsLinkAround(original.address) ? this.fragments?.runFrom(transfer.destination) : undefined);
    const instructions = target.gist ? [target.gist] : fragment && isCallable(fragment) && fragment;
    const read = instructions && transfer.flow === "call" ? inlined(transfer, instructions) : transfer;
    if (read !== original) read.standsFor = (read.parts ?? [read]).map(textOf).join("; ");
    return read;
  }

  private targetAt(address: Address): Target {
    let target = this.targets.get(address);
    if (target === undefined) {
      const { decodeLocally, links } = this;
      const stub = readStub(this.plain, this.image, address);
      target = {
        veneerTo: stub && !stub.isSlot && links.isCode(stub.address) ? stub.address : undefined,
        fragment: stub ? undefined : this.fragments?.at(address),
        gist: gistOfHelper(decodeLocally, address),
      };
      this.targets.set(address, target);
    }
    return target;
  }
}

/** A call, as the instructions that it runs. A jump that ends them is then the call. */
function inlined({ address }: Instruction, instructions: readonly Instruction[]): Instruction {
  const parts = instructions.flatMap((each) => {
    if (each.flow === "jump") return each.as("bl", each.operands, "call");
    if (each.flow === "indirect-jump") return each.as("blr", each.operands, "indirect-call");
    return each.flow === "return" ? [] : each;
  });
  const call = parts.find(({ flow }) => flow !== "next");
  return new Instruction(
    address,
    new Operation(call?.mnemonic ?? "nop", call?.flow ?? "next", call?.operands ?? [], parts),
  );
}

/** Instructions with the same bits share their operation, so one with a hint needs its own. */
function withHint(instruction: Instruction, hint: "leavesNothing" | "isOnlyBase"): Instruction {
  const copy = instruction.as(instruction.mnemonic, instruction.operands);
  copy.operation[hint] = true;
  return copy;
}
