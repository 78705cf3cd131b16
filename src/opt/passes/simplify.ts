/**
 * Applies the algebraic rules in one sweep, in reverse post-order, so that each instruction meets operands
 * that are already simple. It counts uses as it goes, which lets the rules go further than in the builder.
 */
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { isBinary, isUnary, Op } from "../../ir/opcodes.ts";
import { simplifyBinary, simplifySelect, simplifyUnary } from "../../ir/rules/index.ts";

import type { IRType } from "../../ir/types.ts";
import { current, type Payload, refreshOperands, type Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

export const simplify: Pass = {
  name: "simplify",
  summary: "apply algebraic rules: flags into comparisons, multiplications into divisions, and more",
  preserves: Analyses.ControlFlow,
  run: (context) => new Simplifier(context).run(),
};

class Simplifier extends Builder {
  /** Only a guide to what pays: no rule's correctness depends on it. */
  #uses: Int32Array;
  readonly #released: Value[] = [];
  #changed = false;

  constructor(readonly context: IRContext) {
    super(context.fn);
    const uses = new Int32Array(context.fn.valueCount + 64);
    for (const block of context.fn.blocks)
      for (let value = block.first; value !== null; value = value.next)
        for (let index = 0; index < value.operands.length; index++) uses[value.operands[index].id]++;
    this.#uses = uses;
  }

  override isPrivate(operand: Value): boolean {
    return operand.id >= this.#uses.length || this.#uses[operand.id] <= 1;
  }

  override emit(op: Op, type: IRType, operands: Value[], imm = 0, payload: Payload = undefined): Value {
    for (const operand of operands) this.#addUses(operand, 1);
    return super.emit(op, type, operands, imm, payload);
  }

  run(): boolean {
    for (const block of this.context.cfg.order)
      for (let value = block.first; value !== null; value = value.next) {
        refreshOperands(value);
        const simpler = this.#simplified(value);
        if (simpler !== null) this.#substitute(value, this.convert(Op.BitCast, simpler, value.type));
      }
    return this.#changed;
  }

  #simplified(value: Value): Value | null {
    const { op, type, operands } = value;
    if (op > Op.Store) return null;
    if (op === Op.Phi) return onlyInput(value);
    this.before(value);
    if (isBinary(op)) return simplifyBinary(this, op, type, operands[0], operands[1]);
    if (isUnary(op)) return simplifyUnary(this, op, type, operands[0]) ?? this.#retypedLoad(value);
    switch (op) {
      case Op.Select:
        return simplifySelect(this, operands[0], operands[1], operands[2]);
      case Op.Load:
        return this.#constantAt(value);
      case Op.Store:
        if (!value.isVolatile) this.#simplifyStore(value);
        return null;
      default:
        return null;
    }
  }

  #constantAt(load: Value): Value | null {
    const [address] = load.operands;
    const { type } = load;
    if (address.op !== Op.Global || load.isVolatile || !(type.isInteger || type.isFloat)) return null;
    const bits = this.context.memory?.readConstant(address.imm, type.size);
    return bits === undefined ? null : this.fn.constantBits(type, bits);
  }

  /** A load whose only use is a bit cast loads that type. */
  #retypedLoad(cast: Value): Value | null {
    const [load] = cast.operands;
    if (cast.op !== Op.BitCast || load.op !== Op.Load || load.isVolatile || !this.isPrivate(load))
      return null;
    return this.before(load).load(cast.type, load.operands[0]);
  }

  /** Two values that were packed only to be stored together are stored apart, each as its own type. */
  #simplifyStore(store: Value): void {
    const [address, stored] = store.operands;
    const isPacked = stored.op === Op.Concat && address.type.isInteger;
    if (!isPacked && stored.op !== Op.BitCast && stored.op !== Op.Undef) return;
    const pending = [{ part: stored, offset: 0 }];
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const { part, offset } = next;
      const [first, second] = part.operands;
      if (part.op === Op.BitCast) pending.push({ part: first, offset });
      else if (part.op === Op.Concat && address.type.isInteger)
        pending.push({ part: first, offset: offset + second.type.size }, { part: second, offset });
      else this.store(offset === 0 ? address : this.binaryWith(Op.Add, address, offset), part);
    }
    this.context.kill(store);
    this.#release(store);
    this.#changed = true;
  }

  #substitute(value: Value, by: Value): void {
    this.#addUses(by, this.#uses[value.id]);
    this.context.replace(value, by);
    this.#release(value);
    this.#changed = true;
  }

  #addUses(value: Value, count: number): void {
    if (value.id >= this.#uses.length) {
      const grown = new Int32Array(value.id * 2);
      grown.set(this.#uses);
      this.#uses = grown;
    }
    this.#uses[value.id] += count;
  }

  /** Takes back a dead instruction's uses, and those of the operands that die with it. */
  #release(dead: Value): void {
    const released = this.#released;
    for (let value: Value | undefined = dead; value !== undefined; value = released.pop())
      for (const stale of value.operands) {
        const operand = current(stale);
        if (--this.#uses[operand.id] === 0 && operand.op !== Op.Phi && !operand.hasEffect)
          released.push(operand);
      }
  }
}

/** The one value that a phi can take, itself aside, or null if there are several. */
function onlyInput(phi: Value): Value | null {
  let only: Value | null = null;
  for (const input of phi.operands) {
    if (input === phi || input === only) continue;
    if (only !== null) return null;
    only = input;
  }
  return only;
}
