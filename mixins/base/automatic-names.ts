// What C calls a thing that has no name. These follow from its key alone, so `named` and edits take them
// for it even after it has got one.
import type {
  Argument,
  BitField,
  Function,
  GlobalVariable,
  StructField,
  TypeDefinition,
  UnionField,
} from "../../generated/typescript/model.ts";
import { metaAddressBits } from "../../src/support/address.ts";

const TYPE_WORDS: Partial<Record<string, string>> = {
  StructDefinition: "struct",
  UnionDefinition: "union",
  EnumDefinition: "enum",
};
const FEWEST_DIGITS = 4;
const USUAL_DIGITS = 8;

type Namable = Function | GlobalVariable | TypeDefinition | StructField | BitField | UnionField | Argument;

function automaticNamesOf(entity: Namable): string[] {
  if ("entry" in entity) return [`sub_${metaAddressBits(entity.entry).toString(16)}`];
  if ("address" in entity) return [`data_${metaAddressBits(entity.address).toString(16)}`];
  if ("offset" in entity) return [`field_${entity.offset.toString(16)}`];
  if ("bitOffset" in entity) return [`bits_${(entity.bitOffset / 8n).toString(16)}_${entity.bitOffset % 8n}`];
  if ("index" in entity) return ["bitSize" in entity ? `member_${entity.index}` : `a${entity.index + 1}`];
  // C shows as many of the ID's last digits as tell it from the others.
  const digits = entity.id.toString(16).padStart(USUAL_DIGITS, "0");
  return Array.from(
    { length: digits.length - FEWEST_DIGITS + 1 },
    (_, more) => `${TYPE_WORDS[entity.kind] ?? "type"}_${digits.slice(-FEWEST_DIGITS - more)}`,
  );
}

export function automaticNameMixin() {
  return {
    /** What C calls it while it has no name, such as `sub_1450`, `field_8` or `a1`. */
    automaticNames(): string[] {
      return automaticNamesOf(this);
    },
  } satisfies ThisType<Namable>;
}
