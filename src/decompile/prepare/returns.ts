/**
 * Gives each path its own `return`. Compilers merge all returns into one block, whose phi would become a
 * result variable that the source never had.
 */

import type { Block } from "../../ir/block.ts";
import { Builder } from "../../ir/builder.ts";
import type { IRContext } from "../../ir/context.ts";
import { phiInputs } from "../../ir/edges.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isBinary, isConversion, isPure, isUnary, Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { inputsKey, testTowards } from "./blocks.ts";

/** The most instructions, beside phis and the return, that are copied to each path. */
const MAX_COPIED = 2;

export function splitReturns({ fn }: IRContext): boolean {
  return splitExits(fn, isMergedReturn);
}

/** Copies each of these blocks, which have no successors, once for each set of inputs to its phis. */
export function splitExits(fn: IRFunction, isMerged: (block: Block) => boolean): boolean {
  const pending = fn.blocks.filter(isMerged);
  if (pending.length === 0) return false;
  const split = new Set<Block>();
  for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
    const edgesByInputs = new Map<string, number[]>();
    for (let index = 0; index < block.predecessors.length; index++) {
      const key = inputsKey(phiInputs(block, block.predecessors[index]));
      const edges = edgesByInputs.get(key) ?? [];
      edges.push(index);
      edgesByInputs.set(key, edges);
    }
    for (const edges of edgesByInputs.values()) {
      const copy = copyFor(fn, block, edges);
      if (isMerged(copy)) pending.push(copy);
    }
    split.add(block);
  }
  fn.blocks = fn.blocks.filter((block) => !split.has(block));
  return true;
}

function isMergedReturn(block: Block): boolean {
  if (block.terminator.op !== Op.Return || block.first?.op !== Op.Phi) return false;
  let count = 0;
  for (let value = block.firstAfterPhis; value !== null && value !== block.last; value = value.next)
    if (!isPure(value.op) || ++count > MAX_COPIED) return false;
  return true;
}

/** The block that now returns on these edges. */
function copyFor(fn: IRFunction, block: Block, edges: readonly number[]): Block {
  const source = block.predecessors[edges[0]];
  const { address } = source.terminator;
  let copy = source;
  if (edges.length === 1 && source.terminator.op === Op.Jump) {
    source.remove(source.terminator);
    source.successors = [];
  } else {
    copy = fn.addBlock(block.address);
    copy.predecessors = edges.map((index) => block.predecessors[index]);
    for (const { successors } of copy.predecessors) successors[successors.indexOf(block)] = copy;
  }
  const copies = new Map<Value, Value>();
  const builder = new Builder(fn).atEnd(copy);
  for (const value of block.instructions()) {
    const operands = value.operands.map((operand) => copies.get(operand) ?? operand);
    builder.address = value.op === Op.Return ? address : value.address;
    copies.set(value, value.op === Op.Phi ? value.operands[edges[0]] : rebuild(builder, value, operands));
  }
  return copy;
}

/** How many blocks before a return a test of its value may be. */
const MAX_TEST_DISTANCE = 3;

/** `if (!p) return p;` as `if (!p) return NULL;`. Compilers reuse the register that holds the constant. */
export function returnKnownConstants({ cfg }: IRContext): boolean {
  return cfg.order.filter(returnKnownConstant).length > 0;
}

function returnKnownConstant(block: Block): boolean {
  const { op, operands } = block.terminator;
  if (op !== Op.Return || operands.length !== 1) return false;
  const [returned] = operands;
  let target = block;
  for (let distance = 0; distance < MAX_TEST_DISTANCE && target.predecessors.length === 1; distance++) {
    const [source] = target.predecessors;
    const test = testTowards(source, target);
    if (test?.op === Op.Eq && test.left === operands[0] && test.right.op === Op.Const)
      operands[0] = test.right;
    target = source;
  }
  return operands[0] !== returned;
}

/** The instruction on other operands, simplified if they allow that. */
function rebuild(builder: Builder, { op, type, imm, payload }: Value, operands: Value[]): Value {
  const [first, second, third] = operands;
  if (op === Op.Select) return builder.select(first, second, third);
  if (isBinary(op)) return builder.binary(op, first, second);
  if (isConversion(op)) return builder.convert(op, first, type);
  return isUnary(op) ? builder.unary(op, first) : builder.emit(op, type, operands, imm, payload);
}
