/**
 * Leaves out the vectorised or unrolled copy of a loop, where the compiler kept the plain one for what remains:
 *
 *     i = 0;                                   i = 0;
 *     if (n >= 8) { eight at a time }          if (n >= 4) { four at a time }
 *     for (; i < n; i++) one                   for (k = 0; k < (n & 3); k++, i++) one
 *
 * The guard goes, and so does the mask. No pattern is trusted: each such edit is tried against the code as it is.
 */
import type { Loop } from "../../ir/analysis/loops.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { jumpOnlyTo } from "../../ir/edges.ts";
import { Op } from "../../ir/opcodes.ts";
import { hasConstant } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { cleanUpCode } from "../prepare/clean-up.ts";
import { type Bypass, conditionsOf, isAccess, isRunnable, Stretch, sliceOf } from "./stretch.ts";
import { runsAgree } from "./trials.ts";

const LEAST_ACCESSES = 3;
/** How many dominators above a wide loop may be its guard, and how many blocks from it its twin may lie. */
const MAX_GUARDS = 10;
const MAX_DISTANCE = 32;
const MAX_TRIED = 48;
const NOTE = "A vectorised or unrolled copy of this loop is left out.";

export function dropWideLoops(code: IRContext): boolean {
  let hasChanged = false;
  let tried = 0;
  for (let isChanging = true; isChanging; ) {
    isChanging = false;
    for (const bypass of bypassesOf(code)) {
      const stretch = Stretch.around(code, bypass);
      if (stretch === undefined || ++tried > MAX_TRIED || !runsAgree(stretch)) continue;
      const { guard, slow, mask, twin } = bypass;
      code.fn.decorations.set(twin.header.terminator, { comment: NOTE });
      hasChanged = true;
      jumpOnlyTo(guard, slow);
      if (mask) code.replace(mask, mask.operands[0]);
      cleanUpCode(code);
      isChanging = true;
      break;
    }
  }
  return hasChanged;
}

const accessesOf = (blocks: readonly Block[]): Value[] =>
  blocks.flatMap((block) => block.instructions().filter(isAccess));

const bytesMoved = (blocks: readonly Block[]): number =>
  accessesOf(blocks).reduce((sum, access) => sum + accessedType(access).size, 0);

/** The outermost guards come first. */
function* bypassesOf(code: IRContext): Iterable<Bypass> {
  const { cfg } = code;
  for (const wide of cfg.order) {
    if (!wide.successors.includes(wide) || !isRunnable(wide) || accessesOf([wide]).length < LEAST_ACCESSES)
      continue;
    const twins = code.loops.all.filter(
      ({ header, children, blocks }) =>
        children.length === 0 &&
        Math.abs(cfg.position[header.id] - cfg.position[wide.id]) <= MAX_DISTANCE &&
        accessesOf(blocks).length > 0 &&
        2 * bytesMoved(blocks) <= bytesMoved([wide]),
    );
    if (twins.length === 0) continue;
    for (const { guard, fast, slow } of guardsOf(code, wide).reverse())
      for (const twin of twins) {
        if (code.dominators.dominates(fast, twin.header)) continue;
        const bypass = { wide, twin, guard, fast, slow };
        const mask = remainderOf(code, twin, guard);
        yield mask ? { ...bypass, mask } : bypass;
      }
  }
}

function guardsOf({ dominators }: IRContext, wide: Block): Pick<Bypass, "guard" | "fast" | "slow">[] {
  const guards = [];
  let fast = wide;
  for (let count = 0; count < MAX_GUARDS; count++) {
    const guard = dominators.parent(fast);
    if (guard === null) break;
    const slow = guard.successors.find((target) => target !== fast);
    const isOnlyWay = fast.predecessors.every(
      (source) => source === guard || dominators.dominates(fast, source),
    );
    if (slow && isOnlyWay && guard.terminator.op === Op.Branch) guards.push({ guard, fast, slow });
    fast = guard;
  }
  return guards;
}

/** The `n & 3` that counts a loop's rounds, at the width at which the guard tests `n`. */
function remainderOf(code: IRContext, twin: Loop, guard: Block): Value | undefined {
  const mask = [...sliceOf(conditionsOf(twin.blocks), new Set(twin.blocks))].find((value) => {
    const { imm } = value.operands[1] ?? value;
    const isOutside = value.block !== null && !twin.blocks.includes(value.block);
    return isOutside && hasConstant(value, Op.And) && imm > 0 && imm < 64 && (imm & (imm + 1)) === 0;
  });
  const count = mask?.operands[0];
  if (mask === undefined || count?.op !== Op.Trunc || sliceOf(conditionsOf([guard])).has(count)) return mask;
  // The remainder fits in fewer bits than the count does.
  const [whole] = count.operands;
  const builder = new Builder(code.fn).before(mask);
  const wide = builder.binaryWith(Op.And, whole, mask.operands[1].imm);
  const users = [...code.defUse.users(mask)];
  const isTest = ({ op, operands }: Value) => (op === Op.Eq || op === Op.Ne) && operands[1].is(0);
  if (!hasConstant(wide, Op.And) || wide.type !== whole.type) return undefined;
  for (const user of users)
    if (isTest(user)) user.operands = [wide, code.fn.constant(wide.type, 0)];
    else if (user.op === Op.ZExt && user.type === wide.type) code.replace(user, wide);
  code.fn.applyReplacements();
  code.keepOnly(Analyses.ControlFlow);
  return wide;
}
