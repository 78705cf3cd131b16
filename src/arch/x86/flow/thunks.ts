// Code that is hardened against speculation spells an indirect call, an indirect jump or a return in a roundabout
// way. This decoder gives the plain instruction in its place, so that nothing after it need know:
//
//   call L; (a trap); L: mov [rsp], rax; ret        jmp rax     a retpoline
//   call L; (a trap); L: lea rsp, [rsp+8]; ret      ret         a return thunk
//   jmp M; L: (a retpoline); M: call L              call rax    gcc's thunk-inline
//   pop rcx; lfence; jmp rcx                        ret         clang's -mlvi-cfi
//   call T, or jmp T                                            where T is a thunk: one of the first two, alone

import { SYSTEM_V } from "../../../abi/system-v-x64.ts";
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { CodeRegion } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { present } from "../../../support/errors.ts";
import { Decoder } from "./decoder.ts";
import { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER, R11, REGISTER_NAMES, RSP, XMM0 } from "./registers.ts";

/** Where a thunk sends control: to the address in a register, or back to the caller. */
type Exit = number;
const RETURN: Exit = -2;
/** Only the trap lies between the two halves of one retpoline. */
const MAX_TRAP_BYTES = 32;
/** There is one thunk for each register, and each may be padded to a cache line. */
const MAX_THUNK_LIST_INSTRUCTIONS = 16 * 64;
const THUNK_NAME = /^__(?:x86_indirect_thunk|llvm_retpoline|llvm_lvi_thunk)_(\w+)$/;

/** The second half of a retpoline, which replaces or drops the return address that the first half pushed. */
interface Switcher {
  readonly exit: Exit;
  readonly end: Address;
}

export class ThunkDecoder extends Decoder {
  /** By the destination of a call or a jump. */
  private readonly thunks = new Map<Address, Exit | undefined>();
  private readonly switchers = new Map<Address, Switcher>();

  constructor(
    regions: readonly CodeRegion[],
    protected readonly links: CodeLinks,
  ) {
    super(regions);
  }

  override decode(address: Address): Instruction | undefined {
    const first = super.decode(address);
    if (first === undefined) return undefined;
    if (first.flow === "call") return this.readCall(first) ?? first;
    if (first.flow === "jump") return this.readJump(first) ?? first;
    return (first.form.mnemonic === "pop" && this.readFencedReturn(first)) || first;
  }

  isThunk(address: Address): boolean {
    return this.thunkAt(address) !== undefined;
  }

  /** The slot that the code at an address jumps through, if it is shaped like a PLT stub. */
  stubAt(address: Address): { slot: Address; end: Address } | undefined {
    let jump = this.firstAt(address);
    let source = jump?.operands[0];
    // mold's stubs first load their own number. Those of lld's retpoline PLT load the slot.
    if (jump?.form.mnemonic === "mov" && isRegister(jump.operands[0], R11)) {
      const loaded = jump.operands[1];
      jump = loaded.isRipRelative ? this.decode(jump.next) : super.decode(jump.next);
      source = jump?.operands[0];
      if (loaded.kind !== "immediate")
        source = jump?.standsFor && isRegister(source, R11) ? loaded : undefined;
    }
    const isStub = jump?.flow === "indirect-jump" && source?.isRipRelative;
    return isStub ? { slot: present(source).value, end: present(jump).next } : undefined;
  }

  private readCall(call: Instruction): Instruction | undefined {
    const exit = this.thunkAt(call.destination);
    if (exit !== undefined)
      return exit === RETURN ? undefined : plainTransfer("call", exit, call.address, call.next);
    const switcher = this.switchers.get(call.destination);
    if (switcher === undefined) return undefined;
    const isOwn = call.destination >= call.next && call.destination - call.next <= MAX_TRAP_BYTES;
    return plainTransfer("jmp", switcher.exit, call.address, isOwn ? switcher.end : call.next);
  }

  private readJump(jump: Instruction): Instruction | undefined {
    const { address, next, destination } = jump;
    const thunk = this.thunkAt(destination) ?? (this.isBareReturnThunk(jump) ? RETURN : undefined);
    if (thunk !== undefined) return plainTransfer("jmp", thunk, address, next);
    const call =
      destination > next && destination - next <= MAX_TRAP_BYTES ? super.decode(destination) : undefined;
    if (call?.flow !== "call" || call.destination !== next) return undefined;
    const exit = this.retpolineAt(next);
    return exit === undefined || exit === RETURN
      ? undefined
      : plainTransfer("call", exit, address, call.next);
  }

  /** With `thunk-extern`, a return thunk may be a mere `ret`. Only its name, or being hand-written, tells it apart. */
  private isBareReturnThunk({ address, destination }: Instruction): boolean {
    const { links } = this;
    if (links.isInsideFunction(destination) || this.firstAt(destination)?.flow !== "return") return false;
    const name = links.nameAt(destination);
    if (name !== undefined) return exitNamed(name) === RETURN;
    return links.hasUnwindEntry(address) && !links.hasUnwindEntry(destination);
  }

  private readFencedReturn(pop: Instruction): Instruction | undefined {
    const fence = super.decode(pop.next);
    const jump = fence?.form.mnemonic === "lfence" ? super.decode(fence.next) : undefined;
    const isReturn = jump?.flow === "indirect-jump" && jump.operands[0] === pop.operands[0];
    return isReturn ? plainTransfer("jmp", RETURN, pop.address, jump.next) : undefined;
  }

