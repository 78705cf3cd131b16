/**
 * Turns reads and writes of numbered variables into SSA values, after Braun et al., "Simple and Efficient
 * Construction of Static Single Assignment Form". This is their variant that marks blocks and makes a phi
 * only on meeting a cycle or two different values, with an explicit stack in place of recursion.
 */
import type { Block } from "./block.ts";
import type { Builder } from "./builder.ts";
import type { IRFunction } from "./function.ts";
import type { IRType } from "./types.ts";
import { current, type Value } from "./value.ts";

/** A variable's value at the end of a block: undefined if not looked for yet, null during the search. */
type Definitions = (Value | null | undefined)[];

export class SsaBuilder {
  readonly #definitions: (Definitions | undefined)[] = [];
  readonly #isSealed: boolean[] = [];
  #isFinishing = false;
  readonly #incomplete: { phi: Value; variable: number }[] = [];
  readonly #phis: Value[] = [];
  readonly #path: Block[] = [];
  readonly #nextPredecessor: number[] = [];

  /** Variable `i` has type `types[i]`, and is `undef` until written. */
  constructor(
    readonly builder: Builder,
    readonly types: readonly IRType[],
  ) {}

  /**
   * Says that the block has all its predecessors, and that they have all their writes. This is optional:
   * it lets reads see through the block at once, where they would get a phi that `finish` removes.
   */
  seal(block: Block): void {
    this.#isSealed[block.id] = true;
  }

  write(block: Block, variable: number, value: Value): void {
    this.#definitionsOf(block)[variable] = value;
  }

  /** The variable's value after the block's writes so far. */
  read(block: Block, variable: number): Value {
    const definitions = this.#definitionsOf(block);
    if (definitions[variable] === undefined) this.#search(block, variable);
    return current(definitions[variable] as Value);
  }

  /** Completes the phis once all blocks and edges exist, and removes those that choose nothing. */
  finish(): void {
    this.#isFinishing = true;
    for (const { phi, variable } of this.#incomplete)
      for (const predecessor of (phi.block as Block).predecessors)
        phi.operands.push(this.read(predecessor, variable));
    removeTrivialPhis(this.builder.fn, this.#phis);
    this.builder.fn.applyReplacements();
  }

  #definitionsOf(block: Block): Definitions {
    let definitions = this.#definitions[block.id];
    if (definitions === undefined) {
      definitions = new Array(Math.min(this.types.length, 64));
      this.#definitions[block.id] = definitions;
    }
    return definitions;
  }

  #search(start: Block, variable: number): void {
    const path = this.#path;
    const nextPredecessor = this.#nextPredecessor;
    this.#enter(start, variable);
    while (path.length > 0) {
      const top = path.length - 1;
      const block = path[top];
      if (nextPredecessor[top] === block.predecessors.length) {
        path.pop();
        nextPredecessor.pop();
        this.#merge(block, variable);
        continue;
      }
      const predecessor = block.predecessors[nextPredecessor[top]++];
      const definitions = this.#definitionsOf(predecessor);
      if (definitions[variable] === undefined) this.#enter(predecessor, variable);
      else if (definitions[variable] === null) definitions[variable] = this.#addPhi(predecessor, variable);
    }
  }

  #enter(block: Block, variable: number): void {
    const definitions = this.#definitionsOf(block);
    if (this.#isFinishing || this.#isSealed[block.id]) {
      definitions[variable] = null;
      this.#path.push(block);
      this.#nextPredecessor.push(0);
    } else {
      const phi = this.#addPhi(block, variable);
      definitions[variable] = phi;
      this.#incomplete.push({ phi, variable });
    }
  }

  /** Defines the variable in a block whose predecessors all define it. */
  #merge(block: Block, variable: number): void {
    const definitions = this.#definitionsOf(block);
    const cyclePhi = definitions[variable] as Value | null;
    let only: Value | null = null;
    let differ = false;
    for (const predecessor of block.predecessors) {
      const value = this.read(predecessor, variable);
      if (value === cyclePhi || value === only) continue;
      differ ||= only !== null;
      only = value;
    }
    if (differ) {
      const phi = cyclePhi ?? this.#addPhi(block, variable);
      for (const predecessor of block.predecessors) phi.operands.push(this.read(predecessor, variable));
      definitions[variable] = phi;
    } else {
      const value = only ?? this.builder.fn.undef(this.types[variable]);
      if (cyclePhi !== null) this.builder.fn.replace(cyclePhi, value);
      definitions[variable] = value;
    }
  }

  #addPhi(block: Block, variable: number): Value {
    const phi = this.builder.phi(block, this.types[variable]);
    this.#phis.push(phi);
    return phi;
  }
}

/** The one value that a phi can take, itself aside, or null if there are several. */
export function onlyInput(fn: IRFunction, phi: Value): Value | null {
  let only: Value | null = null;
  for (const operand of phi.operands) {
    const input = current(operand);
    if (input === phi || input === only) continue;
    if (only !== null) return null;
    only = input;
  }
  return only ?? fn.undef(phi.type);
}

/** Removing one phi can make another trivial. Longer chains than this are left to a later pass. */
const MAX_ROUNDS = 16;

/** Replaces those of the phis that have only one input. Returns whether there were any. */
export function removeTrivialPhis(fn: IRFunction, phis: Value[]): boolean {
  let changed = false;
  for (let round = 0, again = true; again && round < MAX_ROUNDS; round++) {
    again = false;
    for (let step = 0; step < phis.length; step++) {
      const phi = phis[round % 2 === 0 ? step : phis.length - 1 - step];
      const only = phi.block === null ? null : onlyInput(fn, phi);
      if (only === null) continue;
      fn.replace(phi, only);
      again = changed = true;
    }
  }
  return changed;
}
