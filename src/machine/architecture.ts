import type { RegisterSet } from "../abi/register-set.ts";
import type { Image } from "../binary/image.ts";
import type { Segment } from "../binary/memory.ts";
import type { Address } from "../support/address.ts";
import type { AddressIdioms } from "./address-flow.ts";
import type { InlineAssembly } from "./inline-assembly.ts";
import type { Semantics } from "./lifting/semantics.ts";
import type { Meaning } from "./meaning/meaning.ts";
import type { Slice } from "./meaning/slice.ts";
import type { RegisterFile } from "./register-file.ts";

/** Executable bytes, at the address where they are mapped. */
export interface CodeRegion {
  readonly address: Address;
  readonly bytes: Uint8Array;
}

export function codeRegionsOf(image: Image): CodeRegion[] {
  return image.segments
    .filter((segment) => segment.isExecutable)
    .map(({ address }) => ({ address, bytes: image.bytesAt(address) }));
}

/** Where control goes after an instruction. A `branch` is conditional; a `trap` never continues. */
export type Flow =
  "next" | "jump" | "branch" | "indirect-jump" | "call" | "indirect-call" | "return" | "trap" | "invalid";

/** The parts of an operand in which instructions of one shape differ. */
export interface MachineOperand {
  readonly kind: "register" | "memory" | "immediate" | "branch";
  readonly size: number;
  /** The register, or the base of an address; and its index. Each may be `NO_REGISTER`. */
  readonly register: number;
  readonly index: number;
  /** An immediate, a displacement or a fixed address. */
  readonly value: number;
}

/** What every architecture's decoded instruction tells. */
export interface MachineInstruction {
  readonly address: Address;
  /** The address just after it. */
  readonly next: Address;
  readonly flow: Flow;
  readonly operands: readonly MachineOperand[];
  /** Where a direct jump, branch or call goes. */
  readonly destination: Address;
  /** Where a thunk or another idiom is read as one plain instruction, the text of that, as in `call rax`. */
  readonly standsFor: string | undefined;
  /** Whether it loads a part of an address, which only a `ResolvingDecoder` can complete. */
  readonly holdsOffset: boolean;
  /** Where a call is read as the code that it runs, those instructions. Only the last may be a call, as this one then is. */
  readonly parts?: readonly MachineInstruction[] | undefined;
}

export function isCall({ flow }: MachineInstruction): boolean {
  return flow === "call" || flow === "indirect-call";
}

/** Receives the fixed addresses that an instruction mentions, other than a direct destination. */
export interface ReferenceSink {
  /** `size` is that of the access, or 0 where the address itself is taken. */
  refer(instruction: MachineInstruction, address: Address, size: number, isWrite: boolean): void;
}

/**
 * Receives what an instruction does to registers and to the stack: reads first, then writes. Registers
 * are numbers under the convention's `registerCount`, and a size counts low bytes.
 */
export interface EffectSink {
  /** Of a vector register, a `size` of 1 says that it is read, but not how far. */
  read(register: number, size: number): void;
  /** Depends on a register for no reason but the encoding. Compilers clear it first, to end the dependency. */
  overwrite(register: number): void;
  /** A computed value, which is the point of the instruction. */
  define(register: number, size: number): void;
  /** A computed value that may be a mere by-product, so that it says nothing if it goes unused. */
  defineInPassing(register: number, size: number): void;
  /** One of under 4 bytes keeps the upper bytes. */
  constant(register: number, size: number, value: number): void;
  /**
   * Each of the low `size` bytes comes from the same byte of `first` or of `second` (-1 if there is none),
   * which are needed only as far as the result is.
   */
  combine(register: number, size: number, first: number, second: number): void;
  /** As `combine`, by arithmetic that compilers use only where several lanes matter. */
  computeLanes(register: number, size: number, first: number, second: number): void;
  /** Interleaves the low halves of two registers. */
  interleave(register: number, first: number, second: number): void;
  /** Replaces the low bytes. The others are kept, or come from the register `upper`. */
  merge(register: number, size: number, upper?: number): void;
  /** Sets the low byte to 0 or 1. The others matter only if the function itself has set them. */
  setFlag(register: number): void;
  /** The word at a fixed address. */
  fetch(register: number, address: Address): void;
  /** The call that follows goes to the address in a register. */
  callThrough(register: number): void;
  /** The register is left with nothing of use to the program. */
  spoil(register: number): void;
  /** register = base + offset, in full width. If it `isOnlyBase`, no object need lie there. */
  offset(register: number, base: number, offset: number, isOnlyBase?: boolean): void;
  /** Some unknown place near base + offset is accessed, or its address is taken. */
  index(base: number, offset: number): void;
  load(base: number, offset: number, size: number): void;
  /** `source` is the register stored, or -1, and then `constant` is what is stored, if that is known. */
  store(base: number, offset: number, size: number, source: number, constant: number | undefined): void;
  /** Fills as many elements as a register counts, from the address in another. */
  copyBlock(destination: number, count: number, elementSize: number): void;
  /** The register, or -1 for another kind of value. */
  push(register: number): void;
  pop(register: number): void;
  readFlags(): void;
  /** Sets the flags, along with a register (-1 if none) that has just been written. */
  writeFlags(register: number): void;
  /** Enters the kernel, which reads some of the convention's `systemCallArguments`. */
  systemCall(): void;
  /** An instruction that needs some values on the floating-point stack, and changes their number. */
  floatStack(needed: number, change: number): void;
  endInstruction(): void;
}

