/**
 * The type `any`. A value is stored as the JSON of its plain data, with sorted keys. So it is one scalar to
 * the rest of the runtime, and equal values are equal strings.
 */
import type { Data } from "./descriptor.ts";
import { MAX_FREE_FORM_BITS, MAX_FREE_FORM_NESTING } from "./limits.ts";
import { Literal, partOf, setPart, spellsLiteral } from "./literals.ts";
import { describe } from "./problems.ts";

/** Any YAML value. An integer beyond ±(2^53 - 1) is a bigint. What a model gives is frozen. */
export type FreeForm =
  null | boolean | number | bigint | string | readonly FreeForm[] | { readonly [key: string]: FreeForm };

/** Plain data spells a number that JSON would spoil as `{ "$number": "18446744073709551615" }`. */
const NUMBER_KEY = "$number";

/** Why a value is not free-form data. */
export class NotFreeForm extends Error {}

/** The text of the number that this plain data stands for, if it stands for one. */
export function numberTextOf(data: object): string | undefined {
  const text = (data as Record<string, unknown>)[NUMBER_KEY];
  return typeof text === "string" && Object.keys(data).length === 1 ? text : undefined;
}

/** The stored form of a program's value or, with `isData`, of plain data. Throws `NotFreeForm`. */
export function storedForm(value: unknown, isData: boolean): string {
  return JSON.stringify(plainData(value, isData, 0));
}

function plainData(value: unknown, isData: boolean, depth: number): Data {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number" || typeof value === "bigint") return numberData(value);
  if (value instanceof Literal) return plainData(literalValue(value.text), isData, depth);
  if (depth >= MAX_FREE_FORM_NESTING)
    throw new NotFreeForm(`free-form data nests more than ${MAX_FREE_FORM_NESTING} deep`);
  if (Array.isArray(value))
    return Array.from(value, (_, at) => plainData(partOf(value, at), isData, depth + 1));
  if (typeof value !== "object" || describe(value) !== "a mapping")
    throw new NotFreeForm(`free-form data cannot hold ${describe(value)}`);
  const numberText = numberTextOf(value);
  if (numberText !== undefined) {
    if (isData && spellsLiteral(numberText)) return plainData(literalValue(numberText), isData, depth);
    throw new NotFreeForm(`a mapping whose only key is "${NUMBER_KEY}" is reserved for large numbers`);
  }
  const data = {};
  for (const key of Object.keys(value).sort()) {
    const part = partOf(value, key);
    if (part !== undefined) setPart(data, key, plainData(part, isData, depth + 1));
  }
  return data;
}

function numberData(value: number | bigint): Data {
  if (typeof value === "bigint") {
    if (Number.isSafeInteger(Number(value))) return Number(value);
    if ((value < 0n ? -value : value) >> BigInt(MAX_FREE_FORM_BITS) === 0n)
      return { [NUMBER_KEY]: String(value) };
    throw new NotFreeForm(`an integer in free-form data has at most ${MAX_FREE_FORM_BITS} bits`);
  }
  if (Object.is(value, -0)) return { [NUMBER_KEY]: "-0.0" };
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  if (Number.isFinite(value)) return { [NUMBER_KEY]: value.toExponential().replace(/^(-?\d)e/, "$1.0e") };
  return { [NUMBER_KEY]: Number.isNaN(value) ? ".nan" : value > 0 ? ".inf" : "-.inf" };
}

function literalValue(text: string): FreeForm {
  const word = text.toLowerCase().replaceAll("_", "");
  if (word === "" || word === "~" || word === "null") return null;
  if (word === "true" || word === "false") return word === "true";
  if (/^[-+]?0\d+$/.test(word))
    throw new NotFreeForm(`${text} could be decimal, octal or text: drop the leading zero, or quote it`);
  const [, sign, digits] = /^([-+]?)(\d{1,400}|0x[\da-f]{1,400}|0[ob]\d{1,2000})$/.exec(word) ?? [];
  if (digits !== undefined) return sign === "-" ? -BigInt(digits) : BigInt(digits);
  if (word.endsWith(".inf")) return word.startsWith("-") ? -Infinity : Infinity;
  if (word === ".nan" || (/[.e]/.test(word) && Number.isFinite(Number(word)))) return Number(word);
  throw new NotFreeForm(`${describe(text)} is no number that can be held: quote it if it is text`);
}

/** A stored value as programs see it. */
export function shownForm(stored: string): FreeForm {
  return JSON.parse(stored, (_, value) => {
    if (typeof value !== "object" || value === null) return value;
    const numberText = numberTextOf(value);
    return numberText === undefined ? Object.freeze(value) : literalValue(numberText);
  });
}
