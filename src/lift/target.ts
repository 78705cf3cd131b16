import type { Address } from "../support/address.ts";

/** Executable bytes, at the address where they are mapped. */
export interface CodeRegion {
  readonly address: Address;
  readonly bytes: Uint8Array;
}

/** Where control goes after an instruction. A `branch` is conditional; a `trap` never continues. */
export type Flow =
  "next" | "jump" | "branch" | "indirect-jump" | "call" | "indirect-call" | "return" | "trap" | "invalid";

/** What every architecture's decoded instruction tells. */
export interface MachineInstruction {
  readonly address: Address;
  /** The address just after it. */
  readonly next: Address;
  readonly flow: Flow;
  /** Where a direct jump, branch or call goes. */
  readonly destination: Address;
}
