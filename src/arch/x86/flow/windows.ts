// What Windows' compilers and linkers add to a function is no part of its source. This decoder reads it as the plain
// code, so that nothing after it need know:
//
//   mov eax, N; call __chkstk; sub rsp, rax               sub rsp, N
//   mov rax, [__security_cookie]; xor rax, rsp            a canary, as on Linux
//   xor rcx, rsp; call __security_check_cookie            nothing
//   call [__guard_dispatch_icall_fptr]                    call rax
//   call [__guard_check_icall_fptr]                       nothing
//   call T, or lea rax, [T]                               the same of where T, an incremental linker's jump, leads
import { WORD } from "../../../abi/x64.ts";
import type { CodeLinks } from "../../../binary/code-links.ts";
import type { Image } from "../../../binary/image.ts";
import { type Plumbing, PROBE_NAME, WindowsRuntime } from "../../../binary/windows-runtime.ts";
import type { CodeRegion } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { WRITE } from "./form.ts";
import type { Instruction } from "./instruction.ts";
import { Operand } from "./operand.ts";
import { RAX, RBP, RCX, RSP } from "./registers.ts";
import { CANARY, formOf, memoryAt, nothing, replace, standIn, transferTo } from "./stand-ins.ts";
import { plainTransfer, ThunkDecoder } from "./thunks.ts";

/** In hex: Microsoft's saves r10 and r11; that of mingw saves rcx and rax, and compares rax with a page. */
const PROBE_CODE = /^(4883ec104c8914244c895c2408|5150483d00100000|5051483d00100000)/;

/** Compilers schedule other instructions into an idiom, up to about this many bytes. */
const MAX_IDIOM_BYTES = 64;
/** Unwind codes count a prologue's bytes in one byte. */
const MAX_PROLOGUE_BYTES = 255;
const MOVE_FROM_MEMORY = 0x8b;

export class WindowsDecoder extends ThunkDecoder {
  private readonly runtime: WindowsRuntime;
  /** By the destination of a call. */
  private readonly callees = new Map<Address, Plumbing | undefined>();
  private readonly trampolines: ReadonlyMap<Address, Address>;

  constructor(
    regions: readonly CodeRegion[],
    links: CodeLinks,
    private readonly image: Image,
  ) {
    super(regions, links);
    this.trampolines = image.trampolines;
    this.runtime = new WindowsRuntime(image);
  }

  override decode(address: Address): Instruction | undefined {
    const instruction = this.direct(address);
    if (instruction === undefined) return undefined;
    if (instruction.flow !== "next") return this.readTransfer(instruction) ?? instruction;
    const [target, source] = instruction.operands;
    if (source === undefined || target.kind !== "register" || target.size !== WORD) return instruction;
    const { mnemonic } = instruction.form;
    if (mnemonic === "sub" && target.register === RSP) return this.readAllocation(instruction) ?? instruction;
    if (
      this.loadsCookie(instruction) &&
      this.leadsTo(instruction, target.register, (each) => mixesFrame(each) && each.operands[0] === target)
    )
      return standIn(replace(instruction, instruction.form, [target, CANARY]), "a stack canary");
    return mixesFrame(instruction) && this.isOfCookie(instruction) ? nothing(instruction) : instruction;
  }

  override isThunk(address: Address): boolean {
    return this.plumbingAt(address) === "dispatch" || super.isThunk(address);
  }

  /** The instruction at an address, led past the linker's jumps. */
  private direct(address: Address): Instruction | undefined {
    const instruction = super.decode(address);
    if (instruction === undefined || this.trampolines.size === 0) return instruction;
    const { form, operands } = instruction;
    const destination = this.trampolines.get(instruction.destination);
    if (destination !== undefined) return transferTo(instruction, form, destination);
    const taken =
      form.mnemonic === "lea" && operands[1].isRipRelative && this.trampolines.get(operands[1].value);
    return taken ? replace(instruction, form, [operands[0], memoryAt(taken, 0)]) : instruction;
  }

  private readTransfer(transfer: Instruction): Instruction | undefined {
    const { flow, address, next } = transfer;
    const plumbing = this.plumbingOf(transfer);
    const isCall = flow === "call" || flow === "indirect-call";
    if (plumbing === "dispatch") return plainTransfer(isCall ? "call" : "jmp", RAX, address, next);
    return plumbing !== undefined && isCall ? nothing(transfer) : undefined;
  }

