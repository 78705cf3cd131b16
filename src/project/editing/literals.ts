// The edit that says how a number in a function's C is shown.
import { type Binary, type Function, ShownLiteral } from "../../../generated/typescript/model.ts";
import { definedAs } from "../../../mixins/base/types.ts";
import type { SystemConstants } from "../../debug/library/constants.ts";
import { PLAIN_STYLES } from "../../decompile/constants/shown-literals.ts";
import { InputError } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import { lookUpEntities, parseAddress } from "../entities.ts";

const DEFAULT = "default";

/** `address` is that of a statement, or the function's own for all its statements. */
export function showLiteral(
  model: Binary,
  [fn, address]: readonly [Function, bigint],
  number: string,
  style: string,
  constants: SystemConstants | undefined,
): void {
  const magnitude = parseAddress(number.trim().replace(/^-/, ""));
  if (magnitude === undefined) throw new InputError(`"${number}" is not a number, such as 34 or 0x22`);
  const key = { address: model.codeAddress(address), value: number.includes("-") ? -magnitude : magnitude };
  const styles = [DEFAULT, ...PLAIN_STYLES, ...(constants?.familyNames ?? [])];
  const [named] = lookUpEntities(model, style, ["TypeDefinition"]).filter(
    (entity) => "kind" in entity && entity.resolved()?.kind === "EnumDefinition",
  );
  const type = named && "kind" in named && !PLAIN_STYLES.includes(style) ? definedAs(named) : undefined;
  if (type === undefined && !styles.includes(style))
    throw new InputError(
      `"${style}" is no enum, no family of constants, and none of ${PLAIN_STYLES.join(", ")} and ${DEFAULT}${didYouMean(style, styles)}`,
    );
  fn.shownLiterals.delete(key.address, key.value);
  if (style !== DEFAULT) fn.shownLiterals.add(new ShownLiteral(type ? { ...key, type } : { ...key, style }));
}
