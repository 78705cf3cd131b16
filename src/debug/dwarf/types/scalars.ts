// Base types and enumerations.
import { LARGEST_ALIGNMENT } from "../../../abi/alignment.ts";
import { isPowerOfTwo } from "../../../support/numbers.ts";
import {
  memberOf,
  newTypeShape,
  plain,
  spellArray,
  spellBytes,
  spellPrimitive,
  spellVector,
  type TypeChain,
  type TypeShape,
  VOID,
} from "../../types/shape.ts";
import { BaseEncoding, Tag } from "../constants.ts";
import type { Entries, Entry } from "../entries.ts";

const INTEGER_SIZES = [1, 2, 4, 8, 16];
const FLOAT_SIZES = [2, 4, 8, 10, 12, 16];
/** DWARF has no encoding for these, so `debug-elf` gives the kind as the type's description. */
export const VAGUE_KINDS = ["Generic", "PointerOrNumber", "Number"] as const;
const MAX_CHAIN = 64;
const [BIG_ENDIAN, LITTLE_ENDIAN] = [1, 2];

/** What the model has no primitive for, such as a fixed-point number, keeps only its size. */
export function spellBaseType(
  { encoding, name, byteSize, endianity, description }: Entry,
  isBigEndian: boolean,
): TypeChain {
  const size = byteSize || 0;
  if (size === 0) return VOID;
  const words = (count: number) => spellArray(count, spellPrimitive("Generic", size / count));
  // In the other byte order, as `scalar_storage_order` asks, it is no number to the code around it.
  if (endianity === (isBigEndian ? LITTLE_ENDIAN : BIG_ENDIAN) && INTEGER_SIZES.includes(size))
    return words(1);
  if (/_(Bit|Ext)Int\b/.test(name) && size > 8 && size % 8 === 0) return words(size / 8);
  if (encoding === BaseEncoding.complexInteger && INTEGER_SIZES.includes(size / 2)) return words(2);
  if (encoding === BaseEncoding.decimalFloat && [4, 8, 16].includes(size))
    return spellPrimitive("Decimal", size);
  if (encoding === BaseEncoding.float && FLOAT_SIZES.includes(size))
    return spellPrimitive(size === 16 && /^(_Float128|__float128|f128)$/.test(name) ? "Quad" : "Float", size);
  if (encoding === BaseEncoding.complexFloat && FLOAT_SIZES.includes(size / 2))
    return spellPrimitive("Complex", size);
  if (!INTEGER_SIZES.includes(size)) return spellBytes(size);
  const vague = VAGUE_KINDS.find((kind) => kind === description);
  if (vague) return spellPrimitive(vague, size);
  if (size === 1 && name === "char") return spellPrimitive("Char", 1);
  if (size === 1 && encoding === BaseEncoding.boolean) return spellPrimitive("Bool", 1);
  if (isSigned(encoding)) return spellPrimitive("Signed", size);
  return spellPrimitive(UNSIGNED_ENCODINGS.includes(encoding) ? "Unsigned" : "Generic", size);
}

/** A vector of three lanes has room for four. Lanes that are not plain numbers read as bytes. */
export function spellVectorType(entries: Entries, vector: Entry, count: number): TypeChain {
  const base = findInTypeChain(entries, vector, ({ tag }) => tag === Tag.baseType);
  const size = vector.byteSize || 2 ** Math.ceil(Math.log2(count)) * (base?.byteSize ?? 0);
  if (!isPowerOfTwo(size) || size > LARGEST_ALIGNMENT) return VOID;
  const lane = base ? spellBaseType(base, entries.main.encoding.isBigEndian) : VOID;
  const lanes = size / (base?.byteSize ?? 0);
  const isNumber = /^(Signed|Unsigned|Char|Float|Quad):/.test(lane) && isPowerOfTwo(lanes);
  return isNumber ? spellVector(lanes, lane) : spellVector(size, spellPrimitive("Unsigned", 1));
}

const UNSIGNED_ENCODINGS: readonly number[] = [
  BaseEncoding.address,
  BaseEncoding.boolean,
  BaseEncoding.unsigned,
  BaseEncoding.unsignedChar,
  BaseEncoding.utf,
];

function isSigned(encoding: number): boolean {
  return encoding === BaseEncoding.signed || encoding === BaseEncoding.signedChar;
}

/** The first of `entry`, its type, that one's type, and so on, that passes `test`. */
export function findInTypeChain(
  entries: Entries,
  entry: Entry,
  test: (each: Entry) => unknown,
): Entry | undefined {
  let each = entry;
  for (let length = 0; !test(each); length++) {
    if (each.type < 0 || length === MAX_CHAIN) return undefined;
    each = entries.read(each.type);
  }
  return each;
}

export function enumShape(entries: Entries, entry: Entry, alias: string): TypeShape {
  const values = entries
    .children(entry.id)
    .filter((id) => entries.tag(id) === Tag.enumerator)
    .map((id) => entries.read(id));
  const stated = findInTypeChain(entries, entry, (each) => each.byteSize)?.byteSize ?? 0;
  const size = INTEGER_SIZES.includes(stated) ? stated : 4;
  const encoding = findInTypeChain(entries, entry, (each) => each.encoding)?.encoding;
  const signed = encoding ? isSigned(encoding) : values.some(({ constant }) => constant < 0n);
  const wrap = signed ? BigInt.asIntN : BigInt.asUintN;
  return newTypeShape("enum", {
    name: entries.qualifiedName(entry),
    alias,
    size,
    isIncomplete: entry.isDeclaration && values.length === 0,
    members: [memberOf(plain(spellPrimitive(signed ? "Signed" : "Unsigned", size)))],
    enumerators: values.map(({ name, constant }) => [name, String(wrap(8 * size, constant))]),
  });
}
