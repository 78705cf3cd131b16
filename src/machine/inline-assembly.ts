/** The parameters of a macro, and its body. `call` is the intrinsic's own call, which serves only to name its type. */
export type Macro = readonly [parameters: string, body: (call: string) => string];

/** What recompiled C must say in an architecture's own assembly. */
export interface InlineAssembly {
  /** By the name in C of the intrinsic that each runs. */
  readonly macros: Readonly<Record<string, Macro | undefined>>;
  /** Matches the names in C of the intrinsics that change or read the floating-point environment. */
  readonly environmentUsers: RegExp;
  /** The constraint for an operand of `asm` that lies in a vector register. */
  readonly vectorConstraint: string;
  /** A statement that calls Linux's `mprotect` without the C library, given its three arguments as C. */
  protect(start: string, size: string, protection: string): string;
}
