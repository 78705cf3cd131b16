/**
 * The opcodes, with their exact meaning. Below, `a`, `b` and `c` are the operands in order.
 *
 * Integers are bit patterns, and arithmetic wraps. Memory is little-endian, needs no alignment, and is
 * addressed by `i64`. Floats follow IEEE 754, rounding to nearest even unless the function
 * `hasDynamicRounding`; a NaN result has an unspecified sign and payload.
 * An *unspecified* result is any value, and never a trap. An *undefined* operation may
 * trap, so passes may delete one whose result is unused but never run one on a new path. To keep its trap,
 * make it `strict`.
 *
 * The order matters: the predicates at the end of the file test ranges.
 */
export enum Op {
  // Leaves. They have no operands, belong to no block, and are shared within a function.

  /** A bit pattern of any scalar type: `bits`, and for integers also `imm`. */
  Const,
  /**
   * No value, where nothing depends on one: each use may see any. A value that matters and is not known is an
   * intrinsic instead, which no pass can choose a value for.
   */
  Undef,
  /** Parameter number `imm`. `name` is its machine place, which the IR treats as a label. */
  Param,
  /** The address `imm` in the binary, wherever that is loaded. Offsets are folded in. */
  Global,
  /** The address of the imported symbol `name`, plus `imm`. */
  Import,
  /** The running thread's own copy of the thread-local data at `imm`, or of the import `name` plus `imm`. */
  ThreadLocal,
  /** The address at offset `imm` in this function's frame. */
  Frame,

  // Integer operations on two operands of the result's type. `and`, `or` and `xor` also take bools.

  Add,
  Sub,
  Mul,
  /** The upper half of the double-width product. */
  UMulHigh,
  SMulHigh,
  /**
   * Division rounds towards zero; a remainder has the sign of `a`. Undefined when `b` is 0 or the signed
   * quotient overflows. A 128-by-64 division is one on `i128`, of a `concat` and an extension.
   */
  UDiv,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,

  // Shifts of `a` by the unsigned `b`, which may have any integer type.

  /** For the three shifts, the result is unspecified when `b` is not below the width. */
  Shl,
  LShr,
  AShr,
  /** Rotates by `b` modulo the width. */
  RotL,
  RotR,
  /** `a` above `b`. Both have half the result's width. */
  Concat,

  // Tests of two integers of one type, giving a bool. `eq` and `ne` also take bools and pointers.

  Eq,
  Ne,
  ULt,
  ULe,
  UGt,
  UGe,
  SLt,
  SLe,
  SGt,
  SGe,
  /** Whether the exact result does not fit. The carry of an unsigned sum is `ult (add a, b), a`. */
  SAddOverflow,
  SSubOverflow,
  SMulOverflow,
  UMulOverflow,

  // Tests of two floats, as in C: with a NaN, only `fne` and `funordered` hold. Negate them with `not`.

  FEq,
  FNe,
  FLt,
  FLe,
  FGt,
  FGe,
  FUnordered,

  FAdd,
  FSub,
  FMul,
  FDiv,

  // Operations on one operand of the result's type.

  Neg,
  /** Flips every bit of an integer or a bool. */
  Not,
  PopCount,
  /** Counts leading zero bits. For 0, this and `ctz` give the width. */
  Clz,
  Ctz,
  ByteSwap,
  /** `fneg` and `fabs` change only the sign bit. */
  FNeg,
  FAbs,
  FSqrt,
  /** The four roundings to an integral float. `fnearest` takes ties to even. */
  FFloor,
  FCeil,
  FTrunc,
  FNearest,

  // Conversions.

  /** To a strictly wider integer, from an integer or a bool. */
  ZExt,
  /** To a strictly wider integer. */
  SExt,
  /** To a strictly narrower integer. */
  Trunc,
  /** The same bits, as another value type of the same size. */
  BitCast,
  /** A signed or unsigned integer to the nearest float. */
  SToF,
  UToF,
  /** Rounds towards zero. A NaN, or a number out of range, gives the pattern with only the top bit set. */
  FToS,
  /** Round towards zero. A number out of range gives the nearest signed or unsigned integer, and a NaN gives 0. */
  FToSClamped,
  FToUClamped,
  /** To a float of another width. */
  FConvert,

  /** `b` if the bool `a` holds, else `c`. Both are already computed. */
  Select,
  /** Operand `i` when control came from predecessor `i`. A block's phis lead it and act at once. */
  Phi,
  /** Result number `imm` of `a`, a call or intrinsic with several. */
  Result,

  /** The value at address `a`. If it is volatile, it is never moved, merged or deleted. */
  Load,

  // Instructions with effects. They stay in order, and are not deleted for being unused.

