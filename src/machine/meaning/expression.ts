import { Op } from "../../ir/opcodes.ts";
import { shiftAmount } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import type { MachineInstruction } from "../architecture.ts";
import { NO_REGISTER } from "../register-file.ts";
import type { InstructionOutcome } from "./outcome.ts";

export interface MachineTerm {
  readonly value: MachineExpression;
  readonly scale: number;
}

export interface MachineSum {
  readonly terms: readonly MachineTerm[];
  readonly offset: number;
}

/** A value in the IR of one instruction, read with that instruction's own registers and numbers. */
export class MachineExpression {
  constructor(
    private readonly outcome: InstructionOutcome,
    readonly value: Value,
    readonly at: MachineInstruction = outcome.sample.instruction,
  ) {}

  get op(): Op {
    return this.value.op;
  }

  get size(): number {
    return this.value.type.size;
  }

  /** The register that it is read from, just before the instruction; otherwise `NO_REGISTER`. */
  get register(): number {
    const { inputs, sample, architecture } = this.outcome;
    if (this.op === Op.Frame)
      return this.value.imm === 0 ? architecture.registerFile.stackPointer : NO_REGISTER;
    return sample.register(this.at, inputs.get(this.value)?.register ?? NO_REGISTER);
  }

  /** As `register`, unless it is read from other than the register's lowest bytes. */
  get lowRegister(): number {
    return this.outcome.inputs.get(this.value)?.offset ? NO_REGISTER : this.register;
  }

  /** Its value, read as signed, if it is a constant or a fixed address. */
  get constant(): number | undefined {
    const { op, imm } = this.value;
    if (op === Op.ZExt) return this.operand(0).unsigned;
    return op === Op.Const || op === Op.Global ? this.outcome.sample.number(this.at, imm) : undefined;
  }

  get unsigned(): number | undefined {
    const { constant } = this;
    return constant !== undefined && constant < 0 ? constant + 2 ** this.value.type.bits : constant;
  }

  /** Where it is loaded from, if it is. */
  get source(): MachineExpression | undefined {
    return this.op === Op.Load ? this.operand(0) : undefined;
  }

  /** Its terms come in the order in which the instruction names them. */
  get sum(): MachineSum {
    const terms: MachineTerm[] = [];
    return { terms, offset: this.addTerms(terms) };
  }

  operand(index: number): MachineExpression {
    return this.with(this.value.operands[index]);
  }

  private with(value: Value): MachineExpression {
    return new MachineExpression(this.outcome, value, this.at);
  }

  /** Returns the constant part. */
  private addTerms(terms: MachineTerm[]): number {
    const { op, value, constant, outcome } = this;
    if (constant !== undefined) return constant;
    if (op === Op.Add) return this.operand(0).addTerms(terms) + this.operand(1).addTerms(terms);
    if (op === Op.Frame) {
      terms.unshift({ value: this.with(outcome.builder.fn.frameAddress(0)), scale: 1 });
      return outcome.sample.number(this.at, value.imm);
    }
    const shift = shiftAmount(value, Op.Shl);
    const scale = shift >= 0 ? 2 ** shift : op === Op.Mul ? this.operand(1).constant : undefined;
    terms.push(scale === undefined ? { value: this, scale: 1 } : { value: this.operand(0), scale });
    return 0;
  }
}

/** The register that a sum adds to without scaling it; otherwise `NO_REGISTER`. */
export function baseOf({ terms }: MachineSum): number {
  return terms[0]?.scale === 1 ? terms[0].value.register : NO_REGISTER;
}

/** Whether two sums of registers are spelled alike. */
export function isSameSum(left: MachineSum, right: MachineSum): boolean {
  return (
    left.offset === right.offset &&
    left.terms.length === right.terms.length &&
    left.terms.every(({ value, scale }, index) => {
      const other = right.terms[index];
      return scale === other.scale && value.register === other.value.register;
    })
  );
}
