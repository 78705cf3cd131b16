import type { Address } from "../support/address.ts";
import { Op } from "./opcodes.ts";
import type { SwitchCase, Value } from "./value.ts";

/**
 * A basic block: phis, then other instructions, then one terminator, as a linked list. Walk it with
 * `for (let value = block.first; value; value = value.next)`. At most one edge joins two blocks.
 */
export class Block {
  first: Value | null = null;
  last: Value | null = null;
  /** In the order of every phi's operands. */
  predecessors: Block[] = [];
  /** In the order that the terminator gives meaning to. */
  successors: Block[] = [];

  constructor(
    /** Below the function's `blockCount`, for side tables. */
    readonly id: number,
    /** The machine instruction that it starts at. */
    public address: Address,
  ) {}

  /** The last instruction of a finished block. */
  get terminator(): Value {
    return this.last as Value;
  }

  get firstAfterPhis(): Value | null {
    let value = this.first;
    while (value !== null && value.op === Op.Phi) value = value.next;
    return value;
  }

  /** The instructions as an array, for code that is not hot. */
  instructions(): Value[] {
    const list: Value[] = [];
    for (let value = this.first; value; value = value.next) list.push(value);
    return list;
  }

  /** Links an instruction in before another, or at the end. Nothing but a phi can go before a phi. */
  insert(value: Value, before: Value | null): void {
    const next =
      before !== null && before.op === Op.Phi && value.op !== Op.Phi ? this.firstAfterPhis : before;
    const previous = next === null ? this.last : next.previous;
    value.block = this;
    value.previous = previous;
    value.next = next;
    if (previous === null) this.first = value;
    else previous.next = value;
    if (next === null) this.last = value;
    else next.previous = value;
  }

  /** Unlinks an instruction. Its `next` stays, so that a walk can go on from it. */
  remove(value: Value): void {
    if (value.previous === null) this.first = value.next;
    else value.previous.next = value.next;
    if (value.next === null) this.last = value.previous;
    else value.next.previous = value.previous;
    value.block = null;
  }

  /** Adds an edge. The target's phis, if any, need one more operand each. */
  addSuccessor(target: Block): void {
    this.successors.push(target);
    target.predecessors.push(this);
  }

  /** Adds a switch's other edges after its default one, in the order of their least cases. */
  addCases(targets: ReadonlyMap<number, Block>): SwitchCase[] {
    const successors = new Map([[this.successors[0], 0]]);
    const cases: SwitchCase[] = [];
    for (const [value, target] of [...targets].sort(([left], [right]) => left - right)) {
      const successor = successors.get(target) ?? successors.size;
      if (successor === successors.size) this.addSuccessor(target);
      successors.set(target, successor);
      if (successor > 0) cases.push({ value, successor });
    }
    return cases;
  }

  /** Forgets the edge from `source` on this side, with the phi operands for it. */
  removePredecessor(source: Block): void {
    const index = this.predecessors.indexOf(source);
    this.predecessors.splice(index, 1);
    for (let phi = this.first; phi !== null && phi.op === Op.Phi; phi = phi.next)
      phi.operands.splice(index, 1);
  }
}

/** Those of all the blocks, in one list that later changes leave alone. */
export function instructionsIn(blocks: readonly Block[]): Value[] {
  const list: Value[] = [];
  for (const block of blocks) for (let value = block.first; value; value = value.next) list.push(value);
  return list;
}
