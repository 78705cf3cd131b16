import type { Address } from "../support/address.ts";
import { Block } from "./block.ts";
import { DecorationManager } from "./decorations.ts";
import { Op } from "./opcodes.ts";
import { BOOL, I64, type IRType, TypeKind } from "./types.ts";
import { NO_ADDRESS, type Payload, refreshOperands, Value } from "./value.ts";

/** Consecutive bytes of a frame. */
export interface FrameRange {
  readonly offset: number;
  readonly size: number;
}

/** The memory that `frame` leaves point into. */
export class Frame {
  /**
   * The bytes that exist, in ascending order. A pointer into one object, or just past it, never reaches
   * another. The lifter gives one for the whole frame; `promote-slots` leaves only what must be memory.
   */
  objects: FrameRange[] = [];
  /** Slots that no computed pointer reaches, such as saved registers and the canary. */
  privateSlots: FrameRange[] = [];
  /** The address of offset `alignedOffset` is a multiple of `alignment`. */
  alignment = 16;
  alignedOffset = 0;
  /** Slots that end at or below this offset may be taken for spilled registers, which no pointer reaches. */
  spillLimit = Number.NEGATIVE_INFINITY;
  /** Whether the function seems to have run out of registers. */
  isCrowded = false;
  /** Whether any variable below all the locals that have their address taken counts as a spilled register. */
  presumesSpills = false;
}

export interface FunctionResult {
  readonly type: IRType;
  /** Its machine place, as a label. */
  readonly place: string;
}

/** The yes-or-no facts of a function, by their words in the text form. */
export const TRAITS = [
  ["dynamicrounding", "hasDynamicRounding"],
  ["floatflags", "hasFloatFlags"],
  ["unoptimised", "isUnoptimised"],
] as const;

const NO_OPERANDS: Value[] = [];

/** A function in SSA form. It creates its blocks and values, and shares its leaves. */
export class IRFunction {
  /** The first is the entry, which has no predecessors. */
  blocks: Block[] = [];
  readonly parameters: Value[] = [];
  results: FunctionResult[] = [];
  isVariadic = false;
  /** The integer that is as wide as a pointer of the data model. It is set before any address is made. */
  addressType: IRType = I64;
  /** Whether floats round as a mode says that any call may change, and not always to nearest. */
  hasDynamicRounding = false;
  /** Whether the program looks at the flags that float operations raise, so that an unused one matters too. */
  hasFloatFlags = false;
  /** Whether its compiler seems not to have optimised it. It then loads just as often as its source does. */
  isUnoptimised = false;
  /** Whether processing of its module starts here. */
  isEntryPoint = false;
  readonly frame = new Frame();
  readonly decorations = new DecorationManager();
  /** Bounds on the IDs given out so far. */
  valueCount = 0;
  blockCount = 0;

  #hasReplacements = false;
  /** Leaves that a number identifies: constants by type ID, addresses by opcode. */
  readonly #constants: (Map<number, Value> | undefined)[] = [];
  readonly #addresses: (Map<number, Value> | undefined)[] = [];
  readonly #undefs: (Value | undefined)[] = [];
  readonly #otherLeaves = new Map<string, Value>();

  constructor(
    public name: string,
    public address: Address = NO_ADDRESS,
  ) {}

  get entry(): Block {
    return this.blocks[0];
  }

  addBlock(address: Address = NO_ADDRESS): Block {
    const block = new Block(this.blockCount++, address);
    this.blocks.push(block);
    return block;
  }

  addParameter(type: IRType, place = ""): Value {
    const parameter = this.#leaf(Op.Param, type, this.parameters.length, place);
    this.parameters.push(parameter);
    return parameter;
  }

  /** An instruction that is in no block yet. `Builder` is the usual way to make one. */
  create(op: Op, type: IRType, operands: Value[], imm: number, payload: Payload, address: Address): Value {
    return new Value(this.valueCount++, op, type, operands, imm, payload, address);
  }

