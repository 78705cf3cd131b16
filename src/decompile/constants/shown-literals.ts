/** Shows literals as the user has asked: in another base, as a character, or by the names of an enum or a family. */
import { areFlags, printNamed } from "../../c/tree/literals.ts";
import type { Expression, IntegerLiteral, Spelling, Statement } from "../../c/tree/nodes.ts";
import { type CType, charOf, isPointer } from "../../c/tree/types.ts";
import { mapExpressions, mapOperands, rebuiltFrom } from "../../c/tree/walk.ts";
import { decompose } from "../../debug/library/constants.ts";
import type { Environment, ShownLiteral } from "../environment.ts";
import type { Speller } from "./speller.ts";

type Literal = Pick<IntegerLiteral, "value" | "type">;

const BASES: Readonly<Partial<Record<string, (value: bigint) => string>>> = {
  hex: (value) => `0x${value.toString(16)}`,
  octal: (value) => `0${value.toString(8)}`,
  decimal: String,
};

export const PLAIN_STYLES = [...Object.keys(BASES), "char"];

function asMembers(value: bigint, { resolved }: CType): Spelling | undefined {
  if (resolved.kind !== "enum") return undefined;
  const fitting = [...resolved.constants].filter(([each]) => each === BigInt.asIntN(32, each));
  const values = Object.fromEntries(fitting.map(([each, name]) => [name, Number(each)]));
  const bits = areFlags([...resolved.constants.keys()])
    ? Object.entries(values).filter(([, each]) => each > 0)
    : [];
  const family = { name: "", uses: [], values, flags: Object.fromEntries(bits) };
  const { parts, rest } =
    (value === BigInt.asIntN(32, value) && decompose(family, Number(value), true)) || {};
  return parts && rest === 0 ? { words: parts.map(([name]) => name), value } : undefined;
}

function spellingOf(
  literal: Literal,
  { style, type }: ShownLiteral,
  speller: Speller,
  environment: Environment,
): Spelling | undefined {
  const width = literal.type.size * 8;
  const [signed, unsigned] = [BigInt.asIntN(width, literal.value), BigInt.asUintN(width, literal.value)];
  if (type) return asMembers(signed, type) ?? asMembers(unsigned, type);
  const family = environment.constants?.named(style);
  if (family)
    return isPointer(literal.type) === (family.style === "pointer")
      ? speller.of(literal, family, true)
      : undefined;
  if (isPointer(literal.type) || width > 64) return undefined;
  if (style === "char") {
    const text = printNamed(signed, charOf(environment.table.dataModel), (_, piece) => piece)?.text;
    return text === undefined ? undefined : { words: [text], value: signed };
  }
  // Past `int`, C gives decimal digits another type than hex ones, unless they have a suffix.
  const value = style === "decimal" && signed < 0n && signed > -(2n ** 31n) ? signed : unsigned;
  const isUnsigned = value >> 31n === 1n || value >> 63n === 1n;
  const digits = BASES[style]?.(value);
  return digits ? { words: [digits + (style === "decimal" && isUnsigned ? "U" : "")], value } : undefined;
}

export function showLiterals(statements: Statement[], environment: Environment, speller: Speller): void {
  statements.sort((a, b) => (a.address ?? 0) - (b.address ?? 0));
  for (const shown of environment.shownLiterals ?? []) {
    let isFound = false;
    const spell = (literal: Literal): Spelling | undefined => {
      const width = literal.type.size * 8;
      if (![BigInt.asIntN(width, literal.value), BigInt.asUintN(width, literal.value)].includes(shown.value))
        return undefined;
      isFound = true;
      return spellingOf(literal, shown, speller, environment);
    };
    const respell = (expression: Expression): Expression => {
      if (expression.kind !== "integer") return mapOperands(expression, respell);
      const spelling = spell(expression);
      return spelling ? rebuiltFrom(expression, { ...expression, spelling }) : expression;
    };
    for (const statement of statements) {
      if (shown.address !== undefined && (isFound || (statement.address ?? 0) < shown.address)) continue;
      mapExpressions(statement, respell);
      if (statement.kind !== "switch") continue;
      for (const clause of statement.cases)
        clause.spellings = new Map(
          clause.values.map((value) => [
            value,
            spell({ value, type: statement.value.type }) ?? clause.spellings?.get(value),
          ]),
        );
    }
  }
}
