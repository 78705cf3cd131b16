import type { Place } from "../../abi/place.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import type { Routine, TracedCall } from "../flow/routine.ts";
import type { SymbolReadings } from "../symbol-readings.ts";
import type { FrameUse } from "./frame-use.ts";
import type { RegisterCounts, Slots } from "./slots.ts";
import { GARBAGE, type ValueId } from "./value-graph.ts";

/** As a size: the value is there, but nothing tells how much of it is used. */
export const PRESENT = 0.5;

/** The sizes that pass through each slot of a call, and through each word of the stack; 0 for none. */
export class Passing {
  readonly arguments: number[];
  readonly stack: number[] = [];
  readonly results: number[];
  floatStackResults = 0;

  constructor(readonly slots: Slots) {
    this.arguments = slots.arguments.map(() => 0);
    this.results = slots.results.map(() => 0);
  }
}

/**
 * What is known so far of how something is called: a function, an import, the unknown callee of one
 * indirect call, or the arguments of one variadic call.
 */
export class Contract extends Passing {
  readonly sites: SignatureSite[] = [];
  /** What its prototype says, if one is given. */
  declared: Passing | undefined = undefined;
  /** Failing that, what its C++ symbol says, and the results if it states them. */
  symbol: SymbolReadings | undefined = undefined;
  statedResults: readonly number[] | undefined = undefined;
  /** Whether a compiler wrote that prototype, so that its sizes are right. */
  trustsSizes = false;
  /** Whether its arguments may lie a register or a word from where that says, unseen in code that only hands them on. */
  isPlaceInDoubt = false;
  /** Set for a Go function, and for an unknown callee of one. Its `stack` then stays empty. */
  goFrame: GoFrame | undefined = undefined;
  /** Absent where we cannot see the code. */
  code: ScannedCode | undefined = undefined;
  /** For a variadic callee, how many integer and vector registers its named arguments take. */
  named: RegisterCounts | undefined = undefined;
  /** For a variadic call: whether its number of vector arguments is known, and whether its format is. */
  countsVectors = false;
  hasFormat = false;
  /** For a variadic call or a C++ symbol, the mask of the argument slots that what a caller sets may add. */
  open = -1;
  /** Whether that format is sure to tell all. */
  isExact = false;
  /** The mask of the argument slots in which every known caller has some value. */
  provided = 0;
  /** Masks of result slots: those that may hold a result, those that look like one, and those set on purpose. */
  capable = 0;
  offered = 0;
  intended = 0;
  /** The mask of the result slots that some caller reads right after the call. */
  readResults = 0;
  readonly offeredSizes: number[];
  /** Its results as they were, if the best guess leaves some out. */
  surplusResults: readonly number[] | undefined = undefined;
  /** The registers that a call may change, and those that callers rely on keeping. */
  clobbered = RegisterSet.ALL;
  preserved = RegisterSet.NONE;
  /** Whether a prototype leaves no doubt of its convention. */
  isConventionStated = false;
  /** Another convention that it may have, where the code does not tell. What that would pass, may pass. */
  doubted: Slots | undefined = undefined;
  /** The argument slots that its code, or that of its callees, is seen to read. */
  provenArguments = 0;
  /** The argument slots and words of stack for which there is firm evidence; the rest are only possible. */
  firmArguments = 0;
  firmStack: readonly number[] = [];

  constructor(
    slots: Slots,
    readonly routine: Routine | undefined,
  ) {
    super(slots);
    this.offeredSizes = slots.results.map(() => 0);
  }
}

