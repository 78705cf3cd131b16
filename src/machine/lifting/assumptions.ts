import type { Address } from "../../support/address.ts";

/** What lifting a function assumes. On finding that wrong, it corrects this, and is started again. */
export class Assumptions {
  /** The constant growths of the stack that are repeated in a loop, and so cannot be part of the frame. */
  readonly allocaSites = new Set<Address>();
  /** Whether a known condition may drop an edge: not if that was the first way into a loop that has others. */
  foldsBranches = true;
}
