/** Model objects to plain data. */
import type { Data, DataObject } from "./descriptor.ts";
import { type Element, elementsOf, type TreeNode } from "./node.ts";
import { ReferenceTexts } from "./references.ts";
import type { Scalar } from "./scalars.ts";
import { ENTRY_KEY, type Field } from "./schema.ts";

/** Whether files and plain data spell a field out: it identifies its object, or is not at its default. */
export function isWritten(node: TreeNode, field: Field): boolean {
  const value = node.$values[field.index];
  if (value === undefined) return field.isRequired && field.shape === "embedded";
  switch (field.shape) {
    case "scalar":
      return field.isKey || field.isKind || !Object.is(value, node.$struct.defaults[field.index]);
    case "keyed":
    case "positional":
      return (value as readonly Element[]).length > 0;
    case "embedded":
      return field.isRequired || !isBlank(value as TreeNode);
    default:
      return true;
  }
}

/** Whether an object is as its constructor would make it, given nothing. */
function isBlank(node: TreeNode): boolean {
  const { fields, defaults } = node.$struct;
  return fields.every((field) =>
    field.shape === "scalar"
      ? Object.is(node.$values[field.index], defaults[field.index])
      : !isWritten(node, field),
  );
}

/** The version that an object's file states: the schema's for a root, and otherwise none. */
export function versionOf(node: TreeNode): number | undefined {
  return node.$tree?.root === node ? node.$struct.schema.descriptor.version : undefined;
}

/** Serves one pass over models that do not change meanwhile. */
export class DataWriter {
  private readonly references = new ReferenceTexts();

  object(node: TreeNode): DataObject {
    const data: DataObject = {};
    const version = versionOf(node);
    if (version !== undefined) data.Version = version;
    for (const field of node.$struct.fields)
      if (isWritten(node, field)) data[field.name] = this.value(node, field);
    return data;
  }

  /** A field's value, even at its default. An unset one is `null`. */
  value(node: TreeNode, field: Field): Data {
    if (field.shape === "reference") return this.references.of(node, field);
    const { entryValue } = field;
    if (entryValue !== undefined) {
      const entries = elementsOf(node, field) as TreeNode[];
      if (field.shape === "positional") return entries.map((entry) => this.value(entry, entryValue));
      return Object.fromEntries(
        entries.map((entry) => [entry.$values[ENTRY_KEY], this.value(entry, entryValue)]),
      );
    }
    if (field.shape === "keyed" || field.shape === "positional")
      return elementsOf(node, field).map((element) => this.element(field, element));
    const value = field.shape === "embedded" ? node.$part(field.index) : node.$values[field.index];
    return value === undefined ? null : this.element(field, value as Element);
  }

  element(field: Field, element: Element): Data {
    return field.scalar === undefined
      ? this.object(element as TreeNode)
      : field.scalar.write(element as Scalar);
  }
}
