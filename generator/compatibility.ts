/** Whether every file that an earlier schema wrote still reads, with the same meaning, under a later one. */
import type { Descriptor } from "../src/tree/descriptor.ts";
import type { Scalar } from "../src/tree/scalars.ts";
import { type Field, isMap, Schema, type Struct } from "../src/tree/schema.ts";

/** A schema as stored files may have used it. */
export interface Baseline {
  readonly descriptor: Descriptor;
  /** The versions to which migrations lead. */
  readonly migrations: readonly number[];
}

/** Why files stored under `earlier` would not open under `later`; nothing if they all would. */
export function incompatibilities(earlier: Baseline, later: Baseline): string[] {
  const [from, to] = [earlier.descriptor.version, later.descriptor.version];
  if (to < from) return [`the version falls from ${from} to ${to}`];
  const dropped = earlier.migrations.filter((version) => !later.migrations.includes(version));
  const reasons = dropped.map((version) => `the migration to version ${version} is gone`);
  if (to === from)
    return [
      ...reasons,
      ...changedValues(earlier.descriptor, later.descriptor),
      ...breakingChanges(new Schema(earlier.descriptor), new Schema(later.descriptor)),
    ];
  let reached = from;
  while (reached < to && later.migrations.includes(reached + 1)) reached++;
  return reached < to ? [...reasons, `the manifest has no migration to version ${reached + 1}`] : reasons;
}

/** Follows fields from the root, since files do not spell a struct's name unless it is a `Kind`. */
function breakingChanges(before: Schema, after: Schema): string[] {
  const reasons = new Set<string>();
  const pairs = new Map([["", [before.root, after.root]]]);
  for (const [old, fresh] of pairs.values()) {
    if (old !== before.root && keyNames(old) !== keyNames(fresh) && fresh.key.length > 0)
      reasons.add(`the key of ${old.name} changes from [${keyNames(old)}] to [${keyNames(fresh)}]`);
    else if (fresh.guid && !old.guid) reasons.add(`${old.name}.${fresh.guid.name} becomes a guid`);
    for (const { name } of fresh.required)
      if (!old.byName.get(name)?.isRequired && !old.byName.get(name)?.isKey)
        reasons.add(`${old.name}.${name} ${old.byName.has(name) ? "becomes" : "is new and"} required`);
    for (const field of old.fields) {
      const successor = fresh.byName.get(field.name);
      const reason = successor ? fieldChange([old, field], [fresh, successor]) : "is removed";
      if (reason) reasons.add(`${old.name}.${field.name} ${reason}`);
      else if (field.struct && successor?.struct && field.shape !== "reference")
        for (const [name, kind] of field.struct.concrete) {
          const next = successor.struct.concrete.get(name) ?? successor.struct;
          pairs.set(`${kind.index} ${next.index}`, [kind, next]);
        }
    }
  }
  return [...reasons];
}

/** A file may give a member by its value. */
function changedValues(before: Descriptor, after: Descriptor): string[] {
  return before.enums.flatMap(({ name, members, values = [] }) => {
    const successor = after.enums.find((each) => each.name === name);
    const changed = members
      .slice(1, values.length + 1)
      .filter(
        (member, at) => successor && successor.values?.[successor.members.indexOf(member) - 1] !== values[at],
      );
    return changed.map((member) => `${name}.${member} changes its value`);
  });
}

function shapeName(field: Field): string {
  if (field.entryValue) return isMap(field) ? "map" : "references";
  return field.shape === "polymorphic" && !field.struct.isAbstract ? "optional" : field.shape;
}

const keyNames = ({ key }: Struct): string => key.map(({ name }) => name).join(", ");

function fieldChange([old, field]: [Struct, Field], [fresh, successor]: [Struct, Field]): string | undefined {
  if (shapeName(field) !== shapeName(successor))
    return `changes from ${shapeName(field)} to ${shapeName(successor)}`;
  if (field.struct && successor.struct) {
    if (!field.struct.isAbstract && !successor.struct.isAbstract && !field.struct.byName.get("Kind")?.isKind)
      return undefined;
    if (!field.struct.isAbstract && !field.struct.byName.get("Kind")?.isKind) return "now needs a Kind";
    const lost = [...field.struct.concrete.keys()].filter((name) => !successor.struct.concrete.has(name));
    return lost.length > 0 ? `can no longer be ${lost.join(" or ")}` : undefined;
  }
  if (!field.scalar || !successor.scalar) return "changes between a scalar and a struct";
  if (field.isKind) return undefined;
  const { scalar } = successor;
  if (scalar.show !== field.scalar.show) return "changes between text, bytes and free-form data";
  if (successor.pattern !== undefined && successor.pattern !== field.pattern)
    return `must now match ${successor.pattern}`;
  const reads = (value: Scalar): boolean => scalar.read(String(field.scalar.write(value))) !== undefined;
  const lost =
    successor.pattern === undefined ? field.scalar.extremes.find((value) => !reads(value)) : undefined;
  if (lost !== undefined)
    return `can no longer hold ${typeof lost === "string" ? JSON.stringify(lost) : lost}`;
  // No file leaves a required field out.
  if (field.isRequired) return undefined;
  const [was, now] = [old.defaults[field.index], fresh.defaults[successor.index]].map((value) =>
    String(value ?? "unset"),
  );
  return was === now
    ? undefined
    : `changes its default from ${JSON.stringify(was)} to ${JSON.stringify(now)}`;
}
