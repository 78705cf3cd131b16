/** The TypeScript types of fields. */
import { parameterName } from "../names.ts";
import type { ResolvedField, ResolvedStruct, ResolvedType } from "../resolved.ts";

/** `prefix` qualifies the schema's own names, as in `$base.`. */
function typeName(type: ResolvedType, prefix = ""): string {
  switch (type.kind) {
    case "bool":
      return "boolean";
    case "string":
      return "string";
    case "float":
      return "number";
    case "integer":
      return type.bits > 32 ? "bigint" : "number";
    default:
      return prefix + type.names.ts;
  }
}

/** The arguments of a keyed list's `get`. A guid alone is enough. */
function keyTuple(element: ResolvedType, prefix: string): string {
  if (element.kind !== "struct") return `[value: ${typeName(element, prefix)}]`;
  const parts = element.key.map(
    ({ names, type }, at) =>
      `${parameterName(names)}${at > 0 && element.key[0]?.isGuid ? "?" : ""}: ${typeName(type, prefix)}`,
  );
  return `[${parts.join(", ")}]`;
}

/** What reading a field gives. In a layer over `base`, keyed lists still take that layer's objects. */
export function readType({ shape, type }: ResolvedField, base = ""): string {
  const name = typeName(type);
  switch (shape) {
    case "polymorphic":
    case "reference":
      return `${name} | undefined`;
    case "keyed":
      return `$.KeyedList<${name}, ${keyTuple(type, base)}${base ? `, ${typeName(type, base)}` : ""}>`;
    case "positional":
      return `readonly ${name}[]`;
    default:
      return name;
  }
}

/** What can be assigned to a field. */
export function writeType({ shape, type }: ResolvedField, prefix = ""): string {
  const name = typeName(type, prefix);
  if (shape === "keyed" || shape === "positional") return `$.Many<${name}>`;
  return shape === "polymorphic" || shape === "reference" ? `${name} | undefined` : name;
}

export function union(members: readonly string[]): string {
  const line = members.join(" | ");
  return line.length <= 70 ? line : members.map((member) => `\n| ${member}`).join("");
}

export const childrenUnion = ({ concrete }: ResolvedStruct): string =>
  union(concrete.map(({ names }) => names.ts));
