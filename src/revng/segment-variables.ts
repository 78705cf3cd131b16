/**
 * rev.ng's global variables are the fields of a struct that covers their segment, or of the singleton structs
 * nested in it, which stand for sections.
 */
import { toMetaAddress } from "../support/address.ts";
import { isMapping } from "../tree/data-reader.ts";
import { namedScalar } from "../tree/scalars.ts";
import { integerIn, type Mapping, mappingsIn, saysSomething, take } from "./untyped.ts";

/** `definitions` go by the paths that rev.ng gives them. */
export function takeVariables(segment: Mapping, definitions: ReadonlyMap<unknown, Mapping>): Mapping[] {
  const structOf = ({ Type }: Mapping): Mapping | undefined => {
    const definition = isMapping(Type) ? definitions.get(Type.Definition) : undefined;
    return definition?.Kind === "StructDefinition" ? definition : undefined;
  };
  const top = structOf(segment);
  const [digits, space] = String(namedScalar({ format: "address" }).read(segment.StartAddress)).split(":");
  const start = integerIn(digits);
  if (top === undefined || start === undefined) return [];
  take(segment, "Type");

  const variables: Mapping[] = [];
  const starts = new Map([[top, start]]);
  for (const [struct, base] of starts) {
    const fields = mappingsIn(struct.Fields);
    // Before version 12 nothing marks a section but code in it, or in one beside it.
    const hasSections = fields.some((field) => saysSomething(structOf(field)?.CanContainCode));
    for (const field of fields) {
      const { Offset, Name, Comment, Type } = field;
      const [nested, address] = [structOf(field), base + (integerIn(Offset) ?? 0n)];
      if (nested && !starts.has(nested) && (hasSections || saysSomething(nested.IsSingleton)))
        starts.set(nested, address);
      else
        variables.push({
          Address: toMetaAddress(address, space),
          Name,
          Comment,
          Type: structuredClone(Type),
        });
    }
  }
  for (const struct of starts.keys()) take(struct, "CanContainCode");
  return variables;
}
