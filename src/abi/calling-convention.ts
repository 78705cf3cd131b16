import type { ABI, Architecture } from "../../generated/typescript/model.ts";
import type { Place, PlaceAssignment } from "./place.ts";
import type { RegisterSet } from "./register-set.ts";
import type { ValueShape } from "./value-shape.ts";

/** What all the conventions of one architecture agree on. Registers are numbers, which index `registerNames`. */
export interface CallingMachine {
  readonly architecture: Architecture;
  readonly registerNames: readonly string[];
  /** Values are followed in the registers whose numbers are under this. */
  readonly registerCount: number;
  readonly wordSize: number;
  readonly stackPointer: number;
  readonly framePointer: number;
  /** Where a call leaves the return address. Without one, it is pushed. */
  readonly linkRegister: number | undefined;
  /** The stack pointer is a multiple of this just before a call. */
  readonly stackAlignment: number;
  readonly vectors: RegisterSet;
  /** The size of the widest vector that a register passes. */
  readonly vectorSize: number;
  /** The size of a value on the floating-point stack, or 0 if there is none. */
  readonly floatStackSize: number;
  readonly systemCallArguments: readonly number[];
  readonly systemCallNumber: number;
}

/** How a variadic function finds its unnamed arguments. */
export type VariadicScheme =
  /** It saves the registers in an area of its own frame. Callers say in `vectorCount` how many vectors they pass. */
  | { readonly kind: "save area"; readonly vectorCount: number }
  /** It saves the registers of each kind in an area of their own, whose ends a `va_list` holds. */
  | { readonly kind: "two save areas"; readonly vectorCount?: undefined }
  /** Each is one word, floats too. It stores the registers just below its stack arguments, so that all lie in a row. */
  | { readonly kind: "row of words"; readonly vectorCount?: undefined }
  /** All of them are on the stack, in whole words. */
  | { readonly kind: "stack"; readonly vectorCount?: undefined };

/** How one function, import or call passes values. A binary may mix several. */
export interface CallingConvention extends CallingMachine {
  readonly abi: ABI;
  /** Set in Go's conventions: the registers that always hold the running goroutine and, if one does, zero. */
  readonly go?: { readonly goroutine: number; readonly zero: number | undefined };
  /** What asks for it in C, where it is not the platform's own. Without one, it is only ever a whole platform's. */
  readonly attribute: string | undefined;
  /** What the compiler then puts before `va_list` and `va_start`, in the names of its built-ins. */
  readonly builtinPrefix: string;
  readonly integerArguments: readonly number[];
  readonly vectorArguments: readonly number[];
  /** Whether the nth argument takes the nth register of its kind, and leaves that of the other kind unused. */
  readonly sharesPositions: boolean;
  /** The bytes that a caller leaves for the callee's use, below the stack arguments. Places count them in. */
  readonly shadowSpace: number;
  /** Whether a value that is aligned to two words starts at an even register, and so may leave one unused. */
  readonly alignsPairs?: boolean;
  /** Whether some structs go on the stack even while registers are free. */
  readonly hasStackStructs?: boolean;
  /** Whether a number on the stack takes only its own size, and not a whole word. */
  readonly packsStack?: boolean;
  /** Takes the address of a result that comes back in memory. It need not be one of the `integerArguments`. */
  readonly resultPointer: number;
  /** Holds the enclosing frame of a nested function. */
  readonly staticChain: number;
  readonly variadic: VariadicScheme;
  readonly integerResults: readonly number[];
  readonly vectorResults: readonly number[];
  /** The names of the results on the floating-point stack. */
  readonly floatStackResults: readonly string[];
  /** Each list of several registers in which one value can come back. */
  readonly resultGroups: readonly (readonly number[])[];
  /** Whether several floats come back only if they are alike, and lie side by side in their struct. */
  readonly hasHomogeneousResults?: boolean;
  /** Whether a quadruple-precision float travels in a vector register. */
  readonly hasQuadInVector: boolean;
  /** The registers that a call may change. It preserves all others. */
  readonly callerSaved: RegisterSet;
  /** Where the arguments and the result of a prototype go. Of a variadic one, `named` counts those before `...`. */
  assign(shapes: readonly ValueShape[], result: ValueShape | undefined, named?: number): PlaceAssignment;
  /** Whether gcc returns some C type in just these registers. */
  canReturn(places: readonly Place[]): boolean;
}

/** The name of the register for the address of a result, if no C parameter can take that register. */
export function separateResultPointer(convention: CallingConvention): string | undefined {
  const { resultPointer, integerArguments, registerNames } = convention;
  return integerArguments.includes(resultPointer) ? undefined : registerNames[resultPointer];
}

/** The offset of the caller's stack pointer from the callee's on entry. Places on the stack count from there. */
export function returnAddressSize({ linkRegister, wordSize }: CallingMachine): number {
  return linkRegister === undefined ? wordSize : 0;
}
