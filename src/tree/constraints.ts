import type { Constraints } from "./descriptor.ts";
import { describe } from "./problems.ts";
import type { Scalar, ScalarType } from "./scalars.ts";

/** A type with only those of its values that meet the constraints. */
export function constrained(type: ScalarType, { minimum, maximum, pattern, regex }: Constraints): ScalarType {
  if (minimum === undefined && maximum === undefined && regex === undefined) return type;
  const [low, high] = [minimum, maximum].map((bound) => type.read(bound));
  const matcher = regex === undefined ? undefined : new RegExp(regex, "u");
  // The comparisons are negated so that NaN fails them.
  const fault = (value: Scalar): string | undefined => {
    if (low !== undefined && !(value >= low)) return `${value} is below the minimum of ${minimum}`;
    if (high !== undefined && !(value <= high)) return `${value} is above the maximum of ${maximum}`;
    if (matcher?.test(value as string) === false) return `${describe(value)} does not match ${pattern}`;
    return undefined;
  };
  const narrowed = (value: Scalar | undefined): Scalar | undefined =>
    value === undefined || fault(value) !== undefined ? undefined : value;
  return {
    ...type,
    extremes: matcher
      ? type.extremes
      : [...type.extremes, low, high].filter((value): value is Scalar => narrowed(value) !== undefined),
    accept: (value) => narrowed(type.accept(value)),
    read: (data) => narrowed(type.read(data)),
    complain(value, isData) {
      const typed = isData ? type.read(value) : type.accept(value);
      return (typed === undefined ? undefined : fault(typed)) ?? type.complain(value, isData);
    },
  };
}
