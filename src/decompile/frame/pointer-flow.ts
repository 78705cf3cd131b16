/** Follows a pointer through one function, to the bytes that it touches there and the calls that it is passed to. */
import { isTest, Op } from "../../ir/opcodes.ts";
import { hasConstant } from "../../ir/rules/facts.ts";
import type { Value } from "../../ir/value.ts";
import { isUpwardIndex } from "../../opt/frame-escapes.ts";
import { accessedType } from "../../opt/frame-slots.ts";
import { storedText } from "../prepare/stored-text.ts";
import { VA_ARG, VA_LIST_SIZE } from "../prepare/variable-arguments.ts";
import { libraryHelperOf } from "../std/helpers.ts";

/** How a pointer goes on beyond the bytes that it is seen to touch. Flags. */
export const Spread = {
  /** Up to a zero byte. */
  Text: 1,
  /** To further objects of the type that a library takes it for. */
  Siblings: 2,
  /** Upwards, by an index or a length that is not known. */
  Up: 4,
  /** By an index that could be negative. */
  Signed: 8,
  /** Upwards in a loop, or to a limit. */
  Walk: 16,
  /** Downwards, by a distance that is not known. */
  Down: 32,
  /** Into memory, or to code that is out of sight. */
  Lost: 64,
  /** It is written as text, for as long as that is. */
  Grows: 128,
} as const;

/** Bytes are counted from where the pointer points. */
export class Reach {
  start = 0;
  end = 0;
  spread = 0;
  /** Where the buffer ends, if a library is told so; else 0. */
  limit = 0;
  /** Whether the compiler gave that limit, to a `_chk` function. A programmer may leave room beyond theirs. */
  isChecked = false;
  /** The largest factor of an index. */
  stride = 0;

  /** A length that is not known covers a member if it starts at one, and else any number of whole objects. */
  runOn(offset: number): void {
    this.spread |= offset > 0 ? Spread.Up : Spread.Walk;
  }

  touch(offset: number, size: number): void {
    this.start = Math.min(this.start, offset);
    this.end = Math.max(this.end, offset + size);
  }
}

/** A call that takes the pointer, moved by `offset`, as its argument number `position`. */
export interface Handover {
  readonly call: Value;
  readonly position: number;
  readonly offset: number;
}

export class PointerFlow {
  readonly reach = new Reach();
  readonly handovers: Handover[] = [];
  /** The comparisons and differences that it is in. They tie it to any other pointer that is in them. */
  readonly meetings: Value[] = [];
  /** The values that are computed from it, with the constant part of their distance. */
  private readonly offsets = new Map<Value, number>();
  private readonly stores: [place: Value, offset: number][] = [];

  /** `users` are those of the root, of which some may be left out. */
  constructor(root: Value, users: readonly Value[], usersOf: (value: Value) => readonly Value[]) {
    this.offsets.set(root, 0);
    for (const [pointer, offset] of this.offsets)
      for (const user of pointer === root ? users : usersOf(pointer))
        user.operands.forEach((operand, index) => {
          if (operand === pointer) this.follow(user, index, offset);
        });
    // An object that points further into itself is a buffer with room of its own.
    for (const [place, offset] of this.stores)
      this.reach.spread |= (this.offsets.get(place) ?? offset) < offset ? Spread.Up : Spread.Lost;
  }

  private follow(user: Value, index: number, offset: number): void {
    const { reach } = this;
    const { op, operands } = user;
    const other = operands[1 - index];
    const text = storedText(user);
    const helper = libraryHelperOf(user);
    if (text !== undefined) reach.touch(offset, text.length);
    else if (helper?.parameters[index] === "object") reach.touch(offset, helper.objectSize);
    else if (helper) reach.runOn(offset);
    else if (op === Op.Intrinsic && user.name === VA_ARG) reach.touch(offset, VA_LIST_SIZE);
    else if (op === Op.VaStart) reach.spread |= Spread.Siblings;
    else if (op === Op.Call) this.handovers.push({ call: user, position: index - 1, offset });
    else if ((op === Op.Load || op === Op.Store) && index === 0) reach.touch(offset, accessedType(user).size);
    else if (op === Op.Store) {
      reach.touch(offset, 0);
      this.stores.push([operands[0], offset]);
    } else if (op === Op.Phi || op === Op.Select) this.derive(user, offset);
    else if ((op === Op.Add || (op === Op.Sub && index === 0)) && other.isSmallConstant)
      this.derive(user, op === Op.Add ? offset + other.imm : offset - other.imm);
    else if (op === Op.Add) {
      reach.spread |= isUpwardIndex(other) ? Spread.Up : Spread.Up | Spread.Signed;
      if (hasConstant(other, Op.Mul)) reach.stride = Math.max(reach.stride, Math.abs(other.operands[1].imm));
      this.derive(user, offset);
    } else if (op === Op.Sub || isTest(op)) {
      this.meetings.push(user);
      if (op === Op.Sub && index === 0) reach.spread |= Spread.Down;
      else if (op !== Op.Eq && op !== Op.Ne) reach.spread |= Spread.Walk;
    } else if (op === Op.MemCopy || (op === Op.MemFill && index === 0)) {
      const count = operands[2];
      const unit = op === Op.MemCopy ? user.imm : operands[1].type.size;
      reach.touch(offset, count.isSmallConstant ? count.imm * unit : 0);
      if (!count.isSmallConstant) reach.runOn(offset);
    } else if (op === Op.And) reach.spread |= Spread.Down | Spread.Walk;
    else {
      reach.touch(offset, 0);
      reach.spread |= Spread.Lost;
    }
  }

  private derive(value: Value, offset: number): void {
    const known = this.offsets.get(value);
    if (known === undefined) this.offsets.set(value, offset);
    else if (known !== offset) this.reach.spread |= offset < known ? Spread.Down | Spread.Walk : Spread.Walk;
  }
}
