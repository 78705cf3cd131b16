import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";

/** Offsets and sizes stay below this, so that they and their sums fit the tables. */
export const MAX_OFFSET = 2 ** 30;

/** The address from which summaries count. */
export function imageStart({ image }: Program): Address {
  return image.segments[0].address;
}
