// The parts of the C runtime that Windows' compilers use unasked. The load configuration names the variables among
// them, so a stripped file has those too.
import type { Address } from "../support/address.ts";
import type { Image } from "./image.ts";

/** What a call does, if it is to the runtime's plumbing. */
export type Plumbing = "probe" | "check cookie" | "check target" | "dispatch";

const SLOT_NAMES: readonly (readonly [RegExp, Plumbing])[] = [
  [/^__guard_(xfg_)?check_icall_fptr$/, "check target"],
  [/^__guard_(xfg_(table_)?)?dispatch_icall_fptr$/, "dispatch"],
];

export const PROBE_NAME = /^(_*chkstk|___chkstk_ms|_alloca_probe)$/;

export class WindowsRuntime {
  readonly cookie: Address | undefined;
  private readonly slots = new Map<Address, Plumbing>();

  constructor(private readonly image: Image) {
    this.cookie = image.symbols.find(({ name }) => name === "__security_cookie")?.address;
    for (const { name, address } of image.symbols)
      for (const [pattern, plumbing] of SLOT_NAMES) if (pattern.test(name)) this.slots.set(address, plumbing);
  }

  /** For a call through the pointer at an address. */
  plumbingThrough(slot: Address): Plumbing | undefined {
    return PROBE_NAME.test(this.image.fixupAt(slot)?.symbol?.name ?? "") ? "probe" : this.slots.get(slot);
  }
}
