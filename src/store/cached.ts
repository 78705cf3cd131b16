import { type Entity, pathOf, type Root, revisionOf } from "../tree/index.ts";
import { Memo, Query } from "./memo.ts";

const MOST_RESULTS = 1024;
const RESULTS = new Query<unknown>(MOST_RESULTS);
const memos = new WeakMap<Root, Memo>();

/** Whether JSON would tell it from every other value. A function, a `Set` or a `Map` has no such text. */
function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return !["function", "symbol"].includes(typeof value);
  const isContainer = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isContainer && Object.values(value).every(isPlain);
}

const withTypes = (_name: string, value: unknown): unknown =>
  typeof value === "object" ? value : `${typeof value} ${value}`;

/**
 * What `make` gives for an object and a key, such as an artifact's name and options. It is made again only after
 * the object's model has changed, so callers share it. Under a key that is not plain data, nothing is kept.
 */
export function cached<Result>(entity: Entity, key: unknown, make: () => Result): Result {
  const model = entity.$tree?.root as Root | undefined;
  if (model === undefined || !isPlain(key)) return make();
  const memo = memos.get(model) ?? new Memo(model, () => revisionOf(model));
  memos.set(model, memo);
  return memo.get(RESULTS, JSON.stringify([pathOf(entity), key], withTypes), ["model"], make) as Result;
}
