import type { FunctionAttribute } from "../../generated/typescript/model.ts";
import type { Address } from "../support/address.ts";
import type { Value } from "./value.ts";

/** What passes may know of the binary's memory and imports. */
export interface ConstantMemory {
  /** Whether these bytes never change once the loader has relocated them. */
  isReadOnly(address: Address, size: number): boolean;
  /** Read-only bytes as an unsigned little-endian number. Undefined if they may change, or are relocated. */
  readConstant(address: Address, size: number): bigint | undefined;
  /** Whether an operand is a function or an import that has an attribute. */
  isFunctionThat(value: Value, attribute: FunctionAttribute): boolean;
}
