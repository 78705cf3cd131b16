/**
 * Value numbering: an instruction that repeats a dominating one is replaced by it. Each reuse costs a
 * variable in C, so the default pass reuses cheap values only within a block.
 */
import type { Block } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { isCommutative, isDivision, Op } from "../../ir/opcodes.ts";
import { followsRoundingMode } from "../../ir/rounding.ts";
import { refreshOperands, type Value } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

export const numberValues: Pass = {
  name: "number-values",
  summary: "reuse repeated computations, unless they are cheap and in another block",
  preserves: Analyses.ControlFlow,
  run: (context) => new Numbering(context, isCostly).run(),
};

export const numberAllValues: Pass = {
  name: "number-all-values",
  summary: "reuse every repeated computation",
  preserves: Analyses.ControlFlow,
  run: (context) => new Numbering(context, () => true).run(),
};

function isCostly({ op, operands }: Value): boolean {
  return (
    (isDivision(op) && operands[1].op !== Op.Const) || (op >= Op.FAdd && op <= Op.FDiv) || op === Op.FSqrt
  );
}

/** How many of the latest instructions with one hash are tried. */
const MAX_CANDIDATES = 8;

class Numbering {
  /** The ID of the first value known to be equal, plus 1; 0 for a value that is its own. */
  readonly #equalTo: Int32Array;
  /** A hash table of indices into `#entries`, chained through `#olderEntry`. */
  readonly #buckets: Int32Array;
  readonly #entries: (Value | null)[] = [null];
  readonly #olderEntry: number[] = [0];

  constructor(
    readonly context: IRContext,
    readonly isWorthKeeping: (value: Value) => boolean,
  ) {
    const { valueCount } = context.fn;
    this.#equalTo = new Int32Array(valueCount);
    this.#buckets = new Int32Array(1 << (32 - Math.clz32(valueCount >> 1)));
  }

  run(): boolean {
    let changed = false;
    for (const block of this.context.cfg.order)
      for (let value = block.first; value !== null; value = value.next) {
        if (value.op > Op.Result) continue;
        refreshOperands(value);
        if (followsRoundingMode(this.context.fn, value.op)) continue;
        const earlier = this.#findOrAdd(value, block);
        if (earlier === null) continue;
        this.context.replace(value, earlier);
        changed = true;
      }
    return changed;
  }

  #numberOf(value: Value): number {
    return this.#equalTo[value.id] || value.id + 1;
  }

  #findOrAdd(value: Value, block: Block): Value | null {
    let hash = value.op + (value.op === Op.Phi ? block.id * 128 : 0);
    for (const operand of value.operands) hash = (hash + Math.imul(this.#numberOf(operand), 0x9e3779b1)) | 0;
    const bucket = (hash ^ (hash >>> 15)) & (this.#buckets.length - 1);
    let entry = this.#buckets[bucket];
    for (let tries = 0; entry > 0 && tries < MAX_CANDIDATES; tries++, entry = this.#olderEntry[entry]) {
      const earlier = this.#entries[entry] as Value;
      if (!this.#areEqual(value, earlier)) continue;
      if (earlier.block === block) return earlier;
      this.#equalTo[value.id] = this.#numberOf(earlier);
      if (this.isWorthKeeping(value) && this.context.dominators.dominates(earlier.block as Block, block))
        return earlier;
    }
    this.#olderEntry.push(this.#buckets[bucket]);
    this.#buckets[bucket] = this.#entries.length;
    this.#entries.push(value);
    return null;
  }

  #areEqual(value: Value, earlier: Value): boolean {
    if (value.op !== earlier.op || value.type !== earlier.type || value.imm !== earlier.imm) return false;
    const { operands } = value;
    const others = earlier.operands;
    if (value.op === Op.Phi && value.block !== earlier.block) return false;
    let index = 0;
    while (index < operands.length && this.#match(operands[index], others[index])) index++;
    if (index === operands.length) return true;
    return (
      isCommutative(value.op) && this.#match(operands[0], others[1]) && this.#match(operands[1], others[0])
    );
  }

  #match(first: Value, second: Value): boolean {
    return this.#numberOf(first) === this.#numberOf(second);
  }
}
