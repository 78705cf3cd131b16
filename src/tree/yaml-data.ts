import type { DataScalar } from "./descriptor.ts";
import type { Field } from "./schema.ts";
import { yamlLiteral, yamlString } from "./yaml-scalars.ts";

/** Plain data that may hold its wide integers as bigints. */
export type ExactData = DataScalar | bigint | null | ExactData[] | { [field: string]: ExactData };

/**
 * Plain data as the YAML that follows a key's colon, with nested lines after `indent`. `field`, if it is
 * known, says which strings are really numbers.
 */
export function dataToYaml(data: ExactData, field: Field | undefined, indent: string): string {
  if (typeof data !== "object" || data === null) {
    const isText = typeof data === "string" && (field?.scalar?.isText ?? true);
    return ` ${isText ? yamlString(data) : data === null ? "null" : yamlLiteral(data)}\n`;
  }
  const inner = `${indent}  `;
  if (Array.isArray(data)) {
    const items = data.map((item) => `${indent}- ${dataToYaml(item, field, inner).trimStart()}`);
    return items.length === 0 ? " []\n" : `\n${items.join("")}`;
  }
  const struct = field?.struct?.concrete.get(String(data.Kind)) ?? field?.struct;
  const lines = Object.entries(data).map(
    ([name, value]) => `${indent}${yamlString(name)}:${dataToYaml(value, struct?.byName.get(name), inner)}`,
  );
  return lines.length === 0 ? " {}\n" : `\n${lines.join("")}`;
}
