import { Cfg } from "./analysis/cfg.ts";
import { DefUse } from "./analysis/def-use.ts";
import { DominatorTree } from "./analysis/dominators.ts";
import { Loops } from "./analysis/loops.ts";
import { structuredOrder } from "./analysis/structured-order.ts";
import type { Block } from "./block.ts";
import type { ConstantMemory } from "./constant-memory.ts";
import type { IRFunction } from "./function.ts";
import { IRModule } from "./module.ts";
import type { Region } from "./regions/region.ts";
import { RegionTree } from "./regions/region-tree.ts";
import type { Value } from "./value.ts";

/** Sets of analyses, as bits. */
export enum Analyses {
  None = 0,
  DefUse = 1,
  /** The block order, both dominator trees, and the structured order. */
  Cfg = 2,
  Loops = 4,
  Regions = 8,
  ControlFlow = Cfg | Loops | Regions,
}

/** Owns a module, and the analyses of the function being worked on. Each is built on first use. */
export class IRContext {
  readonly module: IRModule;
  /** The function that the analyses describe. */
  fn: IRFunction;
  /** Called before an instruction is deleted or replaced, so that a pass can purge its own tables. */
  onKill: ((instruction: Value) => void) | undefined;
  /** Told why a pass left something alone. */
  onBailOut: ((instruction: Value, reason: string) => void) | undefined;

  #defUse: DefUse | undefined;
  #cfg: Cfg | undefined;
  #dominators: DominatorTree | undefined;
  #postDominators: DominatorTree | undefined;
  #loops: Loops | undefined;
  #structuredOrder: Block[] | undefined;
  #regions: RegionTree | undefined;

  constructor(
    subject: IRModule | IRFunction,
    readonly memory?: ConstantMemory,
  ) {
    this.module = subject instanceof IRModule ? subject : new IRModule([subject]);
    this.fn = this.module.functions[0];
  }

  get defUse(): DefUse {
    this.#defUse ??= new DefUse(this.fn);
    return this.#defUse;
  }

  get cfg(): Cfg {
    this.#cfg ??= new Cfg(this.fn);
    return this.#cfg;
  }

  get dominators(): DominatorTree {
    this.#dominators ??= DominatorTree.dominators(this.fn);
    return this.#dominators;
  }

  get postDominators(): DominatorTree {
    this.#postDominators ??= DominatorTree.postDominators(this.fn, this.cfg);
    return this.#postDominators;
  }

  get loops(): Loops {
    this.#loops ??= new Loops(this.cfg, this.dominators);
    return this.#loops;
  }

  get structuredOrder(): readonly Block[] {
    this.#structuredOrder ??= structuredOrder(this.fn, this.loops);
    return this.#structuredOrder;
  }

  get regions(): RegionTree {
    this.#regions ??= new RegionTree(this);
    return this.#regions;
  }

  /** Drops every analysis outside the set. */
  keepOnly(kept: Analyses): void {
    if (!(kept & Analyses.DefUse)) this.#defUse = undefined;
    if (!(kept & Analyses.Loops)) this.#loops = undefined;
    if (!(kept & Analyses.Regions)) this.#regions = undefined;
    if (kept & Analyses.Cfg) return;
    this.#cfg = undefined;
    this.#dominators = undefined;
    this.#postDominators = undefined;
    this.#structuredOrder = undefined;
  }

  /** Follows a change to the edges that leave a region's blocks, rebuilding as few regions and loops as it can. */
  regionChanged(region: Region): void {
    const rebuilt = this.#regions?.rebuild(region);
    if (rebuilt) this.#loops?.rebuild(rebuilt);
    else for (const stale of this.#regions?.root.subtree() ?? []) stale.isDeleted = true;
    this.keepOnly(rebuilt ? Analyses.Regions | Analyses.Loops : Analyses.None);
  }

  /** Makes each function of the entry points' call trees the current one in turn. */
  processCallTrees(visit: () => boolean): boolean {
    return this.module.processCallTrees((fn) => {
      if (fn !== this.fn) this.keepOnly(Analyses.None);
      this.fn = fn;
      return visit();
    });
  }

  /** Deletes an instruction that is not a terminator, and returns the one after it. */
  kill(instruction: Value): Value | null {
    this.onKill?.(instruction);
    this.#defUse?.forget(instruction);
    this.fn.decorations.forget(instruction);
    instruction.block?.remove(instruction);
    return instruction.next;
  }

  /** Kills an instruction, and then the operands that only it kept alive. */
  killWithOperands(instruction: Value): void {
    const { defUse } = this;
    const pending = [instruction];
    for (let dead = pending.pop(); dead !== undefined; dead = pending.pop()) {
      if (dead.block === null) continue;
      this.kill(dead);
      for (const operand of dead.operands)
        if (!operand.hasEffect && defUse.useCount(operand) === 0) pending.push(operand);
    }
  }

  /** Deletes an instruction in favour of another value, which takes over its decorations and its uses. */
  replace(instruction: Value, by: Value): void {
    this.onKill?.(instruction);
    this.#defUse = undefined;
    this.fn.replace(instruction, by);
  }
}
