// An incremental linker starts the code with a jump to each function, and points all references at these, so
// that a function can grow and move.
import type { Address, AddressRange } from "../../support/address.ts";
import type { Memory } from "../memory.ts";

const [PADDING, JUMP] = [0xcc, 0xe9];
const JUMP_BYTES = 5;

export interface TrampolineTable extends AddressRange {
  readonly targets: ReadonlyMap<Address, Address>;
}

/** The table starts after one entry's worth of padding. */
export function readTrampolines(file: Memory): TrampolineTable | undefined {
  const start = file.segments.find(({ isExecutable, fileSize }) => isExecutable && fileSize > 0)?.address;
  if (start === undefined) return undefined;
  const code = file.readerAt(start);
  if (code.length < JUMP_BYTES || code.take(JUMP_BYTES).some((byte) => byte !== PADDING)) return undefined;
  const targets = new Map<Address, Address>();
  while (code.position + JUMP_BYTES <= code.length && code.bytes[code.position] === JUMP) {
    const address = start + code.skip(1);
    targets.set(address, address + JUMP_BYTES + code.signed(4));
  }
  return targets.size > 0 ? { start, end: start + code.position, targets } : undefined;
}
