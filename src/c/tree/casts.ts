/** What each kind of consumer needs of a printed value, and the cast that gives it when it falls short. */

import type { DataModel } from "../../abi/data-model.ts";
import { withSuffix } from "./literals.ts";
import type { Mark } from "./markup.ts";
import { Precedence, Printed, prefixed } from "./printed.ts";
import { type Spelling, spellType } from "./spelling.ts";
import {
  BOOL,
  type CType,
  integerType,
  isInteger,
  isNativePointer,
  isPointer,
  pointeeOf,
  pointerTo,
  qualifiersOf,
  sameType,
  U8,
  unqualified,
  VOID,
} from "./types.ts";

/** Whether C takes it as an integer: narrow pointers are such. */
export function isIntegral(type: CType): boolean {
  return isInteger(type) || (isPointer(type) && !isNativePointer(type));
}

export class Casts {
  readonly spelling: Spelling;
  /** The unsigned integer that is as wide as a pointer. */
  readonly word: CType;

  constructor(
    readonly mark: Mark,
    readonly dataModel: DataModel,
  ) {
    this.spelling = { mark };
    this.word = integerType(dataModel.pointerSize, false);
  }

  pointerTo(pointee: CType): CType {
    return pointerTo(pointee, this.word.size);
  }

  cast(value: Printed, type: CType): Printed {
    const suffixed = withSuffix(value, type, this.mark, this.dataModel);
    if (suffixed !== undefined) return suffixed;
    const target = unqualified(type);
    const printed = prefixed(`(${spellType(target, this.spelling)})`, value, target);
    return isIntegral(type) && isIntegral(value.type)
      ? printed.within(value.bits, value.mayBeNegative)
      : printed;
  }

  /** Any integer with the right low bits. */
  integral(value: Printed): Printed {
    if (value.isPointer) return this.cast(value, this.word);
    return value.isWideBitField ? this.cast(value, value.type) : value;
  }

  /** An integer with the very value that the tree has in `type`. */
  exact(value: Printed, type: CType): Printed {
    // A cast to `bool` tests for zero, where the tree truncates.
    const target = type.resolved === BOOL ? U8 : isInteger(type) ? type : integerType(type.size, false);
    if (value.isPointer && type.size === this.word.size) return this.cast(value, target);
    const integral = this.integral(value);
    return integral.fits(target) ? integral : this.cast(integral, target);
  }

  /** Something that is zero exactly when the tree's value, of `size` bytes, is. */
  testable(value: Printed, size: number): Printed {
    if (value.bits + (value.mayBeNegative ? 1 : 0) <= size * 8) return value;
    return this.exact(value, integerType(size, false));
  }

  /** A pointer to the pointee of `type`, qualifiers aside. */
  pointer(value: Printed, type: CType): Printed {
    const actual = pointeeOf(value.type);
    const wanted = pointeeOf(type);
    if (value.isPointer && actual !== undefined && wanted !== undefined && sameType(actual, wanted))
      return value;
    return this.castToPointer(value, type);
  }

  private castToPointer(value: Printed, type: CType): Printed {
    const isWide =
      (value.type.size === this.word.size && !value.isWideBitField) || value.literal !== undefined;
    return this.cast(isWide ? value : this.cast(value, this.word), type);
  }

  /** A value of just this type. */
  typed(value: Printed, type: CType): Printed {
    if (sameType(value.type, type) && value.lvalue?.kind !== "member") return value;
    if (isNativePointer(type)) return sameType(value.type, type) ? value : this.castToPointer(value, type);
    if (!isIntegral(type)) return value;
    const isBitField = value.lvalue?.kind === "member" && value.lvalue.field.bitSize > 0;
    if (sameType(value.type, type) && !isBitField) return value;
    return this.cast(type.resolved === BOOL ? this.exact(value, type) : this.integral(value), type);
  }

  /** A value that C converts to `type` rightly and in silence, as when assigning, passing or returning. */
  assignable(value: Printed, type: CType): Printed {
    if (value.uncast !== undefined && sameType(value.type, type)) return value.uncast;
    if (isNativePointer(type)) {
      if (value.isPointer && convertsSilently(value.type, type)) return value;
      // GNU C takes `void *` for any function pointer, whose own spelling is long.
      const isSpelledOut = type.kind === "pointer" && type.pointee.kind === "function";
      return this.castToPointer(value, isSpelledOut ? this.pointerTo(VOID) : type);
    }
    if (!isIntegral(type)) return value;
    const from = value.type.resolved;
    const to = type.resolved;
    if (from.kind === "enum" && to.kind === "enum" && from !== to) return this.cast(value, type);
    if (to === BOOL) return this.exact(value, type);
    return value.isPointer ? this.integral(value) : value;
  }

  /** A value for `...`, where nothing converts it: its size must be right by itself. */
  variadic(value: Printed, type: CType): Printed {
    if (!isIntegral(type) && !isPointer(type)) return value;
    if (type.size < 4) {
      const exact = this.exact(value, type);
      return exact.type.size <= 4 ? exact : this.typed(exact, type);
    }
    return Math.max(value.type.size, 4) === type.size ? value : this.typed(value, type);
  }

  bitCast(value: Printed, from: CType, to: CType): Printed {
    const operand = this.typed(value, from).at(Precedence.assignment);
    const text = `${this.mark("keyword", "bit_cast")}(${spellType(to, this.spelling)}, ${operand})`;
    return new Printed(text, Precedence.postfix, to);
  }
}

function convertsSilently(from: CType, to: CType): boolean {
  const source = pointeeOf(from) ?? VOID;
  const target = pointeeOf(to) ?? VOID;
  return (qualifiersOf(source) & ~qualifiersOf(target)) === 0 && areComparable(from, to);
}

/** Whether C lets the two pointer types meet without a cast. */
export function areComparable(first: CType, second: CType): boolean {
  const a = pointeeOf(first) ?? VOID;
  const b = pointeeOf(second) ?? VOID;
  return a.resolved === VOID || b.resolved === VOID || sameType(a, b);
}
