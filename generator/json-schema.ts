/** A JSON Schema (draft 7) of a model's files, for completion and checks in editors. */
import type { ResolvedField, ResolvedSchema, ResolvedStruct, ResolvedType } from "./resolved.ts";

type Json = Record<string, unknown>;

const reference = (name: string): Json => ({ $ref: `#/definitions/${name}` });
const described = (doc: string): Json => (doc === "" ? {} : { description: doc });

export function generateJsonSchema(schema: ResolvedSchema, note: string): string {
  const definitions: Json = {};
  for (const { names, doc, members } of schema.enums)
    definitions[names.wire] = {
      ...described(doc),
      enum: members.map((member) => member.names.wire),
      enumDescriptions: members.map((member) => member.doc),
    };
  for (const struct of schema.structs)
    definitions[struct.names.wire] = struct.abstract ? hierarchy(struct) : concrete(struct, schema);
  const root = schema.root.names.wire;
  const document = { $comment: note, $schema: "http://json-schema.org/draft-07/schema#", title: root };
  return `${JSON.stringify({ ...document, allOf: [reference(root)], definitions }, null, 2)}\n`;
}

/** Each kind has a constant `Kind`, by which editors pick the one to complete. */
function hierarchy({ doc, concrete: kinds }: ResolvedStruct): Json {
  const names = kinds.map((kind) => kind.names.wire);
  return {
    ...described(doc),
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
    properties[field.names.wire] = { ...described(field.doc), ...fieldType(field, struct) };
  const required = struct.fields.filter(
    (field) => field.shape === "kind" || (struct !== root && struct.key.includes(field)),
  );
  return {
    ...described(struct.doc),
    type: "object",
    additionalProperties: false,
    ...(required.length > 0 && { required: required.map(({ names }) => names.wire) }),
    properties,
  };
}

function fieldType(field: ResolvedField, owner: ResolvedStruct): Json {
  switch (field.shape) {
    case "kind":
      return { const: owner.names.wire };
    case "reference":
      return { type: "string", pattern: "^(/|$)" };
    case "keyed":
    case "positional":
      return {
        type: "array",
        items: valueType(field.type),
        ...(field.shape === "keyed" && { uniqueItems: true }),
      };
    default:
      return { ...valueType(field.type), ...(field.default && { default: field.default }) };
  }
}

function valueType(type: ResolvedType): Json {
  switch (type.kind) {
    case "bool":
      return { type: "boolean" };
    case "string":
      return { type: "string" };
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
