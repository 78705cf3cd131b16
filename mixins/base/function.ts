import type { DynamicFunction, Function } from "../../generated/typescript/model.ts";
import { metaAddressBits } from "../../src/support/address.ts";

/** What a call can name: a function of the binary, or one that it imports. */
export type Callable = Function | DynamicFunction;

export function functionMixin() {
  return {
    /** The entry as a number. */
    get address(): bigint {
      return metaAddressBits(this.entry);
    },
  } satisfies ThisType<Function>;
}