  private plumbingOf({ flow, destination, operands: [operand] }: Instruction): Plumbing | undefined {
    if (flow === "call" || flow === "jump") return this.plumbingAt(destination);
    const isThroughSlot = (flow === "indirect-call" || flow === "indirect-jump") && operand.isRipRelative;
    return isThroughSlot ? this.runtime.plumbingThrough(operand.value) : undefined;
  }

  private plumbingAt(entry: Address): Plumbing | undefined {
    if (!this.callees.has(entry)) {
      // A jump may lead back here.
      this.callees.set(entry, undefined);
      this.callees.set(entry, this.links.isInsideFunction(entry) ? undefined : this.recognise(entry));
    }
    return this.callees.get(entry);
  }

  private recognise(entry: Address): Plumbing | undefined {
    const code = Buffer.from(this.image.bytesAt(entry, 16)).toString("hex");
    if (PROBE_NAME.test(this.links.nameAt(entry) ?? "") || PROBE_CODE.test(code)) return "probe";
    const first = this.direct(entry);
    if (first?.flow === "indirect-jump") return this.plumbingOf(first);
    const [left, right] = first?.form.mnemonic === "cmp" ? first.operands : [];
    return left?.register === RCX && this.isCookie(right) ? "check cookie" : undefined;
  }

  /** Past the prologue it is an `alloca`, and stays. */
  private readAllocation(subtraction: Instruction): Instruction | undefined {
    const [stackPointer, size] = subtraction.operands;
    const start = size.register === RAX ? this.image.frameAt(subtraction.address)?.start : undefined;
    if (size.kind !== "register" || start === undefined || subtraction.address - start > MAX_PROLOGUE_BYTES)
      return undefined;
    let bytes = 0;
    for (let at = this.direct(start); at && at.address < subtraction.address; at = this.direct(at.next)) {
      const [target, source] = at.operands;
      if (writes(at, RAX))
        bytes =
          at.form.mnemonic === "mov" && target.size >= 4 && source.kind === "immediate" ? source.value : 0;
      else if (at.flow !== "next" && bytes > 0 && this.plumbingOf(at) !== "probe") bytes = 0;
    }
    const constant = Object.assign(new Operand("immediate", WORD), { value: bytes });
    return bytes > 0 ? replace(subtraction, formOf("subtractConstant"), [stackPointer, constant]) : undefined;
  }

  private isCookie(operand: Operand | undefined): boolean {
    return operand?.isRipRelative === true && operand.value === this.runtime.cookie;
  }

  private loadsCookie({ form, operands }: Instruction): boolean {
    return form.mnemonic === "mov" && this.isCookie(operands[1]);
  }

  /** Whether an `xor` with the frame's address follows the load of the cookie, or leads to its check. */
  private isOfCookie(mixing: Instruction): boolean {
    if (this.runtime.cookie === undefined) return false;
    const [{ register }] = mixing.operands;
    if (register === RCX && this.leadsTo(mixing, RCX, (each) => this.plumbingOf(each) === "check cookie"))
      return true;
    // Code cannot be decoded backwards, but a load of just the cookie's address is no accident.
    for (let address = mixing.address - 1; address >= mixing.address - MAX_IDIOM_BYTES; address--) {
      const load = this.image.bytesAt(address, 2)[1] === MOVE_FROM_MEMORY ? this.direct(address) : undefined;
      if (load && this.loadsCookie(load) && load.operands[0] === mixing.operands[0])
        return this.leadsTo(load, register, (each) => each.address === mixing.address);
    }
    return false;
  }

  /** Whether straight code leads from `start` to a `wanted` instruction, and leaves a register alone on the way. */
  private leadsTo(start: Instruction, register: number, wanted: (each: Instruction) => boolean): boolean {
    for (
      let at = this.direct(start.next);
      at && at.address - start.next < MAX_IDIOM_BYTES;
      at = this.direct(at.next)
    ) {
      if (wanted(at)) return true;
      if (at.flow !== "next" || writes(at, register)) break;
    }
    return false;
  }
}

function writes({ form, operands }: Instruction, register: number): boolean {
  return (
    form.implicitWrites.has(register) ||
    operands.some(
      (each, at) => each.kind === "register" && each.register === register && form.accesses[at] & WRITE,
    )
  );
}

function mixesFrame({ form, operands: [target, source] }: Instruction): boolean {
  const isFrame = source?.kind === "register" && (source.register === RSP || source.register === RBP);
  return form.mnemonic === "xor" && isFrame && target.size === WORD && target !== source;
}
