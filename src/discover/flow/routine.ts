import { isDeepStrictEqual } from "node:util";
import type { FormatStyle } from "../../../generated/typescript/model.ts";
import { RegisterSet } from "../../abi/register-set.ts";
import type { Address, AddressRange } from "../../support/address.ts";
import { lastIndexAtMost } from "../../support/search.ts";

/** Something that can be called: a function of the binary, or an import. */
export class Routine {
  /** Absent for an import, and for a function that is not yet traced. */
  body: TracedBody | undefined = undefined;
  neverReturns = false;
  /** Whether we found that out, in which case the compiler may not have known. */
  isProvenNeverReturning = false;
  /** Whether it never returns when its first argument is not zero, as `error` does not. */
  exitsOnStatus = false;
  /** Whether it is a profiler's hook, whose calls are no part of the program. */
  countsCalls = false;
  /** Whether each call to it passes what the function that it then picks takes, as with `objc_msgSend`. */
  isDispatcher = false;
  /** Whether it is the linker's stub for a selector, whose callers leave out the second argument and no later one. */
  suppliesSelector = false;
  /** Whether calls to it change no register, whatever its code seems to do. */
  keepsRegisters = false;
  /** The grammar of the format that it takes, and which integer register holds that. */
  format: { readonly style: FormatStyle; readonly slot: number } | undefined = undefined;
  /** The integer register with a format of which it returns a translation. */
  translatedSlot: number | undefined = undefined;
  /** Whether a null pointer ends its variadic arguments, so that none of them is a format. */
  endsWithNull = false;
  /** Whether a symbol, debug info or the user says that it is a function; for an import, what its prototype is. */
  isDeclared = false;
  /** Whether code that we cannot see, or an indirect call, may call it. */
  escapes = false;
  /** Whether other binaries can call it by its name. */
  isExported = false;
  /** Whether the binary itself takes its address. */
  isTaken = false;
  /** Set where we know who that unseen caller is, and so what it passes. */
  role: "main" | "loader" | undefined = undefined;
  readonly stubs: Address[] = [];

  constructor(
    /** 0 for an import. */
    readonly entry: Address,
    readonly importName: string | undefined = undefined,
  ) {}
}

/** A call, or a jump that leaves the function. */
export class TracedCall {
  /** The index of the block that holds it. */
  block = 0;
  /** False where the code shows that this one call does not come back, whatever its callee can do. */
  continues = true;
  /** The first instruction after it that is not padding. */
  following: Address = 0;
  /** Whether it changes only the registers that its callee does: no stub or pointer lies between, or it keeps all. */
  readonly isDirect: boolean;

  constructor(
    readonly address: Address,
    /** Undefined where the destination is computed, or is no function. */
    readonly callee: Routine | undefined,
    readonly isTail: boolean,
    readonly isConditional: boolean,
    destination: Address,
  ) {
    this.isDirect =
      callee !== undefined &&
      (callee.keepsRegisters || (callee.importName === undefined && callee.entry === destination));
  }
}

/** An indirect jump that stays within its function. */
export interface Dispatch {
  readonly address: Address;
  readonly targets: readonly Address[];
  /** Absent where the targets are only a set. */
  readonly table: { readonly start: Address; readonly entrySize: number; readonly load: Address } | undefined;
}

export interface GuardedRange extends AddressRange {
  readonly handler: Address;
  /** Whether it is no landing pad, but where some other handler starts or the code goes on after one. */
  readonly isIndirect?: boolean;
}

/** The traced code of one function. Its instructions are not kept: decoding again is cheaper. */
export class TracedBody {
  /** Blocks, in address order. */
  readonly starts: Address[] = [];
  readonly ends: Address[] = [];
  /** Block `b` leads to `edges[firstEdge[b]]` up to `edges[firstEdge[b + 1]]`. */
  readonly firstEdge: number[] = [0];
  readonly edges: number[] = [];
  entryBlock = 0;
  readonly returnBlocks: number[] = [];
  /** In address order. */
  readonly calls: TracedCall[] = [];
  readonly dispatches: Dispatch[] = [];
  readonly guardedRanges: GuardedRange[] = [];
  /** The fixed addresses that the code mentions, each with the size of the access, or 0 if it is only taken. */
  readonly references: Address[] = [];
  readonly referenceSizes: number[] = [];
  /** Code that only follows calls which never return, although the compiler did not know that. */
  readonly deadCode: AddressRange[] = [];
  /** Unconditional jumps, made with no stack in use, that were followed as local: source, destination. */
  readonly framelessJumps: Address[] = [];
  /** The registers that its own instructions change. */
  writes = RegisterSet.NONE;
  /** The registers that it restores, although the convention does not ask for that. */
  saves = RegisterSet.NONE;
  /** Whether some of it lies outside all extents. */
  leavesExtents = false;
  /** Whether it runs into bytes that are no instruction, or pops more than it has pushed. */
  isImplausible = false;
  /** Whether it has a `switch` whose table is not in the image, and whose cases start with no stack in use. */
  lacksFramelessTable = false;
  /** Whether it builds addresses in several instructions. */
  holdsOffsets = false;
  failure = "";

  /** The index of the block that starts at an address, or -1. */
  blockAt(address: Address): number {
    const block = this.blockBefore(address);
    return block >= 0 && this.starts[block] === address ? block : -1;
  }

  hasSameFlowAs(other: TracedBody): boolean {
    return (["starts", "ends", "firstEdge", "edges"] as const).every((key) =>
      isDeepStrictEqual(this[key], other[key]),
    );
  }

  covers(address: Address): boolean {
    const block = this.blockBefore(address);
    return block >= 0 && address < this.ends[block];
  }

  /** The last block that starts at or before an address, or -1. */
  blockBefore(address: Address): number {
    return lastIndexAtMost(this.starts, address);
  }
}
