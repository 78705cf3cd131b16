// The strings and the variables that code and data refer to.

import { type Binary, GlobalVariable, StringLiteral } from "../../generated/typescript/model.ts";
import type { Image } from "../binary/image.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { lastIndexAtMost } from "../support/search.ts";
import { findCountedStrings } from "./counted-strings.ts";
import type { CodeMap } from "./flow/code-map.ts";
import { MAX_STRING_BYTES, textBytesAt } from "./strings.ts";
import { UTF16_BYTES, wideStringSizeAt } from "./wide-strings.ts";

/** Text this long is rarely a table of small numbers. */
const CONVINCING_LENGTH = 4;
const MAX_ALIGNMENT = 32;

export function findData(model: Binary, code: CodeMap): void {
  const { image } = code;
  /** The widest access to each address; 0 if its address is taken, and so its extent unknown. */
  const fromCode = new Map<Address, number>();
  const tables = new Set<Address>();
  for (const { body } of code.routines.values()) {
    if (body === undefined) continue;
    for (const [index, address] of body.references.entries()) {
      const [size, known] = [body.referenceSizes[index], fromCode.get(address)];
      if (known !== 0 && (size === 0 || size > (known ?? 0))) fromCode.set(address, size);
    }
    for (const { table } of body.dispatches) if (table !== undefined) tables.add(table.start);
  }
  const declared = model.globalVariables
    .filter(({ isThreadLocal }) => !isThreadLocal)
    .map(({ address, size }) => ({ start: fromMetaAddress(address), size: Math.max(1, Number(size)) }));
  const starts = declared.map(({ start }) => start);
  const referred = Float64Array.from(new Set([...fromCode.keys(), ...code.dataPointees, ...starts])).sort();

  const counted = findCountedStrings(code, referred);
  for (const [address, { size, isTemplate = false }] of counted) {
    const literal = new StringLiteral({
      address: model.dataAddress(address),
      size,
      isCounted: true,
      isTemplate,
    });
    if (!model.strings.has(literal.address)) model.strings.add(literal);
  }

  const hasUtf16 = image.format === "PE";
  const passesRanges = image.dynamicSymbols.some(({ name }) =>
    name.startsWith("_ZNSt7__cxx1112basic_string"),
  );
  let [coveredEnd, nextDeclared] = [Number.NEGATIVE_INFINITY, 0];
  for (const [index, address] of referred.entries()) {
    for (; nextDeclared < declared.length && starts[nextDeclared] <= address; nextDeclared++)
      coveredEnd = Math.max(coveredEnd, starts[nextDeclared] + declared[nextDeclared].size);
    coveredEnd = Math.max(coveredEnd, address + (counted.get(address)?.size ?? 0));
    if (address < coveredEnd || tables.has(address) || !isProgramData(code, address)) continue;
    const size = fromCode.get(address);
    const next = referred[index + 1] ?? Number.POSITIVE_INFINITY;
    const ended =
      size === 0 && passesRanges ? textEndingAt(image, address, referred[index - 1] ?? 0) : undefined;
    if (ended !== undefined) {
      const literal = new StringLiteral({ address: model.dataAddress(ended), size: address + 1 - ended });
      if (!model.strings.has(literal.address)) model.strings.add(literal);
      continue;
    }
    const wideSize = size || !hasUtf16 ? undefined : wideStringSizeAt(image, address, next);
    // Beside counted strings, text that runs on into the next thing is no C string, and Go's linker makes none.
    const mayBeC =
      counted.size === 0 ||
      (!isGoData(image, address) &&
        image.bytesAt(address, Math.min(next - address, MAX_STRING_BYTES)).includes(0));
    const stringSize = !mayBeC
      ? undefined
      : (wideSize ?? (size ? undefined : stringSizeAt(image, referred, address)));
    if (stringSize !== undefined) {
      const literal = new StringLiteral({ address: model.dataAddress(address), size: stringSize });
      if (wideSize !== undefined) literal.characterSize = UTF16_BYTES;
      if (!model.strings.has(literal.address)) model.strings.add(literal);
    } else if (size !== undefined && !(size > 0 && image.segmentAt(address)?.isWritable === false)) {
      // What is only loaded from read-only memory is a constant, not a variable.
      const room = next - address;
      const variable = { address: model.dataAddress(address), size: BigInt(size <= room ? size : 0) };
      if (!model.globalAt(address))
        model.globalVariables.add(new GlobalVariable({ ...variable, origin: "Inferred" }));
    }
  }
}

/**
 * The start of text that nothing refers to but by its final zero. A `std::string` is built from both ends of a literal,
 * and gcc computes the first from the last.
 */
function textEndingAt(image: Image, end: Address, previous: Address): Address | undefined {
  let start = end;
  while (start > previous && end - start < MAX_STRING_BYTES && image.readConstant(start - 1, 1)) start--;
  const isText = start < end && start > previous && textBytesAt(image, start)?.length === end - start;
  return isText ? start : undefined;
}

function isGoData({ go }: Image, address: Address): boolean {
  return go?.module !== undefined && address >= go.module.types.start && address < go.extent.end;
}

function isProgramData(code: CodeMap, address: Address): boolean {
  const { image } = code;
  if (image.segmentAt(address) === undefined || code.routineAt(address) !== undefined) return false;
  if (image.sections.length === 0)
    return image.fixupAt(address)?.slotFor !== "address" && !code.extentAt(address);
  const role = image.sectionAt(address)?.role;
  return role === "data" || role === "roots";
}

/**
 * A table of numbers can start like a string. So up to the next thing that is referred to, only padding
 * may follow or, after convincing text, more text.
 */
function stringSizeAt(image: Image, referred: Float64Array, address: Address): number | undefined {
  const text = textBytesAt(image, address);
  if (text === undefined) return undefined;
  const end = address + text.length + 1;
  const section = image.sectionAt(address);
  if (section?.holdsStrings) return end - address;
  const limit = Math.min(
    referred[lastIndexAtMost(referred, end - 1) + 1] ?? Number.POSITIVE_INFINITY,
    section === undefined ? Number.POSITIVE_INFINITY : section.address + section.size,
  );
  const following = image.bytesAt(end, Math.max(0, Math.min(limit - end, MAX_ALIGNMENT)));
  const zeros = following.findIndex((byte) => byte !== 0);
  const isPadding = (count: number) =>
    count < MAX_ALIGNMENT && (end + count) % 2 ** (32 - Math.clz32(count)) === 0;
  const isTail = text.length < CONVINCING_LENGTH && endsConvincingText(image, referred, address, end);
  if (zeros < 0)
    return isPadding(following.length) || isTail || text.length >= CONVINCING_LENGTH
      ? end - address
      : undefined;
  const isBeforeText =
    isPadding(zeros) && (textBytesAt(image, end + zeros)?.length ?? 0) >= CONVINCING_LENGTH;
  const isSure = text.length >= 2 * CONVINCING_LENGTH && isPadding(zeros) && text.includes(0x20);
  return isTail || isSure || (isBeforeText && (zeros === 0 || text.length >= CONVINCING_LENGTH))
    ? end - address
    : undefined;
}

/** Linkers store a string that is the tail of another only once. */
function endsConvincingText(image: Image, referred: Float64Array, address: Address, end: Address): boolean {
  const previous = referred[lastIndexAtMost(referred, address - 1)];
  const length = previous === undefined ? 0 : (textBytesAt(image, previous)?.length ?? 0);
  return length >= CONVINCING_LENGTH && previous + length + 1 === end;
}