  /** The integer or bool constant for a safe integer, which wraps to the type. */
  constant(type: IRType, value: number): Value {
    const width = type.bits;
    const imm = width === 1 ? value & 1 : width <= 32 ? (value << (32 - width)) >> (32 - width) : value + 0;
    if (width > 32 && width < 56 && Math.abs(value) >= 2 ** 31) return this.constantBits(type, BigInt(value));
    return this.#numbered(this.#constants, type.id, Op.Const, type, imm);
  }

  /** The constant of any scalar type, floats too, with this bit pattern, which wraps to the type. */
  constantBits(type: IRType, pattern: bigint): Value {
    if (type === BOOL) return this.constant(type, Number(pattern & 1n));
    const imm = type.kind === TypeKind.Float ? Number.NaN : Number(BigInt.asIntN(type.bits, pattern));
    if (Number.isSafeInteger(imm)) return this.#numbered(this.#constants, type.id, Op.Const, type, imm);
    const bits = BigInt.asUintN(type.bits, pattern);
    return this.#keyed(`${type.id} ${bits}`, Op.Const, type, imm, bits);
  }

  bool(value: boolean): Value {
    return this.constant(BOOL, value ? 1 : 0);
  }

  undef(type: IRType): Value {
    this.#undefs[type.id] ??= this.#leaf(Op.Undef, type, 0, undefined);
    return this.#undefs[type.id] as Value;
  }

  global(address: Address): Value {
    return this.#numbered(this.#addresses, Op.Global, Op.Global, this.addressType, address);
  }

  frameAddress(offset: number): Value {
    return this.#numbered(this.#addresses, Op.Frame, Op.Frame, this.addressType, offset);
  }

  importAddress(name: string, offset = 0): Value {
    return this.#keyed(`import ${offset} ${name}`, Op.Import, this.addressType, offset, name);
  }

  /** The binary's own thread-local data, by the address of its initial value; or an import's, by name. */
  threadLocal(addressOrOffset: number, importName = ""): Value {
    const key = `thread ${addressOrOffset} ${importName}`;
    return this.#keyed(key, Op.ThreadLocal, this.addressType, addressOrOffset, importName);
  }

  /** An address leaf, moved by some bytes. */
  displaced(leaf: Value, bytes: number): Value {
    const imm = leaf.imm + bytes;
    if (leaf.op === Op.Frame) return this.frameAddress(imm);
    if (leaf.op === Op.Global) return this.global(imm);
    return leaf.op === Op.Import ? this.importAddress(leaf.name, imm) : this.threadLocal(imm, leaf.name);
  }

  /**
   * Removes an instruction, and makes `by` stand for it. That takes constant time: its users still name
   * it until `refreshOperands` or `applyReplacements` gets to them.
   */
  replace(instruction: Value, by: Value): void {
    this.decorations.transfer(instruction, by);
    instruction.block?.remove(instruction);
    instruction.replacement = by;
    this.#hasReplacements = true;
  }

  applyReplacements(): void {
    if (!this.#hasReplacements) return;
    this.#hasReplacements = false;
    for (const block of this.blocks)
      for (let value = block.first; value !== null; value = value.next) refreshOperands(value);
  }

  #leaf(op: Op, type: IRType, imm: number, payload: Payload): Value {
    return this.create(op, type, NO_OPERANDS, imm, payload, NO_ADDRESS);
  }

  #numbered(tables: (Map<number, Value> | undefined)[], index: number, op: Op, type: IRType, imm: number) {
    let table = tables[index];
    if (table === undefined) {
      table = new Map();
      tables[index] = table;
    }
    let leaf = table.get(imm);
    if (leaf === undefined) {
      leaf = this.#leaf(op, type, imm, undefined);
      table.set(imm, leaf);
    }
    return leaf;
  }

  #keyed(key: string, op: Op, type: IRType, imm: number, payload: Payload): Value {
    let leaf = this.#otherLeaves.get(key);
    if (leaf === undefined) {
      leaf = this.#leaf(op, type, imm, payload);
      this.#otherLeaves.set(key, leaf);
    }
    return leaf;
  }
}
