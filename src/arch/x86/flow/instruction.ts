import type { Flow, MachineInstruction } from "../../../machine/architecture.ts";
import type { Meaning } from "../../../machine/meaning/meaning.ts";
import type { Address } from "../../../support/address.ts";
import type { Form } from "./form.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER } from "./registers.ts";

/** Bits of `Instruction.prefixes`. REP is also `repe`. Only string instructions have REP or REPNE. */
export const LOCK = 1;
export const REP = 2;
export const REPNE = 4;
export const ZEROING_MASK = 8;
export const BROADCAST = 16;
/** An AVX-512 instruction that rounds in its own way, or raises no flags. */
export const OWN_ROUNDING = 32;

/** A decoded x86-64 instruction. Its operands are in Intel order, destination first. */
export class Instruction implements MachineInstruction {
  readonly address: Address;
  readonly next: Address;
  readonly flow: Flow;
  readonly form: Form;
  readonly operands: readonly Operand[];
  readonly holdsOffset: boolean;
  destination: Address = 0;
  standsFor: string | undefined = undefined;
  parts: readonly Instruction[] | undefined = undefined;
  /** Once it has been asked for. */
  meaning: Meaning | undefined = undefined;
  prefixes = 0;
  /** The AVX-512 mask register. */
  mask = NO_REGISTER;

  constructor(address: Address, next: Address, form: Form, operands: readonly Operand[]) {
    this.address = address;
    this.next = next;
    this.flow = form.flow;
    this.form = form;
    this.operands = operands;
    // A compiler spends 64 bits on a small number only if it is the linker that fills them in.
    const source = operands.length === 2 ? operands[1] : undefined;
    this.holdsOffset =
      source?.wideValue !== undefined && source.kind === "immediate" && (source.value | 0) === source.value;
  }
}
