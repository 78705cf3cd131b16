// What a printf format says of the arguments that follow it.
import { conversionsOf } from "../../discover/signatures/formats.ts";
import { formatTextAt } from "../../discover/strings.ts";
import { Op } from "../../ir/opcodes.ts";
import type { Value } from "../../ir/value.ts";
import type { Program } from "../../machine/program.ts";
import { Trait } from "../traits.ts";
import { FIRST_VECTOR_POSITION, Positions } from "./positions.ts";
import type { PointerUses } from "./uses.ts";

/** Marks the numbers among a variadic call's arguments, and gives the strings. */
export function readFormat(program: Program, call: Value, uses: PointerUses): Value[] {
  const { fixedArguments, argumentPlaces } = call.call;
  const [callee, format] = [call.operands[0], call.operands.at(fixedArguments)];
  const entity = program.callableOf(callee);
  const stated = entity?.format.style ?? "Invalid";
  const isOther =
    entity?.attributes.has("EndsWithNull") || (callee.op === Op.Import && callee.name.includes("scanf"));
  const style = stated === "Invalid" ? "Printf" : stated;
  const text =
    format?.op === Op.Global || format?.op === Op.Const
      ? formatTextAt(program.image, format.imm, style)
      : undefined;
  if (text === undefined || isOther) return [];
  const conversions = conversionsOf(text, style) ?? [];
  const wanted = conversions.filter(({ argument }) => argument === "int" || argument === "word");
  const positions = Positions.of(program);
  const passed = call.operands.filter(
    ({ type }, index) =>
      index > fixedArguments &&
      !type.isFloat &&
      positions.ofLabel(argumentPlaces[index - 1], call.call) < FIRST_VECTOR_POSITION,
  );
  if (passed.length !== wanted.length) return [];
  for (const [index, { conversion }] of wanted.entries())
    if ("di*".includes(conversion)) uses.mark(passed[index], Trait.Number | Trait.Signed);
    else if (conversion === "u") uses.mark(passed[index], Trait.Number | Trait.Unsigned);
  return passed.filter((_, index) => wanted[index].conversion === "s");
}
