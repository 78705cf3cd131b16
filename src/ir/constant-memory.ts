import type { Address } from "../support/address.ts";

/** What passes may know of the binary's memory and imports. */
export interface ConstantMemory {
  /** Whether these bytes never change once the loader has relocated them. */
  isReadOnly(address: Address, size: number): boolean;
  /** Read-only bytes as an unsigned little-endian number. Undefined if they may change, or are relocated. */
  readConstant(address: Address, size: number): bigint | undefined;
  /** Whether an import is the C library's function of that name, and not another library's. */
  isLibraryFunction(importName: string): boolean;
}
