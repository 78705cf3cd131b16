/** A JSON Schema (draft 7) of a model's files, for completion and checks in editors. */
import { fullDoc } from "./docs.ts";
import type { ResolvedField, ResolvedSchema, ResolvedStruct, ResolvedType, Typing } from "./resolved.ts";

type Json = Record<string, unknown>;

const reference = (name: string): Json => ({ $ref: `#/definitions/${name}` });

/** `deprecationMessage` is what VS Code and the YAML language server read. */
const described = ({ doc, deprecated }: Pick<ResolvedField, "doc" | "deprecated">): Json => ({
  ...(doc !== "" && { description: doc }),
  ...(deprecated !== undefined && { deprecated: true, deprecationMessage: deprecated || "Deprecated." }),
});

export function generateJsonSchema(schema: ResolvedSchema, note: string): string {
  const definitions: Json = {};
  for (const definition of schema.enums) {
    const { names, members } = definition;
    const numbered = members.filter(({ value }) => value !== undefined);
    definitions[names.wire] = {
      ...described(definition),
      enum: [...members.map((member) => member.names.wire), ...numbered.map(({ value }) => value)],
      enumDescriptions: [...members.map(fullDoc), ...numbered.map((member) => member.names.wire)],
    };
  }
  for (const struct of schema.structs)
    definitions[struct.names.wire] = struct.abstract ? hierarchy(struct) : concrete(struct, schema);
  const root = schema.root.names.wire;
  const document = { $comment: note, $schema: "http://json-schema.org/draft-07/schema#", title: root };
  return `${JSON.stringify({ ...document, allOf: [reference(root)], definitions }, null, 2)}\n`;
}

/** Each kind has a constant `Kind`, by which editors pick the one to complete. */
function hierarchy(struct: ResolvedStruct): Json {
  const names = struct.concrete.map((kind) => kind.names.wire);
  return {
    ...described(struct),
    type: "object",
    required: ["Kind"],
    properties: { Kind: { enum: names } },
    oneOf: names.map(reference),
  };
}

function concrete(struct: ResolvedStruct, { root, version }: ResolvedSchema): Json {
  const properties: Json = {};
  if (struct === root) properties.Version = { description: "The version of the schema.", enum: [version, 0] };
  for (const field of struct.fields)
    properties[field.names.wire] = { ...described(field), ...fieldType(field, struct) };
  const required = struct.fields.filter(
    (field) => field.shape === "kind" || field.isRequired || (struct !== root && struct.key.includes(field)),
  );
  return {
    ...described(struct),
    type: "object",
    additionalProperties: false,
    ...(required.length > 0 && { required: required.map(({ names }) => names.wire) }),
    properties,
  };
}

function fieldType(field: ResolvedField, owner: ResolvedStruct): Json {
  if (field.shape === "kind") return { const: owner.names.wire };
  const type = heldType(field);
  if (field.isOptional) return { anyOf: [type, { type: "null" }] };
  if (!field.isRequired) return { ...type, ...(field.default && { default: field.default }) };
  if (field.shape === "reference") return PATH;
  return { ...type, ...(type.type === "array" && { minItems: 1 }), ...(field.entry && { minProperties: 1 }) };
}

const PATH: Json = { type: "string", pattern: "^/" };

function heldType(typing: Typing): Json {
  const { shape, type, constraints, entry } = typing;
  if (entry) {
    const { kind } = entry.key.type;
    const values = entry.value.shape === "reference" ? PATH : heldType(entry.value);
    // JSON has only text for keys.
    const keys =
      kind === "integer"
        ? { pattern: "^-?[0-9]+$" }
        : kind === "bool"
          ? { enum: ["true", "false", true, false] }
          : heldType(entry.key);
    return { type: "object", propertyNames: keys, additionalProperties: values };
  }
  const { minimum, maximum, regex } = constraints;
  const value = {
    ...valueType(type),
    ...(minimum !== undefined && { minimum: Number(minimum) }),
    ...(maximum !== undefined && { maximum: Number(maximum) }),
    ...(regex !== undefined && { pattern: regex }),
  };
  switch (shape) {
    case "reference":
      return { type: "string", pattern: "^(/|$)" };
    case "references":
      return { type: "array", items: PATH };
    case "keyed":
    case "positional":
      return { type: "array", items: value, ...(shape === "keyed" && { uniqueItems: true }) };
    default:
      return value;
  }
}

function valueType(type: ResolvedType): Json {
  switch (type.kind) {
    case "bool":
      return { type: "boolean" };
    case "string":
      return { type: "string" };
    case "bytes":
      return { type: "string", contentEncoding: "base64", pattern: "^[A-Za-z0-9+/=\\s]*$" };
    case "any":
      return {};
    case "float":
      return { type: ["number", "string"], pattern: "^(-?\\.inf|\\.nan|-0\\.0)$" };
    case "integer": {
      const magnitude = 2 ** (type.signed ? type.bits - 1 : type.bits);
      if (type.bits <= 32)
        return { type: "integer", minimum: type.signed ? -magnitude : 0, maximum: magnitude - 1 };
      // JSON cannot state wider bounds exactly, and plain data holds such values as text.
      return { type: ["integer", "string"], pattern: "^-?[0-9]+$", ...(!type.signed && { minimum: 0 }) };
    }
    case "scalar":
      return {
        type: "string",
        ...(type.format === "address" && { pattern: "^((0[xX][0-9a-fA-F]+|[0-9]+):.+|:Invalid|)$" }),
      };
    default:
      return { allOf: [reference(type.names.wire)] };
  }
}