  private thunkAt(address: Address): Exit | undefined {
    if (!this.thunks.has(address)) {
      // A stub may lead back here.
      this.thunks.set(address, undefined);
      const first = super.decode(address);
      if (first === undefined || !mayStartThunk(first)) return undefined;
      const switcher = this.switcherAt(address);
      if (switcher !== undefined) this.switchers.set(address, switcher);
      else this.thunks.set(address, this.findThunk(address));
    }
    return this.thunks.get(address);
  }

  private findThunk(address: Address): Exit | undefined {
    const stub = this.stubAt(address);
    if (stub !== undefined) return exitNamed(this.links.nameThrough(stub.slot));
    const first = this.firstAt(address);
    if (first === undefined) return undefined;
    const isFenced = first.form.mnemonic === "lfence";
    const guarded = isFenced ? registerOf(super.decode(first.next)) : this.retpolineAt(first.address);
    const exit = guarded ?? registerOf(first);
    if (exit !== undefined && guarded === undefined && this.links.isInsideFunction(address)) return undefined;
    if (exit === undefined || (exit !== RETURN && !SYSTEM_V.integerArguments.includes(exit))) return exit;
    // A function of the program may look the same: `void run(void (*f)(void)) { f(); }`.
    const name = this.links.nameAt(address);
    const isThunk =
      name === undefined ? guarded !== undefined || this.startsThunkList(first) : exitNamed(name) === exit;
    return isThunk ? exit : undefined;
  }

  /** Whether jumps through registers follow one another, up to one that no function could start with. */
  private startsThunkList(first: Instruction): boolean {
    let at: Instruction | undefined = first;
    for (let count = 0; at !== undefined && count < MAX_THUNK_LIST_INSTRUCTIONS; count++) {
      const register = registerOf(at);
      if (register !== undefined && !SYSTEM_V.integerArguments.includes(register)) return true;
      if (register === undefined && !/^(nop|int3|xchg|endbr64)$/.test(at.form.mnemonic)) break;
      at = super.decode(at.next);
    }
    return false;
  }

  private retpolineAt(address: Address): Exit | undefined {
    const call = super.decode(address);
    return call?.flow === "call" ? this.switcherAt(call.destination)?.exit : undefined;
  }

  private switcherAt(address: Address): Switcher | undefined {
    const first = super.decode(address);
    if (first?.operands.length !== 2) return undefined;
    const [target, source] = first.operands;
    const { mnemonic } = first.form;
    const replaces =
      mnemonic === "mov" && isStackWord(target, 0) && target.size === 8 && source.kind === "register";
    const drops =
      isRegister(target, RSP) &&
      (mnemonic === "lea"
        ? isStackWord(source, 8)
        : mnemonic === "add" && source.kind === "immediate" && source.value === 8);
    const last = replaces || drops ? super.decode(first.next) : undefined;
    return last?.flow === "return"
      ? { exit: replaces ? source.register : RETURN, end: last.next }
      : undefined;
  }

  private firstAt(address: Address): Instruction | undefined {
    const first = super.decode(address);
    return first?.form.mnemonic === "endbr64" ? super.decode(first.next) : first;
  }
}

/** A quick test, which nearly all code fails. */
function mayStartThunk({ flow, form: { mnemonic }, operands }: Instruction): boolean {
  const register = operands[0]?.register;
  return (
    flow !== "next" || mnemonic === "endbr64" || mnemonic === "lfence" || register === R11 || register === RSP
  );
}

function isRegister(operand: Operand | undefined, register: number): boolean {
  return operand?.kind === "register" && operand.register === register;
}

function isStackWord({ kind, register, index, value }: Operand, offset: number): boolean {
  return kind === "memory" && register === RSP && index === NO_REGISTER && value === offset;
}

/** The register through which an instruction jumps, if it does. */
function registerOf(jump: Instruction | undefined): number | undefined {
  const operand = jump?.flow === "indirect-jump" ? jump.operands[0] : undefined;
  return operand?.kind === "register" ? operand.register : undefined;
}

/** With `thunk-extern`, the thunks may lie in another binary, and their names are all that there is. */
function exitNamed(name = ""): Exit | undefined {
  if (name === "__x86_return_thunk") return RETURN;
  const register = REGISTER_NAMES.indexOf(THUNK_NAME.exec(name)?.[1] ?? "");
  return register >= 0 && register < XMM0 ? register : undefined;
}

const samples = new Map<string, Instruction>();

/** `call reg`, `jmp reg` or `ret`, in the place of the code from `address` up to `next`. */
export function plainTransfer(
  mnemonic: "call" | "jmp",
  exit: Exit,
  address: Address,
  next: Address,
): Instruction {
  const text = exit === RETURN ? "ret" : `${mnemonic} ${REGISTER_NAMES[exit]}`;
  let sample = samples.get(text);
  if (sample === undefined) {
    const encoding = [0x40 | (exit >> 3), 0xff, (mnemonic === "call" ? 0xd0 : 0xe0) | (exit & 7)];
    const bytes = Uint8Array.from(exit === RETURN ? [0xc3] : encoding);
    sample = present(new Decoder([{ address: 0, bytes }]).decode(0));
    samples.set(text, sample);
  }
  const instruction = new Instruction(address, next, sample.form, sample.operands);
  instruction.standsFor = text;
  return instruction;
}
