import type * as Iced from "iced-x86";
import { CodeLinks } from "../../binary/code-links.ts";
import type { Image } from "../../binary/image.ts";
import type { Segment } from "../../binary/memory.ts";
import {
  type Architecture,
  type CodeRegion,
  codeRegionsOf,
  type ReferenceSink,
  type Wipe,
} from "../../machine/architecture.ts";
import type { Slice } from "../../machine/meaning/slice.ts";
import { type Address, addressBits } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { CODE_MODELS } from "./flow/code-models.ts";
import { DarwinDecoder } from "./flow/darwin.ts";
import { WRITE } from "./flow/form.ts";
import { GoDecoder } from "./flow/go.ts";
import { iced } from "./flow/iced.ts";
import type { Instruction } from "./flow/instruction.ts";
import { KernelDecoder } from "./flow/kernel.ts";
import type { Operand } from "./flow/operand.ts";
import { ProbeDecoder } from "./flow/probes.ts";
import { NO_REGISTER, RAX, RDI } from "./flow/registers.ts";
import { ThunkDecoder } from "./flow/thunks.ts";
import { WindowsDecoder } from "./flow/windows.ts";
import { wipeAtEnd } from "./flow/wipes.ts";
import { INLINE_ASSEMBLY } from "./inline-assembly.ts";
import { X86 } from "./meanings.ts";

const MOST_THREAD_BYTES = 1 << 16;
/** In code at a fixed address, smaller numbers are never addresses: the first page is not mapped. */
const LOWEST_ADDRESS = 0x1000;

/** In hex: an optional `endbr64`, room on the stack, and stores of rax, rcx, rdx, rsi, rdi, r8 and r9. */
const PROFILER_HOOK =
  /^(f30f1efa)?4883ec..4889042448894c24084889542410488974241848897c24204c894424284c894c2430/;

let formatter: Iced.Formatter | undefined;

export class X86Architecture implements Architecture {
  readonly codeAddressType = "Code_x86_64";
  readonly addressIdioms = CODE_MODELS;
  readonly inlineAssembly = INLINE_ASSEMBLY;
  readonly registerFile = X86.registerFile;
  readonly semantics = X86.semantics;
  readonly meaningOf = X86.meaningOf;
  readonly functionAlignment = 16;
  private readonly decoder: ThunkDecoder;
  private readonly regions: readonly CodeRegion[];
  private readonly isPositionIndependent: boolean;
  private readonly links: CodeLinks;

  constructor(image: Image) {
    this.regions = codeRegionsOf(image);
    this.isPositionIndependent = image.isPositionIndependent;
    this.links = new CodeLinks(image);
    this.decoder = new (decoderFor(image))(this.regions, this.links, image);
  }

  get goPlumbing(): Architecture["goPlumbing"] {
    return this.decoder instanceof GoDecoder ? this.decoder.plumbing : undefined;
  }

  decode(address: Address): Instruction | undefined {
    return this.decoder.decode(address);
  }

  isPadding({ form: { mnemonic }, operands, address, next, parts }: Instruction): boolean {
    if (parts !== undefined) return false;
    if (mnemonic === "nop" || mnemonic === "int3") return true;
    if (mnemonic === "xchg") return operands[0] === operands[1];
    return mnemonic === "add" && this.bytesOf(address, next).every((byte) => byte === 0);
  }

  threadOffsetIn({ form, operands: [target, source] }: Instruction): number | undefined {
    if (form.mnemonic !== "mov" || target.kind !== "register" || target.size !== 8) return undefined;
    const { kind, value } = source;
    return kind === "immediate" && value < 0 && value > -MOST_THREAD_BYTES && value % 4 === 0
      ? value
      : undefined;
  }

  mnemonicOf({ form }: Instruction): string {
    return form.mnemonic;
  }

  wipeAtEnd(instructions: readonly Instruction[]): Wipe {
    return wipeAtEnd(instructions);
  }

