/** Reading whole objects, with the migration of a root from an older version. */
import { type InputError, messageOf } from "../support/errors.ts";
import { DataReader, isAbsent, isMapping, type Source } from "./data-reader.ts";
import type { DataObject } from "./descriptor.ts";
import type { Layer } from "./layer.ts";
import type { TreeNode } from "./node.ts";
import { settle } from "./ownership.ts";
import { describe, ModelError } from "./problems.ts";
import { BUILT_IN_SCALARS } from "./scalars.ts";
import type { Struct } from "./schema.ts";

export function load(layer: Layer, struct: Struct, source: Source): TreeNode {
  const data = struct === layer.schema.root ? migrated(layer, source) : source.data;
  const reader = new DataReader(layer, source);
  const node = reader.object(struct, data);
  reader.finish();
  return settle(node as TreeNode);
}

function refuseVersion(source: Source, message: string): InputError {
  return new ModelError([{ place: source.placesOf?.([["Version"]])[0], path: "/Version", message }]);
}

/** The version that the data of a root states, if it does. As in rev.ng, 0 states none. */
export function statedVersion(source: Source): number | undefined {
  const stated = isMapping(source.data) ? source.data.Version : undefined;
  if (isAbsent(stated)) return undefined;
  const version = BUILT_IN_SCALARS.get("uint32_t")?.read(stated);
  if (version === undefined)
    throw refuseVersion(source, `expected a version number, but found ${describe(stated)}`);
  return Number(version) || undefined;
}

function migrated(layer: Layer, source: Source): unknown {
  const current = layer.schema.descriptor.version;
  const stated = statedVersion(source) ?? current;
  if (stated === current) return source.data;
  if (stated > current)
    throw refuseVersion(
      source,
      `this is version ${stated}, but the newest that can be read here is ${current}`,
    );
  let data = structuredClone(source.data) as DataObject;
  for (let version = stated + 1; version <= current; version++) {
    const migration = layer.migrations.get(version);
    if (migration === undefined) throw refuseVersion(source, `there is no migration to version ${version}`);
    try {
      data = migration(data) ?? data;
    } catch (error) {
      throw refuseVersion(source, `the migration to version ${version} failed: ${messageOf(error)}`);
    }
  }
  return data;
}
