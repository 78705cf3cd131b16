// The binary's memory as the loader leaves it, when it is loaded at its own addresses.
import type { InitialValue } from "../../mixins/project/questions.ts";
import type { Image } from "../binary/image.ts";
import { addressOf } from "../binary/memory.ts";
import type { Fixup } from "../binary/tables.ts";
import { BOOL, CHAR, type CType, isSigned, pointeeOf, type RecordField } from "../c/tree/types.ts";
import { decodeText } from "../discover/strings.ts";
import { floatToNumber } from "../ir/float.ts";
import { F32, F64, F80 } from "../ir/types.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import { lastAtMost } from "../support/search.ts";

const MOST_BYTES = 1 << 30;
/** More than any table of a real program has. Each costs an object in both languages. */
const MOST_PARTS = 1 << 22;

function fixupsIn({ fixups }: Image, start: Address, size: number): Fixup[] {
  const first = Math.max(0, lastAtMost(fixups, start, addressOf));
  const found = fixups.slice(first, lastAtMost(fixups, start + size - 1, addressOf) + 1);
  return found.filter((fixup) => fixup.address + fixup.size > start);
}

/** Where the loader writes what depends on other libraries, the file's own bytes stay. */
export function readBytes(image: Image, start: Address, size: number): Uint8Array {
  if (!Number.isInteger(size) || size < 0 || size > MOST_BYTES)
    throw new InputError(`a size must be a whole number of bytes from 0 to ${MOST_BYTES}, not ${size}`);
  const bytes = new Uint8Array(size);
  for (let address = start; address < start + size; ) {
    const segment = image.segmentAt(address);
    if (segment === undefined) throw new InputError(`nothing is mapped at ${formatAddress(address)}`);
    bytes.set(image.bytesAt(address, start + size - address), address - start);
    address = segment.address + segment.memorySize;
  }
  for (const fixup of fixupsIn(image, start, size)) {
    const pointer = image.pointerAt(fixup.address);
    for (let index = 0; pointer !== undefined && index < fixup.size; index++) {
      const significance = image.encoding.isBigEndian ? fixup.size - 1 - index : index;
      bytes[fixup.address + index - start] = Number(
        (image.exactAddress(pointer) >> BigInt(8 * significance)) & 0xffn,
      );
    }
  }
  return bytes;
}

/** Nothing if any of its bytes comes from another library. */
export function readNumber(image: Image, address: Address, size: number): bigint | undefined {
  const bytes = readBytes(image, address, size);
  if (fixupsIn(image, address, size).some((fixup) => image.pointerAt(fixup.address) === undefined))
    return undefined;
  return (image.encoding.isBigEndian ? bytes : bytes.reverse()).reduce(
    (bits, byte) => (bits << 8n) | BigInt(byte),
    0n,
  );
}

export function readBitField(
  image: Image,
  record: Address,
  { offset, bitOffset, bitSize }: RecordField,
): bigint | undefined {
  const skipped = bitOffset - 8 * offset;
  const length = Math.ceil((skipped + bitSize) / 8);
  const bits = readNumber(image, record + offset, length);
  const shift = image.encoding.isBigEndian ? 8 * length - skipped - bitSize : skipped;
  return bits === undefined ? undefined : BigInt.asUintN(bitSize, bits >> BigInt(shift));
}

/** Text in any memory, as the program starts. */
export function readText(image: Image, address: Address): string | undefined {
  return image.fixupAt(address) ? undefined : decodeText(image.bytesAt(address));
}

const isCharacter = (type: CType | undefined): boolean => type?.resolved === CHAR;

/** As the model's classes hold integers: a `number` up to 32 bits, and a `bigint` beyond. */
function toInteger(bits: bigint, width: number, type: CType): InitialValue {
  if (type.resolved === BOOL) return bits !== 0n;
  const value = isSigned(type) ? BigInt.asIntN(width, bits) : BigInt.asUintN(width, bits);
  return type.size > 4 ? value : Number(value);
}

/** The initial value of the `size` bytes at an address, by their type. */
export function readValue(image: Image, start: Address, size: number, whole: CType): InitialValue {
  let parts = 0;

  function readField(record: Address, field: RecordField): InitialValue {
    const { offset, type, bitSize } = field;
    if (bitSize === 0) return read(record + offset, type);
    const bits = readBitField(image, record, field);
    return bits === undefined ? undefined : toInteger(bits, bitSize, type);
  }

  function entriesOf(record: Address, fields: readonly RecordField[]): [string, InitialValue][] {
    return fields.flatMap((field) => {
      const { name, offset, type } = field;
      if (name !== "") return [[name, readField(record, field)]];
      return type.resolved.kind === "record" ? entriesOf(record + offset, type.resolved.fields) : [];
    });
  }

  function readArray(address: Address, element: CType, count: number): InitialValue {
    if (element.size !== 1 || element.resolved.kind !== "integer" || element.resolved === BOOL)
      return Array.from({ length: count }, (_, index) => read(address + index * element.size, element));
    const bytes = readBytes(image, address, count);
    const end = bytes.indexOf(0);
    const isText = isCharacter(element) && end >= 0 && bytes.subarray(end).every((byte) => byte === 0);
    return (isText ? decodeText(bytes) : undefined) ?? bytes;
  }

  function read(address: Address, type: CType): InitialValue {
    if (++parts > MOST_PARTS)
      throw new InputError(`this value has more than ${MOST_PARTS} parts; read its bytes`);
    const { resolved } = type;
    if (resolved.kind === "array") {
      const { element } = resolved;
      const rest = element.size > 0 ? Math.floor((start + size - address) / element.size) : 0;
      return readArray(address, element, resolved.count || Math.max(rest, 0));
    }
    if (resolved.kind === "record" && resolved.fields.length > 0)
      return Object.fromEntries(entriesOf(address, resolved.fields));
    const bits = readNumber(image, address, type.size);
    if (bits === undefined) return undefined;
    if (resolved.kind === "integer" || resolved.kind === "enum") return toInteger(bits, 8 * type.size, type);
    if (resolved.kind === "pointer") {
      const target = bits !== 0n && isCharacter(pointeeOf(type)) ? image.pointerAt(address) : undefined;
      return (target === undefined ? undefined : readText(image, target)) ?? bits;
    }
    const isExtended =
      resolved.kind === "float" && resolved.name === "long double" && image.architecture.startsWith("x86");
    const format = resolved.kind === "float" ? { float: F32, double: F64 }[resolved.name] : undefined;
    const known = isExtended ? F80 : format;
    return known
      ? floatToNumber(known, BigInt.asUintN(known.bits, bits))
      : readBytes(image, address, type.size);
  }

  return read(start, whole);
}
