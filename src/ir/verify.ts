/**
 * Checks a function: block structure, edges, phis, operand types, and that definitions dominate their
 * uses. It does not check that accesses stay inside frame objects, or that a call suits its callee.
 */
import { Cfg } from "./analysis/cfg.ts";
import { DominatorTree } from "./analysis/dominators.ts";
import type { Block } from "./block.ts";
import type { IRFunction } from "./function.ts";
import { isLeaf, isTerminator, Op, opName } from "./opcodes.ts";
import { typeProblem } from "./typing.ts";
import type { Value } from "./value.ts";

export interface IRProblem {
  readonly block?: Block;
  readonly instruction?: Value;
  readonly message: string;
}

/** Every problem, or none. Uses are checked only once the structure is sound. */
export function verifyFunction(fn: IRFunction): IRProblem[] {
  if (fn.blocks.length === 0) return [{ message: "the function has no blocks" }];
  const problems: IRProblem[] = [];
  const blocks = new Set(fn.blocks);
  if (fn.entry.predecessors.length > 0)
    problems.push({ block: fn.entry, message: "the entry has predecessors" });
  fn.frame.objects.forEach(({ offset, size }, index, objects) => {
    if (size <= 0 || offset + size > (objects[index + 1]?.offset ?? Infinity))
      problems.push({ message: `the frame object at ${offset} is empty, or reaches the next` });
  });
  const edges = new Set<number>();
  for (const block of fn.blocks) for (const target of block.successors) edges.add(edgeKey(fn, block, target));
  for (const block of fn.blocks) {
    const message = shapeProblem(block) ?? edgeProblem(fn, block, blocks, edges);
    if (message) problems.push({ block, message });
  }
  if (problems.length === 0 && edges.size > 0)
    problems.push({ message: "an edge is missing from its target" });
  return problems.length > 0 ? problems : useProblems(fn, blocks);
}

/** Problems as text, naming blocks as the text form does. */
export function describeProblems(fn: IRFunction, problems: readonly IRProblem[]): string[] {
  return problems.map(({ block, instruction, message }) => {
    const place = block ? `b${fn.blocks.indexOf(block)}: ` : "";
    return `${place}${instruction ? `${opName(instruction.op)}: ` : ""}${message}`;
  });
}

function edgeKey(fn: IRFunction, source: Block, target: Block): number {
  return source.id * fn.blockCount + target.id;
}

function shapeProblem(block: Block): string | undefined {
  if (block.last === null || !isTerminator(block.last.op)) return "the block does not end in a terminator";
  let previous: Value | null = null;
  for (let value = block.first; value !== null; previous = value, value = value.next) {
    if (value.block !== block || value.previous !== previous) return "the instruction list is broken";
    if (isLeaf(value.op)) return "a leaf is in a block";
    if (isTerminator(value.op) && value !== block.last) return "a terminator is not last in its block";
    if (value.op === Op.Phi && previous !== null && previous.op !== Op.Phi)
      return "a phi does not lead its block";
  }
  return previous === block.last ? undefined : "the instruction list is broken";
}

/** Crosses the block's incoming edges off `edges`. */
function edgeProblem(
  fn: IRFunction,
  block: Block,
  blocks: Set<Block>,
  edges: Set<number>,
): string | undefined {
  const { successors, predecessors, terminator } = block;
  if (new Set(successors).size < successors.length) return "two edges lead to one block";
  if (!successors.every((target) => blocks.has(target))) return "a successor is not in the function";
  if (!predecessors.every((source) => edges.delete(edgeKey(fn, source, block))))
    return "a predecessor has no edge to the block";
  if (terminator.op !== Op.Switch) {
    const expected = terminator.op === Op.Jump ? 1 : terminator.op === Op.Branch ? 2 : 0;
    return successors.length === expected
      ? undefined
      : `${opName(terminator.op)} needs ${expected} successors`;
  }
  const { cases } = terminator;
  if (cases.some((entry, index) => index > 0 && entry.value <= cases[index - 1].value))
    return "the cases repeat, or are out of order";
  const targets = new Set(cases.map((entry) => entry.successor));
  const isCovered = successors.every((_, index) => targets.has(index) === index > 0);
  return isCovered && targets.size === successors.length - 1
    ? undefined
    : "the cases do not match the successors";
}

function useProblems(fn: IRFunction, blocks: Set<Block>): IRProblem[] {
  const problems: IRProblem[] = [];
  const cfg = new Cfg(fn);
  const dominators = DominatorTree.dominators(fn);
  const isBehind = new Uint8Array(fn.valueCount);
  const operandProblem = (user: Value, block: Block, operand: Value, index: number): string | undefined => {
    if (operand.op === Op.Param && fn.parameters[operand.imm] !== operand) return "is another function's";
    if (isLeaf(operand.op)) return undefined;
    if (operand.block === null || !blocks.has(operand.block)) return "has been deleted";
    const place = user.op === Op.Phi ? block.predecessors[index] : block;
    const isAvailable =
      operand.block === place && user.op !== Op.Phi
        ? isBehind[operand.id] === 1
        : dominators.dominates(operand.block, place);
    return isAvailable || !cfg.isReachable(place) ? undefined : "is not defined on every path to here";
  };
  for (const block of fn.blocks)
    for (const instruction of block.instructions()) {
      const message = typeProblem(fn, instruction);
      if (message) problems.push({ block, instruction, message });
      else
        instruction.operands.forEach((operand, index) => {
          const problem = operandProblem(instruction, block, operand, index);
          if (problem) problems.push({ block, instruction, message: `operand ${index + 1} ${problem}` });
        });
      isBehind[instruction.id] = 1;
    }
  return problems;
}
