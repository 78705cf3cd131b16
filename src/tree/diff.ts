/** Diffs: lists of changes, each at a path, in rev.ng's file format. */
import { checkAliases, type DataSource, isAbsent, isMapping, type Trail } from "./data-reader.ts";
import { DataWriter } from "./data-writer.ts";
import type { Data, DataObject } from "./descriptor.ts";
import { Comparer } from "./equality.ts";
import { copyData, forEachSpelling, isLiteral, Literal, partOf, setPart } from "./literals.ts";
import type { TreeNode } from "./node.ts";
import { pairElements } from "./pairing.ts";
import { fieldPath } from "./paths.ts";
import { describe, ModelError, type Problem } from "./problems.ts";
import { haveSameKind } from "./replace.ts";
import { suggest } from "./scalars.ts";
import type { Field } from "./schema.ts";
import { asElementField, dataToYaml, type ExactData } from "./yaml-data.ts";
import { parseYaml } from "./yaml-reader.ts";

/**
 * At the path of a keyed list, one whole element to add or to remove. At any other field, the value before
 * and the value after; one that is unset is left out.
 */
export interface Change {
  readonly path: string;
  readonly remove?: Data;
  readonly add?: Data;
}

export interface DiffOptions {
  /** Treat the value of a polymorphic field, such as a `Type`, as one value instead of looking inside. */
  readonly atomicPolymorphic?: boolean;
}

/** The fields of computed changes. They tell a number too wide for JSON from a string when it is written. */
const fields = new WeakMap<Change, Field | undefined>();

export class Diff {
  readonly changes: readonly Change[];
  /** The text that it was read from, for messages. */
  readonly source: DataSource | undefined;

  constructor(changes: readonly Change[], source?: DataSource) {
    this.changes = changes;
    this.source = source;
  }

  /** Reads YAML text, which messages call `file`. Values are checked when the diff is applied. */
  static fromYaml(text: string, file?: string): Diff {
    return readDiff(parseYaml(text, file));
  }

  static fromData(data: unknown): Diff {
    return readDiff({ data });
  }

  /** The diff that undoes this one. */
  invert(): Diff {
    const inverse = this.changes.toReversed().map((change) => {
      const inverted = changeOf(change.path, partOf(change, "add"), partOf(change, "remove"));
      fields.set(inverted, fields.get(change));
      return inverted;
    });
    const placesOf = this.source?.placesOf;
    const mirrored = ([, at]: Trail): Trail => ["Changes", inverse.length - 1 - Number(at)];
    return new Diff(
      inverse,
      placesOf && { data: undefined, placesOf: (trails) => placesOf(trails.map(mirrored)) },
    );
  }

  toData(): DataObject {
    return { Changes: this.changes.map(withLiteralsListed) };
  }

  toYaml(): string {
    if (this.changes.length === 0) return "Changes: []\n";
    const entries = this.changes.map((change) =>
      Object.keys(changeData(change))
        .map((key, at) => {
          const field = key === "Path" ? undefined : asElementField(fields.get(change));
          const text = dataToYaml(partOf(change, key.toLowerCase()) as ExactData, field, "      ");
          return `${at === 0 ? "  - " : "    "}${key}:${text}`;
        })
        .join(""),
    );
    return `Changes:\n${entries.join("")}`;
  }
}

/** A change whose sides may be literals. */
function changeOf(path: string, remove: unknown, add: unknown): Change {
  const change = { path };
  setPart(change, "remove", remove ?? undefined);
  setPart(change, "add", add ?? undefined);
  return change;
}

function changeData(change: Change): DataObject {
  const data = { Path: change.path };
  for (const side of ["Remove", "Add"]) {
    const value = partOf(change, side.toLowerCase());
    if (value !== undefined) setPart(data, side, value);
  }
  return data;
}

/**
 * A diff is read without its schema, so all its scalars are text. JSON would forget which of them were
 * literals, as in `Add: { a: 3 }`: they are listed, as `Unquoted: [["Add", "a"]]`.
 */
