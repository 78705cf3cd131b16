import type { Descriptor, FieldDescriptor, StructDescriptor } from "../../src/tree/descriptor.ts";
import type { ResolvedField, ResolvedSchema, ResolvedStruct } from "../resolved.ts";
import { wireName } from "./definitions.ts";

/** What the runtime needs of a schema. Absent properties are `undefined`, which JSON leaves out. */
export function describeSchema({ version, root, scalars, enums, structs }: ResolvedSchema): Descriptor {
  return {
    version,
    root: root.names.wire,
    scalars: scalars.map(({ names, format }) => ({ name: names.wire, format })),
    enums: enums.map(({ names, members }) => ({
      name: names.wire,
      members: members.map((each) => each.names.wire),
    })),
    structs: structs.map(describeStruct),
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
  const { shape, type } = field;
  const isZero = !field.default || (type.kind === "enum" && field.default === "Invalid");
  return {
    name: field.names.wire,
    property: field.names.ts,
    type: wireName(type),
    shape: shape === "keyed" || shape === "positional" || shape === "reference" ? shape : undefined,
    default: isZero ? undefined : field.default,
    guid: field.isGuid || undefined,
    const: field.isConst || undefined,
    bookkeeping: field.isBookkeeping || undefined,
  };
}

/** JSON with one line for each scalar, enum and field. It leaves out the migrations. */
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
