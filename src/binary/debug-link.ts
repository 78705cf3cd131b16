// The `.gnu_debuglink` section, by which a binary of any format names the file that was split off it.
import { gzipSync } from "node:zlib";
import type { ByteReader } from "./reader.ts";

export function readDebugLink(section: ByteReader): { name: string; crc: number } {
  return { name: section.string(), crc: section.seek(4 * Math.ceil(section.position / 4)).u32() };
}

/** A gzip stream ends in the CRC-32 of its content; `zlib.crc32` is missing before Node 20.15. */
export function crc32(bytes: Uint8Array): number {
  const stream = gzipSync(bytes, { level: 0 });
  return stream.readUInt32LE(stream.length - 8);
}
