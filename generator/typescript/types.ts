/** The TypeScript types of fields. */
import { parameterName } from "../names.ts";
import type { ResolvedField, ResolvedStruct, ResolvedType, Typing } from "../resolved.ts";

/** `prefix` qualifies the schema's own names, as in `$base.`. */
function typeName(type: ResolvedType, prefix = ""): string {
  switch (type.kind) {
    case "bool":
      return "boolean";
    case "string":
      return "string";
    case "float":
      return "number";
    case "bytes":
      return "$.Bytes";
    case "any":
      return "$.FreeForm";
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

/** A field, or the value of a map, which is always there. */
type Held = Typing & Partial<Pick<ResolvedField, "isOptional" | "isRequired">>;

function mayBeUnset({ shape, isOptional, isRequired = true }: Held): boolean {
  return isOptional === true || ((shape === "polymorphic" || shape === "reference") && !isRequired);
}

/** What reading a field gives. In a layer over `base`, keyed lists still take that layer's objects. */
export function readType(field: Held, base = "", layer = ""): string {
  const { shape, type, entry } = field;
  const name = typeName(type, type.kind === "struct" ? layer : base);
  if (entry)
    return `$.KeyedMap<${typeName(entry.key.type, base)}, ${readType(entry.value, base, layer)}, ${writeType(entry.value, base)}>`;
  switch (shape) {
    case "reference":
      return `${name} | undefined`;
    case "references":
      return `readonly (${name} | undefined)[]`;
    case "keyed":
      return `$.KeyedList<${name}, ${keyTuple(type, base)}${base ? `, ${typeName(type, base)}` : ""}>`;
    case "positional":
      return `readonly ${name}[]`;
    default:
      return mayBeUnset(field) ? `${name} | undefined` : name;
  }
}

/** What can be assigned to a field. */
export function writeType(field: Held, prefix = ""): string {
  const { shape, type, entry } = field;
  const name = typeName(type, prefix);
  if (entry) return `$.Pairs<${typeName(entry.key.type, prefix)}, ${writeType(entry.value, prefix)}>`;
  // So that what was read can be assigned again. An `undefined` in it is refused then.
  if (shape === "references") return `$.Many<${name} | undefined>`;
  if (shape === "keyed" || shape === "positional") return `$.Many<${name}>`;
  return mayBeUnset(field) ? `${name} | undefined` : name;
}

export function union(members: readonly string[]): string {
  const line = members.join(" | ");
  return line.length <= 70 ? line : members.map((member) => `\n| ${member}`).join("");
}

export const childrenUnion = ({ concrete }: ResolvedStruct): string =>
  union(concrete.map(({ names }) => names.ts));
