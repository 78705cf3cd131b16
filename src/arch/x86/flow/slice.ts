// Backward slices over machine code: where the value in a register or in memory comes from.
import type { RegisterSet } from "../../../abi/register-set.ts";
import type { FlowView } from "../../../machine/architecture.ts";
import { SYSTEM_V } from "./convention.ts";
import { WRITE } from "./form.ts";
import type { Instruction } from "./instruction.ts";
import type { Operand } from "./operand.ts";
import { NO_REGISTER, RAX, RBP, RSP } from "./registers.ts";

/** Instructions that one query may visit. */
const BUDGET = 100_000;
/** The longest chain of copies and sums that is followed. */
const MAX_CHAIN = 8;

export function writtenRegisters({ form, operands }: Instruction): RegisterSet {
  let written = form.implicitWrites;
  for (let index = 0; index < operands.length; index++)
    if (form.accesses[index] & WRITE && operands[index].kind === "register")
      written = written.with(operands[index].register);
  return written;
}

export function writesRegister(instruction: Instruction, register: number): boolean {
  return writtenRegisters(instruction).has(register);
}

export function isCall({ flow }: Instruction): boolean {
  return flow === "call" || flow === "indirect-call";
}

export function isSameMemory(left: Operand, right: Operand): boolean {
  return (
    left.kind === "memory" &&
    right.kind === "memory" &&
    left.register === right.register &&
    left.index === right.index &&
    left.scale === right.scale &&
    left.value === right.value
  );
}

export function isStackSlot({ kind, register, index }: Operand): boolean {
  return kind === "memory" && (register === RSP || register === RBP) && index === NO_REGISTER;
}

export class Slice {
  private budget = BUDGET;

  constructor(private readonly view: FlowView) {}

  predecessors(instruction: Instruction): readonly Instruction[] {
    return this.budget-- > 0 ? (this.view.predecessors(instruction) as readonly Instruction[]) : [];
  }

  /**
   * The last instructions to set a register before `at`, nearest first. Of calls, only those that set
   * rax count: compilers keep other values across calls that they know to leave them alone.
   */
  definitions(register: number, at: Instruction, limit = Number.POSITIVE_INFINITY): Instruction[] {
    return this.nearest(at, limit, (each) =>
      isCall(each) ? register === RAX : writesRegister(each, register),
    );
  }

  /** The last instructions to move a value into a slot of the stack before `at`, nearest first. */
  spills(slot: Operand, at: Instruction, limit = Number.POSITIVE_INFINITY): Instruction[] {
    return this.nearest(
      at,
      limit,
      ({ form, operands }) => form.mnemonic === "mov" && isSameMemory(operands[0], slot),
    );
  }

  /** The constants that a register can hold before `at`, nearest first. Other values are left out. */
  constants(register: number, at: Instruction, limit: number, chain = 0): number[] {
    const found = new Set<number>();
    if (chain < MAX_CHAIN)
      for (const definition of this.definitions(register, at, limit))
        for (const value of this.constantsSetBy(definition, limit, chain)) found.add(value);
    return [...found];
  }

  /** The one constant that a register holds before `at`, on every path and across no call. */
  soleConstant(register: number, at: Instruction): number | undefined {
    let isOpen = this.predecessors(at).length === 0;
    const isVolatile = SYSTEM_V.callerSaved.has(register);
    const definitions = this.nearest(at, Number.POSITIVE_INFINITY, (each) => {
      if (isCall(each) ? isVolatile : writesRegister(each, register)) return true;
      isOpen ||= this.predecessors(each).length === 0;
      return false;
    });
    const values = new Set(definitions.map(literalOf));
    return isOpen || values.size !== 1 ? undefined : [...values][0];
  }

  private constantsSetBy(definition: Instruction, limit: number, chain: number): number[] {
    const literal = literalOf(definition);
    if (literal !== undefined) return [literal];
    if (definition.form.mnemonic !== "mov") return [];
    const source = definition.operands[1];
    if (source.kind === "register") return this.constants(source.register, definition, limit, chain + 1);
    if (!isStackSlot(source)) return [];
    return this.spills(source, definition, limit).flatMap((spill) =>
      this.constantsSetBy(spill, limit, chain + 1),
    );
  }

  /** Searches backwards, breadth first, and stops each path at its first match. */
  private nearest(at: Instruction, limit: number, matches: (each: Instruction) => boolean): Instruction[] {
    const found: Instruction[] = [];
    const seen = new Set(this.predecessors(at));
    for (const instruction of seen) {
      if (!matches(instruction)) for (const earlier of this.predecessors(instruction)) seen.add(earlier);
      else if (found.push(instruction) >= limit) break;
    }
    return found;
  }
}

/** The constant that an instruction writes to its destination, if it spells one out. */
function literalOf({ form: { mnemonic }, operands }: Instruction): number | undefined {
  if (operands.length !== 2 || operands[0].size < 4) return undefined;
  const [destination, source] = operands;
  if (mnemonic === "xor" && destination === source) return 0;
  if (mnemonic === "mov" && source.kind === "immediate")
    return destination.size === 4 ? source.value >>> 0 : source.value;
  const isFixed = source.register === NO_REGISTER && source.index === NO_REGISTER;
  return mnemonic === "lea" && isFixed ? source.value : undefined;
}
