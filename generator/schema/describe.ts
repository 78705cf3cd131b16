import type {
  Descriptor,
  EnumDescriptor,
  FieldDescriptor,
  StructDescriptor,
} from "../../src/tree/descriptor.ts";
import type {
  ResolvedEnum,
  ResolvedField,
  ResolvedSchema,
  ResolvedStruct,
  ResolvedType,
  Typing,
} from "../resolved.ts";

export const wireName = (type: ResolvedType): string => ("name" in type ? type.name : type.names.wire);

/** What the runtime needs of a schema. Absent properties are `undefined`, which JSON leaves out. */
export function describeSchema({ version, root, scalars, enums, structs }: ResolvedSchema): Descriptor {
  return {
    version,
    root: root.names.wire,
    scalars: scalars.map(({ names, format }) => ({ name: names.wire, format })),
    enums: enums.map(describeEnum),
    structs: structs.map(describeStruct),
  };
}

export function describeEnum({ names, members }: ResolvedEnum): EnumDescriptor {
  const values = members.flatMap(({ value }) => value ?? []);
  return {
    name: names.wire,
    members: members.map((each) => each.names.wire),
    values: values.length > 0 ? values : undefined,
  };
}

function describeStruct({ names, parent, abstract, key, ownFields }: ResolvedStruct): StructDescriptor {
  return {
    name: names.wire,
    parent: parent?.names.wire,
    abstract: abstract || undefined,
    key: key.length > 0 && !parent ? key.map((field) => field.names.wire) : undefined,
    fields: ownFields.map(describeField),
  };
}

function describeField(field: ResolvedField): FieldDescriptor {
  const { type } = field;
  const isZero = !field.default || (type.kind === "enum" && field.default === "Invalid");
  return {
    name: field.names.wire,
    property: field.names.ts,
    ...describeTyping(field),
    default: isZero ? undefined : field.default,
    guid: field.isGuid || undefined,
    const: field.isConst || undefined,
    bookkeeping: field.isBookkeeping || undefined,
    optional: field.isOptional || undefined,
    required: field.isRequired || undefined,
    deprecated: field.deprecated,
  };
}

function describeTyping(typing: Typing): Omit<FieldDescriptor, "name" | "property"> {
  const { shape, constraints, entry } = typing;
  const type = wireName(typing.type);
  if (entry) {
    const key = { name: "Key", property: "key", ...describeTyping(entry.key) };
    return { type, shape: "keyed", entry: [key, describeValue(entry.value)] };
  }
  if (shape === "references")
    return { type, shape: "positional", entry: [describeValue({ ...typing, shape: "reference" })] };
  const isSpelled = shape === "keyed" || shape === "positional" || shape === "reference";
  return { type, shape: isSpelled ? shape : undefined, ...constraints };
}

/** An entry always has its value, though that may be an empty list, or free-form data's null. */
function describeValue(typing: Typing): FieldDescriptor {
  const isSingle = ["scalar", "embedded", "polymorphic", "reference"].includes(typing.shape);
  const required = (isSingle && typing.type.kind !== "any") || undefined;
  return { name: "Value", property: "value", ...describeTyping(typing), required };
}

/** JSON with one line for each scalar, enum and field. It leaves out the scripts. */
export function descriptorText({ version, root, scalars, enums, structs }: Descriptor): string {
  const list = (lines: readonly string[], indent: string): string =>
    lines.length === 0 ? "[]" : `[\n${lines.map((line) => `${indent}  ${line}`).join(",\n")}\n${indent}]`;
  const json = (value: unknown): string => JSON.stringify(value);
  const structLines = structs.map(
    ({ fields, ...head }) => `${json(head).slice(0, -1)},"fields":${list(fields.map(json), "    ")}}`,
  );
  return `{
  "version": ${version},
  "root": ${json(root)},
  "scalars": ${list(scalars.map(json), "  ")},
  "enums": ${list(enums.map(json), "  ")},
  "structs": ${list(structLines, "  ")}
}`;
}