  references(instruction: Instruction, sink: ReferenceSink): void {
    const { operands, form } = instruction;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      const isWrite = (form.accesses[index] & WRITE) !== 0;
      if (operand.isRipRelative) sink.refer(instruction, operand.value, operand.size, isWrite);
      else if (!this.isPositionIndependent && mayBeAbsolute(instruction, operand)) {
        const isWhole =
          operand.kind === "memory" && operand.register === NO_REGISTER && operand.index === NO_REGISTER;
        sink.refer(instruction, operand.value, isWhole ? operand.size : 0, isWrite);
      }
    }
  }

  slotOf({ operands: [operand] }: Instruction): Address | undefined {
    return operand.isRipRelative ? operand.value : undefined;
  }

  isThunk(address: Address): boolean {
    return this.decoder.isThunk(address);
  }

  isProfilerHook(address: Address): boolean {
    const isCode = this.decode(address) !== undefined;
    return isCode && PROFILER_HOOK.test(Buffer.from(this.bytesOf(address, address + 48)).toString("hex"));
  }

  isDescriptorCall(call: Instruction, slice: Slice): boolean {
    const descriptors = this.links.threadLocalDescriptors;
    if (descriptors.size === 0 || call.flow !== "indirect-call") return false;
    const [{ kind, register, index, value }] = call.operands;
    // ELF hands the descriptor over in rax, and Mach-O in rdi.
    if (kind !== "memory" || (register !== RAX && register !== RDI) || index !== NO_REGISTER || value !== 0)
      return false;
    const descriptor = this.meaningOf(call).control(call)?.source;
    return slice.constants(descriptor?.sum.terms[0]?.value, 1).some((address) => descriptors.has(address));
  }

  stubAt(address: Address): { slot: Address; end: Address } | undefined {
    return this.decoder.stubAt(address);
  }

  /** The data ends at the pointer. */
  threadPointerFor({ address, memorySize, alignment }: Segment): Address {
    const unit = Math.max(1, alignment);
    return Math.ceil((address + memorySize) / unit) * unit;
  }

  format({ address, next }: Instruction): string {
    const decoder = new (iced().Decoder)(64, this.bytesOf(address, next), 0);
    decoder.ip = addressBits(address);
    const raw = decoder.decode();
    formatter ??= newFormatter();
    const text = formatter.format(raw);
    raw.free();
    decoder.free();
    return text;
  }

  private bytesOf(start: Address, end: Address): Uint8Array {
    const { address, bytes } = present(this.regions.findLast((region) => region.address <= start));
    return bytes.subarray(start - address, end - address);
  }
}

function mayBeAbsolute({ form: { mnemonic } }: Instruction, operand: Operand): boolean {
  if (operand.value >= 0 && operand.value < LOWEST_ADDRESS) return false;
  if (operand.kind === "memory") return operand.segment === NO_REGISTER && mnemonic !== "nop";
  const takesAddresses =
    mnemonic === "mov" || mnemonic === "push" || mnemonic === "cmp" || mnemonic === "add";
  return operand.kind === "immediate" && operand.size >= 4 && takesAddresses;
}

function newFormatter(): Iced.Formatter {
  const { Formatter, FormatterSyntax } = iced();
  return Object.assign(new Formatter(FormatterSyntax.Intel), {
    hexPrefix: "0x",
    hexSuffix: "",
    uppercaseHex: false,
    spaceAfterOperandSeparator: true,
    showBranchSize: false,
    branchLeadingZeros: false,
  });
}

function decoderFor({ defaultAbi, format, kernelWarnings, go, holdsRust }: Image) {
  if (go) return GoDecoder;
  if (defaultAbi === "Microsoft_x86_64") return WindowsDecoder;
  if (kernelWarnings) return KernelDecoder;
  if (format === "Mach-O") return DarwinDecoder;
  return holdsRust ? ProbeDecoder : ThunkDecoder;
}
