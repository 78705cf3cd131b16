/** Finds how a function uses its frame: by plain accesses at known offsets, or through computed pointers. */
import type { Block } from "../ir/block.ts";
import type { ConstantMemory } from "../ir/constant-memory.ts";
import { Op } from "../ir/opcodes.ts";
import { hasConstant, isNonNegative } from "../ir/rules/facts.ts";
import type { Value } from "../ir/value.ts";
import { handsOver, returnsFirstArgument } from "./frame-handovers.ts";

export interface FrameAccesses {
  /** The loads and stores whose address is a `frame` leaf, volatile ones aside. */
  readonly accesses: Value[];
  /** The offsets that pointers are made from, and those that constants then move them to. */
  readonly escapes: number[];
  /** The offsets from which a pointer is seen to move down by an unknown distance. */
  readonly descents: number[];
  /** The offsets of the pointers that may move down unseen: in other code, or by a signed index. */
  readonly handovers: number[];
  /** Where unoptimised code keeps its parameters. Each is an object of its own. */
  readonly parameterHomes: ReadonlySet<number>;
  readonly returnsTwice: boolean;
}

/** `order` is a reverse post-order. */
export function findFrameUse(order: readonly Block[], memory: ConstantMemory | undefined): FrameAccesses {
  const accesses: Value[] = [];
  const escapes: number[] = [];
  const descents: number[] = [];
  const handovers: number[] = [];
  let returnsTwice = false;
  /** The frame offset of each computed pointer, less its variable part. */
  const offsets = new Map<Value, number>();
  const phis: Value[] = [];
  for (const block of order)
    for (let value = block.first; value !== null; value = value.next) {
      const { op, operands } = value;
      returnsTwice ||= op === Op.Call && value.call.returnsTwice;
      const isAccess =
        (op === Op.Load || op === Op.Store) && operands[0].op === Op.Frame && !value.isVolatile;
      if (op === Op.Phi) phis.push(value);
      if (isAccess) accesses.push(value);
      const movesPointer =
        op === Op.Add || op === Op.Sub || op === Op.And || op === Op.Phi || op === Op.Select;
      let base: number | undefined;
      for (let index = isAccess ? 1 : 0; index < operands.length; index++) {
        const operand = operands[index];
        if (operand.op === Op.Frame) escapes.push(operand.imm);
        if (op === Op.Sub && index === 1) continue;
        const offset =
          operand.op === Op.Frame ? operand.imm : escapes.length > 0 ? offsets.get(operand) : undefined;
        if (offset === undefined) continue;
        if (movesPointer || (index === 1 && returnsFirstArgument(value, memory)))
          base = Math.min(base ?? offset, offset);
        else if (handsOver(value, index, memory)) handovers.push(offset);
      }
      if (base === undefined) continue;
      if (op === Op.Sub && isFramePointer(operands[1], offsets)) continue;
      if (hasConstant(value, Op.Add)) base += operands[1].imm;
      else if (op === Op.Sub || (op === Op.Add && operands.some(isNegativeMultiple))) descents.push(base);
      else if (
        op === Op.Add &&
        !operands.every((term) => isFramePointer(term, offsets) || isUpwardIndex(term))
      )
        handovers.push(base);
      offsets.set(value, base);
      escapes.push(base);
    }
  for (const phi of escapes.length > 0 ? phis : []) {
    const start = offsets.get(phi);
    // A pointer that only arrives by a back edge was not followed.
    if (start === undefined) handovers.push(...phi.operands.flatMap((input) => offsets.get(input) ?? []));
    else if (phi.operands.some((input) => (offsets.get(input) ?? start) < start)) descents.push(start);
  }
  return {
    accesses,
    escapes,
    descents,
    handovers,
    parameterHomes: findParameterHomes(order[0]),
    returnsTwice,
  };
}

/** Only unoptimised code stores a parameter and, with nothing between that could change it, loads it again. */
function findParameterHomes(entry: Block): Set<number> {
  const homes = new Set<number>();
  for (let value = entry.first; value !== null; value = value.next) {
    const [address, stored] = value.operands;
    const isAtFixedOffset = address?.op === Op.Frame && !value.isVolatile;
    if (value.op === Op.Load && isAtFixedOffset && homes.has(address.imm)) return homes;
    if (value.op === Op.Store && isAtFixedOffset) {
      if (stored.op === Op.Param) homes.add(address.imm);
    } else if (value.hasEffect) break;
  }
  return new Set();
}

function isFramePointer(value: Value, offsets: ReadonlyMap<Value, number>): boolean {
  return value.op === Op.Frame || offsets.has(value);
}

function unscaled(value: Value): Value {
  const isScaled = hasConstant(value, Op.Shl) || (hasConstant(value, Op.Mul) && value.operands[1].imm > 0);
  return isScaled ? value.operands[0] : value;
}

/** Whether it is an unsigned value or a counter that rises from one, perhaps scaled. */
export function isUpwardIndex(value: Value): boolean {
  const index = unscaled(value);
  if (index.op !== Op.Phi) return isNonNegative(index);
  return index.operands.every(
    (input) =>
      isNonNegative(input) ||
      (hasConstant(input, Op.Add) && input.operands[0] === index && input.operands[1].imm > 0),
  );
}

function isNegativeMultiple(value: Value): boolean {
  const term = unscaled(value);
  return term.op === Op.Neg || term.op === Op.Not || (hasConstant(term, Op.Mul) && term.operands[1].imm < 0);
}
