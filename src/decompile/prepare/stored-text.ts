/** A store of text at an address. The IR has no strings, so it is an intrinsic whose name holds the bytes. */
import type { Builder } from "../../ir/builder.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";

const PREFIX = "store_text.";

/** `bytes` has one character for each byte. */
export function storeText(builder: Builder, address: Value, bytes: string): void {
  builder.intrinsic(PREFIX + Buffer.from(bytes, "latin1").toString("hex"), [address], []);
}

export function storedText(value: Value): string | undefined {
  const isText = value.op === Op.Intrinsic && value.name.startsWith(PREFIX);
  return isText ? Buffer.from(value.name.slice(PREFIX.length), "hex").toString("latin1") : undefined;
}

/** The bytes of a little-endian number, as characters. */
export function bytesOfNumber(bits: bigint, size: number): string {
  const digits = BigInt.asUintN(8 * size, bits)
    .toString(16)
    .padStart(2 * size, "0");
  return Buffer.from(digits, "hex").reverse().toString("latin1");
}
