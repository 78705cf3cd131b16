// The arguments that a format asks for, by glibc's grammars: see printf(3), scanf(3) and strfmon(3).
import type { FormatStyle } from "../../../generated/typescript/model.ts";

export type FormatArgument = "int" | "word" | "double" | "long-double";

export interface FormatConversion {
  readonly argument: FormatArgument;
  /** The letter, or `*` for a width or a precision. A wide string's is `S`, and all of scanf's are `p`. */
  readonly conversion: string;
}

/** A conversion, with the number of its argument if the format gives one, as in `%2$d`. */
type Directive = FormatConversion & { readonly position: string | undefined };

const POSITION = String.raw`(?:(?<position>[1-9]\d*)\$)?`;
const LENGTH = "(?<length>hh|h|ll|l|q|L|j|z|Z|t|wf?(?:8|16|32|64))?";
const amount = (name: string) => String.raw`(?:(?<${name}>\*)(?:(?<${name}Position>[1-9]\d*)\$)?|\d*)`;
const PRINT = new RegExp(
  String.raw`%${POSITION}[-+ #0'I]*${amount("width")}(?:\.${amount("precision")})?${LENGTH}(?<letter>.?)`,
  "gs",
);
const SCAN = new RegExp(
  String.raw`%${POSITION}(?<flags>[*'I]*)\d*m?${LENGTH}(?<letter>\[\^?\]?[^\]]*\]|.?)`,
  "gs",
);
const MONEY = /%(?:=.|[-+^(!])*\d*(?:#\d+)?(?:\.\d+)?(?<length>L)?(?<letter>.?)/gs;

const INT_LENGTH = /^(hh?|w(8|16|32)|wf8)?$/;
const LONG_DOUBLE_LENGTH = /^(L|ll|q)$/;
/** glibc's NL_ARGMAX. */
const MAX_POSITION = 4096;

/** In the order of the arguments. Undefined if the C library does not know a directive, or an argument has none. */
export function conversionsOf(format: string, style: FormatStyle): FormatConversion[] | undefined {
  const read =
    style === "Strfmon" ? moneyDirectives : style.endsWith("Scanf") ? scanDirectives : printDirectives;
  const directives = read(format);
  return directives && inArgumentOrder(directives);
}

function partsOf(format: string, grammar: RegExp): Partial<Record<string, string>>[] {
  return Array.from(format.matchAll(grammar), ({ groups }) => groups ?? {});
}

function printDirectives(format: string): Directive[] | undefined {
  const found: Directive[] = [];
  for (const parts of partsOf(format, PRINT)) {
    const { position, length = "", letter = "" } = parts;
    const add = (argument: FormatArgument, conversion = letter) =>
      found.push({ argument, conversion, position });
    for (const name of ["width", "precision"])
      if (parts[name]) found.push({ argument: "int", conversion: "*", position: parts[`${name}Position`] });
    if (/[diouxXbB]/.test(letter)) add(INT_LENGTH.test(length) ? "int" : "word");
    else if (/[cC]/.test(letter)) add("int");
    else if (/[spnS]/.test(letter)) add("word", letter === "s" && !INT_LENGTH.test(length) ? "S" : letter);
    else if (/[aAeEfFgG]/.test(letter)) add(LONG_DOUBLE_LENGTH.test(length) ? "long-double" : "double");
    else if (!/[%m]/.test(letter)) return undefined;
  }
  return found;
}

function scanDirectives(format: string): Directive[] | undefined {
  // Before C99, `%a[` allocated a string. Which is meant depends on the symbol.
  if (/a\[[^\]]*%/.test(format)) return undefined;
  const found: Directive[] = [];
  for (const { position, flags, letter = "" } of partsOf(format, SCAN)) {
    if (!/^([diouxXbcCspnSaAeEfFgG%]|\[.)/s.test(letter)) return undefined;
    if (letter !== "%" && !flags?.includes("*")) found.push({ argument: "word", conversion: "p", position });
  }
  return found;
}

function moneyDirectives(format: string): Directive[] | undefined {
  const found: Directive[] = [];
  for (const { length, letter = "" } of partsOf(format, MONEY)) {
    if (!/[in%]/.test(letter)) return undefined;
    if (letter !== "%")
      found.push({ argument: length ? "long-double" : "double", conversion: letter, position: undefined });
  }
  return found;
}

/** Either every directive is numbered or none is. Several may share an argument, if they agree on its kind. */
function inArgumentOrder(directives: readonly Directive[]): FormatConversion[] | undefined {
  const isNumbered = directives[0]?.position !== undefined;
  const ordered: FormatConversion[] = [];
  for (const { argument, conversion, position } of directives) {
    const index = isNumbered ? Number(position) - 1 : ordered.length;
    if (isNumbered !== (position !== undefined) || index >= MAX_POSITION) return undefined;
    ordered[index] ??= { argument, conversion };
    if (ordered[index].argument !== argument) return undefined;
  }
  return Object.keys(ordered).length === ordered.length ? ordered : undefined;
}
