// UTF-16 text, as Windows programs have it.
import type { StringLiteral } from "../../generated/typescript/model.ts";
import type { Image } from "../binary/image.ts";
import type { AddressIndex } from "../machine/address-index.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { templateText } from "./rust-templates.ts";
import { mayHoldLiteral, textAt } from "./strings.ts";

export const UTF16_BYTES = 2;
const MAX_STRING_BYTES = 1 << 17;
/** Text in an alphabet, of which each unit has the same small upper byte, or has none. */
const ALPHABETIC = /^[\t-\r -~\xa0-\u06ff\u2010-\u20bf]{2,}$/;
/** Two letters of ASCII look like one Chinese character, so this counts only where there is no narrow text. */
const EAST_ASIAN = /^[\t-\r -~\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff5e]{4,}$/;

function unitsAt(image: Image, address: Address): string | undefined {
  if (address % UTF16_BYTES !== 0 || !mayHoldLiteral(image, address)) return undefined;
  const units = image.readerAt(address, MAX_STRING_BYTES);
  while (units.position + UTF16_BYTES <= units.length)
    if (units.u16() === 0)
      return Buffer.from(units.bytes.subarray(0, units.position - UTF16_BYTES)).toString("utf16le");
  return undefined;
}

/**
 * The size of the UTF-16 string at an address, with its zero. `next` is the next address that is referred to: the
 * narrow strings "r" and "w" may lie side by side, where they read as `L"rw"`.
 */
export function wideStringSizeAt(image: Image, address: Address, next: Address): number | undefined {
  const text = unitsAt(image, address);
  if (text === undefined || next <= address + UTF16_BYTES) return undefined;
  // A table of numbers rarely holds only ASCII, or three letters in a row.
  const isWord = ALPHABETIC.test(text) && (/^[\t-\r -~]+$/.test(text) || /\p{L}{3}/u.test(text));
  const isVaried = new Set(text).size > Math.sqrt(text.length);
  const isText = isWord || (EAST_ASIAN.test(text) && isVaried && textAt(image, address) === undefined);
  return isText ? UTF16_BYTES * (text.length + 1) : undefined;
}

/** The text of a string of the model, from an address in it. */
export function literalText(
  image: Image,
  literal: StringLiteral,
  from = fromMetaAddress(literal.address),
): string | undefined {
  if (literal.isCounted) {
    const bytes = image.bytesAt(from, fromMetaAddress(literal.address) + literal.size - from);
    return (literal.isTemplate && templateText(bytes)) || Buffer.from(bytes).toString();
  }
  return literal.characterSize === UTF16_BYTES ? unitsAt(image, from) : textAt(image, from);
}

/** The text that code gets with an address. Where strings go by their lengths, only the model tells where it ends. */
export function passedText(index: AddressIndex, address: Address): string | undefined {
  const { image } = index;
  if (image.go === undefined && !image.holdsRust) return textAt(image, address);
  const literal = index.stringContaining(address);
  return literal && literalText(image, literal.entity, address);
}
