/**
 * Hashes of the expression that ends in each value, to a fixed depth. They leave out what compilers and
 * architectures choose freely: widenings, the order of commutative operands, and which way round a test is.
 */
import { textAt } from "../discover/strings.ts";
import { baseOf, hasOffset, offsetOf } from "../ir/analysis/addresses.ts";
import type { IRFunction } from "../ir/function.ts";
import { isCommutative, isComparison, isLeaf, Op } from "../ir/opcodes.ts";
import type { Value } from "../ir/value.ts";
import { Positions } from "../layout/summary/positions.ts";
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { hashText, mix } from "./features.ts";

const isResize = ({ op }: Value): boolean => op === Op.ZExt || op === Op.SExt || op === Op.Trunc;

export function bare(value: Value): Value {
  return isResize(value) ? bare(value.operands[0]) : value;
}

export const isAccess = ({ op }: Value): boolean => op === Op.Load || op === Op.Store;

export function hashConstant(constant: Value): number {
  const { imm } = constant;
  if (imm === (imm | 0)) return imm;
  // `0xffffffff` is -1 where the compiler worked in 32 bits.
  return imm === imm >>> 0 ? imm | 0 : hashText(constant.bits.toString(16));
}

/** The operation, with each test standing for its negation and its mirror image too. */
export function kindOf(value: Value): number {
  const { op, operands, type } = value;
  if (op === Op.Load) return mix(op, type.size);
  if (op === Op.Store) return mix(op, operands[1].type.size);
  if (op === Op.Intrinsic) return hashText(value.name);
  if (op === Op.Result) return Op.Call;
  if (op === Op.Select) return Op.Phi;
  if (op === Op.Import) return Op.Global;
  if (!isComparison(op)) return op;
  return op <= Op.Ne ? Op.Eq : op <= Op.UGe ? Op.ULt : Op.SLt;
}

const INCLUDES_BOUND = new Set([Op.ULe, Op.UGt, Op.SLe, Op.SGt]);

/** The number that an instruction has in it: its offset, or its second operand. `x <= 9` has 10, as `x < 10` has. */
export function numberOf(value: Value): number | undefined {
  const { op, operands } = value;
  if (isAccess(value)) return offsetOf(operands[0]) | 0;
  if (op === Op.Call || op === Op.Phi || operands.length !== 2 || operands[1].op !== Op.Const)
    return undefined;
  return (hashConstant(operands[1]) + (INCLUDES_BOUND.has(op) ? 1 : 0)) | 0;
}

export function hashOfTextAt(program: Program, address: Address): number | undefined {
  const text = program.calleeAt(address) ? undefined : textAt(program.image, address);
  return text === undefined ? undefined : hashText(text);
}

/** A string goes by its text and a parameter by its position. All other addresses are alike. */
export class Leaves {
  /** The hash of the string at each address that has been asked about. */
  readonly texts = new Map<Value, number | undefined>();

  constructor(
    private readonly program: Program,
    readonly fn: IRFunction,
  ) {}

  textOf(global: Value): number | undefined {
    if (!this.texts.has(global)) this.texts.set(global, hashOfTextAt(this.program, global.imm));
    return this.texts.get(global);
  }

  positionOf(parameter: Value): number {
    const signature = this.program.functionAt(this.fn.address)?.signature ?? {};
    return Positions.of(this.program).ofLabel(parameter.name, signature);
  }

  hash(leaf: Value): number {
    if (leaf.op === Op.Const) return mix(Op.Const, hashConstant(leaf));
    if (leaf.op === Op.Global) return this.textOf(leaf) ?? mix(Op.Global, 0);
    return mix(kindOf(leaf), leaf.op === Op.Param ? this.positionOf(leaf) : 0);
  }
}

export const DEEPEST = 3;

export class Shapes {
  readonly #known: Int32Array;

  /** Without `hasOffsets`, an access has the same shape after its field has moved, and its struct has grown. */
  constructor(
    private readonly leaves: Leaves,
    private readonly hasOffsets: boolean,
  ) {
    this.#known = new Int32Array(leaves.fn.valueCount * DEEPEST);
  }

  /** At depth 1 it is the instruction alone. */
  of(whole: Value, depth: number): number {
    const value = bare(whole);
    if (!this.hasOffsets && hasOffset(value)) return this.of(baseOf(value), depth);
    const isOpaque = isLeaf(value.op);
    const slot = value.id * DEEPEST + (isOpaque ? 0 : depth - 1);
    this.#known[slot] ||= isOpaque ? this.leaves.hash(value) : this.#hash(value, depth);
    return this.#known[slot];
  }

  /** How an instruction uses an operand. A call goes by its arguments. */
  contextOf(user: Value, index: number): number {
    if (user.op !== Op.Call) return mix(this.of(user, 2), user.op === Op.Phi ? 0 : index);
    let hash = mix(Op.Call, index);
    for (const argument of user.operands.slice(1)) hash = mix(hash, this.of(argument, 1));
    return hash;
  }

  #hash(value: Value, depth: number): number {
    const { op, operands } = value;
    const number = numberOf(value);
    const isKept = number !== undefined && (this.hasOffsets || !(isAccess(value) || op === Op.Mul));
    let hash = mix(kindOf(value), isKept ? number : 0x7fff);
    if (depth === 1 || op === Op.Phi || op === Op.Select || op === Op.Call || op === Op.Result) return hash;
    if (isAccess(value)) {
      hash = mix(hash, this.of(baseOf(operands[0]), depth - 1));
      return op === Op.Store ? mix(hash, this.of(operands[1], depth - 1)) : hash;
    }
    if (number !== undefined) return mix(hash, this.of(operands[0], depth - 1));
    if (isCommutative(op) || isComparison(op))
      return mix(hash, (this.of(operands[0], depth - 1) + this.of(operands[1], depth - 1)) | 0);
    for (const operand of operands) hash = mix(hash, this.of(operand, depth - 1));
    return hash;
  }
}
