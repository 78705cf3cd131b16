import { isUtf8 } from "node:buffer";
import type { FormatStyle } from "../../generated/typescript/model.ts";
import { dataModelOf } from "../abi/data-model.ts";
import type { Image } from "../binary/image.ts";
import type { Address } from "../support/address.ts";

/** Longer text is data of another kind. */
export const MAX_STRING_BYTES = 1 << 20;
const ESCAPE = 0x1b;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export const mayHoldLiteral = (image: Image, address: Address): boolean =>
  image.segmentAt(address)?.isWritable === false || image.isUndivided(address);

/** The bytes of the text at an address of read-only memory, without the zero that ends it. */
export function textBytesAt(image: Image, address: Address): Uint8Array | undefined {
  if (!mayHoldLiteral(image, address)) return undefined;
  return textBytesIn(image.bytesAt(address, MAX_STRING_BYTES));
}

/** Of the control characters, text has only those with an escape in C, and the one that drives terminals. */
export const isControl = (byte: number): boolean =>
  byte < 0x20 ? (byte < 7 || byte > 13) && byte !== ESCAPE : byte === 0x7f;

export const isText = (bytes: Uint8Array): boolean => !bytes.some(isControl) && isUtf8(bytes);

function textBytesIn(bytes: Uint8Array): Uint8Array | undefined {
  let isAscii = true;
  for (let index = 0; index < bytes.length; index++) {
    const byte = bytes[index];
    if (byte === 0) return isAscii || isUtf8(bytes.subarray(0, index)) ? bytes.subarray(0, index) : undefined;
    if (isControl(byte)) return undefined;
    isAscii &&= byte < 0x80;
  }
  return undefined;
}

export function textAt(image: Image, address: Address): string | undefined {
  const bytes = textBytesAt(image, address);
  return bytes && decoder.decode(bytes);
}

/** The text that these bytes start with, if a zero ends it. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const text = textBytesIn(bytes.subarray(0, MAX_STRING_BYTES));
  return text && decoder.decode(text);
}

/** The format at an address of read-only memory, in glibc's grammar. In a wide one, what is not ASCII reads as `?`. */
export function formatTextAt(image: Image, address: Address, style: FormatStyle): string | undefined {
  const text = style.startsWith("Wide") ? wideFormatAt(image, address) : textAt(image, address);
  return image.format === "PE" ? text?.replace(MICROSOFT_LENGTH, inGlibcTerms) : text;
}

const MICROSOFT_LENGTH = /%%|(%[-+ #\d.*]*)(I64|I32|I|w|l(?=[diouxX])|L)/g;
/** There a `long` has 32 bits, and a `long double` 64. */
const GLIBC_LENGTHS: Partial<Record<string, string>> = { I64: "ll", I: "z", w: "l" };
const inGlibcTerms = (whole: string, start?: string, length = ""): string =>
  start === undefined ? whole : start + (GLIBC_LENGTHS[length] ?? "");

function wideFormatAt(image: Image, address: Address): string | undefined {
  if (image.segmentAt(address)?.isWritable !== false) return undefined;
  const { size } = dataModelOf(image).wideChar;
  let text = "";
  for (
    const characters = image.readerAt(address, MAX_STRING_BYTES);
    characters.position + size <= characters.length;
  ) {
    const character = characters.unsigned(size);
    if (character === 0) return text;
    text += character < 0x80 ? String.fromCharCode(character) : "?";
  }
  return undefined;
}

/** Where a table of 32-bit distances from its own start leads, if each leads to a text outside it. */
export function relativeTexts(image: Image, table: Address, count: number): Address[] | undefined {
  const targets: Address[] = [];
  for (let place = table; targets.length < count; place += 4) {
    const distance = Number(BigInt.asIntN(32, image.readConstant(place, 4) ?? 0n));
    const isInside = distance >= 0 && distance < 4 * count;
    if (isInside || !textBytesAt(image, table + distance)?.length) return undefined;
    targets.push(table + distance);
  }
  // Small numbers lead into a text nearby as well, but not to the starts of several.
  const starts = new Set(targets.filter((target) => image.readConstant(target - 1, 1) === 0n));
  return starts.size >= Math.max(2, new Set(targets).size / 2) ? targets : undefined;
}
