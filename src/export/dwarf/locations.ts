// Where variables and code lie: DWARF expressions, and the lists of `.debug_loc` and `.debug_ranges`.
import { DEBUG_ABIS } from "../../abi/debug-abi.ts";
import { ByteWriter } from "../../binary/writer.ts";
import { Operation } from "../../debug/dwarf/constants.ts";
import type { Platform } from "../../machine/platform.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import { lastAtMost } from "../../support/search.ts";
import type { Attributes, Value } from "./entries.ts";
import type { Piece } from "./scope.ts";
import type { Home } from "./whereabouts.ts";

/** So many have an operation of their own. */
const SHORT_REGISTERS = 32;

/** The lists hold plain addresses, so the unit's base address must be 0. */
export class Locations {
  readonly lists: ByteWriter;
  readonly ranges: ByteWriter;

  constructor(private readonly platform: Platform) {
    this.lists = this.writer();
    this.ranges = this.writer();
  }

  ofGlobal(address: Address): Uint8Array {
    return this.writer().u8(Operation.addr).address(address).bytes;
  }

  /** gdb knows only the GNU operation on some architectures. */
  ofThreadLocal(offset: number): Uint8Array {
    const constant = this.platform.image.pointerSize === 8 ? Operation.const8u : Operation.const4u;
    return this.writer().u8(constant).word(offset).u8(Operation.gnuPushTlsAddress).bytes;
  }

  /** The function's frame base must be the canonical frame address. */
  ofHome(home: Home): Uint8Array {
    const { frameAddressOffset, registers } = present(DEBUG_ABIS[this.platform.image.architecture]);
    const output = this.writer();
    if ("offset" in home) return output.u8(Operation.fbreg).sleb(home.offset - frameAddressOffset).bytes;
    const number = registers.indexOf(this.platform.convention.registerNames[home.register]);
    if (number < 0) return output.bytes;
    return (
      number < SHORT_REGISTERS ? output.u8(Operation.reg0 + number) : output.u8(Operation.regx).uleb(number)
    ).bytes;
  }

  /** A list for a variable that moves. It starts at `entry`, as Ghidra reads only the first place. */
  ofPieces(pieces: readonly Piece[], entry: Address): Value {
    const cuts = [...new Set(pieces.flatMap(({ stays }) => stays.flatMap(({ start, end }) => [start, end])))];
    if (cuts.length === 0) return undefined;
    const sectionOffset = this.lists.length;
    cuts.sort((a, b) => a - b);
    const spans = cuts.slice(1).map((end, index) => ({ start: cuts[index], end }));
    for (const { start, end } of fromEntry(spans, entry)) {
      const homes = pieces.map(({ stays }) => {
        const stay = stays[lastAtMost(stays, start, (each) => each.start)];
        return stay && start < stay.end ? stay.home : undefined;
      });
      if (homes.every((home) => home === undefined)) continue;
      const expression = this.joined(pieces, homes);
      this.lists.address(start).address(end).u16(expression.length).append(expression);
    }
    this.lists.word(0).word(0);
    return { sectionOffset };
  }

  /** Debuggers take the start of the first range for a function's entry. */
  ofCode(ranges: readonly AddressRange[]): Attributes {
    if (ranges.length === 1)
      return { lowPc: { address: ranges[0].start }, highPc: ranges[0].end - ranges[0].start };
    return { ranges: this.ofRanges(ranges) };
  }

  ofRanges(ranges: readonly AddressRange[]): Value {
    const sectionOffset = this.ranges.length;
    for (const { start, end } of ranges) this.ranges.address(start).address(end);
    this.ranges.word(0).word(0);
    return { sectionOffset };
  }

  /** A piece with no location before it stands for bytes that are nowhere. */
  private joined(pieces: readonly Piece[], homes: readonly (Home | undefined)[]): Uint8Array {
    const output = this.writer();
    let end = 0;
    for (const [index, { offset, size, isWhole }] of pieces.entries()) {
      if (offset < end) continue;
      if (offset > end) output.u8(Operation.piece).uleb(offset - end);
      const home = homes[index];
      if (home) output.append(this.ofHome(home));
      if (!isWhole) output.u8(Operation.piece).uleb(size);
      end = offset + size;
    }
    return output.bytes;
  }

  private writer(): ByteWriter {
    return new ByteWriter(this.platform.image.encoding);
  }
}

/** The ranges from `entry` on, and then those below it, where linkers put the `.cold` parts. */
export function fromEntry<Range extends AddressRange>(ranges: readonly Range[], entry: Address): Range[] {
  return [...ranges.filter(({ end }) => end > entry), ...ranges.filter(({ end }) => end <= entry)];
}