/** What a run of instructions clears just before a return. */
export interface Wipe {
  readonly registers: RegisterSet;
  /** The one that it starts with, if that is in a place where `return 0` would look the same. */
  readonly doubtful: RegisterSet;
}

/** What instructions mean, whichever binary they lie in. */
export interface InstructionSet {
  readonly registerFile: RegisterFile;
  readonly semantics: Semantics;
  /** What an instruction does, as read from `semantics`. */
  meaningOf(instruction: MachineInstruction): Meaning;
}

/** An instruction set, reading the code of one image. Its methods take only instructions that it decoded. */
export interface Architecture extends InstructionSet {
  /** The type of code addresses in the model, as in `Code_x86_64`. */
  readonly codeAddressType: string;
  readonly addressIdioms: AddressIdioms;
  readonly inlineAssembly: InlineAssembly;
  /** Set in a Go program. */
  readonly goPlumbing?:
    | { savesBeforeGrowth(entry: Address): readonly MachineInstruction[] | undefined }
    | undefined;
  /** Optimising compilers start functions at multiples of this. */
  readonly functionAlignment: number;

  /** Undefined outside executable memory. It may keep what it decodes, so the image's bytes must not change. */
  decode(address: Address): MachineInstruction | undefined;
  /** Whether it is of a kind that fills the room between functions. */
  isPadding(instruction: MachineInstruction): boolean;
  references(instruction: MachineInstruction, sink: ReferenceSink): void;
  /** The fixed address from which an indirect jump or call reads its destination, if it has one. */
  slotOf(instruction: MachineInstruction): Address | undefined;
  /** Whether the code at an address is no function but a part of those that reach it, as a retpoline or a veneer is. */
  isThunk(address: Address): boolean;
  /** Whether the code at an address starts as the C library's `mcount` does. */
  isProfilerHook(address: Address): boolean;
  /** Whether a call goes through the descriptor of a thread-local variable, and so changes only its result. */
  isDescriptorCall(call: MachineInstruction, slice: Slice): boolean;
  /** The slot that the code at an address jumps through, if it is shaped like a PLT stub. */
  stubAt(address: Address): { readonly slot: Address; readonly end: Address } | undefined;
  /** What the last of these instructions clear, given that a return follows them. */
  wipeAtEnd(instructions: readonly MachineInstruction[]): Wipe;
  /** Where the thread pointer points, among the addresses of an executable's own thread-local data. */
  threadPointerFor(threadData: Segment): Address;
  /**
   * A linker turns a load of a thread-local variable's offset into instructions that hold it. For one that may be such,
   * this is the offset. It is 0 for one that only begins such a load, in either form.
   */
  threadOffsetIn(instruction: MachineInstruction): number | undefined;
  /** The name of its operation, which is far quicker to get than its text. */
  mnemonicOf(instruction: MachineInstruction): string;
  /** The instruction as assembly text. */
  format(instruction: MachineInstruction): string;
}