function withLiteralsListed(change: Change): DataObject {
  const data = changeData(change);
  const trails: string[][] = [];
  forEachSpelling(data, (container, key, _text, trail) => {
    if (isLiteral(container, key)) trails.push(trail());
  });
  return trails.length === 0 ? data : { ...data, Unquoted: trails };
}

function withLiteralsNoted(change: Record<string, unknown>): object {
  if (!Array.isArray(change.Unquoted)) return change;
  const listed = new Set(change.Unquoted.map((trail) => JSON.stringify(trail)));
  const noted = copyData(change, (_, copy) => copy()) as object;
  forEachSpelling(noted, (container, key, text, trail) => {
    if (listed.has(JSON.stringify(trail()))) setPart(container, key, new Literal(text));
  });
  return noted;
}

function readDiff(source: DataSource): Diff {
  checkAliases(source);
  const faults: [Trail, string][] = [];
  const mapping = (data: unknown, trail: Trail, keys: readonly string[]): Record<string, unknown> => {
    if (!isMapping(data))
      faults.push([trail, `expected a mapping with ${keys.join(", ")}, but found ${describe(data)}`]);
    else
      for (const key of Object.keys(data))
        if (!keys.includes(key))
          faults.push([[...trail, key], `a diff has no key ${describe(key)}${suggest(key, keys)}`]);
    return isMapping(data) ? data : { Path: "" };
  };
  const { Changes: list } = mapping(source.data, [], ["Changes"]);
  if (list === undefined && faults.length === 0)
    faults.push([[], "a diff needs Changes, even if that list is empty"]);
  if (!Array.isArray(list) && !isAbsent(list))
    faults.push([["Changes"], `expected a list, but found ${describe(list)}`]);

  const changes = (Array.isArray(list) ? list : []).map((entry, at) => {
    const change = mapping(entry, ["Changes", at], ["Path", "Remove", "Add", "Unquoted"]);
    if (typeof change.Path !== "string") faults.push([["Changes", at], "a change needs a Path"]);
    const noted = withLiteralsNoted(change);
    return changeOf(change.Path as string, partOf(noted, "Remove"), partOf(noted, "Add"));
  });
  if (faults.length === 0) return new Diff(changes, source);
  const shown = faults.slice(0, 100);
  const places = source.placesOf?.(shown.map(([trail]) => trail));
  throw new ModelError(shown.map(([, message], at): Problem => ({ place: places?.[at], path: "", message })));
}

/** The changes that turn `from` into `to`. A changed key is a removal and an addition. */
export function diff(from: TreeNode, to: TreeNode, { atomicPolymorphic = false }: DiffOptions = {}): Diff {
  if (from.$struct !== to.$struct)
    throw new ModelError([{ path: "/", message: "the models have different schemas" }]);
  const [comparer, writer] = [new Comparer(), new DataWriter()];
  const changes: Change[] = [];
  const record = (owner: TreeNode, field: Field, remove: Data, add: Data): void => {
    const change = {
      path: fieldPath(owner, field.name),
      ...(remove !== null && { remove }),
      ...(add !== null && { add }),
    };
    fields.set(change, field);
    changes.push(change);
  };
  const compare = (a: TreeNode, b: TreeNode): void => {
    for (const field of a.$struct.content) {
      const [before, after] = [a.$values[field.index], b.$values[field.index]];
      if (Object.is(before, after)) continue;
      if (field.shape === "keyed") {
        const { removed, added, kept } = pairElements(a, b, field);
        for (const element of removed) record(a, field, writer.element(field, element), null);
        for (const [ours, theirs] of kept) compare(ours, theirs);
        for (const element of added) record(a, field, null, writer.element(field, element));
      } else if (field.shape === "embedded")
        compare(a.$part(field.index) as TreeNode, b.$part(field.index) as TreeNode);
      else if (field.shape === "polymorphic" && !atomicPolymorphic && haveSameKind(before, after))
        compare(before as TreeNode, after as TreeNode);
      else if (!comparer.fields(a, b, field))
        record(a, field, writer.value(a, field), writer.value(b, field));
    }
  };
  compare(from, to);
  return new Diff(changes);
}
