/** What the C of one function needs to know beyond its IR. The model's side of it is in model/. */

import type { Expression, Variable } from "../c/tree/nodes.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import type { CType, FunctionType, RecordField } from "../c/tree/types.ts";
import type { SystemConstants } from "../debug/library/constants.ts";
import type { Value } from "../ir/value.ts";
import type { StandardLibrary } from "../runtime/std/library.ts";
import type { Address } from "../support/address.ts";
import type { Binding } from "./emit/binding.ts";
import type { Helper } from "./emit/helpers.ts";
import type { Exceptions } from "./exceptions/model.ts";
import type { Handover, Reach } from "./frame/pointer-flow.ts";

/** An address, as a typed pointer and a distance in bytes from it. */
export interface Anchor {
  readonly pointer: Expression;
  readonly offset: number;
  /** A better way to say just this address, where nothing is added to it. */
  readonly alone?: Expression | undefined;
}

/** What the model says of a local. */
export interface LocalFacts {
  /** An identifier that is reserved for it, or empty. */
  readonly name: string;
  /** The automatic name that it holds on to, or empty. */
  readonly automaticName: string;
  readonly comment: string;
  readonly type: CType | undefined;
  /** Whether an analysis guessed the type, so that one from debug info may be better. */
  readonly isGuess: boolean;
  /** Whether debug info gives it, so that it is a whole variable of the source. */
  readonly isFromSource: boolean;
}

/** How the user wants a number shown: by an enum `type`, or else in a `style`. */
export interface ShownLiteral {
  /** Undefined for all statements. */
  readonly address: Address | undefined;
  readonly value: bigint;
  readonly style: string;
  readonly type: CType | undefined;
}

export interface DeclaredCallee {
  readonly variable: Variable;
  /** It fits the call's machine places. Where the variable's type does not, the call casts it. */
  readonly binding: Binding;
  readonly parameterNames: readonly string[];
}

export interface Environment {
  /** The function itself. */
  readonly self: DeclaredCallee;
  readonly table: TypeTable;
  /** Whether the C must keep every effect, however it then reads. */
  readonly isCautious: boolean;
  /** Whether the C may go by types, and by other evidence that falls short of proof. */
  readonly isForReader: boolean;
  readonly holdsRust?: boolean;
  /** Whether the frame may be divided into separate variables. */
  readonly splitsFrame: boolean;
  readonly comment: string;
  /** By the model's key. */
  readonly locals: ReadonlyMap<string, LocalFacts>;
  /** By an instruction's address: the key of the stack slot that the binary keeps its result in. */
  readonly homes: ReadonlyMap<Address, string>;
  /** In order of address. */
  readonly comments: readonly { readonly address: Address; readonly text: string }[];
  /** A type for the whole frame, when that is one object. */
  readonly frameType: CType | undefined;
  /** Undefined where the C must run, and so cannot leave any path out. */
  readonly exceptions?: Exceptions | undefined;
  /** The library whose inlined operations are to print as calls. */
  readonly standardLibrary?: StandardLibrary | undefined;
  /** The named constants of the binary's system. */
  readonly constants?: SystemConstants | undefined;
  /** The functions and data that the C has named so far. */
  readonly references?: Iterable<{ readonly identifier: string }>;
  /** In order of address. */
  readonly shownLiterals?: readonly ShownLiteral[];
  /** The family of constants that the model gives a field, a variable or a parameter, or a `place` of a function. */
  familyOf?(holder: Variable | RecordField, place?: number | "result"): string | undefined;
  /** The path in the model of the local with this key. */
  localIdentity(key: string): string;
  /** What a global, imported or thread-local address points into. */
  anchor(leaf: Value): Anchor;
  /** What a direct call reaches. */
  callee(call: Value): DeclaredCallee | undefined;
  /** The symbol of what a call reaches: empty if that has none, and undefined if the call is indirect. */
  symbolCalledBy?(call: Value): string | undefined;
  /** Whether some vtable holds this function at this offset. */
  isInSlot?(leaf: Value, offset: number): boolean;
  /** Adds to a pointer's reach what a call does with it. */
  followCall(reach: Reach, handover: Handover): void;
  /** Spells an indirect call by the model's prototype for it, or by its pointer's, if either fits. */
  bindIndirect(call: Value, pointee: FunctionType | undefined): Binding;
  /** The alignment that a call's stack arguments must be given, if more than their types ask for. */
  stackAlignmentOf?(call: Value): number | undefined;
  /** An identifier like `wanted` that hides nothing, and that no other local of this function has. */
  claimName(wanted: string): string;
  /** Takes just this identifier, if it is free. */
  claimExactly(name: string): boolean;

  /** Notes that the C needs this to be defined. */
  require(helper: Helper): void;
}
