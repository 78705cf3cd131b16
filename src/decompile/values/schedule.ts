/**
 * Decides which values get a variable, and which are spelled out where they are used.
 *
 * An expression is evaluated where its outermost instruction is. So an operand may move down to its user
 * only past instructions that it commutes with. Since that includes the user's other operands, no
 * expression depends on C's order of evaluation.
 */
import { baseOf, mayOverlap, offsetOf } from "../../ir/analysis/addresses.ts";
import type { Cfg } from "../../ir/analysis/cfg.ts";
import type { Block } from "../../ir/block.ts";
import type { IRFunction } from "../../ir/function.ts";
import { isComparison, isLeaf, isPure, Op } from "../../ir/opcodes.ts";
import { followsRoundingMode } from "../../ir/rounding.ts";
import { BOOL, TypeKind } from "../../ir/types.ts";
import type { Value } from "../../ir/value.ts";
import { ownEffects, SideEffect } from "./effects.ts";
import { UseRole, type ValueUses } from "./uses.ts";

/** Expressions stop growing at this many instructions, which also bounds their depth. */
const MAX_SIZE = 18;
/** The parts of `a | b | c` read as a list, which has no natural place to cut it. */
const MAX_LIST_SIZE = 40;
const MAX_REPEATED_SIZE = 6;
/** How many stores a load may move past. */
const MAX_STORES_PASSED = 6;
const ON_BITS = new Set([Op.And, Op.Add, Op.Shl, Op.LShr, Op.AShr, Op.Trunc, Op.ZExt]);
const UNREAD = -1;
const MIXED = -2;

interface AddressTypes {
  /** Whether an address is that of something that has a type. */
  isWellTyped(address: Value): boolean;
  holdsBitFields(address: Value): boolean;
}

export class Schedule {
  /** By ID: whether an instruction is spelled at its uses, and so is no statement. */
  readonly isInline: Uint8Array;
  private readonly isRepeated: Uint8Array;
  private readonly isShared: Uint8Array;
  private readonly effects: Uint8Array;
  private readonly sizes: Int32Array;
  /** By ID, just after the instruction: the state of memory, and how many reads and actions there were. */
  private readonly states: Int32Array;
  private readonly clocks: Int32Array;
  private readonly statesBefore: Int32Array;
  /** By state of memory: the instruction that made it, if one did, and the state before. */
  private readonly writers: (Value | undefined)[] = [];
  private readonly earlierStates: number[] = [];
  /** By block ID: the loop headers up to it in the order. */
  private readonly headersPassed: Int32Array;
  private clock = 0;

  constructor(
    private readonly fn: IRFunction,
    cfg: Cfg,
    private readonly uses: ValueUses,
    private readonly types: AddressTypes,
    private readonly isFoldable: (call: Value) => boolean,
  ) {
    const count = uses.counts.length;
    this.isInline = new Uint8Array(count);
    this.isRepeated = new Uint8Array(count);
    this.isShared = new Uint8Array(count);
    this.effects = new Uint8Array(count);
    this.sizes = new Int32Array(count);
    this.states = new Int32Array(count);
    this.statesBefore = new Int32Array(count);
    this.clocks = new Int32Array(count);
    this.headersPassed = new Int32Array(cfg.position.length);
    const finalStates = new Int32Array(cfg.position.length).fill(-1);
    let headers = 0;
    for (const block of cfg.order) {
      let state = block.predecessors.length === 0 ? -1 : finalStates[block.predecessors[0].id];
      let isHeader = false;
      for (const source of block.predecessors) {
        isHeader ||= cfg.isRetreating(source, block);
        if (finalStates[source.id] !== state) state = -1;
      }
      if (isHeader) headers++;
      this.headersPassed[block.id] = headers;
      finalStates[block.id] = this.numberStates(block, state < 0 ? this.newState(undefined, -1) : state);
    }
    this.chooseRepeated();
    for (const value of uses.instructions) if (value.op !== Op.Phi) this.fold(value);
  }

