import type { Address } from "../support/address.ts";

/** What passes may know of the binary's memory. */
export interface ConstantMemory {
  /** Whether these bytes never change once the loader has relocated them. */
  isReadOnly(address: Address, size: number): boolean;
  /** Read-only bytes as an unsigned little-endian number. Undefined if they may change, or are relocated. */
  readConstant(address: Address, size: number): bigint | undefined;
}
