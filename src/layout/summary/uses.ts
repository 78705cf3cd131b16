// What each value's definition and uses say about its kind.
import { hasOffset } from "../../ir/analysis/addresses.ts";
import type { Block } from "../../ir/block.ts";
import { isAddressLeaf, isSignedComparison, Op } from "../../ir/opcodes.ts";
import { hasConstant } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import { Trait } from "../traits.ts";

/** No address is this close to 0. */
const FIRST_ADDRESS = 0x10000;

export class PointerUses {
  /** By ID. */
  readonly traits: Uint16Array;
  readonly variadicCalls: Value[] = [];
  /** By ID: whether its definition makes it a number. */
  private readonly computed: Uint8Array;
  /** By ID: whether anything but a store uses it, and anything but a store or a mask. */

  private readonly examined: Uint8Array;
  private readonly unmasked: Uint8Array;
  /** By ID: whether more than a byte is accessed at a constant distance from it. */
  readonly widelyAccessed: Uint8Array;

  constructor(
    blocks: readonly Block[],
    valueCount: number,
    readonly wordSize: number,
  ) {
    this.traits = new Uint16Array(valueCount);
    this.computed = new Uint8Array(valueCount);
    this.widelyAccessed = new Uint8Array(valueCount);

    this.examined = new Uint8Array(valueCount);
    this.unmasked = new Uint8Array(valueCount);
    for (const block of blocks)
      for (let value = block.first; value !== null; value = value.next) {
        if (this.computesNumber(value)) this.computed[value.id] = 1;
        this.noteUses(value);
        if (value.op === Op.Call && value.call.fixedArguments > 0) this.variadicCalls.push(value);
      }
  }

  /** Whether it cannot be a pointer, going by its definition. */
  isNumber(value: Value): boolean {
    if (value.op === Op.Const) return !(value.imm >= FIRST_ADDRESS);
    return value.type.size !== this.wordSize || value.type.isFloat || this.computed[value.id] === 1;
  }

  /** Whether it is loaded only to be stored elsewhere. */
  isCopied(value: Value): boolean {
    return value.op === Op.Load && this.examined[value.id] === 0;
  }

  /** Whether only some of its bits are looked at or changed. */
  isMasked(value: Value): boolean {
    return this.examined[value.id] === 1 && this.unmasked[value.id] === 0;
  }

  kindOf(value: Value): Trait {
    if (value.type.isFloat) return Trait.Float;
    if (value.op === Op.Const) return value.imm === 0 || value.imm === -1 ? Trait.None : Trait.Number;
    return this.traits[value.id] | (this.computed[value.id] === 1 ? Trait.Number : Trait.None);
  }

  private computesNumber(value: Value): boolean {
    const { op, operands } = value;
    switch (op) {
      case Op.Load:
      case Op.Call:
      case Op.Result:
      case Op.Alloca:
      case Op.Intrinsic:
      case Op.AtomicExchange:
      case Op.CompareExchange:
        return false;
      case Op.Add:
      case Op.Or:
        return this.isNumber(operands[0]) && this.isNumber(operands[1]);
      case Op.Sub:
        return this.isNumber(operands[0]) || !this.isNumber(operands[1]);
      case Op.And:
        return this.isNumber(operands[0]) || (operands[1].op === Op.Const && operands[1].imm >= 0);
      case Op.Phi:
      case Op.Select:
        return this.choosesNumber(value);
      case Op.Trunc:
        return operands[0].type.size <= this.wordSize;
      default:
        return true;
    }
  }

  private choosesNumber(choice: Value): boolean {
    const { operands } = choice;
    let numbers = 0;
    let others = 0;
    for (let index = choice.op === Op.Select ? 1 : 0; index < operands.length; index++) {
      const input = operands[index];
      if (input.op === Op.Undef || input === choice) continue;
      const isStep = input.op === Op.Add && input.operands[0] === choice;
      if (isStep || this.isNumber(input)) numbers++;
      else others++;
    }
    const startsAsNumber = operands.some((input) => input.type === choice.type && this.isNumber(input));
    return others === 0 && numbers > 0 && startsAsNumber;
  }

