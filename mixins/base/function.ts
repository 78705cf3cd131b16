import type { Function } from "../../generated/typescript/model.ts";
import { metaAddressBits } from "../../src/support/address.ts";

export function functionMixin() {
  return {
    /** The entry as a number. */
    get address(): bigint {
      return metaAddressBits(this.entry);
    },
  } satisfies ThisType<Function>;
}
