import { inflateSync } from "node:zlib";
import { messageOf } from "../../support/errors.ts";
import { MalformedError } from "../reader.ts";
import { expandZstd } from "../zstd.ts";
import type { ElfFile } from "./elf-file.ts";

const MAX_DECOMPRESSED_BYTES = 2 ** 30;
/** Real debug sections shrink less than a hundredfold. Small ones may shrink by any amount. */
const MAX_RATIO = 1000;
const SMALL_SECTION_BYTES = 2 ** 20;

const Compression = { zlib: 1, zstd: 2 } as const;

/** The bytes of `.debug_<name>`, decompressed; empty if the file has no such section. */
export function debugSection(file: ElfFile, name: string): Uint8Array {
  const section = file.section(`.debug_${name}`) ?? file.section(`.zdebug_${name}`);
  if (!section) return new Uint8Array(0);
  const reader = file.sectionReader(section);
  const rest = () => reader.bytes.subarray(reader.position);
  if (section.isCompressed) {
    const method = reader.u32();
    const size = reader.seek(file.pointerSize).word();
    reader.word();
    return expand(section.name, method, rest(), size);
  }
  if (!section.name.startsWith(".zdebug") || String.fromCharCode(...reader.bytes.subarray(0, 4)) !== "ZLIB")
    return reader.bytes;
  const size = Number(Buffer.from(reader.seek(4).take(8)).readBigUInt64BE());
  return expand(section.name, Compression.zlib, rest(), size);
}

function expand(name: string, method: number, compressed: Uint8Array, size: number): Uint8Array {
  if (method !== Compression.zlib && method !== Compression.zstd)
    throw new MalformedError(`${name} is compressed by unknown method ${method}`);
  if (size > MAX_DECOMPRESSED_BYTES)
    throw new MalformedError(`${name} decompresses to over the limit of 1 GiB`);
  if (size > SMALL_SECTION_BYTES + MAX_RATIO * compressed.length)
    throw new MalformedError(`${name} decompresses to over the limit of ${MAX_RATIO} times its size`);
  if (size === 0) return new Uint8Array(0);
  try {
    return method === Compression.zlib
      ? inflateSync(compressed, { maxOutputLength: size, chunkSize: Math.max(size, 64) })
      : expandZstd(compressed, size);
  } catch (error) {
    throw new MalformedError(`${name} does not decompress: ${messageOf(error)}`);
  }
}
