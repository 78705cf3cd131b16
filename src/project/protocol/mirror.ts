/**
 * What keeps a model and its mirror in Python alike. Values cross as plain data. The root's keyed lists of
 * structs cross whole when Python first reads them, and from then on element by element.
 */
import { present } from "../../support/errors.ts";
import { isWritten } from "../../tree/data-writer.ts";
import { changedSince, type Data, dataAt, type Root, replaceAt, revisionOf } from "../../tree/index.ts";

export interface Opened {
  readonly handle: number;
  /** The engine's memory, by which Python knows when to look for models that it no longer holds. */
  readonly megabytes: number;
  readonly revision: number;
  /** The root's fields, by the names that files give them; `null` where one is at its default. */
  readonly fields: Record<string, Data>;
  /** The lengths of the lists that are left out of `fields`. */
  readonly lengths: Record<string, number>;
}

export interface News extends Omit<Opened, "handle" | "megabytes"> {
  /** For the lists that Python has fetched. What is removed goes by its key. */
  readonly elements: Record<string, { changed: Data[]; removed: string[] }>;
}

/** Field names come from a schema, and so may be those of `Object`'s own members. */
const table = <Value>(): Record<string, Value> => Object.create(null);

function fieldData(model: Root, name: string): Data {
  const field = present(model.$struct.byName.get(name));
  return isWritten(model, field) ? dataAt(model, `/${name}`) : null;
}

const lengthOf = (model: Root, name: string): number => (model.get(`/${name}`) as { length: number }).length;

export function describeOpened(model: Root, handle: number): Opened {
  const [fields, lengths] = [table<Data>(), table<number>()];
  for (const { name, shape, struct, entryValue } of model.$struct.fields)
    if (shape === "keyed" && struct && !entryValue) lengths[name] = lengthOf(model, name);
    else fields[name] = fieldData(model, name);
  const megabytes = Math.round(process.memoryUsage.rss() / 2 ** 20);
  return { handle, megabytes, revision: revisionOf(model), fields, lengths };
}

/** Makes Python's edits, and gives the revision that Python has now seen. */
export function push(model: Root, since: number, changes: readonly [path: string, data: Data][]): number {
  const wasCurrent = revisionOf(model) === since;
  for (const [path, data] of changes) replaceAt(model, path, data ?? undefined);
  return wasCurrent ? revisionOf(model) : since;
}

/** What Python has not seen. */
export function pull(model: Root, since: number, fetched: readonly string[]): News {
  const news: News = { revision: revisionOf(model), fields: table(), lengths: table(), elements: table() };
  if (news.revision === since) return news;
  const editsOf = (name: string) => {
    if (fetched.includes(name)) news.elements[name] ??= { changed: [], removed: [] };
    else news.lengths[name] ??= lengthOf(model, name);
    return news.elements[name] as News["elements"][string] | undefined;
  };
  const { fields, entities, removed } = changedSince(model, since);
  for (const path of fields) news.fields[path.slice(1)] = fieldData(model, path.slice(1));
  for (const entity of entities) editsOf(present(entity.$field).name)?.changed.push(entity.toData());
  for (const [, name, key] of removed.map((path) => path.split("/"))) editsOf(name)?.removed.push(key);
  return news;
}
