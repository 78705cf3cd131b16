/** What narrows the values of a scalar type: `minimum`, `maximum` and `pattern`. */

import { present } from "../../src/support/errors.ts";
import { constrained } from "../../src/tree/constraints.ts";
import type { Constraints, DataScalar } from "../../src/tree/descriptor.ts";
import { BUILT_IN_SCALARS, enumType, namedScalar, type ScalarType } from "../../src/tree/scalars.ts";
import type { Located } from "../document.ts";
import type { ResolvedStruct, ResolvedType, Typing } from "../resolved.ts";
import { describeEnum } from "./describe.ts";
import { readPattern } from "./pattern.ts";

export const CONSTRAINT_KEYS = ["minimum", "maximum", "pattern"] as const;

export type ConstraintEntries = Partial<Record<(typeof CONSTRAINT_KEYS)[number], Located>>;

export function scalarTypeOf(type: Exclude<ResolvedType, ResolvedStruct>): ScalarType {
  if (type.kind === "scalar") return namedScalar(type);
  return type.kind === "enum" ? enumType(describeEnum(type)) : present(BUILT_IN_SCALARS.get(type.name));
}

export function hasValidZero({ type, constraints }: Typing): boolean {
  if (type.kind === "struct") return true;
  const scalar = constrained(scalarTypeOf(type), constraints);
  return scalar.read(scalar.write(scalar.zero)) !== undefined;
}

/** Those that a field gives, with those of its type. */
export function readConstraints(type: ResolvedType, entries: ConstraintEntries): Constraints {
  const [minimum, maximum] = [entries.minimum, entries.maximum].map((at) => at && readBound(type, at));
  if (minimum && maximum && minimum.value > maximum.value)
    entries.maximum?.report("the maximum is below the minimum");
  return { minimum: minimum?.data, maximum: maximum?.data, ...patternOf(type, entries.pattern) };
}

function readBound(
  type: ResolvedType,
  at: Located,
): { value: number | bigint; data: DataScalar } | undefined {
  if (type.kind !== "integer" && type.kind !== "float") return at.report("only a number can have a bound");
  const scalar = scalarTypeOf(type);
  const text = at.text();
  if (text === undefined) return undefined;
  const value = scalar.read(text) as number | bigint | undefined;
  if (value === undefined) return at.report(scalar.complain(text));
  if (!Number.isFinite(Number(value))) return at.report("a bound must be finite");
  return { value, data: scalar.write(value || 0) as DataScalar };
}

function patternOf(type: ResolvedType, at: Located | undefined): Constraints | undefined {
  const inherited = type.kind === "scalar" ? type.pattern : undefined;
  if (at === undefined) return inherited;
  if (inherited) return at.report("its type has a pattern already");
  const isText = type.kind === "string" || (type.kind === "scalar" && type.format === undefined);
  return isText ? readPattern(at) : at.report("only a string can have a pattern");
}
