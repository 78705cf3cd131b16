/**
 * Moves loop tests back to the top. Compilers turn `while (c) s` into `if (c) do s while (c)`, and drop the
 * `if` where they know that it holds.
 */
import type { Loop } from "../../ir/analysis/loops.ts";
import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import { Analyses, type IRContext } from "../../ir/context.ts";
import { jumpOnlyTo, phiInputs } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { Op } from "../../ir/opcodes.ts";
import { VOID } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { present } from "../../support/errors.ts";
import { isHarmless, type Test } from "./blocks.ts";
import { EntryTestFinder } from "./entry-test.ts";

/** Each change costs about the size of the function. Past this much in all, loops stay as they are. */
const BUDGET = 1_000_000;

/** An operand that is to become a phi of the header. */
interface Redirection {
  readonly user: Value;
  readonly index: number;
  readonly phi: Value;
}

export function unrotateLoops(context: IRContext): boolean {
  const { fn } = context;
  let changed = false;
  const headers = context.loops.all.map(({ header }) => header).reverse();
  let spent = 0;
  for (const header of headers) {
    const loop = context.loops.loopOf(header);
    if (loop === undefined || header.predecessors.length !== 2 || loop.latches.length !== 1) continue;
    spent += fn.valueCount;
    if (spent > BUDGET) break;
    if (!unrotate(context, loop)) continue;
    context.keepOnly(Analyses.None);
    changed = true;
  }
  return changed;
}

function unrotate(context: IRContext, loop: Loop): boolean {
  const { fn, loops } = context;
  const [latch] = loop.latches;
  const exit = latch.successors.find((target) => !loops.contains(loop, target));
  if (exit === undefined) return false;
  const scratch = fn.addBlock();
  fn.blocks.pop();
  const builder = new Builder(fn).atEnd(scratch);
  builder.address = latch.terminator.address;
  const finder = new EntryTestFinder(loop, loops, builder);
  const found = finder.find();
  const redirections = found && findRedirections(context, loop, exit, finder);
  if (found === undefined || redirections === undefined) return false;
  for (const { user, index, phi } of redirections) user.operands[index] = phi;
  const entering = present(loop.header.predecessors.find((source) => source !== latch));
  moveTest(builder, loop, exit, found.test);
  if (found.guard !== undefined) dropGuard(fn, found.guard, entering, loop.header, exit);
  return true;
}

/** The uses of the loop's values after its exit. Each must be of one that a phi carries on. */
function findRedirections(
  context: IRContext,
  { header, latches }: Loop,
  exit: Block,
  finder: EntryTestFinder,
): Redirection[] | undefined {
  const redirections: Redirection[] = [];
  const redirect = (user: Value, index: number, source: Block): boolean => {
    const operand = user.operands[index];
    if (!finder.isInside(operand)) return true;
    const phi = finder.phiOf(operand);
    if (phi !== undefined) redirections.push({ user, index, phi });
    const isOnlyAfterExit =
      source === latches[0] || (exit.predecessors.length === 1 && context.dominators.dominates(exit, source));
    return phi !== undefined && isOnlyAfterExit;
  };
  const reached = new Set([latches[0]]);
  for (const block of reached) {
    const isLatch = block === latches[0];
    for (let value = isLatch ? null : block.firstAfterPhis; value !== null; value = value.next)
      for (let index = 0; index < value.operands.length; index++)
        if (!redirect(value, index, block)) return undefined;
    for (const target of isLatch ? [exit] : block.successors) {
      for (let phi = target.first; phi?.op === Op.Phi; phi = phi.next)
        if (!redirect(phi, target.predecessors.indexOf(block), block)) return undefined;
      if (target !== header && context.dominators.dominates(header, target)) reached.add(target);
    }
  }
  return redirections;
}

function moveTest(builder: Builder, { header, latches }: Loop, exit: Block, { op, left, right }: Test): void {
  const scratch = builder.block;
  const condition = builder.binary(op, left, right);
  const body = builder.fn.addBlock(header.address);
  moveInstructions(header.firstAfterPhis, body);
  body.successors = header.successors;
  for (const { predecessors } of body.successors) predecessors[predecessors.indexOf(header)] = body;
  const latch = latches[0] === header ? body : latches[0];
  latch.remove(latch.terminator);
  builder.atEnd(latch).emit(Op.Jump, VOID, []);
  latch.successors = [header];
  moveInstructions(scratch.first, header);
  builder.atEnd(header).emit(Op.Branch, VOID, [condition]);
  header.successors = [body, exit];
  body.predecessors = [header];
  exit.predecessors[exit.predecessors.indexOf(latch)] = header;
}

/** Moves an instruction and those after it to the end of a block. */
function moveInstructions(first: Value | null, to: Block): void {
  for (let value = first, next: Value | null; value !== null; value = next) {
    next = value.next;
    value.block?.remove(value);
    to.insert(value, null);
  }
}

/** Removes the guard's test if failing it does just what failing the loop's first test would. */
function dropGuard(fn: IRFunction, guard: Block, entering: Block, header: Block, exit: Block): void {
  const inwards = guard === entering ? header : entering;
  const skip = guard.successors.find((target) => target !== inwards);
  if (skip === undefined || !guard.successors.includes(inwards)) return;
  if (guard !== entering && (entering.successors.length > 1 || !isHarmless(entering))) return;
  const start = header.predecessors.indexOf(entering);
  const matches = (after: Value, skipped: Value): boolean =>
    (after.op === Op.Phi && after.block === header ? after.operands[start] : after) === skipped;
  const isReturn = ({ first }: Block): boolean => first?.op === Op.Return;
  if (skip !== exit && !(isReturn(skip) && isReturn(exit))) return;
  const afterLoop = skip === exit ? phiInputs(exit, header) : exit.terminator.operands;
  const skipped = skip === exit ? phiInputs(exit, guard) : skip.terminator.operands;
  if (!afterLoop.every((value, index) => matches(value, skipped[index]))) return;
  jumpOnlyTo(guard, inwards);
  if (exit.predecessors.length > 1) return;
  for (let phi = exit.first; phi?.op === Op.Phi; phi = exit.first) fn.replace(phi, phi.operands[0]);
  fn.applyReplacements();
}
