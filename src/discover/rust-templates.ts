// Since version 1.93, Rust compiles a format to bytes: each piece of text after its length, a mark for each argument, and
// a zero. `"sum {}\n"` is `\x04sum \xc0\x01\n\0`.
import { isUtf8 } from "node:buffer";

/** Before a length of two bytes. A smaller byte is itself a length. */
const LONG_PIECE = 0x80;
const ARGUMENT = 0xc0;
/** The bytes that follow an argument's mark for each of its low bits: flags, width, precision and index. */
const OPTION_SIZES = [4, 2, 2, 2];

interface Template {
  /** With its zero. */
  readonly size: number;
  /** Undefined stands for an argument. */
  readonly pieces: readonly ({ readonly offset: number; readonly size: number } | undefined)[];
}

/** The format that these bytes start with, if it has both text and an argument. */
export function readTemplate(bytes: Uint8Array): Template | undefined {
  const pieces: Template["pieces"][number][] = [];
  for (let at = 0; at < bytes.length; ) {
    const byte = bytes[at++];
    if (byte === 0)
      return pieces.includes(undefined) && pieces.some(Boolean) ? { size: at, pieces } : undefined;
    if (byte >= ARGUMENT) {
      at += OPTION_SIZES.reduce((sum, size, bit) => sum + (byte & (1 << bit) ? size : 0), 0);
      pieces.push(undefined);
      continue;
    }
    // Only text that is too long for one piece is followed by another.
    if (byte > LONG_PIECE || (pieces.at(-1)?.size ?? 0xffff) < 0xffff) return undefined;
    const size = byte === LONG_PIECE ? bytes[at++] + 256 * bytes[at++] : byte;
    const text = bytes.subarray(at, at + size);
    if (!isUtf8(text) || text.includes(0)) return undefined;
    pieces.push({ offset: at, size });
    at += size;
  }
  return undefined;
}

/** As the source has it, without the options of its arguments. */
export function templateText(bytes: Uint8Array): string | undefined {
  return readTemplate(bytes)
    ?.pieces.map((piece) =>
      piece
        ? Buffer.from(bytes.subarray(piece.offset, piece.offset + piece.size))
            .toString()
            .replace(/[{}]/g, "$&$&")
        : "{}",
    )
    .join("");
}
