/** Tolerant reads of a file that is not checked yet. What they skip, the model's reader reports later. */
import { isAbsent, isMapping } from "../tree/data-reader.ts";
import { BUILT_IN_SCALARS } from "../tree/scalars.ts";

export type Mapping = Record<string, unknown>;

export function mappingsIn(list: unknown): Mapping[] {
  return Array.isArray(list) ? list.filter(isMapping) : [];
}

export function integerIn(data: unknown): bigint | undefined {
  return BUILT_IN_SCALARS.get("int128_t")?.read(data) as bigint | undefined;
}

/** Removes a field, and gives what it held. */
export function take(mapping: Mapping, field: string): unknown {
  const value = mapping[field];
  Reflect.deleteProperty(mapping, field);
  return value;
}

/** Whether a value is more than an empty or default one. */
export function saysSomething(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).some(saysSomething);
  return !isAbsent(value) && !["0", "false", "Invalid", ":Invalid"].includes(String(value));
}
