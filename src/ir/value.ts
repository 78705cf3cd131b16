import type { Address } from "../support/address.ts";
import type { Block } from "./block.ts";
import { Op } from "./opcodes.ts";
import type { IRType } from "./types.ts";

/** What a call instruction knows beyond its operands. Calls may share one. */
export interface CallInfo {
  /** The machine place of each argument and result, as labels. Empty where unknown. */
  readonly argumentPlaces: readonly string[];
  readonly resultPlaces: readonly string[];
  /** For a variadic callee, how many leading arguments are its named ones; otherwise -1. */
  readonly fixedArguments: number;
  /** An `unreachable` follows the call. */
  readonly noReturn: boolean;
  /** As `setjmp` does. */
  readonly returnsTwice: boolean;
  /** The name of its calling convention, unless that is the platform's. */
  readonly abi?: string | undefined;
}

export const PLAIN_CALL: CallInfo = {
  argumentPlaces: [],
  resultPlaces: [],
  fixedArguments: -1,
  noReturn: false,
  returnsTwice: false,
};

export interface SwitchCase {
  /** Read as signed, as a constant's `imm` is. */
  readonly value: number;
  /** An index into the block's successors. */
  readonly successor: number;
}

export type Payload = bigint | string | CallInfo | readonly SwitchCase[] | undefined;

/** The `address` of a value that no machine instruction stands behind. */
export const NO_ADDRESS: Address = -1;

/** The `imm` of a volatile load or store. */
export const VOLATILE = 1;

/**
 * A leaf or an instruction. There is one class for all, so that the engine sees one shape. Only
 * `IRFunction` creates them.
 */
export class Value {
  /** The block that holds it: null for a leaf, and for an instruction that has been removed. */
  block: Block | null = null;
  previous: Value | null = null;
  next: Value | null = null;
  /** What stands for it since `IRFunction.replace`. Outside a pass, no operand has one. */
  replacement: Value | null = null;

  constructor(
    /** Below the function's `valueCount`, for side tables. */
    readonly id: number,
    public op: Op,
    public type: IRType,
    public operands: Value[],
    /**
     * The opcode's own number. An integer constant's is its value read as signed (1 for `true`), which is
     * rounded beyond 2^53: see `isSmallConstant`.
     */
    public imm: number,
    /** Read through `bits`, `name`, `call` or `cases`. */
    public payload: Payload,
    /** The machine instruction that it came from. */
    public address: Address,
  ) {}

  /** A constant's exact bit pattern, unsigned. */
  get bits(): bigint {
    this.payload ??= BigInt.asUintN(this.type.bits, BigInt(this.imm));
    return this.payload as bigint;
  }

  /** A constant's exact value, read as signed. */
  get signedBits(): bigint {
    return BigInt.asIntN(this.type.bits, this.bits);
  }

  /** Whether it is an integer or bool constant whose `imm` is exact. */
  get isSmallConstant(): boolean {
    return this.op === Op.Const && Number.isSafeInteger(this.imm);
  }

  /** Whether it is the integer or bool constant with this signed value. */
  is(constant: number): boolean {
    return this.op === Op.Const && this.imm === constant;
  }

  /** The name of an import or an intrinsic, or a parameter's place. Empty for the binary's own thread-locals. */
  get name(): string {
    return this.payload as string;
  }

  get call(): CallInfo {
    return this.payload as CallInfo;
  }

  /** A switch's cases, in ascending order. None leads to the default. */
  get cases(): readonly SwitchCase[] {
    return this.payload as readonly SwitchCase[];
  }

  /** What it computes: the opcode inside a `strict`, or else its own. */
  get operation(): Op {
    return this.op === Op.Strict ? this.imm : this.op;
  }

  /** Turns a pure operation into the `strict` of it. */
  makeStrict(): void {
    this.imm = this.operation;
    this.op = Op.Strict;
  }

  get isVolatile(): boolean {
    return (this.op === Op.Load || this.op === Op.Store) && this.imm === VOLATILE;
  }

  /** Whether it must stay even if nothing uses its result. */
  get hasEffect(): boolean {
    return this.op >= Op.Store || (this.op === Op.Load && this.imm === VOLATILE);
  }
}

/** The value that stands for `value` after all replacements so far. */
export function current(value: Value): Value {
  let last = value;
  while (last.replacement !== null) last = last.replacement;
  for (let link = value; link.replacement !== null && link.replacement !== last; ) {
    const next: Value = link.replacement;
    link.replacement = last;
    link = next;
  }
  return last;
}

/** Brings an instruction's operands up to date with the replacements so far. */
export function refreshOperands(instruction: Value): void {
  const { operands } = instruction;
  for (let index = 0; index < operands.length; index++)
    if (operands[index].replacement !== null) operands[index] = current(operands[index]);
}
