/** The keys of list elements: their order, their identity, and their spelling in paths. */
import { InputError } from "../support/errors.ts";
import type { Element, TreeNode } from "./node.ts";
import type { Scalar, ScalarType } from "./scalars.ts";
import type { Field } from "./schema.ts";

/** The types of a key's parts. A scalar is its own key. */
export function keyTypes(list: Field): ScalarType[] {
  return list.scalar ? [list.scalar] : list.struct.key.map((part) => part.scalar);
}

export function keyOf(element: Element): Scalar[] {
  if (typeof element !== "object") return [element];
  return element.$struct.key.map((part) => element.$values[part.index] as Scalar);
}

export function compareElements(list: Field, a: Element, b: Element): number {
  if (list.scalar !== undefined) return list.scalar.compare(a as Scalar, b as Scalar);
  const left = (a as TreeNode).$values;
  const right = (b as TreeNode).$values;
  for (const { scalar, index } of list.struct.key) {
    const order = scalar.compare(left[index] as Scalar, right[index] as Scalar);
    if (order !== 0) return order;
  }
  return 0;
}

/** A primitive that no other element of the list shares, and so a key for a `Map`. */
export function identityOf(list: Field, element: Element): Scalar {
  if (list.struct === undefined) return element as Scalar;
  const { guid, key } = list.struct;
  const sole = guid ?? (key.length === 1 ? key[0] : undefined);
  return sole ? ((element as TreeNode).$values[sole.index] as Scalar) : keyText(keyOf(element));
}

/** The identity of the element that would have this key. */
export function identityOfKey(list: Field, key: readonly Scalar[]): Scalar | undefined {
  const struct = list.struct;
  if (struct === undefined || struct.key.length === 1) return key[0];
  return struct.guid ? key[struct.key.indexOf(struct.guid)] : keyText(key);
}

const ESCAPES: Record<string, string> = { "~": "~0", "/": "~1", "-": "~2" };

/** The parts, joined by `-`. `~` and `/` are escaped as in a JSON pointer, and so is a `-` before the last part. */
export function keyText(key: readonly Scalar[]): string {
  let text = "";
  for (let at = 0; at < key.length; at++) {
    const isLast = at === key.length - 1;
    text += String(key[at]).replace(isLast ? /[~/]/g : /[~/-]/g, (special) => ESCAPES[special] ?? special);
    if (!isLast) text += "-";
  }
  return text;
}

export const unescapeKey = (part: string): string =>
  part.includes("~") ? part.replace(/~([012])/g, (_, digit) => "~/-".charAt(Number(digit))) : part;

/** The key that a step of a path spells, or undefined if it spells none. It may stop after a guid. */
export function parseKey(list: Field, text: string): Scalar[] | undefined {
  const types = keyTypes(list);
  const pieces = text.split("-");
  if (pieces.length > types.length) pieces.push(pieces.splice(types.length - 1).join("-"));
  const key: Scalar[] = [];
  for (let at = 0; at < pieces.length; at++) {
    const part = types[at]?.read(unescapeKey(pieces[at]));
    if (part === undefined) return undefined;
    key.push(part);
  }
  return key;
}

/** The first guid after `highest` that is not taken. Past the end of its type, the search goes on from 0. */
export function freeGuid(type: ScalarType, highest: bigint, isTaken: (guid: Scalar) => boolean): Scalar {
  for (const start of [highest + 1n, 0n])
    for (let next = start, guid = type.accept(next); guid !== undefined; guid = type.accept(++next))
      if (!isTaken(guid)) return guid;
  throw new InputError("every value of the list's guid is taken");
}
