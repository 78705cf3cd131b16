/** Edits to the control-flow graph that keep terminators, edges and phis in step. */
import type { Cfg } from "./analysis/cfg.ts";
import type { Block } from "./block.ts";
import type { IRFunction } from "./function.ts";
import { Op } from "./opcodes.ts";
import { VOID } from "./types.ts";
import { current, type Value } from "./value.ts";

/** What the phis of `target` receive from `source`. */
export function phiInputs(target: Block, source: Block): Value[] {
  const inputs: Value[] = [];
  if (target.first?.op !== Op.Phi) return inputs;
  const edge = target.predecessors.indexOf(source);
  for (let phi: Value | null = target.first; phi !== null && phi.op === Op.Phi; phi = phi.next)
    inputs.push(current(phi.operands[edge]));
  return inputs;
}

/** Makes a block jump to one of its successors, and drops its other edges. */
export function jumpOnlyTo(block: Block, kept: Block): void {
  for (const target of block.successors) if (target !== kept) target.removePredecessor(block);
  block.successors = [kept];
  const { terminator } = block;
  terminator.op = Op.Jump;
  terminator.operands = [];
  terminator.payload = undefined;
}

/**
 * Sends the edge from `source` to `old` to `target`, whose phis get `inputs` from it. Does nothing, and
 * returns false, if `source` already leads to `target` with other inputs.
 */
export function redirectEdge(source: Block, old: Block, target: Block, inputs: readonly Value[]): boolean {
  const moved = source.successors.indexOf(old);
  const existing = source.successors.indexOf(target);
  if (existing >= 0) {
    if (phiInputs(target, source).some((input, index) => input !== inputs[index])) return false;
    if (source.successors.length === 2) jumpOnlyTo(source, target);
    else {
      old.removePredecessor(source);
      source.successors[moved] = target;
      mergeCases(source, Math.min(moved, existing), Math.max(moved, existing));
    }
    return true;
  }
  old.removePredecessor(source);
  source.successors[moved] = target;
  target.predecessors.push(source);
  let index = 0;
  for (let phi = target.first; phi !== null && phi.op === Op.Phi; phi = phi.next)
    phi.operands.push(inputs[index++]);
  return true;
}

/** Folds a switch's successor `dropped` into the earlier `kept`. */
function mergeCases(block: Block, kept: number, dropped: number): void {
  block.successors.splice(dropped, 1);
  const renumbered = (index: number) => (index === dropped ? kept : index > dropped ? index - 1 : index);
  block.terminator.payload = block.terminator.cases
    .map(({ value, successor }) => ({ value, successor: renumbered(successor) }))
    .filter(({ successor }) => successor > 0);
}

/** Moves the only successor of `block`, which has no other predecessor, into it. That leaves it empty. */
export function absorbSuccessor(fn: IRFunction, block: Block): void {
  const [next] = block.successors;
  block.remove(block.terminator);
  for (let value = next.first; value !== null; value = next.first) {
    if (value.op === Op.Phi) fn.replace(value, current(value.operands[0]));
    else {
      next.remove(value);
      block.insert(value, null);
    }
  }
  block.successors = next.successors;
  for (const target of next.successors) target.predecessors[target.predecessors.indexOf(next)] = block;
  next.successors = [];
  next.predecessors = [];
}

/** Moves an instruction, which is no phi, and those after it to a new block, to which theirs then jumps. */
export function splitBefore(fn: IRFunction, first: Value): Block {
  const block = first.block as Block;
  const rest = fn.addBlock(first.address);
  for (let value: Value | null = first; value !== null; ) {
    const next: Value | null = value.next;
    block.remove(value);
    rest.insert(value, null);
    value = next;
  }
  [rest.successors, block.successors] = [block.successors, []];
  for (const target of rest.successors) target.predecessors[target.predecessors.indexOf(block)] = rest;
  block.insert(fn.create(Op.Jump, VOID, [], 0, undefined, first.address), null);
  block.addSuccessor(rest);
  return rest;
}

/** Returns whether there were any. */
export function removeUnreachableBlocks(fn: IRFunction, cfg: Cfg): boolean {
  if (cfg.order.length === fn.blocks.length) return false;
  for (const block of fn.blocks) {
    if (cfg.isReachable(block)) continue;
    for (const target of block.successors) if (cfg.isReachable(target)) target.removePredecessor(block);
  }
  fn.blocks = fn.blocks.filter((block) => cfg.isReachable(block));
  return true;
}