  /** Users first, since repeating a value makes its operands shared. */
  private chooseRepeated(): void {
    const { instructions, counts } = this.uses;
    /** By ID: the state of memory in which all its uses are evaluated, if there is just one. */
    const readStates = new Int32Array(counts.length).fill(UNREAD);
    /** The same, if all its uses mask, shift or step it. Here a repeated use counts where it is read. */
    const maskStates = readStates.slice();
    for (let index = instructions.length - 1; index >= 0; index--) {
      const value = instructions[index];
      const { id, op } = value;
      if (counts[id] > 1) this.isShared[id] = 1;
      const isRepeated =
        this.isShared[id] === 1 &&
        (op === Op.Load
          ? this.isWorthReloading(value, readStates[id]) || this.readsBitFields(value, maskStates[id])
          : this.isWorthRepeating(value));
      if (isRepeated) this.isRepeated[id] = 1;
      let state = isPure(op) && this.isShared[id] === 0 ? readStates[id] : this.statesBefore[id];
      if (isRepeated || op === Op.Phi) state = MIXED;
      for (const operand of value.operands) {
        if (isRepeated) this.isShared[operand.id] = 1;
        noteState(readStates, operand, state);
        noteState(maskStates, operand, ON_BITS.has(op) ? (isRepeated ? readStates[id] : state) : MIXED);
      }
    }
  }

  /** People write `if (p->next) free(p->next)`. */
  private isWorthReloading(load: Value, readState: number): boolean {
    const { counts, roles } = this.uses;
    if (
      counts[load.id] !== 2 ||
      readState !== this.states[load.id] ||
      load.isVolatile ||
      roles[load.id] & UseRole.PhiInput
    )
      return false;
    const base = baseOf(load.operands[0]);
    return isLeaf(base.op) || base.op === Op.Phi || (counts[base.id] > 2 && base.op !== Op.Add);
  }

  /** Bit-fields get their names only where the load is spelled beside each mask. */
  private readsBitFields(load: Value, readState: number): boolean {
    return (
      readState >= 0 &&
      !load.isVolatile &&
      this.types.holdsBitFields(load.operands[0]) &&
      this.isUnchanged(load, readState)
    );
  }

  private isWorthRepeating(value: Value): boolean {
    const { op, operands } = value;
    const roles = this.uses.roles[value.id];
    if (roles & UseRole.PhiInput) return false;
    switch (op) {
      case Op.Result:
      case Op.ZExt:
      case Op.SExt:
        return true;
      case Op.Trunc:
      case Op.BitCast:
        return this.isAtHand(operands[0]);
      case Op.Mul:
      case Op.Shl:
        return operands[1].op === Op.Const && (roles & UseRole.Other) === 0;
      case Op.Add: {
        const isAtHand = this.isAtHand(operands[0]) && this.isAtHand(operands[1]);
        if (roles & UseRole.Address && !this.types.isWellTyped(value)) return true;
        if (roles === UseRole.Address && this.uses.counts[value.id] <= 2) return true;
        if (operands[1].op !== Op.Const) return false;
        return isAtHand && (this.uses.counts[value.id] <= 2 || this.types.isWellTyped(value));
      }
      default:
        return isComparison(op) && this.isAtHand(operands[0]) && this.isAtHand(operands[1]);
    }
  }

  /** Whether it needs no variable, or has one anyway. */
  private isAtHand(value: Value): boolean {
    return isLeaf(value.op) || value.op === Op.Phi || this.uses.counts[value.id] > 1;
  }

  private newState(writer: Value | undefined, earlier: number): number {
    this.earlierStates.push(earlier);
    return this.writers.push(writer) - 1;
  }

  private numberStates(block: Block, initialState: number): number {
    let state = initialState;
    for (let value = block.first; value !== null; value = value.next) {
      if (!this.uses.matters(value)) continue;
      const own = ownEffects(this.fn, value);
      this.statesBefore[value.id] = state;
      if (own & SideEffect.Acts) state = this.newState(value, state);
      if (own !== 0) this.clock++;
      this.states[value.id] = state;
      this.clocks[value.id] = this.clock;
    }
    return state;
  }

