import { Access, Evidence, FieldEvidence, TypeEvidence } from "../../../generated/typescript/evidence.ts";
import type { RecordDefinition } from "../../c/names/members.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { findAccesses } from "../../decompile/evidence/find-accesses.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { InputError } from "../../support/errors.ts";
import type { ArtifactRequest } from "./producer.ts";
import { parametersOf } from "./reasons.ts";
import { possibleUsersOf } from "./type-users.ts";

function recordsOf({ model, isWholeBinary, types }: ArtifactRequest): Set<RecordDefinition> {
  const records = new Set<RecordDefinition>();
  for (const definition of isWholeBinary ? model.typeDefinitions : types) {
    const record = definition.resolved();
    if (record?.kind === "StructDefinition" || record?.kind === "UnionDefinition") records.add(record);
    else if (!isWholeBinary)
      throw new InputError(
        `type ${definition.name || definition.id} is no struct or union, and so has no fields`,
      );
  }
  return records;
}

/** The accesses to each field of these records, under `<definition>.<index>`. */
function accessesTo(
  records: ReadonlySet<RecordDefinition>,
  { model, map, isWholeBinary, program }: ArtifactRequest,
): Map<string, Access[]> {
  const byField = new Map<string, Access[]>();
  for (const { id, fields } of records)
    for (let index = 0; index < fields.length; index++) byField.set(`${id}.${index}`, []);
  const functions = isWholeBinary ? model.functions : possibleUsersOf(records, program());
  const entries = functions.map(({ entry }) => entry);
  map(findAccesses, entries.map(fromMetaAddress), undefined).forEach((found, position) => {
    for (const { definition, index, address, kind, size } of found.sort((a, b) => a.address - b.address))
      byField
        .get(`${definition}.${index}`)
        ?.push(new Access({ address: model.codeAddress(address), function: entries[position], kind, size }));
  });
  return byField;
}

export function produceEvidence(request: ArtifactRequest): Evidence {
  const records = recordsOf(request);
  const accesses = accessesTo(records, request);
  const parameters = request.options.reasons ? parametersOf(records, request) : undefined;
  const { names } = currentTable(request.model);
  const describe = (record: RecordDefinition): TypeEvidence => {
    const identifiers = new Map(names.members(record).map(({ field, identifier }) => [field, identifier]));
    const fields = [...record.fields].map(
      (field, index) =>
        new FieldEvidence({
          index,
          offset: "offset" in field ? field.offset : 0n,
          name: identifiers.get(field) ?? "",
          accesses: accesses.get(`${record.id}.${index}`),
        }),
    );
    return new TypeEvidence({
      id: record.id,
      name: names.type(record).identifier,
      fields,
      parameters: parameters?.get(record),
    });
  };
  return new Evidence({ types: [...records].map(describe) });
}
