/**
 * A loop that changes nothing, and whose every branch depends only on loads from unchanging addresses, would never
 * end by itself: it waits for another thread or a signal handler. So those loads are volatile.
 *
 *     while (!ready || busy) spins++;
 *
 * The function's stores to fixed addresses are then taken for its side of the exchange, and are volatile too.
 */
import type { Loop } from "../../ir/analysis/loops.ts";
import { type Block, instructionsIn } from "../../ir/block.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { isPure, Op, writesMemory } from "../../ir/opcodes.ts";
import { type Value, VOLATILE } from "../../ir/value.ts";
import type { Pass } from "../pass.ts";

/** A wait is a small loop, with simple tests. */
const MAX_BLOCKS = 16;
const MAX_DEPTH = 8;

export const markWaits: Pass = {
  name: "mark-waits",
  summary: "make volatile the loads that a loop waits on",
  preserves: Analyses.ControlFlow | Analyses.DefUse,
  run(context: IRContext): boolean {
    const { fn, cfg } = context;
    const isQuietLatch = (block: Block) =>
      block.successors.some((header) => cfg.isRetreating(block, header) && isQuiet(header) && isQuiet(block));
    if (!cfg.order.some(isQuietLatch)) return false;
    const awaited = context.loops.all.flatMap((loop) => awaitedLoads(context, loop));
    if (awaited.length === 0) return false;
    const signals = instructionsIn(fn.blocks).filter(
      ({ op, operands }) => op === Op.Store && operands[0].op === Op.Global,
    );
    const fresh = [...awaited, ...signals].filter(({ isVolatile }) => !isVolatile);
    for (const access of fresh) access.imm = VOLATILE;
    return fresh.length > 0;
  },
};

function isQuiet(block: Block): boolean {
  for (let value = block.first; value !== null; value = value.next)
    if (writesMemory(value.op) && value.op !== Op.Fence) return false;
  return true;
}

function awaitedLoads({ loops }: IRContext, loop: Loop): Value[] {
  if (loop.blocks.length > MAX_BLOCKS || !loop.blocks.every(isQuiet)) return [];
  const loads: Value[] = [];
  const isSteady = (value: Value, depth: number): boolean => {
    if (value.block === null || !loops.contains(loop, value.block)) return true;
    if (value.op === Op.Load) loads.push(value);
    else if (value.op === Op.Phi ? value.block === loop.header : !isPure(value.op)) return false;
    return depth < MAX_DEPTH && value.operands.every((operand) => isSteady(operand, depth + 1));
  };
  const waits = loop.blocks.every(({ terminator }) => terminator.operands.every((test) => isSteady(test, 0)));
  return waits ? loads : [];
}
