// Memory at an address that a user has typed.
import type { Binary } from "../../generated/typescript/model.ts";
import { formatAddress, metaAddressBits } from "../support/address.ts";
import { InputError, present } from "../support/errors.ts";
import { parseAddress } from "./entities.ts";
import type { Project } from "./project.ts";

/** Throws unless the text is an address in some segment. */
export function mappedAddress(model: Binary, text: string): bigint {
  const address = parseAddress(text.trim());
  if (address === undefined) throw new InputError(`"${text}" is not an address, such as 0x9000`);
  if (!model.segmentAt(address)) throw new InputError(`nothing is mapped at ${formatAddress(address)}`);
  return address;
}

/** `size` bytes, or fewer where the segment ends, and the extent of that segment. */
export function readInSegment(
  model: Project["model"],
  address: bigint,
  size: number,
): { bytes: Buffer; start: bigint; end: bigint } {
  const { startAddress, virtualSize } = present(model.segmentAt(address));
  const start = metaAddressBits(startAddress);
  const end = start + virtualSize;
  return { bytes: Buffer.from(model.read(address, Math.min(size, Number(end - address)))), start, end };
}