  private noteUses(user: Value): void {
    const { op, operands } = user;
    const isBitwise = op === Op.And || op === Op.Or || op === Op.Xor;
    // Neighbouring fields are compared with a constant, or taken apart, as one word.
    const isOnWord =
      (op === Op.Eq || op === Op.Ne || op === Op.LShr) && operands[0].type.size === this.wordSize;
    const isMask = (isBitwise || isOnWord) && operands[1].op === Op.Const;
    for (let index = 0; index < operands.length; index++) {
      if (op === Op.Store && index === 1) continue;
      this.examined[operands[index].id] = 1;
      if (!isMask) this.unmasked[operands[index].id] = 1;
    }
    if (op === Op.Store) this.noteBitUpdate(user);
    switch (op) {
      case Op.Load:
      case Op.Store:
      case Op.Call:
        this.noteAddress(operands[0], op === Op.Store ? operands[1].type.size : user.type.size);
        break;
      case Op.Switch:
        this.noteTag(operands[0]);
        break;
      case Op.SExt:
      case Op.AShr:
      case Op.SToF:
        this.mark(operands[0], Trait.Signed | Trait.Number);
        break;
      case Op.SDiv:
      case Op.SRem:
        this.markBoth(user, Trait.Signed | Trait.Number);
        break;
      case Op.ZExt:
      case Op.LShr:
      case Op.UToF:
        this.mark(operands[0], Trait.Unsigned | Trait.Number);
        break;
      case Op.UDiv:
      case Op.URem:
        this.markBoth(user, Trait.Unsigned | Trait.Number);
        break;
      case Op.Mul:
      case Op.Shl:
      case Op.Xor:
      case Op.UMulOverflow:
        this.markBoth(user, Trait.Number);
        break;
      case Op.BitCast:
        if (user.type.isFloat) this.mark(operands[0], Trait.Float);
        break;
      case Op.ULt:
      case Op.ULe:
      case Op.UGt:
      case Op.UGe:
        if (operands[1].op !== Op.Const) this.markBoth(user, Trait.Unsigned);
        if (this.isNumber(operands[1])) this.mark(operands[0], Trait.Number);
        else if (this.isNumber(operands[0])) this.mark(operands[1], Trait.Number);
        break;
      default:
        if (isSignedComparison(op)) this.markBoth(user, Trait.Signed | Trait.Number);
    }
  }

  /** C has no `|=` for pointers, so a field whose bits are set in place is a number, even if it is a tagged address. */
  private noteBitUpdate({ operands: [address, stored] }: Value): void {
    if (!hasConstant(stored, Op.Or)) return;
    const [changed] = stored.operands;
    const old = hasConstant(changed, Op.And) ? changed.operands[0] : changed;
    if (old.op !== Op.Load || old.operands[0] !== address) return;
    this.mark(old, Trait.Number);
    this.mark(stored, Trait.Number);
  }

  private noteAddress(address: Value, size: number): void {
    let base = address;
    while (hasOffset(base)) base = base.operands[0];
    if (size > 1 && size <= this.wordSize) this.widelyAccessed[base.id] = 1;
    while (base.op === Op.Add && this.isNumber(base.operands[1])) base = base.operands[0];
    this.traits[base.id] |= Trait.Pointer;
    if (base.op !== Op.Add) return;
    const [left, right] = base.operands;
    if (isAddressLeaf(left.op)) this.mark(right, Trait.Number);
    else if (isAddressLeaf(right.op)) this.mark(left, Trait.Number);
  }

  private noteTag(selector: Value): void {
    let tag = selector;
    while (
      tag.op === Op.ZExt ||
      tag.op === Op.Trunc ||
      tag.op === Op.SExt ||
      (tag.op >= Op.Add && tag.op <= Op.And)
    )
      tag = tag.operands[0];
    this.mark(tag, Trait.Tag);
  }

  mark(value: Value, traits: Trait): void {
    this.traits[value.id] |= traits;
  }

  private markBoth({ operands }: Value, traits: Trait): void {
    this.mark(operands[0], traits);
    this.mark(operands[1], traits);
  }
}
