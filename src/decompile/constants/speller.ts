/** Spells a number with a family's names, and has the output define those. */
import type { IntegerLiteral, Spelling } from "../../c/tree/nodes.ts";
import { type ConstantFamily, decompose } from "../../debug/library/constants.ts";
import type { Environment } from "../environment.ts";

const INT_MAX = 2 ** 31 - 1;

const hex = (value: number): string => `0x${value.toString(16)}`;

/** An enum where C allows one: unlike a macro, it leaves alone a field or a local of the same name. */
function definitionOf(name: string, value: number, isPointer: boolean): string {
  if (isPointer) return `#define ${name} ((void *)${value}LL)`;
  if (value > INT_MAX) return `#define ${name} ${hex(value)}`;
  return `enum { ${name} = ${value >= 256 ? hex(value) : value} };`;
}

export class Speller {
  private readonly usable = new Map<string, boolean>();

  constructor(private readonly environment: Environment) {}

  /** Nothing unless the names stand for just the literal's bits. */
  of(
    { value, type }: Pick<IntegerLiteral, "value" | "type">,
    family: ConstantFamily,
    isWhole: boolean,
  ): Spelling | undefined {
    const width = type.size * 8;
    const signed = BigInt.asIntN(width, value);
    if (family.style === "octal")
      return value > 7n && value <= 0o177777n ? { words: [`0${value.toString(8)}`], value } : undefined;
    const isPointer = family.style === "pointer";
    for (const isComplement of isWhole || signed >= 0n ? [false] : [true, false]) {
      const bits = Number(BigInt.asUintN(Math.min(width, 32), isComplement ? ~value : value));
      const { parts, rest = 0 } = decompose(family, bits, isWhole) ?? {};
      if (parts === undefined || (isComplement && rest !== 0)) continue;
      const numbers = [...parts.map(([, part]) => part), rest];
      const joined = numbers.reduce((all, part) => all | BigInt(part), 0n);
      const inC = numbers.some((part) => part > INT_MAX) ? BigInt.asUintN : BigInt.asIntN;
      const spelled = inC(32, isComplement ? ~joined : joined);
      if (BigInt.asIntN(width, spelled) !== signed) continue;
      if (!parts.every(([name, part]) => this.define(name, part, isPointer))) return undefined;
      const words = [...parts.map(([name]) => name), ...(rest === 0 ? [] : [hex(rest)])];
      return { words, value: spelled, isComplement, isPointer, isUnsigned: inC === BigInt.asUintN };
    }
    return undefined;
  }

  /** False if the program has the name for something else. */
  private define(name: string, value: number, isPointer: boolean): boolean {
    const { environment, usable } = this;
    if (!usable.has(name)) {
      const isFree = environment.claimExactly(name);
      // One with no text still records that the C depends on who has the name.
      environment.require({
        name,
        kind: "constant",
        text: isFree ? definitionOf(name, value, isPointer) : "",
      });
      usable.set(
        name,
        isFree || (!isPointer && environment.table.names.constantNamed(name) === BigInt(value)),
      );
    }
    return usable.get(name) === true;
  }
}