/** What passes to and from a Go function, as far as that is known before any value is followed. */
export interface GoFrame {
  /** The most bytes that each argument slot can pass. */
  readonly limits: number[];
  /** The sizes of its register arguments, if it is not known which of them are floats. */
  readonly unplaced: readonly number[] | undefined;
  /** Whether it is assembly, which takes whichever registers it reads. */
  readonly isByHand: boolean;
  /** Whether it surely is in ABI0, and so passes nothing in registers. */
  readonly isOnStack: boolean;
  /** Whether it has no result in registers but those that a caller is seen to read. */
  readonly hidesResults: boolean;
  /** For a generic function, the slot that holds the dictionary of its types. */
  readonly dictionary?: number | undefined;
  /** The size of the room that its caller leaves, and the values that pass there. */
  readonly size: number;
  readonly arguments: readonly Place[];
  readonly results: readonly Place[];
}

/** Functions that one pointer may call. */
export interface PeerGroup {
  /** Functions of the binary. */
  readonly members: readonly Contract[];
  /** Other views of their prototype: calls through the pointer, or the type that it is declared to have. */
  readonly models: readonly Passing[];
  /** Whether they override one virtual function, and so take `this` at least. */
  readonly isVirtual?: boolean;
}

/** What one pass over a function's code leaves behind. */
export interface ScannedCode {
  /** Its values are those from `firstValue` up to `endValue`. */
  readonly firstValue: ValueId;
  endValue: ValueId;
  /** For each result slot, what it holds on return. */
  readonly exits: ValueId[];
  readonly calls: SignatureSite[];
  /** Calls whose results on the floating-point stack, if they have any, it returns as its own. */
  readonly lastCalls: SignatureSite[];
  readonly frame: FrameUse;
  /** The size of a whole vector, or of the widest that it works with. */
  vectorSize: number;
  /** The registers that it clears just before it returns, and the values of the result registers among them. */
  wipedRegisters: RegisterSet;
  readonly finalZeros: ValueId[];
  /** Those that may be its result all the same. */
  doubtfulWipes: RegisterSet;
}

/** A word that was put on the stack before a call. */
export interface Outgoing {
  /** From the stack pointer on entry. */
  readonly offset: number;
  readonly size: number;
  readonly value: ValueId;
  /** `copied` is stored through a copy of the stack pointer. `filled` starts a block that may be longer than `size`. */
  readonly how: "pushed" | "stored" | "copied" | "filled";
  readonly earlier: Outgoing | undefined;
}

export class SignatureSite {
  /** For a variadic call, all that this one call passes. */
  own: Contract | undefined = undefined;
  /** In a call with a known format, the slots of its arguments in order; words of stack count down from -1. */
  order: number[] | undefined = undefined;
  /** Masks of argument slots: with no value on some path, and with the caller's own entry value on some. */
  empty = 0;
  inherited = 0;
  /** Values from this one on are made in the block of the call, so they cannot be meant for another path. */
  firstNearValue: ValueId = GARBAGE;
  /** Where it goes, if that is in a register. */
  destination: ValueId = GARBAGE;
  /** The address of the global pointer through which it calls, if it does. */
  pointer: number | undefined = undefined;
  /** The call before it, and the registers whose values it destroys, if it may be in a convention that keeps more. */
  previous: SignatureSite | undefined = undefined;
  destroyed = RegisterSet.NONE;
  /** Whether the caller reads one of those afterwards. */
  isKeepingReliedOn = false;
  /** In Go, the frame offsets that the caller reads afterwards without writing them, with the sizes. */
  readBack: Map<number, number> | undefined = undefined;

  constructor(
    readonly call: TracedCall,
    readonly caller: Contract,
    public callee: Contract,
    /** Where the graph keeps the values of the argument slots, and after them that of the vector count. */
    readonly firstOperand: number,
    /** The frame offset of the first stack argument, above any shadow space. */
    readonly stackStart: number,
    readonly outgoing: Outgoing | undefined,
  ) {}

  /** What was last put in a word of the stack arguments. */
  stackWord(word: number, wordSize: number): Outgoing | undefined {
    const offset = this.stackStart + word * wordSize;
    let entry = this.outgoing;
    while (entry !== undefined && (offset < entry.offset || offset >= entry.offset + entry.size))
      entry = entry.earlier;
    return entry;
  }
}
