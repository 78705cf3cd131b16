import { FunctionError } from "../../support/errors.ts";
import { growLoop } from "../../support/graph.ts";
import type { Block } from "../block.ts";
import type { Rebuilt } from "../regions/region-tree.ts";
import type { Cfg } from "./cfg.ts";
import type { DominatorTree } from "./dominators.ts";

/** A block counts once for each loop around it, so loops nested thousands deep would fill the heap. */
const MAX_MEMBERSHIPS = 20_000_000;

/** A natural loop: the blocks that its header dominates and that lead back to it. */
export class Loop {
  parent: Loop | null = null;
  children: Loop[] = [];
  /** 1 for an outermost loop. */
  depth = 1;
  /** In reverse post-order, so the header is first. Those of inner loops are included. */
  blocks: Block[] = [];

  constructor(
    readonly header: Block,
    /** The blocks that jump back to the header. */
    public latches: readonly Block[],
  ) {}
}

/** The forest of natural loops. A cycle with several entries is not one. */
export class Loops {
  /** Outer loops come before their inner ones. */
  all: Loop[] = [];
  readonly #innermost: (Loop | undefined)[];

  constructor(cfg: Cfg, dominators: DominatorTree) {
    this.#innermost = new Array(cfg.position.length);
    this.#find(cfg.order, cfg, dominators);
  }

  /** The innermost loop that holds the block. */
  loopOf(block: Block): Loop | undefined {
    return this.#innermost[block.id];
  }

  isHeader(block: Block): boolean {
    return this.#innermost[block.id]?.header === block;
  }

  contains(loop: Loop, block: Block): boolean {
    let inner = this.#innermost[block.id] ?? null;
    while (inner !== null && inner.depth > loop.depth) inner = inner.parent;
    return inner === loop;
  }

  /** The distinct blocks outside the loop that it jumps to. */
  exitTargets(loop: Loop): Block[] {
    const targets = new Set<Block>();
    for (const block of loop.blocks)
      for (const target of block.successors) if (!this.contains(loop, target)) targets.add(target);
    return [...targets];
  }

  /** Replaces the loops inside a rebuilt region, and brings the loops around it up to date. */
  rebuild({ excerpt, entry, exit, oldBlocks }: Rebuilt): void {
    const isOld = (block: Block) => oldBlocks.has(block);
    const isInside = (loop: Loop) => isOld(loop.header) && loop.latches.every(isOld);
    let outer = this.loopOf(entry) ?? null;
    while (outer !== null && isInside(outer)) outer = outer.parent;
    for (const block of oldBlocks) this.#innermost[block.id] = undefined;
    this.all = this.all.filter((loop) => !isInside(loop));
    if (outer !== null) outer.children = outer.children.filter((loop) => !isInside(loop));

    const found = new Loops(excerpt.cfg, excerpt.dominators);
    const grafted = new Map<Loop | null | undefined, Loop>();
    for (const copy of found.all) {
      if (excerpt.original(copy.header) === outer?.header) continue;
      const loop = new Loop(excerpt.original(copy.header), excerpt.originals(copy.latches));
      loop.blocks = excerpt.originals(copy.blocks);
      loop.parent = grafted.get(copy.parent) ?? outer;
      grafted.set(copy, loop);
      this.#add(loop);
    }
    const blocks = excerpt.originals(excerpt.cfg.order);
    for (const copy of excerpt.cfg.order)
      for (const block of excerpt.originals([copy]))
        this.#innermost[block.id] = grafted.get(found.loopOf(copy)) ?? outer ?? undefined;
    for (let loop = outer; loop !== null; loop = loop.parent) {
      const { header } = loop;
      loop.blocks = loop.blocks.flatMap((block) => (block === entry ? blocks : isOld(block) ? [] : block));
      if (header === entry || header === exit)
        loop.latches = header.predecessors.filter((source) => this.contains(loop, source));
    }
  }

  #add(loop: Loop): void {
    loop.depth = (loop.parent?.depth ?? 0) + 1;
    loop.parent?.children.push(loop);
    this.all.push(loop);
  }

  #find(order: readonly Block[], cfg: Cfg, dominators: DominatorTree): void {
    const found: Loop[] = [];
    for (let index = order.length - 1; index >= 0; index--) {
      const header = order[index];
      let latches: Block[] | undefined;
      for (const source of header.predecessors)
        if (dominators.dominates(header, source)) {
          latches ??= [];
          latches.push(source);
        }
      if (latches === undefined) continue;
      const loop = new Loop(header, latches);
      this.#claimBlocks(loop, cfg);
      found.push(loop);
    }
    for (const loop of found.reverse()) this.#add(loop);
    if (found.length === 0) return;
    let memberships = 0;
    for (const block of order) memberships += this.#innermost[block.id]?.depth ?? 0;
    if (memberships > MAX_MEMBERSHIPS) throw new FunctionError("its loops are nested too deeply");
    for (const block of order)
      for (let loop = this.#innermost[block.id] ?? null; loop !== null; loop = loop.parent)
        loop.blocks.push(block);
  }

  #claimBlocks(loop: Loop, cfg: Cfg): void {
    const claim = (block: Block): Loop | undefined => {
      const inner = this.#innermost[block.id];
      if (inner === undefined) this.#innermost[block.id] = loop;
      return inner;
    };
    growLoop(loop, claim, ({ predecessors }) => predecessors.filter((source) => cfg.isReachable(source)));
  }
}
