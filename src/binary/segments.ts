import { formatAddress } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import type { Memory, Segment } from "./memory.ts";

/** Larger segments are taken for damage: offsets into them would not be exact. */
const MAX_SEGMENT_BYTES = 2 ** 48;

/** The segments that a file's headers list, made into what `Memory.segments` promises. Throws `InputError`. */
export function loadedSegments<Listed extends Segment>(file: Memory, listed: readonly Listed[]): Listed[] {
  const loaded = listed.filter(({ memorySize }) => memorySize > 0).sort((a, b) => a.address - b.address);
  const segments: Listed[] = [];
  for (const [index, segment] of loaded.entries()) {
    const name = `the segment at ${formatAddress(file.exactAddress(segment.address))}`;
    const end = segment.address + segment.memorySize;
    const wraps = file.exactAddress(segment.address) > file.exactAddress(end - 1);
    if (segment.memorySize > MAX_SEGMENT_BYTES || !Number.isSafeInteger(end) || wraps)
      throw new InputError(`${file.path}: ${name} has an impossible address or size`);
    // The loader maps segments in order, so a later one replaces what it overlaps.
    const memorySize = Math.min(end, loaded[index + 1]?.address ?? end) - segment.address;
    const wanted = Math.min(segment.fileSize, memorySize);
    const offset = Math.min(segment.offset, file.bytes.length);
    const fileSize = Math.min(wanted, file.bytes.length - offset);
    if (fileSize < wanted) file.warnings.push(`${file.path}: the file is cut short, within ${name}`);
    if (memorySize > 0) segments.push({ ...segment, memorySize, offset, fileSize });
  }
  return segments;
}
