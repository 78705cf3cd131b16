// Zstandard (RFC 8878) into a buffer of known size. A linker that compresses on several threads writes one
// frame for each share, and fzstd would put them all at the start of the buffer.
import { decompress } from "fzstd";
import { ByteReader, LITTLE_ENDIAN_64, MalformedError } from "./reader.ts";

const FRAME_MAGIC = 0xfd2fb528;
/** Its last four bits are free. */
const SKIPPABLE_MAGIC = 0x184d2a50;
const REPEATED_BYTE_BLOCK = 1;

export function expandZstd(compressed: Uint8Array, size: number): Uint8Array {
  const reader = new ByteReader(compressed, LITTLE_ENDIAN_64);
  const expanded = new Uint8Array(size);
  let filled = 0;
  while (!reader.atEnd) {
    const start = reader.position;
    const magic = reader.u32();
    if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
      reader.skip(reader.u32());
      continue;
    }
    if (magic !== FRAME_MAGIC) throw new MalformedError("it is not Zstandard");
    const end = filled + (skipFrame(reader) ?? (reader.atEnd ? size - filled : Number.NaN));
    if (Number.isNaN(end)) throw new MalformedError("one of several frames does not state its size");
    if (end > size) throw new MalformedError("it holds more than its header says");
    decompress(compressed.subarray(start, reader.position), expanded.subarray(filled, end));
    filled = end;
  }
  return expanded.subarray(0, filled);
}

/** The size that a stream's first frame states for its content, if any. */
export function statedSize(compressed: Uint8Array): number | undefined {
  return skipFrame(new ByteReader(compressed, LITTLE_ENDIAN_64, 4));
}

/** Steps from a frame's magic number to its end, and gives the size of its content, if it states that. */
function skipFrame(reader: ByteReader): number | undefined {
  const flags = reader.u8();
  const isOneSegment = (flags & 0x20) !== 0;
  const hasChecksum = (flags & 0x04) !== 0;
  reader.skip((isOneSegment ? 0 : 1) + [0, 1, 2, 4][flags & 3]);
  const sizeBytes = [isOneSegment ? 1 : 0, 2, 4, 8][flags >> 6];
  const size = sizeBytes === 0 ? undefined : reader.unsigned(sizeBytes) + (sizeBytes === 2 ? 256 : 0);
  for (let isLast = false; !isLast; ) {
    const header = reader.unsigned(3);
    isLast = (header & 1) !== 0;
    reader.skip(((header >> 1) & 3) === REPEATED_BYTE_BLOCK ? 1 : header >> 3);
  }
  if (hasChecksum) reader.skip(4);
  return size;
}
