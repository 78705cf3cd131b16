import type { Address } from "../support/address.ts";
import type { Block } from "./block.ts";
import type { IRFunction } from "./function.ts";
import { isTest, Op } from "./opcodes.ts";
import { simplifyBinary, simplifySelect, simplifyUnary } from "./rules/index.ts";
import { BOOL, type IRType, integerType, resultsType, TypeKind, VOID } from "./types.ts";
import { type CallInfo, NO_ADDRESS, type Payload, type Value, VOLATILE } from "./value.ts";

/** Rules build with the builder, and so apply further rules. Beyond this depth, they stop. */
const MAX_RULE_DEPTH = 10;

/**
 * Adds instructions at an insertion point. Pure operations are simplified as they are built, so one may
 * return a leaf or an older value, and add nothing. Control flow is built exactly as asked.
 */
export class Builder {
  /** The machine instruction that new values are attributed to. */
  address: Address = NO_ADDRESS;
  #block: Block;
  #before: Value | null = null;
  #ruleDepth = 0;

  /** Starts at the end of the entry block, which it adds if there is none. */
  constructor(readonly fn: IRFunction) {
    this.#block = fn.blocks[0] ?? fn.addBlock(fn.address);
  }

  get block(): Block {
    return this.#block;
  }

  /** Builds at the end of a block: before its terminator, if it has one. */
  atEnd(block: Block): this {
    this.#block = block;
    this.#before = block.last !== null && block.last.op >= Op.Jump ? block.last : null;
    return this;
  }

  /** Builds before an instruction, and takes its address. For a phi, that means after all the phis. */
  before(instruction: Value): this {
    this.#block = instruction.block as Block;
    this.#before = instruction.op === Op.Phi ? this.#block.firstAfterPhis : instruction;
    this.address = instruction.address;
    return this;
  }

  /**
   * Whether the operation being simplified is the only user of an operand, so that a rule may take the
   * operand apart without leaving two copies of its work. While building, that is not known yet.
   */
  isPrivate(_operand: Value): boolean {
    return false;
  }

  /** Runs `build` with no rules but the folding of constants. */
  literally<Result>(build: () => Result): Result {
    this.#ruleDepth += MAX_RULE_DEPTH;
    const result = build();
    this.#ruleDepth -= MAX_RULE_DEPTH;
    return result;
  }

  /** Adds an instruction as it is, with no simplification. */
  emit(op: Op, type: IRType, operands: Value[], imm = 0, payload: Payload = undefined): Value {
    const value = this.fn.create(op, type, operands, imm, payload, this.address);
    this.#block.insert(value, this.#before);
    return value;
  }

