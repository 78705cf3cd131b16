// Compressed sections and files, within limits that keep a small file from filling the memory.
import { gunzipSync, inflateSync } from "node:zlib";
import { BlockingWorker } from "../support/blocking-worker.ts";
import { messageOf } from "../support/errors.ts";
import { ByteReader, MalformedError } from "./reader.ts";
import { expandZstd, statedSize } from "./zstd.ts";

const MAX_DECOMPRESSED_BYTES = 2 ** 30;
/** Real debug sections shrink less than a hundredfold. Small ones may shrink by any amount. */
const MAX_RATIO = 1000;
const SMALL_SECTION_BYTES = 2 ** 20;

/** GNU's first way to compress a debug section: `ZLIB`, the size, and the stream. Other bytes stay as they are. */
export function expandGnuSection(name: string, bytes: Uint8Array): Uint8Array {
  if (String.fromCharCode(...bytes.subarray(0, 4)) !== "ZLIB") return bytes;
  const size = new ByteReader(bytes, { isBigEndian: true, pointerSize: 8, addressBias: 0 }, 4).u64();
  return expand(name, "zlib", bytes.subarray(12), size);
}

/** `size` is what the file says that the section called `name` holds. Throws `MalformedError`. */
export function expand(
  name: string,
  method: "zlib" | "zstd",
  compressed: Uint8Array,
  size: number,
): Uint8Array {
  if (size > MAX_DECOMPRESSED_BYTES)
    throw new MalformedError(`${name} decompresses to over the limit of 1 GiB`);
  if (size > SMALL_SECTION_BYTES + MAX_RATIO * compressed.length)
    throw new MalformedError(`${name} decompresses to over the limit of ${MAX_RATIO} times its size`);
  if (size === 0) return new Uint8Array(0);
  try {
    return method === "zlib"
      ? inflateSync(compressed, { maxOutputLength: size, chunkSize: Math.max(size, 64) })
      : expandZstd(compressed, size);
  } catch (error) {
    throw new MalformedError(`${name} does not decompress: ${messageOf(error)}`);
  }
}

const limitFor = ({ length }: Uint8Array): number =>
  Math.min(MAX_DECOMPRESSED_BYTES, SMALL_SECTION_BYTES + MAX_RATIO * length);

/** What a file holds that is compressed as kernel modules are; undefined for any other. Throws `MalformedError`. */
export function expandFile(path: string, bytes: Uint8Array): Uint8Array | undefined {
  const magic = Buffer.from(bytes.subarray(0, 5)).toString("hex");
  if (magic === "fd377a585a") return expandXz(path, bytes);
  try {
    if (magic.startsWith("1f8b")) return gunzipSync(bytes, { maxOutputLength: limitFor(bytes) });
    if (!magic.startsWith("28b52ffd")) return undefined;
    const size = statedSize(bytes);
    if (size === undefined) throw new MalformedError("it does not state its size; run `unzstd` on it first");
    return expand("it", "zstd", bytes, size);
  } catch (error) {
    throw new MalformedError(`${path} does not decompress: ${messageOf(error)}`);
  }
}

/** An xz stream, which does not say its size beforehand. Throws `MalformedError`. */
export function expandXz(name: string, compressed: Uint8Array): Uint8Array {
  const limit = limitFor(compressed);
  const thread = new BlockingWorker<object, Uint8Array | undefined>("xz");
  let expanded: Uint8Array | undefined;
  try {
    // A view would take the whole file to the thread.
    expanded = thread.call({ compressed: new Uint8Array(compressed), limit });
  } catch (error) {
    throw new MalformedError(`${name} does not decompress: ${messageOf(error)}`);
  } finally {
    thread.close();
  }
  if (!expanded)
    throw new MalformedError(
      `${name} decompresses to over the limit of 1 GiB, or ${MAX_RATIO} times its size`,
    );
  return expanded;
}
