// The rows of an `Image`'s tables, in terms that no format owns.
import type { Address, AddressRange } from "../support/address.ts";

export type SectionRole =
  | "code"
  /** The linker's jumps to imports. */
  | "stubs"
  | "data"
  /** The initial values of thread-local variables. */
  | "thread-data"
  /** The linker's pointers, from which code loads the addresses of symbols. */
  | "links"
  /** Lists of constructors and destructors. */
  | "roots"
  /** What only the loader, stubs, the unwinder and debuggers read. */
  | "loader";

export interface Section {
  readonly address: Address;
  readonly size: number;
  readonly alignment: number;
  readonly role: SectionRole;
  /** Whether the file says that it holds only strings that end in a zero. */
  readonly holdsStrings?: boolean;
}

export interface SymbolVersion {
  /** As in `GLIBC_2.14`. */
  readonly name: string;
  /** The library that must provide it; undefined for a version that this file defines. */
  readonly library: string | undefined;
}

export interface ImageSymbol {
  /** Without any `@version`. */
  readonly name: string;
  /** For a `tls` symbol, its offset in the thread-local data. An ARM function's has its Thumb bit. */
  readonly address: Address;
  /** 0 if unknown. */
  readonly size: number;
  /** An `ifunc` names a resolver, which picks a function. A `file` starts the local symbols of a source file. */
  readonly type: "none" | "object" | "function" | "section" | "file" | "tls" | "ifunc" | "other";
  readonly binding: "local" | "global" | "weak" | "unique";
  /** False for an import. One whose bytes the loader copies into this file counts as defined. */
  readonly isDefined: boolean;
  /** Whether `address` is a plain number, which the loader does not move. */
  readonly isAbsolute: boolean;
  /** Only dynamic symbols have one. */
  readonly version: SymbolVersion | undefined;
  /** `name@version` rather than `name@@version`: only old programs link to it. */
  readonly isHiddenVersion: boolean;
  /** For an import, the one of `neededLibraries` that must provide it, if the format says. */
  readonly library?: string | undefined;
  /** Whether it is a function that is called, although it is named like a `.cold` part. */
  readonly isWhole?: boolean;
}

/** A global definition, of which nothing is known but `fields`. */
export function symbolOf(name: string, fields: Partial<ImageSymbol>): ImageSymbol {
  return {
    name,
    address: 0,
    size: 0,
    type: "none",
    binding: "global",
    isDefined: true,
    isAbsolute: false,
    version: undefined,
    isHiddenVersion: false,
    ...fields,
  };
}

export interface ImportedPlace {
  readonly importName: string;
  readonly offset: number;
}

/** A place in this binary, or in an import. */
export type FixupTarget = { readonly importName: undefined; readonly address: Address } | ImportedPlace;

/** Bytes of an object that a linker fills, and that so differ from one program to the next. */
export interface RelocatedPlace {
  readonly address: Address;
  /** On AArch64, the whole instruction. */
  readonly size: number;
  /** Of the symbol that it refers to; empty for a place in a section. */
  readonly name: string;
}

/** What the loader writes. The targets of the `thread` kinds are thread-local variables. */
export type FixupKind =
  /** The target's address. */
  | "pointer"
  /** What the target, a resolver, returns. */
  | "chosen"
  /** The symbol's initial bytes, from the library that defines it. */
  | "copy"
  /** The first of two words that the runtime turns into an address: which binary holds the target. */
  | "thread-module"
  /** The second: where in that binary's thread-local data it lies. */
  | "thread-offset"
  /** The target's distance from the thread pointer. */
  | "thread-distance"
  /** A function that returns that distance, and its argument. */
  | "thread-descriptor"
  /**
   * A function that returns the target's address when it is handed this place, and keeps all other registers. A slot
   * that points to another binary's such place stands for that.
   */
  | "thread-accessor"
  | "unknown";

/** A place that the loader fills. */
export interface Fixup {
  readonly address: Address;
  readonly size: number;
  readonly kind: FixupKind;
  readonly target: FixupTarget | undefined;
  /** What the loader looks up, if anything. Another binary may define it in place of this one. */
  readonly symbol: ImageSymbol | undefined;
  /** For a slot that the linker made for a symbol, which the program never writes: what code uses it for. */
  readonly slotFor: "address" | "call" | undefined;
}

/** Code that the loader or the runtime calls. */
export interface CodeRoot {
  /** As a pointer to it is spelled: see `Image.codeAt`. */
  readonly address: Address;
  readonly kind: "entry" | "constructor" | "destructor";
  /** What the toolchain calls it, as in `_start`. */
  readonly name: string | undefined;
}

/** The code that one entry of the unwind table covers. */
export interface UnwindFrame extends AddressRange {
  /**
   * Whether the stack at `start` is no longer as a call leaves it. That is so for the PLT, and for the
   * `.cold` part of a function that has a frame; the part of a frameless one looks like a function.
   */
  readonly startsMidFrame: boolean;
  /** A signal trampoline. Its `start` may be a byte before its first instruction. */
  readonly isSignalFrame: boolean;
  /** The language-specific data, which holds the call sites. */
  readonly lsda: Address | undefined;
}

/** Code whose exceptions go to one place. */
export interface UnwindCallSite extends AddressRange {
  /** Undefined where exceptions pass on to the caller. */
  readonly landingPad: Address | undefined;
  /** In the order in which they are tried. None where the landing pad only cleans up. */
  readonly clauses: readonly CatchClause[];
  /** With Microsoft's tables, the functions that clean up in place of a landing pad. */
  readonly cleanups?: readonly Address[];
}

/** One `catch`. */
export interface CatchClause {
  /** What the landing pad is told, if this one takes the exception. */
  readonly selector: number;
  /** Where the description of its type lies, or a pointer to that. Undefined if it takes anything. */
  readonly type: { readonly address: Address; readonly isIndirect: boolean } | undefined;
  /** Where its code starts, if the runtime goes straight there, as on Windows. */
  readonly handler?: Address;
  readonly funclet?: Funclet;
  /** Of an `__except`: the function that decides whether it takes an exception, or 1 if it takes all. */
  readonly filter?: Address;
}

/** A handler that is a function of its own, and works on its parent's frame. */
export interface Funclet {
  /** Where its parent may go on. It returns one of these, or with `returnsIndex` the position of one. */
  readonly continuations: readonly Address[];
  readonly returnsIndex: boolean;
  /** Where in the parent's frame the runtime puts a copy of the object that was thrown, or its address. */
  readonly objectOffset: number | undefined;
  readonly takesReference: boolean;
  /** Whether a pointer that it takes is to a constant, which the type's description does not say. */
  readonly isConstant: boolean;
  /** The clauses around it that its own tables do not list. */
  readonly outer: readonly CatchClause[];
}

/** What the Objective-C runtime is told of a class, or of what a category adds to one. Types are in its encoding. */
export interface ObjectiveCClass {
  readonly name: string;
  /** Empty unless this binary defines it. */
  readonly superclass: string;
  /** Of an instance, as it was compiled; 0 for a category. */
  readonly size: number;
  readonly variables: readonly { name: string; offset: number; size: number; encoding: string }[];
  readonly methods: readonly { address: Address; encoding: string; isOfClass: boolean }[];
}
