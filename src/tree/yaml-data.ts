import type { DataScalar } from "./descriptor.ts";
import { numberTextOf } from "./free-form.ts";
import { Literal, partOf } from "./literals.ts";
import { FREE_FORM } from "./scalars.ts";
import { type Field, isMap } from "./schema.ts";
import { yamlKey, yamlLiteral, yamlString } from "./yaml-scalars.ts";

/** Plain data that may hold its wide integers as bigints. */
export type ExactData = DataScalar | bigint | null | ExactData[] | { [field: string]: ExactData };

/**
 * Plain data as the YAML that follows a key's colon, with nested lines after `indent`. `field`, if it is
 * known, says which strings are really numbers.
 */
export function dataToYaml(data: ExactData | Literal, field: Field | undefined, indent: string): string {
  if (data instanceof Literal) return ` ${data.text || "null"}\n`;
  const isFreeForm = field?.scalar === FREE_FORM;
  if (typeof data !== "object" || data === null) {
    const isText = typeof data === "string" && (isFreeForm || (field?.scalar?.isText ?? true));
    return ` ${isText ? yamlString(data) : data === null ? "null" : yamlLiteral(data)}\n`;
  }
  const numberText = isFreeForm ? numberTextOf(data) : undefined;
  if (numberText !== undefined) return ` ${numberText}\n`;
  const inner = `${indent}  `;
  const partToYaml = (key: string | number, part: Field | undefined): string =>
    dataToYaml(partOf(data, key) as ExactData, part, inner);
  if (Array.isArray(data)) {
    const items = data.map((_, at) => `${indent}- ${partToYaml(at, field).trimStart()}`);
    return items.length === 0 ? " []\n" : `\n${items.join("")}`;
  }
  const struct = field?.struct?.concrete.get(String(data.Kind)) ?? field?.struct;
  const fieldOf = (name: string): Field | undefined =>
    isFreeForm ? field : field && isMap(field) ? field.entryValue : struct?.byName.get(name);
  const lines = Object.keys(data).map(
    (name) => `${indent}${yamlKey(yamlString(name), indent)}${partToYaml(name, fieldOf(name))}`,
  );
  return lines.length === 0 ? " {}\n" : `\n${lines.join("")}`;
}

/** Stands for a map where the data is one of its entries, as in a diff, and not all of it. */
export const asElementField = (field: Field | undefined): Field | undefined =>
  field && { ...field, entryValue: undefined };
