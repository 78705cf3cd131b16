import { CodeLinks } from "../../binary/code-links.ts";
import type { Image } from "../../binary/image.ts";
import type { Segment } from "../../binary/memory.ts";
import type { AddressIdioms } from "../../machine/address-flow.ts";
import { type Architecture, codeRegionsOf, type ReferenceSink } from "../../machine/architecture.ts";
import type { Slice } from "../../machine/meaning/slice.ts";
import type { Address } from "../../support/address.ts";
import { Decoder } from "./decoding/decoder.ts";
import { INSTRUCTION_SIZE, type Instruction } from "./decoding/instruction.ts";
import { textOf } from "./decoding/text.ts";
import { IdiomDecoder } from "./idioms/idiom-decoder.ts";
import { readStub } from "./idioms/stubs.ts";
import { wipeAtEnd } from "./idioms/wipes.ts";
import { INLINE_ASSEMBLY } from "./inline-assembly.ts";
import { AARCH64_SET } from "./meanings.ts";
import { X0 } from "./registers.ts";

/** The bytes at the thread pointer that belong to the C library. */
const THREAD_RECORD_SIZE = 16;

/** The top 11 bits of 64-bit moves to the lowest halfword, and to the next. */
const [MOVK_LOW, MOVZ_SECOND] = [0x794, 0x695];

export class AArch64Architecture implements Architecture {
  readonly codeAddressType = "Code_aarch64";
  readonly addressIdioms: AddressIdioms;
  readonly inlineAssembly = INLINE_ASSEMBLY;
  readonly registerFile = AARCH64_SET.registerFile;
  readonly semantics = AARCH64_SET.semantics;
  readonly meaningOf = AARCH64_SET.meaningOf;
  readonly functionAlignment = INSTRUCTION_SIZE;
  readonly wipeAtEnd = wipeAtEnd;
  private readonly plain: Decoder;
  private readonly decoder: IdiomDecoder;
  private readonly links: CodeLinks;

  constructor(private readonly image: Image) {
    this.links = new CodeLinks(image);
    this.plain = new Decoder(codeRegionsOf(image));
    this.decoder = new IdiomDecoder(this.plain, image, this.links);
    this.addressIdioms = this.decoder.pages;
  }

  get goPlumbing(): Architecture["goPlumbing"] {
    return this.decoder.go;
  }

  decode(address: Address): Instruction | undefined {
    return this.decoder.decode(address);
  }

  isPadding({ mnemonic, operands, parts }: Instruction): boolean {
    return (mnemonic === "nop" && parts === undefined) || (mnemonic === "udf" && operands[0].value === 0);
  }

  /** `adrp` and `ldr` become `movz x0, #0, lsl #16` and `movk x0, #offset`, which no compiler writes. */
  threadOffsetIn({ address, mnemonic }: Instruction): number | undefined {
    if (mnemonic === "adrp") return 0;
    if (!mnemonic.startsWith("mov")) return undefined;
    const word = Buffer.from(this.image.bytesAt(address, INSTRUCTION_SIZE)).readUInt32LE();
    const [operation, value] = [word >>> 21, (word >>> 5) & 0xffff];
    return operation === MOVK_LOW || (operation === MOVZ_SECOND && value === 0) ? value : undefined;
  }

  mnemonicOf({ mnemonic }: Instruction): string {
    return mnemonic;
  }

  references(instruction: Instruction, sink: ReferenceSink): void {
    const { mnemonic, operands, memory, parts, referent, operation } = instruction;
    if (parts !== undefined)
      for (const part of parts)
        this.references(part, { refer: (_, ...reference) => sink.refer(instruction, ...reference) });
    const address = memory?.isFixed && mnemonic !== "adrp" && !operation.isOnlyBase ? memory.value : referent;
    if (address === undefined) return;
    const count = /^(ld|st)n?p/.test(mnemonic) ? operands.length - 1 : 1;
    const size = (memory?.size ?? 0) / count;
    for (let index = 0; index < count; index++)
      sink.refer(instruction, address + index * size, size, mnemonic.startsWith("st"));
  }

  slotOf({ memory }: Instruction): Address | undefined {
    return memory?.isFixed ? memory.value : undefined;
  }

  isThunk(address: Address): boolean {
    return this.decoder.transfers.isThunk(address);
  }

  /** Here `_mcount` is an ordinary function. */
  isProfilerHook(): boolean {
    return false;
  }

  /** Darwin's call is through a register, and shows only by the descriptor in x0. */
  isDescriptorCall(call: Instruction, slice: Slice): boolean {
    const descriptors = this.links.threadLocalDescriptors;
    if (descriptors.size === 0) return false;
    const descriptor = call.memory?.value ?? slice.soleConstant(X0, call);
    return descriptor !== undefined && descriptors.has(descriptor);
  }

  stubAt(address: Address): { slot: Address; end: Address } | undefined {
    const stub = readStub(this.plain, this.image, address);
    return stub?.isSlot ? { slot: stub.address, end: stub.end } : undefined;
  }

  /** The data follows the pointer. */
  threadPointerFor({ address, alignment }: Segment): Address {
    return address - Math.max(THREAD_RECORD_SIZE, alignment);
  }

  /** The later pieces of a fragment have no text of their own. */
  format({ address }: Instruction): string {
    const original = this.plain.decode(address);
    return original === undefined ? "..." : textOf(original);
  }
}
