import type { Flow, MachineInstruction, MachineOperand } from "../../../machine/architecture.ts";
import type { Meaning } from "../../../machine/meaning/meaning.ts";
import { NO_REGISTER } from "../../../machine/register-file.ts";
import type { Address } from "../../../support/address.ts";

export const INSTRUCTION_SIZE = 4;

/** By their encodings. Each is followed by its opposite, except that the last two always hold. */
// biome-ignore format: a list
export const CONDITIONS = [
  "eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al", "nv",
] as const;

/** The zero register is `NO_REGISTER`. Memory with no base lies at the address `value`, and has size 0 if only that is taken. */
export class Operand implements MachineOperand {
  register = NO_REGISTER;
  index = NO_REGISTER;
  value = 0;
  /** The bits of an immediate that `value` cannot hold. */
  wideValue: bigint | undefined = undefined;
  /** The size of a vector's lanes. A scalar has 0. */
  laneSize = 0;
  /** The one lane that is meant, or -1. */
  lane = -1;
  /** The shift or extension of the register, index or immediate, such as `lsl` or `sxtw`, and how far it shifts. */
  modifier = "";
  amount = 0;
  /** When the base register moves by the displacement or the index, if it does. */
  update: "" | "before" | "after" = "";
  /** What stands for an immediate in text, as for a condition or a system register. */
  name = "";
  /** On the first register of a list, how many the list has. */
  listLength = 0;

  constructor(
    readonly kind: MachineOperand["kind"],
    public size: number,
  ) {}

  with(changes: Partial<Operand>): Operand {
    return Object.assign(new Operand(this.kind, this.size), this, changes);
  }

  get isFixed(): boolean {
    return this.kind === "memory" && this.register === NO_REGISTER;
  }
}

export function registerOperand(register: number, size: number): Operand {
  const operand = new Operand("register", size);
  operand.register = register;
  return operand;
}

export function numberOperand(kind: Operand["kind"], value: number, size = 0): Operand {
  const operand = new Operand(kind, size);
  operand.value = value;
  return operand;
}

/** What an instruction does, wherever it lies. Instructions with the same bits share one, unless those hold a distance. */
export class Operation {
  /** Once it has been asked for. */
  meaning: Meaning | undefined = undefined;
  /** Whether its result only comes from the check of a canary, and so is no value of the program. */
  leavesNothing = false;
  /** Whether it takes an address only for the instructions after it to add to. */
  isOnlyBase = false;
  readonly memory: Operand | undefined;
  readonly isExclusive: boolean;

  /** `mnemonic` is the alias that assemblers prefer, such as `cmp` or `lsl`. */
  constructor(
    readonly mnemonic: string,
    readonly flow: Flow,
    readonly operands: readonly Operand[],
    readonly parts: readonly Instruction[] | undefined = undefined,
  ) {
    this.memory = operands.find(({ kind }) => kind === "memory");
    this.isExclusive = this.memory !== undefined && /x[rp]/.test(mnemonic);
  }
}

/** A decoded AArch64 instruction. */
export class Instruction implements MachineInstruction {
  readonly next: Address;
  readonly mnemonic: string;
  readonly flow: Flow;
  readonly operands: readonly Operand[];
  readonly memory: Operand | undefined;
  readonly destination: Address;
  readonly parts: readonly Instruction[] | undefined;
  standsFor: string | undefined = undefined;
  holdsOffset = false;
  /** The fixed address that its base register and displacement come to, if that is known. */
  referent: Address | undefined = undefined;

  constructor(
    readonly address: Address,
    readonly operation: Operation,
    size = INSTRUCTION_SIZE,
  ) {
    const { mnemonic, flow, operands, parts } = operation;
    this.next = address + size;
    this.mnemonic = mnemonic;
    this.flow = flow;
    this.operands = operands;
    this.destination =
      flow === "jump" || flow === "branch" || flow === "call" ? operands[operands.length - 1].value : 0;
    this.parts = parts;
    this.memory = operation.memory;
  }

  /** Another instruction, in the place of this one. */
  as(mnemonic: string, operands: readonly Operand[], flow = this.flow): Instruction {
    return new Instruction(this.address, new Operation(mnemonic, flow, operands));
  }
}
