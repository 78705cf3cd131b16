// Finds an instruction's row in the tables of encodings. The first row that fits counts, so an alias stands before the
// general form. A row has a pattern, a mnemonic and operands:
//
//   zaa10010 0y...... ........ ........  {a:and|orr|eor|-}  Pd Rn mask
//
// The pattern starts at bit 31. A dot is a bit of an operand. The bits `z` are all equal, and `y` is 0 unless they are 1.
// The bits of any other letter choose a part of the mnemonic, where `-` leaves the encoding to other rows.
//
// Operands are named as in operands.ts. Before them may stand the size of an element: `@s` fixes it, and `@size:bhs`
// names its field and the sizes allowed. In `@size:bhsd/d`, those after the slash are of the vector form's scalar twin.
import type { Flow } from "../../../machine/architecture.ts";
import type { Address } from "../../../support/address.ts";
import { ENCODINGS } from "./encodings.ts";
import { numberOperand, type Operand, Operation } from "./instruction.ts";
import { ELEMENT_FIELDS, Fields, type OperandReader, readerNamed } from "./operands.ts";
import { VECTOR_ENCODINGS } from "./vector-encodings.ts";

/** The letter of each size of element, by its power of two. */
export const SIZE_LETTERS = "bhsdq";
/** The mnemonic of a word that no row fits. */
export const UNKNOWN = ".inst";
/** Rows are grouped by the bits from this one up. */
const GROUP_SHIFT = 21;

export interface Form {
  readonly mask: number;
  readonly bits: number;
  readonly mnemonic: string;
  readonly flow: Flow;
  readonly readers: readonly OperandReader[];
}

const FLOWS: readonly (readonly [RegExp, Flow])[] = [
  [/^b(\.al|\.nv)?$/, "jump"],
  [/^(b\.|[ct]bn?z)/, "branch"],
  [/^bl$/, "call"],
  [/^blr/, "indirect-call"],
  [/^(brk|hlt)$/, "trap"],
  [/^br/, "indirect-jump"],
  [/^e?ret/, "return"],
  [/^udf$/, "invalid"],
];

let forms: readonly Form[] | undefined;
const groups = new Array<readonly Form[] | undefined>(2 ** (32 - GROUP_SHIFT)).fill(undefined);

export function allForms(): readonly Form[] {
  forms ??= (ENCODINGS + VECTOR_ENCODINGS).split("\n").filter(Boolean).flatMap(formsOf);
  return forms;
}

/** `word` is signed. */
export function operationOf(word: number, address: Address): Operation {
  const group = word >>> GROUP_SHIFT;
  groups[group] ??= allForms().filter(({ mask, bits }) => ((word ^ bits) & mask) >>> GROUP_SHIFT === 0);
  for (const { mask, bits, mnemonic, flow, readers } of groups[group]) {
    const operands = (word & mask) === bits ? operandsOf(readers, new Fields(word, address)) : undefined;
    if (operands !== undefined) return new Operation(mnemonic, flow, operands);
  }
  const isScalableVector = ((word >> 25) & 15) === 2;
  return new Operation(UNKNOWN, isScalableVector ? "next" : "invalid", [
    numberOperand("immediate", word >>> 0),
  ]);
}

function operandsOf(readers: readonly OperandReader[], fields: Fields): Operand[] | undefined {
  const operands: Operand[] = [];
  for (const reader of readers) {
    const read = reader(fields);
    if (read === undefined) return undefined;
    if ("kind" in read) operands.push(read);
    else operands.push(...read);
  }
  return operands;
}

function formsOf(row: string): Form[] {
  const words = row.split(/ +/);
  const [pattern, [mnemonic, ...operands]] = [words.slice(0, 4).join(""), words.slice(4)];
  const [vectorSizes, scalarSizes] = operands[0]?.split("/") ?? [];
  if (scalarSizes === undefined) return expand(pattern, mnemonic, operands.map(readerOf));
  const scalars = operands.slice(1).map((name) => name.replace(/^V+/, (kind) => "E".repeat(kind.length)));
  return [
    ...expand(pattern, mnemonic, [vectorSizes, ...operands.slice(1)].map(readerOf)),
    ...expand(
      `01${pattern[2]}1${pattern.slice(4)}`,
      mnemonic.replace("{q:|2}", ""),
      [vectorSizes.replace(/\w+$/, scalarSizes), ...scalars].map(readerOf),
    ),
  ];
}

function readerOf(name: string): OperandReader {
  if (!name.startsWith("@")) return readerNamed(name);
  const [field, letters] = name.slice(1).split(":");
  return (fields) => {
    const power = letters === undefined ? SIZE_LETTERS.indexOf(field) : ELEMENT_FIELDS[field](fields);
    fields.element = 2 ** power;
    return (letters ?? field).includes(SIZE_LETTERS[power]) ? [] : undefined;
  };
}

/** One form for each way to fill in the letters of a pattern. */
function expand(pattern: string, mnemonic: string, readers: readonly OperandReader[]): Form[] {
  const choice = /\{(\w):(.*?)\}/.exec(mnemonic);
  if (choice !== null)
    return choice[2].split("|").flatMap((part, number, parts) => {
      let bit = Math.log2(parts.length);
      const filled = pattern.replaceAll(choice[1], () => String((number >> --bit) & 1));
      return part === "-" ? [] : expand(filled, mnemonic.replace(choice[0], part), readers);
    });
  if (pattern.includes("z"))
    return [pattern.replace(/[zy]/g, "0"), pattern.replaceAll("z", "1").replaceAll("y", ".")].flatMap(
      (each) => expand(each, mnemonic, readers),
    );
  const mask = Number.parseInt(pattern.replaceAll("0", "1").replaceAll(".", "0"), 2) | 0;
  const bits = Number.parseInt(pattern.replaceAll(".", "0"), 2) | 0;
  const flow = FLOWS.find(([names]) => names.test(mnemonic))?.[1] ?? "next";
  return [{ mask, bits, mnemonic, flow, readers }];
}
