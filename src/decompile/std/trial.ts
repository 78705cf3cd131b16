/**
 * Runs a few blocks of a function on made-up objects, to see whether they do what an operation of the library does.
 * Compilers order, merge and rewrite an inlined operation in too many ways for a pattern, but its effects stay the same.
 */
import { areDisjoint } from "../../ir/analysis/disjoint.ts";
import type { Block } from "../../ir/block.ts";
import { evaluateBinary, evaluateUnary } from "../../ir/evaluate.ts";
import { isBinary, isUnary, Op, writesMemory } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import { isAccessorCall } from "./helpers.ts";

/** The bits of a value. Undefined where the code may not depend on them. */
export type Bits = bigint | undefined;

/** An address, a size in bytes, and what lies there. */
export type Content = readonly [address: bigint, size: number, bits: Bits];

const NULL_PAGE = 4096n;
/** How many instructions a load may lie before the trial, and still be known to read what it has set up. */
const MAX_LOAD_DISTANCE = 40;
const MAX_DEPTH = 8;

/** Looks like an aligned pointer, and differs for each seed. */
const arbitrary = (seed: bigint): bigint =>
  (BigInt.asUintN(30, seed * 0x2545f491n + (seed >> 29n)) + 1n) << 16n;

/** Later contents hide earlier ones. All other bytes are arbitrary, but the same each time. */
export function readMemory(contents: readonly Content[], address: bigint, size: number): Bits {
  if (address < NULL_PAGE) return undefined;
  const end = address + BigInt(size);
  const last = contents.findLast(([start, length]) => start < end && address < start + BigInt(length));
  const [start, length, bits] = last ?? [address & ~7n, 8, arbitrary(address >> 3n)];
  if (bits === undefined) return undefined;
  if (start <= address && end <= start + BigInt(length))
    return BigInt.asUintN(8 * size, bits >> (8n * (address - start)));
  const half = size >> 1;
  const low = readMemory(contents, address, half);
  const high = readMemory(contents, address + BigInt(half), size - half);
  return low === undefined || high === undefined ? undefined : low | (high << BigInt(8 * half));
}

/** The instructions that always run just before one, from the nearest back. */
export function* instructionsBefore(start: Value, count: number): Generator<Value> {
  let value = start;
  for (let distance = 0; distance < count; distance++) {
    const { predecessors } = value.block as Block;
    if (value.previous === null && predecessors.length !== 1) return;
    value = value.previous ?? predecessors[0].terminator;
    yield value;
  }
}

/** Whether a load still gives what is in memory when `start` is reached. */
export function isFresh(load: Value, start: Value): boolean {
  for (const value of instructionsBefore(start, MAX_LOAD_DISTANCE)) {
    if (value === load) return !load.isVolatile;
    if (
      writesMemory(value.op) &&
      value.op !== Op.Fence &&
      !isAccessorCall(value) &&
      !(value.op === Op.Store && areDisjoint(load, value))
    )
      break;
  }
  return false;
}

/** The state of one run, which begins with the instruction `start`. */
export class Trial {
  readonly memory: Content[];
  readonly values = new Map<Value, Bits>();

  /** `flag` is each global byte, such as the one that says whether the process has threads. */
  constructor(
    private readonly start: Value,
    private readonly initial: readonly Content[] = [],
    private readonly flag = 0n,
  ) {
    this.memory = [...initial];
  }

  /** What was computed before the trial is worked out on demand, or else is arbitrary. */
  valueOf(value: Value, depth = 0): Bits {
    if (!this.values.has(value)) {
      const { op, operands } = value;
      const isKnown =
        depth < MAX_DEPTH &&
        (op === Op.Load ? isFresh(value, this.start) : isBinary(op) || isUnary(op) || op === Op.Select);
      const inputs = isKnown ? operands.map((operand) => this.valueOf(operand, depth + 1)) : [];
      this.values.set(value, isKnown ? this.compute(value, inputs, this.initial) : unknown(value));
    }
    return this.values.get(value);
  }

  /** Runs a load or a pure operation. */
  evaluate(value: Value): void {
    const inputs = value.operands.map((operand) => this.valueOf(operand));
    this.values.set(value, this.compute(value, inputs, this.memory));
  }

  private compute(
    { op, type, operands }: Value,
    [a, b, c]: readonly Bits[],
    memory: readonly Content[],
  ): Bits {
    if (a === undefined) return undefined;
    if (op === Op.Load)
      return isGlobalByte(type.size, operands[0]) ? this.flag : readMemory(memory, a, type.size);
    if (op === Op.Select) return a ? b : c;
    if (isUnary(op)) return evaluateUnary(op, operands[0].type, type, a);
    return isBinary(op) && b !== undefined ? evaluateBinary(op, operands[0].type, a, b) : undefined;
  }
}

export const isGlobalByte = (size: number, { op }: Value): boolean =>
  size === 1 && (op === Op.Global || op === Op.Import);

function unknown(value: Value): Bits {
  const { op, imm, id, type } = value;
  if (op === Op.Const) return value.bits;
  if (op === Op.Undef) return undefined;
  if (op === Op.Frame || op === Op.Global) return (BigInt(op) << 48n) + BigInt(imm);
  return BigInt.asUintN(type.bits, arbitrary(BigInt(id)) + (type.size < 8 ? BigInt(id) : 0n));
}
