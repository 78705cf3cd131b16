/**
 * The changes that a user's pass asks of a function. They are checked as they come, and made together at the end,
 * so that what the pass has read stays true while it runs.
 */
import { Cfg } from "../ir/analysis/cfg.ts";
import type { Block } from "../ir/block.ts";
import { jumpOnlyTo, removeUnreachableBlocks } from "../ir/edges.ts";
import type { IRFunction } from "../ir/function.ts";
import { isTerminator, Op, opName } from "../ir/opcodes.ts";
import { BOOL } from "../ir/types.ts";
import { NO_ADDRESS, type Value } from "../ir/value.ts";
import { describeProblems, verifyFunction } from "../ir/verify.ts";
import { InputError } from "../support/errors.ts";

/** A refused edit. The message says what is wrong, but not which pass asked. */
export class EditError extends InputError {
  override name = "EditError";
}

export class Edits {
  readonly #replacements = new Map<Value, Value>();
  readonly #removed = new Set<Value>();
  readonly #decisions = new Map<Block, Block>();

  constructor(private readonly fn: IRFunction) {}

  /** A constant of the value's type, with these bits. */
  constantFor({ op, type }: Value, bits: bigint): Value {
    if (!type.isInteger && type !== BOOL)
      throw new EditError(
        `a number can only stand for an integer or a bool, and this ${opName(op)} is ${type.name}`,
      );
    if (bits !== BigInt.asUintN(type.bits, bits) && bits !== BigInt.asIntN(type.bits, bits))
      throw new EditError(`${bits} does not fit in ${type.name}`);
    return this.fn.constantBits(type, bits);
  }

  /** Gives all uses of `value` to `by`. An instruction with an effect, such as a call, stays. */
  replace(value: Value, by: Value): void {
    if (value.block === null && value.op !== Op.Param)
      throw new EditError(`only an instruction or a parameter can be replaced, not a ${opName(value.op)}`);
    if (by.type !== value.type)
      throw new EditError(`a value of ${by.type.name} cannot replace one of ${value.type.name}`);
    if (this.#final(by) === value) throw new EditError("a value cannot replace itself");
    this.#replacements.set(value, by);
  }

  remove(instruction: Value): void {
    if (instruction.block === null || isTerminator(instruction.op))
      throw new EditError(`a ${opName(instruction.op)} cannot be removed`);
    this.#removed.add(instruction);
  }

  /** Makes a branch or a switch always go to one of its targets. For a branch, a boolean is its condition. */
  decide({ op, block }: Value, outcome: boolean | Block): void {
    if (block === null || (op !== Op.Branch && op !== Op.Switch))
      throw new EditError(`only a branch or a switch can be decided, not a ${opName(op)}`);
    if (typeof outcome === "boolean" && op === Op.Switch)
      throw new EditError("a switch is decided by a block");
    const target = typeof outcome === "boolean" ? block.successors[outcome ? 0 : 1] : outcome;
    if (!block.successors.includes(target))
      throw new EditError(`this ${opName(op)} does not lead to that block`);
    this.#decisions.set(block, target);
  }

  name(instruction: Value, name: string): void {
    if (instruction.block === null || instruction.type.size === 0)
      throw new EditError(`only the result of an instruction can be named, not a ${opName(instruction.op)}`);
    this.fn.decorations.set(instruction, { name });
  }

  comment(instruction: Value, comment: string): void {
    if (instruction.address === NO_ADDRESS)
      throw new EditError(`this ${opName(instruction.op)} has no place in the code; comment on what uses it`);
    const earlier = this.fn.decorations.get(instruction).comment;
    this.fn.decorations.set(instruction, { comment: earlier ? `${earlier}\n${comment}` : comment });
  }

  /** Returns whether the code changed. It throws if the result does not verify. */
  apply(): boolean {
    const { fn } = this;
    if (this.#replacements.size + this.#removed.size + this.#decisions.size === 0) return false;
    for (const block of fn.blocks)
      for (const user of block.instructions()) user.operands = user.operands.map((each) => this.#final(each));
    for (const instruction of this.#removed) instruction.block?.remove(instruction);
    for (const [block, target] of this.#decisions) jumpOnlyTo(block, target);
    removeUnreachableBlocks(fn, new Cfg(fn));
    const [problem] = describeProblems(fn, verifyFunction(fn));
    if (problem) throw new EditError(`its edits leave the code invalid: ${problem}`);
    return true;
  }

  #final(value: Value): Value {
    const by = this.#replacements.get(value);
    return by === undefined ? value : this.#final(by);
  }
}
