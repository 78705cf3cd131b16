/** `layout-svg`: records as maps of their bytes. */
import type { Evidence } from "../../generated/typescript/evidence.ts";
import type { TypeDefinition } from "../../generated/typescript/model.ts";
import type { RecordDefinition } from "../c/names/members.ts";
import { spellType } from "../c/tree/spelling.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import type { RecordType } from "../c/tree/types.ts";
import { InputError, present } from "../support/errors.ts";
import { drawByteMap } from "./byte-map/byte-map.ts";
import { RecordShapes } from "./byte-map/record-shapes.ts";
import type { ShapeSource } from "./byte-map/shape.ts";
import { heading, stack, svgFile } from "./svg/elements.ts";
import { counted, shorten } from "./text.ts";

/** Finds the instructions that use the fields of some records. */
export type FindEvidence = (records: readonly TypeDefinition[]) => Evidence;

function recordOf(table: TypeTable, definition: TypeDefinition): RecordType {
  const { resolved } = table.defined(definition);
  if (resolved.kind === "record") return resolved;
  const name = table.names.type(definition).identifier;
  throw new InputError(`layout-svg draws a struct or a union, and ${name} is neither`);
}

/** The paths of the fields that no instruction uses. Evidence says nothing of bit-fields. */
function unusedFields(table: TypeTable, records: readonly RecordType[], find: FindEvidence): Set<string> {
  const definitions = records.map((record) => present(table.definitionOf(record)) as RecordDefinition);
  const evidence = find(definitions);
  const unused = new Set<string>();
  for (const definition of definitions) {
    const silent = evidence.types.get(definition.id)?.fields.filter(({ accesses }) => accesses.length === 0);
    const fields = new Set<unknown>(silent?.map(({ index }) => definition.fields.at(index)));
    for (const { field, path } of table.names.members(definition)) if (fields.has(field)) unused.add(path);
  }
  return unused;
}

/** A typedef stands for the record that it names. Without `find`, no field is marked as unused. */
export function drawLayouts(
  table: TypeTable,
  definitions: readonly TypeDefinition[],
  find: FindEvidence | undefined,
): string {
  const records = [...new Set(definitions.map((definition) => recordOf(table, definition)))];
  const shapes = new RecordShapes(table);
  const indices = records.map((record) => shapes.indexOf(record));
  const all = shapes.all();
  const unused = find && unusedFields(table, shapes.records, find);
  const source: ShapeSource = {
    shape: (index) => all[index],
    isUnused: ({ id }) => unused?.has(shapes.fields[id].identity) ?? false,
  };
  const names = records.map((record) => shorten(spellType(record), 80));
  const sections = indices.map((index, position) => {
    const { size, members, isRecovered } = all[index];
    const facts = [counted(size, "byte"), counted(members.length, "field")];
    if (isRecovered) facts.push("recovered from the code");
    return stack([heading(names[position], facts.join(", ")), drawByteMap(source, all[index])]);
  });
  return svgFile(sections, `The layout of ${names.join(", ")}`);
}
