/**
 * Turns reads and writes of numbered variables into SSA values, after Cytron et al.: phis go on the iterated
 * dominance frontiers of the writes, and a walk of the dominator tree keeps each variable's current value.
 */
import { DominanceFrontiers } from "../ir/analysis/frontiers.ts";
import type { Block } from "../ir/block.ts";
import type { Builder } from "../ir/builder.ts";
import type { IRContext } from "../ir/context.ts";
import { Op } from "../ir/opcodes.ts";
import type { IRType } from "../ir/types.ts";
import type { Value } from "../ir/value.ts";
import { present } from "../support/errors.ts";

export interface SsaVariable {
  readonly type: IRType;
  /** The blocks that write it. It is `undef` until then. */
  readonly writers: readonly Block[];
}

interface Join {
  readonly phis: Value[];
  /** The variable of each phi. */
  readonly variables: number[];
}

export class SsaVariables {
  readonly #values: Value[];
  /** The writes on the path from the entry to the current block, with what each replaced. */
  readonly #written: number[] = [];
  readonly #overwritten: Value[] = [];
  readonly #joins = new Map<Block, Join>();
  /** The new phis that no read has needed so far. */
  readonly #unused = new Set<Value>();
  readonly #needed: Value[] = [];

  constructor(
    readonly context: IRContext,
    readonly builder: Builder,
    variables: readonly SsaVariable[],
  ) {
    this.#values = variables.map(({ type }) => context.fn.undef(type));
    this.#placePhis(variables);
  }

  /** The variable's value at this point of the block being visited. */
  read(variable: number): Value {
    this.#need(this.#values[variable]);
    return this.#values[variable];
  }

  write(variable: number, value: Value): void {
    this.#written.push(variable);
    this.#overwritten.push(this.#values[variable]);
    this.#values[variable] = value;
  }

  /** Lets `visit` read and write in each block, and completes the phis. All blocks must be reachable. */
  rewrite(visit: (block: Block) => void): void {
    const { dominators } = this.context;
    const outgoing: ({ join: Join; edge: number }[] | undefined)[] = new Array(this.context.fn.blockCount);
    for (const [block, join] of this.#joins)
      block.predecessors.forEach(({ id }, edge) => {
        outgoing[id] ??= [];
        outgoing[id].push({ join, edge });
      });
    const path: { block: Block; writes: number }[] = [];
    for (const block of dominators.preOrder()) {
      const parent = dominators.parent(block);
      while (path.length > 0 && path[path.length - 1].block !== parent)
        this.#undoTo(present(path.pop()).writes);
      path.push({ block, writes: this.#written.length });
      const own = this.#joins.get(block);
      for (let index = 0; own !== undefined && index < own.phis.length; index++)
        this.write(own.variables[index], own.phis[index]);
      visit(block);
      for (const { join, edge } of outgoing[block.id] ?? [])
        for (let index = 0; index < join.phis.length; index++)
          join.phis[index].operands[edge] = this.#values[join.variables[index]];
    }
    for (const phi of this.#needed) for (const input of phi.operands) this.#need(input);
    for (const phi of this.#unused) phi.block?.remove(phi);
  }

  #placePhis(variables: readonly SsaVariable[]): void {
    const { cfg, dominators, fn } = this.context;
    const frontiers = new DominanceFrontiers(cfg, dominators);
    const lastPlaced = new Int32Array(fn.blockCount).fill(-1);
    variables.forEach(({ type, writers }, variable) => {
      const pending = [...writers];
      for (let source = pending.pop(); source !== undefined; source = pending.pop())
        for (const block of frontiers.of(source)) {
          if (lastPlaced[block.id] === variable) continue;
          lastPlaced[block.id] = variable;
          pending.push(block);
          const phi = this.builder.phi(
            block,
            type,
            block.predecessors.map(() => this.#values[variable]),
          );
          const join = this.#joins.get(block) ?? { phis: [], variables: [] };
          join.phis.push(phi);
          join.variables.push(variable);
          this.#joins.set(block, join);
          this.#unused.add(phi);
        }
    });
  }

  #need(value: Value): void {
    if (value.op === Op.Phi && this.#unused.delete(value)) this.#needed.push(value);
  }

  #undoTo(writes: number): void {
    while (this.#written.length > writes)
      this.#values[this.#written.pop() as number] = this.#overwritten.pop() as Value;
  }
}