  /** Writes `b` at address `a`. May be volatile. */
  Store,
  /** Copies `c` elements of `imm` bytes from `b` to `a`, one at a time and upwards, even if they overlap. */
  MemCopy,
  /** Writes `c` copies of the integer `b` upwards from `a`. */
  MemFill,
  /** Each updates the integer at `a` with `b` in one sequentially consistent step, and gives the old one. */
  AtomicExchange,
  AtomicAdd,
  AtomicAnd,
  AtomicOr,
  AtomicXor,
  /** Atomically writes `c` at `a` if `b` is there. Gives what was there. */
  CompareExchange,
  /** A full memory barrier. */
  Fence,
  /** The address of `a` new bytes, aligned to 16, that last until the function returns. */
  Alloca,
  /** Initialises the platform's `va_list` at `a` with the arguments after this function's parameters. */
  VaStart,
  /**
   * Runs the division or float operation `imm` just here, even on constants, for its trap or the flags that it raises.
   * A comparison raises none for a quiet NaN.
   */
  Strict,
  /** Calls `a` (a `global`, an `import`, or any address) with the other operands. `call` says more. */
  Call,
  /** The operation `name`, which the IR does not model. It may read and write any memory that a call may. */
  Intrinsic,

  // Terminators. Each block ends in exactly one, and lists the targets as its successors.

  Jump,
  /** To successor 0 if the bool `a` holds, else to successor 1. */
  Branch,
  /** To the successor of the entry of `cases` that equals the integer `a`, else to successor 0. */
  Switch,
  /** Returns its operands. */
  Return,
  /** Control never gets here, as after a call that never returns. */
  Unreachable,
  /** Stops the program abnormally. */
  Trap,
}

/** An opcode's spelling in the text form. */
export function opName(op: Op): string {
  return Op[op].toLowerCase();
}

export function isLeaf(op: Op): boolean {
  return op <= Op.Frame;
}

/** Whether it is a leaf that stands for an address, with an offset in `imm`. */
export function isAddressLeaf(op: Op): boolean {
  return op >= Op.Global && op <= Op.Frame;
}

/** Whether it is a pure operation on two operands. */
export function isBinary(op: Op): boolean {
  return op >= Op.Add && op <= Op.FDiv;
}

export function isDivision(op: Op): boolean {
  return op >= Op.UDiv && op <= Op.SRem;
}

/** Shifts and rotations. */
export function isShift(op: Op): boolean {
  return op >= Op.Shl && op <= Op.RotR;
}

/** The ten integer comparisons. */
export function isComparison(op: Op): boolean {
  return op >= Op.Eq && op <= Op.SGe;
}

export function isEquality(op: Op): boolean {
  return op === Op.Eq || op === Op.Ne;
}

export function isSignedComparison(op: Op): boolean {
  return op >= Op.SLt && op <= Op.SGe;
}

/** Whether it makes a bool of two operands. */
export function isTest(op: Op): boolean {
  return op >= Op.Eq && op <= Op.FUnordered;
}

/** Whether it is a pure operation on one operand, conversions included. */
export function isUnary(op: Op): boolean {
  return op >= Op.Neg && op <= Op.FConvert;
}

export function isConversion(op: Op): boolean {
  return op >= Op.ZExt && op <= Op.FConvert;
}

export function isFloatToInteger(op: Op): boolean {
  return op >= Op.FToS && op <= Op.FToUClamped;
}

/** Whether it is an instruction whose result depends on its operands alone. Phis are not. */
export function isPure(op: Op): boolean {
  return op >= Op.Add && op <= Op.Select;
}

/** Whether it may change memory that the function can see. */
export function writesMemory(op: Op): boolean {
  return op >= Op.Store && op <= Op.Intrinsic && op !== Op.Alloca;
}

export function isTerminator(op: Op): boolean {
  return op >= Op.Jump;
}

export function isCommutative(op: Op): boolean {
  switch (op) {
    case Op.Add:
    case Op.Mul:
    case Op.UMulHigh:
    case Op.SMulHigh:
    case Op.And:
    case Op.Or:
    case Op.Xor:
    case Op.Eq:
    case Op.Ne:
    case Op.SAddOverflow:
    case Op.SMulOverflow:
    case Op.UMulOverflow:
    case Op.FEq:
    case Op.FNe:
    case Op.FUnordered:
      return true;
    default:
      return false;
  }
}

const NEGATED = [Op.Ne, Op.Eq, Op.UGe, Op.UGt, Op.ULe, Op.ULt, Op.SGe, Op.SGt, Op.SLe, Op.SLt];
const SWAPPED = [Op.Eq, Op.Ne, Op.UGt, Op.UGe, Op.ULt, Op.ULe, Op.SGt, Op.SGe, Op.SLt, Op.SLe];

/** The integer comparison that holds exactly when `op` does not. */
export function negatedComparison(op: Op): Op {
  return NEGATED[op - Op.Eq];
}

/** The integer comparison that means the same with the operands exchanged. */
export function swappedComparison(op: Op): Op {
  return SWAPPED[op - Op.Eq];
}
