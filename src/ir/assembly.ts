/** An intrinsic that carries the means to run it: its name holds the text of an `asm` statement. */

/**
 * The text finds its operands in consecutive slots of `SLOT_SIZE` bytes: first the inputs, then the results.
 * `pointer` is the constraint that puts their address where it expects.
 */
export interface Assembly {
  readonly mnemonic: string;
  readonly text: string;
  readonly pointer: string;
  readonly clobbers: readonly string[];
}

export const SLOT_SIZE = 16;
const PREFIX = "asm ";

export function nameOfAssembly(assembly: Assembly): string {
  return PREFIX + JSON.stringify(assembly);
}

export function assemblyNamed(name: string): Assembly | undefined {
  return name.startsWith(PREFIX) ? JSON.parse(name.slice(PREFIX.length)) : undefined;
}