  /** Any pure operation on two operands: arithmetic, shifts, `concat` and tests. */
  binary(op: Op, left: Value, right: Value): Value {
    const type = isTest(op) ? BOOL : op === Op.Concat ? integerType(left.type.size * 2) : left.type;
    let simpler: Value | null = null;
    if (this.#ruleDepth++ < MAX_RULE_DEPTH || (left.op === Op.Const && right.op === Op.Const))
      simpler = simplifyBinary(this, op, type, left, right);
    this.#ruleDepth--;
    return simpler ?? this.emit(op, type, [left, right]);
  }

  /** `binary` with a constant on the right. */
  binaryWith(op: Op, left: Value, right: number): Value {
    return this.binary(op, left, this.fn.constant(left.type, right));
  }

  /** A pure operation that keeps its operand's type. */
  unary(op: Op, operand: Value): Value {
    return this.#unary(op, operand, operand.type);
  }

  /** A conversion. One to the operand's own type gives the operand. */
  convert(op: Op, operand: Value, type: IRType): Value {
    return operand.type === type ? operand : this.#unary(op, operand, type);
  }

  select(condition: Value, ifTrue: Value, ifFalse: Value): Value {
    const simpler =
      this.#ruleDepth++ < MAX_RULE_DEPTH ? simplifySelect(this, condition, ifTrue, ifFalse) : null;
    this.#ruleDepth--;
    return simpler ?? this.emit(Op.Select, ifTrue.type, [condition, ifTrue, ifFalse]);
  }

  /** Truncates or extends an integer, as the sizes require. */
  resize(value: Value, type: IRType, extension: Op.ZExt | Op.SExt = Op.ZExt): Value {
    if (type.bits === value.type.bits) return this.convert(Op.BitCast, value, type);
    return this.convert(type.bits < value.type.bits ? Op.Trunc : extension, value, type);
  }

  /** The bytes of `whole` from `offset`, as `type`. Either may be a float. */
  extract(whole: Value, offset: number, type: IRType): Value {
    if (whole.type === type) return whole;
    const bits = this.#asInteger(whole);
    const shifted = offset === 0 ? bits : this.binaryWith(Op.LShr, bits, offset * 8);
    return this.convert(Op.BitCast, this.convert(Op.Trunc, shifted, integerType(type.size)), type);
  }

  /** The integer `whole`, with its bytes from `offset` replaced by `part`, which may be a float. */
  insert(whole: Value, offset: number, part: Value): Value {
    const { type } = whole;
    if (part.type.size === type.size) return this.convert(Op.BitCast, part, type);
    const hole = ~(((1n << BigInt(part.type.bits)) - 1n) << BigInt(offset * 8));
    const widened = this.convert(Op.ZExt, this.#asInteger(part), type);
    const placed = offset === 0 ? widened : this.binaryWith(Op.Shl, widened, offset * 8);
    return this.binary(Op.Or, this.binary(Op.And, whole, this.fn.constantBits(type, hole)), placed);
  }

  /** Adds a phi to a block, wherever the builder is. Push one operand for each predecessor. */
  phi(block: Block, type: IRType, operands: Value[] = []): Value {
    const phi = this.fn.create(Op.Phi, type, operands, 0, undefined, block.address);
    block.insert(phi, block.first);
    return phi;
  }

  load(type: IRType, address: Value, isVolatile = false): Value {
    return this.emit(Op.Load, type, [address], isVolatile ? VOLATILE : 0);
  }

  /** Storing `undef` adds nothing, since what is there already will do. */
  store(address: Value, value: Value, isVolatile = false): void {
    if (value.op !== Op.Undef || isVolatile)
      this.emit(Op.Store, VOID, [address, value], isVolatile ? VOLATILE : 0);
  }

  memCopy(destination: Value, source: Value, count: Value, elementSize: number): void {
    this.emit(Op.MemCopy, VOID, [destination, source, count], elementSize);
  }

  memFill(destination: Value, element: Value, count: Value): void {
    this.emit(Op.MemFill, VOID, [destination, element, count]);
  }

  /** One of `AtomicExchange` to `AtomicXor`. */
  atomic(op: Op, address: Value, operand: Value): Value {
    return this.emit(op, operand.type, [address, operand]);
  }

  compareExchange(address: Value, expected: Value, desired: Value): Value {
    return this.emit(Op.CompareExchange, expected.type, [address, expected, desired]);
  }

  alloca(size: Value): Value {
    return this.emit(Op.Alloca, this.fn.addressType, [size]);
  }

  /** Read its results with `result`. */
  call(callee: Value, args: readonly Value[], results: readonly IRType[], info: CallInfo): Value {
    return this.emit(Op.Call, resultsType(results), [callee, ...args], 0, info);
  }

  /** Read its results with `result`. */
  intrinsic(name: string, inputs: Value[], results: readonly IRType[]): Value {
    return this.emit(Op.Intrinsic, resultsType(results), inputs, 0, name);
  }

  /** A result of a call or an intrinsic: the instruction itself, if it has only one. */
  result(source: Value, index: number): Value {
    if (source.type.kind !== TypeKind.Tuple) return source;
    return this.emit(Op.Result, source.type.parts[index], [source], index);
  }

  jump(target: Block): void {
    this.emit(Op.Jump, VOID, []);
    this.#block.addSuccessor(target);
  }

  /** A jump, if both targets are the same. */
  branch(condition: Value, ifTrue: Block, ifFalse: Block): void {
    if (ifTrue === ifFalse) {
      this.jump(ifTrue);
      return;
    }
    this.emit(Op.Branch, VOID, [condition]);
    this.#block.addSuccessor(ifTrue);
    this.#block.addSuccessor(ifFalse);
  }

  /** Goes to `targets[i]` for the distinct `values[i]`. Targets may repeat: each gets one edge. */
  switch(selector: Value, otherwise: Block, values: readonly number[], targets: readonly Block[]): void {
    const signed = (index: number) => this.fn.constant(selector.type, values[index]).imm;
    this.#block.addSuccessor(otherwise);
    const cases = this.#block.addCases(new Map(targets.map((target, index) => [signed(index), target])));
    this.emit(Op.Switch, VOID, [selector], 0, cases);
  }

  return(values: Value[]): void {
    this.emit(Op.Return, VOID, values);
  }

  unreachable(): void {
    this.emit(Op.Unreachable, VOID, []);
  }

  trap(): void {
    this.emit(Op.Trap, VOID, []);
  }

  #unary(op: Op, operand: Value, type: IRType): Value {
    const applies = this.#ruleDepth++ < MAX_RULE_DEPTH || operand.op === Op.Const;
    const simpler = applies ? simplifyUnary(this, op, type, operand) : null;
    this.#ruleDepth--;
    return simpler ?? this.emit(op, type, [operand]);
  }

  #asInteger(value: Value): Value {
    return this.convert(Op.BitCast, value, integerType(value.type.size));
  }
}
