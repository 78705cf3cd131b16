// What Windows' compilers add to a function is no part of its source, and is read as the plain code:
//
//   mov x15, #N; bl __chkstk; sub sp, sp, x15, lsl #4           sub sp, sp, #16 * N
//   ldr x16, [__guard_check_icall_fptr]; blr x16                nothing
//   ldr x8, [__security_cookie]; str x8, [sp, #8]               a canary, as on Linux
//   ldr x0, [sp, #8]; bl __security_check_cookie                nothing
//   ldr x8, [x18, #0x58]                                        the same, from the thread pointer
//
// `__security_push_cookie` and `__security_pop_cookie` are among the helpers of fragments.ts.
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import { type Plumbing, PROBE_NAME, WindowsRuntime } from "../../../binary/windows-runtime.ts";
import { isCall } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import type { Decoder } from "../decoding/decoder.ts";
import { INSTRUCTION_SIZE, Instruction, Operation, registerOperand } from "../decoding/instruction.ts";
import { FP, SP, X0, X18 } from "../registers.ts";
import { LOAD_CANARY, LOAD_THREAD_POINTER } from "../semantics/system.ts";
import { type Decode, textFrom } from "./fragments.ts";
import { readersOf } from "./neighbours.ts";
import { readStub } from "./stubs.ts";

/** Microsoft's compares the new top of the stack with the thread's limit. That of mingw counts down pages. */
const PROBE_CODE =
  /^(ldr x17, \[x18, #0x10]; subs x16, sp, x15, uxtx #4|lsl x16, x15, #4; mov x17, sp; sub x17, x17,)/;
/** It may load the cookie's address first. */
const COOKIE_CHECK = /^adrp (x\d+), \w+; (?:adr \1, (\w+); ldr \1, \[\1]|ldr \1, (\w+)); cmp x0, \1; b\.ne/;
const HELPER_LENGTH = 5;

export class WindowsIdioms {
  private readonly runtime: WindowsRuntime;
  /** By the destination of a call. */
  private readonly callees = new Map<Address, Plumbing | undefined>();

  constructor(
    private readonly plain: Decoder,
    private readonly decode: Decode,
    private readonly image: Image,
    private readonly links: CodeLinks,
  ) {
    this.runtime = new WindowsRuntime(image);
  }

  /** What takes the place of an instruction whose address, if it has one, is spelt out. */
  read(instruction: Instruction): Instruction | undefined {
    const { mnemonic, operands, memory, address, flow } = instruction;
    if (isCall(instruction)) return this.plumbingOf(instruction) && nothing(instruction);
    if (flow === "next" && operands.some(({ register }) => register === X18)) {
      const load = instruction.as(LOAD_THREAD_POINTER, [registerOperand(X18, 8)]);
      return new Instruction(address, new Operation("nop", flow, [], [load, instruction]));
    }
    if (mnemonic !== "ldr" && mnemonic !== "ldur") return undefined;
    if (memory?.isFixed && memory.value === this.runtime.cookie && this.isOnlyKeptInFrame(instruction))
      return standIn(instruction.as(LOAD_CANARY, [operands[0]]), "a stack canary");
    const next = operands[0].register === X0 ? this.plain.decode(instruction.next) : undefined;
    return next?.flow === "call" && this.plumbingOf(next) === "check cookie"
      ? nothing(instruction)
      : undefined;
  }

  /** Whether calls through the pointer at an address are plumbing. */
  isPlumbingSlot(slot: Address): boolean {
    return this.runtime.plumbingThrough(slot) !== undefined;
  }

  /** The call of the stack probe just before an instruction, if there is one. */
  probeBefore({ address }: Instruction): Instruction | undefined {
    const call = this.plain.decode(address - INSTRUCTION_SIZE);
    return call?.flow === "call" && this.plumbingOf(call) === "probe" ? call : undefined;
  }

  private plumbingOf({ flow, destination, memory }: Instruction): Plumbing | undefined {
    if (flow !== "call") return memory && this.runtime.plumbingThrough(memory.value);
    if (!this.callees.has(destination)) this.callees.set(destination, this.recognise(destination));
    return this.callees.get(destination);
  }

  private recognise(destination: Address): Plumbing | undefined {
    if (this.links.isInsideFunction(destination)) return undefined;
    const stub = readStub(this.plain, this.image, destination);
    if (stub?.isSlot) return this.runtime.plumbingThrough(stub.address);
    const entry = stub?.address ?? destination;
    const text = textFrom(this.decode, entry, HELPER_LENGTH);
    if (PROBE_NAME.test(this.links.nameAt(entry) ?? "") || PROBE_CODE.test(text)) return "probe";
    const check = COOKIE_CHECK.exec(text);
    return check && Number(check[2] ?? check[3]) === this.runtime.cookie ? "check cookie" : undefined;
  }

  /** The runtime also computes with the cookie, to disguise pointers. */
  private isOnlyKeptInFrame(load: Instruction): boolean {
    const { readers } = readersOf(this.plain, load);
    const isSave = ({ mnemonic, memory }: Instruction) =>
      mnemonic.startsWith("st") && (memory?.register === SP || memory?.register === FP);
    return readers.length === 1 && isSave(readers[0]) && this.checksCookieLater(load);
  }

  /** Unoptimised code keeps any value in the frame. */
  private checksCookieLater({ address }: Instruction): boolean {
    const end = this.image.frameAt(address)?.end ?? address;
    for (let at = this.plain.decode(address); at && at.address < end; at = this.plain.decode(at.next))
      if (at.flow === "call" && this.plumbingOf(at) === "check cookie") return true;
    return false;
  }
}

const standIn = (instruction: Instruction, standsFor: string) => Object.assign(instruction, { standsFor });
const nothing = (original: Instruction) => standIn(original.as("hint", [], "next"), "nop");
