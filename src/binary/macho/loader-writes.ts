import type { Address } from "../../support/address.ts";
import { MalformedError } from "../reader.ts";
import type { MachOFile } from "./macho-file.ts";

/** A symbol that the loader looks for. */
export interface Lookup {
  readonly name: string;
  /** Its library, counted from 1. Any other number asks for a search, which this file takes part in. */
  readonly ordinal: number;
  /** Whether it may be missing. */
  readonly isWeak: boolean;
  readonly addend: number;
}

/** A place is moved, bound, and bound again to a weak definition, at most. */
const MAX_WRITES_TO_A_PLACE = 3;

/** What the loader leaves in each place that it writes, however the file tells it to. */
export class LoaderWrites {
  /** An address in this file, or a symbol. */
  readonly values = new Map<Address, Address | Lookup>();
  private writesLeft: number;

  constructor(private readonly file: MachOFile) {
    this.writesLeft = (MAX_WRITES_TO_A_PLACE * file.bytes.length) / file.pointerSize;
  }

  /** Without a target, the place holds it. */
  rebase(place: Address, target?: Address): void {
    this.count(place);
    this.values.set(place, target ?? this.storedAt(place));
  }

  bind(place: Address, lookup: Lookup, addend = lookup.addend): void {
    this.count(place);
    // The search for a weak definition starts from the library that an earlier write named.
    const earlier = this.values.get(place);
    if (typeof earlier === "object" && earlier.name === lookup.name) return;
    this.values.set(place, addend === lookup.addend ? lookup : { ...lookup, addend });
  }

  /** The top byte may hold a tag, as in the pointer to the name of a C++ type that is not unique. */
  private storedAt(place: Address): Address {
    const reader = this.file.readerAt(place, this.file.pointerSize);
    const address = reader.address();
    return Number.isSafeInteger(address) ? address : Number(BigInt.asIntN(48, reader.seek(0).exactU64()));
  }

  private count(place: Address): void {
    if (--this.writesLeft < 0) throw new MalformedError("it fills more places than the file holds");
    const segment = this.file.segmentAt(place);
    if (!segment || place + this.file.pointerSize > segment.address + segment.fileSize)
      throw new MalformedError("it fills a place that the file lacks");
  }
}
