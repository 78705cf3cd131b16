import type { Address, AddressRange } from "../../support/address.ts";
import type { TracedBody } from "./routine.ts";

const PAGE_BITS = 12;

/** Which bytes of a region belong to a function. */
export class Coverage {
  private readonly flags: Uint8Array;
  /** Whether each page has a covered byte. Without it, each search would cross megabytes of unknown code. */
  private readonly pages: Uint8Array;

  constructor(readonly region: AddressRange) {
    this.flags = new Uint8Array(region.end - region.start);
    this.pages = new Uint8Array((this.flags.length >> PAGE_BITS) + 1);
  }

  mark(start: Address, end: Address): void {
    const from = Math.max(0, start - this.region.start);
    const to = Math.min(end - this.region.start, this.flags.length);
    if (from >= to) return;
    this.flags.fill(1, from, to);
    this.pages.fill(1, from >> PAGE_BITS, ((to - 1) >> PAGE_BITS) + 1);
  }

  markBody({ starts, ends, deadCode }: TracedBody): void {
    for (const { start, end } of deadCode) this.mark(start, end);
    for (let block = 0; block < starts.length; block++) this.mark(starts[block], ends[block]);
  }

  has(address: Address): boolean {
    return this.flags[address - this.region.start] === 1;
  }

  /** The first address from `address` on that is, or is not, covered; or else the region's end. */
  find(address: Address, isCovered: boolean): Address {
    const from = address - this.region.start;
    const index = isCovered ? this.nextCovered(from) : this.flags.indexOf(0, from);
    return index < 0 ? this.region.end : this.region.start + index;
  }

  private nextCovered(from: number): number {
    const nextPage = (from >> PAGE_BITS) + 1;
    const near = this.flags.subarray(0, nextPage << PAGE_BITS).indexOf(1, from);
    if (near >= 0) return near;
    const page = this.pages.indexOf(1, nextPage);
    return page < 0 ? -1 : this.flags.indexOf(1, page << PAGE_BITS);
  }
}