  private fold(value: Value): void {
    const { id, operands } = value;
    let effects: number = ownEffects(this.fn, value);
    let size = isExtension(value) || value.op === Op.BitCast ? 0 : 1;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index];
      if (operand.block === null) continue;
      if (this.isInline[operand.id] === 0 && !this.canFold(operand, value, index, size)) continue;
      this.isInline[operand.id] = 1;
      effects |= this.effects[operand.id];
      // Each argument of a call may be as large as an expression.
      size =
        value.op === Op.Call ? Math.max(size, this.sizes[operand.id] + 2) : size + this.sizes[operand.id];
    }
    this.effects[id] = effects;
    this.sizes[id] = Math.max(size, 1);
    if (this.isRepeated[id] === 1 && size <= MAX_REPEATED_SIZE) this.isInline[id] = 1;
  }

  private canFold(operand: Value, user: Value, index: number, sizeSoFar: number): boolean {
    const { id, op, block } = operand;
    if (this.isShared[id] === 1 || op === Op.Phi || operand.type.kind === TypeKind.Tuple) return false;
    const limit = op === Op.Or && user.op === Op.Or ? MAX_LIST_SIZE : MAX_SIZE;
    if (this.sizes[id] + (user.op === Op.Call ? 2 : sizeSoFar) > limit) return false;
    if (block === null || user.block === null) return false;
    const effects = this.effects[id];
    if (op === Op.Alloca || !this.isFoldable(operand)) return false;
    if (effects & SideEffect.Acts) {
      if (isConditional(user, index)) return false;
      return (
        block === user.block &&
        this.clocks[id] === this.clocks[user.id] - (ownEffects(this.fn, user) === 0 ? 0 : 1)
      );
    }
    if (this.headersPassed[block.id] !== this.headersPassed[user.block.id]) return false;
    return effects === 0 || this.isUnchanged(operand, this.statesBefore[user.id]);
  }

  /** Whether what an expression reads is still the same in a later state of memory. */
  private isUnchanged(expression: Value, later: number): boolean {
    let state = later;
    for (let passed = 0; state !== this.states[expression.id]; passed++) {
      const writer = this.writers[state];
      if (passed === MAX_STORES_PASSED || writer?.op !== Op.Store || writer.isVolatile) return false;
      if (!this.isApartFrom(expression, writer)) return false;
      state = this.earlierStates[state];
    }
    return true;
  }

  private isApartFrom(expression: Value, store: Value): boolean {
    const mayPassStores = expression.op === Op.Load || followsRoundingMode(this.fn, expression.op);
    if (!mayPassStores && ownEffects(this.fn, expression) !== SideEffect.None) return false;
    if (expression.op === Op.Load && isClobbered(expression, store)) return false;
    return expression.operands.every(
      (operand) => this.isInline[operand.id] === 0 || this.isApartFrom(operand, store),
    );
  }
}

function noteState(states: Int32Array, { id }: Value, state: number): void {
  states[id] = states[id] === UNREAD || states[id] === state ? state : MIXED;
}

function isExtension({ op }: Value): boolean {
  return op === Op.ZExt || op === Op.SExt;
}

/** Whether C may skip this operand. */
function isConditional(user: Value, index: number): boolean {
  return (
    index > 0 && (user.op === Op.Select || (user.type === BOOL && (user.op === Op.And || user.op === Op.Or)))
  );
}

function isClobbered({ operands: [read], type }: Value, { operands: [written, stored] }: Value): boolean {
  // The caller cannot have passed a pointer to this function's locals.
  if (baseOf(read).op === Op.Param && written.op === Op.Frame && written.imm < 0) return false;
  return mayOverlap(
    baseOf(read),
    offsetOf(read),
    type.size,
    baseOf(written),
    offsetOf(written),
    stored.type.size,
  );
}
