/** The strings of a binary as C spells them, so that a literal can link to its string. */
import type { StringLiteral } from "../../../generated/typescript/model.ts";
import { quoteBytes, quoteUnits } from "../../c/tree/literals.ts";
import { literalText } from "../../discover/wide-strings.ts";
import type { Program } from "../../machine/program.ts";
import { formatAddress, metaAddressBits } from "../../support/address.ts";
import { revisionOf } from "../../tree/index.ts";
import { makePlace, type Place } from "../content/place.ts";

export function spellLiteral({ image }: Program, literal: StringLiteral): string {
  const text = literalText(image, literal) ?? "";
  return literal.characterSize === 2 ? quoteUnits(text) : quoteBytes(Buffer.from(text).toString("latin1"));
}

export const placeOfLiteral = ({ address }: StringLiteral): Place =>
  makePlace("string", formatAddress(metaAddressBits(address)));

const known = new WeakMap<object, { revision: number; places: Map<string, Place> }>();

/** Of several strings with one text, C does not tell which it means. The first stands for all. */
export function placesOfLiterals(program: Program): ReadonlyMap<string, Place> {
  const { strings } = program.model;
  const revision =
    strings.slice().reduce((latest, each) => Math.max(latest, revisionOf(each)), 0) + strings.length;
  const earlier = known.get(strings);
  if (earlier?.revision === revision) return earlier.places;
  const lastFirst = strings.slice().reverse();
  const places = new Map(lastFirst.map((each) => [spellLiteral(program, each), placeOfLiteral(each)]));
  known.set(strings, { revision, places });
  return places;
}
