/** Reading whole objects, with the migration of a root from an older version. */
import { type InputError, messageOf } from "../support/errors.ts";
import { carryLiterals } from "./carry-literals.ts";
import { originOf, ReferenceCarrier } from "./carry-references.ts";
import { checkAliases, DataReader, type DataSource, isAbsent, isMapping } from "./data-reader.ts";
import type { DataObject } from "./descriptor.ts";
import type { Layer } from "./layer.ts";
import { copyData, Literal } from "./literals.ts";
import type { TreeNode } from "./node.ts";
import { settle } from "./ownership.ts";
import { describe, ModelError } from "./problems.ts";
import { BUILT_IN_SCALARS } from "./scalars.ts";

/** Reads an object of the class that has this prototype. */
export function load(
  { $layer: layer, $struct: struct }: TreeNode,
  source: DataSource,
  onMigrated?: (carrier: ReferenceCarrier) => void,
): TreeNode {
  const carrier = struct === layer.schema.root ? migrated(layer, source) : undefined;
  const reader = new DataReader(layer, source, {
    isWhole: true,
    onObject: carrier?.noteObject.bind(carrier),
  });
  const node = reader.object(struct, carrier ? carrier.data : source.data) as TreeNode;
  reader.finish();
  carrier?.carry(node);
  if (carrier) onMigrated?.(carrier);
  return settle(node);
}

export function refuseVersion(source: DataSource, message: string): InputError {
  return new ModelError([{ place: source.placesOf?.([["Version"]])[0], path: "/Version", message }]);
}

/** The version that the data of a root states, if it does. As in rev.ng, 0 states none. */
export function statedVersion(source: DataSource): number | undefined {
  const stated = isMapping(source.data) ? source.data.Version : undefined;
  if (isAbsent(stated)) return undefined;
  const version = BUILT_IN_SCALARS.get("uint32_t")?.read(stated);
  if (version === undefined)
    throw refuseVersion(source, `expected a version number, but found ${describe(stated)}`);
  return Number(version) || undefined;
}

/** Nothing if the data is current. */
function migrated(layer: Layer, source: DataSource): ReferenceCarrier | undefined {
  const current = layer.schema.descriptor.version;
  const stated = statedVersion(source) ?? current;
  if (stated === current) return undefined;
  if (stated > current)
    throw refuseVersion(
      source,
      `this is version ${stated}, but the newest that can be read here is ${current}`,
    );
  const before = unshared(source);
  const carrier = new ReferenceCarrier(before);
  for (let version = stated + 1; version <= current; version++) {
    const migration = layer.migrations.get(version);
    if (migration === undefined) throw refuseVersion(source, `there is no migration to version ${version}`);
    try {
      migration(carrier.data as DataObject);
    } catch (error) {
      throw refuseVersion(source, `the migration to version ${version} failed: ${messageOf(error)}`);
    }
  }
  if (layer.schema.literalFields.size > 0) carryLiterals(before, carrier.data, originOf);
  return carrier;
}

/** A copy that a migration can edit: the caller's data stays as it is, and no two places share a part. */
export function unshared(source: DataSource): unknown {
  checkAliases(source);
  return copyData(source.data, (value, copy) =>
    typeof value === "bigint" ? new Literal(String(value)) : copy(),
  );
}
