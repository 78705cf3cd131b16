// Direct calls and jumps, past the veneers, fragments and helpers that they go through. A call of a fragment is read as the
// instructions that it runs. Those are cut after each call among them, and since only every fourth address can start an
// instruction, the pieces take the four addresses of the call.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import type { Address } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, Instruction, Operation } from "../decoding/instruction.ts";
import { textOf } from "../decoding/text.ts";
import { LR, SP } from "../registers.ts";
import { type Decode, Fragments, gistOfHelper, isCallable, type Run } from "./fragments.ts";
import { transferTo } from "./pages.ts";
import { readStub } from "./stubs.ts";

/** LLVM may outline again from what it has outlined. */
const MAX_NESTING = 4;

/** What a call or a jump to some address comes to. */
interface Target {
  readonly veneerTo: Address | undefined;
  readonly fragment: Run | undefined;
  readonly gist: Instruction | undefined;
}

export class Transfers {
  private readonly targets = new Map<Address, Target>();
  /** Go has conventions of its own, which all its functions would seem to break. */
  private readonly fragments: Fragments | undefined;

  constructor(
    private readonly plain: Decoder,
    private readonly decode: Decode,
    private readonly image: Image,
    private readonly links: CodeLinks,
  ) {
    this.fragments = image.isBuiltBy("go")
      ? undefined
      : new Fragments(decode, links, image.isBuiltBy("llvm"));
  }

  /** What takes the place of an instruction, if anything does. */
  read(original: Instruction): Instruction[] | undefined {
    const { flow, mnemonic, address } = original;
    if (mnemonic === "mov") return this.onlyKeepsLink(original) ? [original.as("hint", [])] : undefined;
    if (flow !== "call" && flow !== "jump") return undefined;
    const transfer = this.pastVeneer(original);
    const parts = flow === "call" ? this.partsOf(transfer, 0) : undefined;
    const pieces = (parts && piecesOf(address, parts)) ?? (transfer === original ? undefined : [transfer]);
    for (const piece of pieces ?? []) piece.standsFor = (piece.parts ?? [piece]).map(textOf).join("; ");
    return pieces;
  }

  /** Whether the code at an address is a veneer or a fragment of the code decoded so far. What nothing uses stays a function. */
  isThunk(address: Address): boolean {
    const target = this.targets.get(address);
    const movesStack = target?.gist?.operands[0].register === SP;
    return target?.veneerTo !== undefined || target?.fragment !== undefined || movesStack;
  }

  private pastVeneer(transfer: Instruction): Instruction {
    const { veneerTo } = this.targetAt(transfer.destination);
    if (veneerTo === undefined) return transfer;
    this.targetAt(veneerTo);
    return transferTo(transfer, veneerTo, false);
  }

  /** All that a call runs, if it goes to no function. A jump that ends a fragment is then a call. */
  private partsOf({ address, destination }: Instruction, nesting: number): Run | undefined {
    const { fragment, gist } = this.targetAt(destination);
    if (gist !== undefined) return [gist];
    const run =
      fragment ?? (this.keepsLinkAround(address) ? this.fragments?.runFrom(destination) : undefined);
    if (run === undefined || !isCallable(run) || nesting > MAX_NESTING) return undefined;
    return run.flatMap((each) => {
      if (each.flow === "indirect-jump") return each.as("blr", each.operands, "indirect-call");
      if (each.flow !== "jump" && each.flow !== "call") return each.flow === "return" ? [] : each;
      const call = this.pastVeneer(each.as("bl", each.operands, "call"));
      return this.partsOf(call, nesting + 1) ?? call;
    });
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
    const transfer = this.keepsLinkAround(call) ? this.plain.decode(call) : undefined;
    return transfer?.flow === "call" && this.read(transfer)?.[0].parts !== undefined;
  }

  private targetAt(address: Address): Target {
    let target = this.targets.get(address);
    if (target === undefined) {
      const { links } = this;
      if (links.isInsideFunction(address)) return ORDINARY;
      const stub = readStub(this.plain, this.image, address);
      target = {
        veneerTo: stub && !stub.isSlot && links.isCode(stub.address) ? stub.address : undefined,
        fragment: stub ? undefined : this.fragments?.at(address),
        gist: gistOfHelper(this.decode, address),
      };
      this.targets.set(address, target);
    }
    return target;
  }
}

const ORDINARY: Target = { veneerTo: undefined, fragment: undefined, gist: undefined };

/** Undefined if there are more pieces than addresses. */
function piecesOf(address: Address, parts: Run): Instruction[] | undefined {
  const groups: Instruction[][] = [[]];
  for (const [index, part] of parts.entries()) {
    groups[groups.length - 1].push(part);
    if (part.flow !== "next" && index + 1 < parts.length) groups.push([]);
  }
  if (groups.length > INSTRUCTION_SIZE) return undefined;
  return groups.map((group, index) => {
    const call = group.find(({ flow }) => flow !== "next");
    const operation = new Operation(
      call?.mnemonic ?? "nop",
      call?.flow ?? "next",
      call?.operands ?? [],
      group,
    );
    const size = index + 1 < groups.length ? 1 : INSTRUCTION_SIZE - index;
    return new Instruction(address + index, operation, size);
  });
}
