/**
 * YAML is parsed with every scalar left as text, since the schema says what type it has. Free-form data
 * has no such type, and an optional string may be `null`: there, `3` and `"3"` differ. So the text that stood
 * unquoted and spells a number, a boolean or null is noted here, beside the data.
 */
import {
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  FAILSAFE_SCHEMA,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  seqTag,
} from "js-yaml";

/** Text that is not meant as a string. */
export class Literal {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Those of YAML 1.2's core schema, with the other spellings of integers that typed fields take. */
const LITERAL =
  /^(|~|null|Null|NULL|true|True|TRUE|false|False|FALSE|\.(nan|NaN|NAN)|[-+]?(\.(inf|Inf|INF)|0x[\da-fA-F][\da-fA-F_]*|0o[0-7][0-7_]*|0b[01][01_]*|\d[\d_]*|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?))$/;

export const spellsLiteral = (text: string): boolean => LITERAL.test(text);

const literalKeys = new WeakMap<object, Set<string>>();

/** What a mapping or a list holds under a key, as a `Literal` if it is one. */
export function partOf(container: object, key: string | number): unknown {
  const value = (container as Record<string, unknown>)[key];
  return typeof value === "string" && literalKeys.get(container)?.has(String(key)) && spellsLiteral(value)
    ? new Literal(value)
    : value;
}

/** The reverse of `partOf`. Any key will do, `__proto__` too. */
export function setPart(container: object, key: string | number, part: unknown): void {
  const value = textOf(part);
  if (key !== "__proto__") (container as Record<string, unknown>)[key] = value;
  else Object.defineProperty(container, key, { value, enumerable: true, writable: true, configurable: true });
  if (part instanceof Literal)
    literalKeys.set(container, (literalKeys.get(container) ?? new Set<string>()).add(String(key)));
  else literalKeys.get(container)?.delete(String(key));
}

export const textOf = (part: unknown): unknown => (part instanceof Literal ? part.text : part);

/** A deep copy in which no two places share a part. `replace` may give something else for a value. */
export function copyData(data: unknown, replace: (value: unknown, copy: () => unknown) => unknown): unknown {
  return replace(data, () => {
    if (typeof data !== "object" || data === null || data instanceof Literal) return data;
    const copy = Array.isArray(data) ? [] : {};
    for (const key of Object.keys(data)) setPart(copy, key, copyData(partOf(data, key), replace));
    return copy;
  });
}

/** Calls `visit` for each scalar that spells a literal, whether it is one or not. `trail` leads to it. */
export function forEachSpelling(
  data: unknown,
  visit: (container: object, key: string, text: string, trail: () => string[]) => void,
): void {
  const places = new Map<object, [container: object, key: string] | undefined>([[data as object, undefined]]);
  const trailTo = (container: object, key: string): string[] => {
    const place = places.get(container);
    return [...(place ? trailTo(...place) : []), key];
  };
  for (const container of places.keys())
    for (const [key, value] of Object.entries(container))
      if (typeof value === "string" && spellsLiteral(value))
        visit(container, key, value, () => trailTo(container, key));
      else if (typeof value === "object" && value !== null && !places.has(value))
        places.set(value, [container, key]);
}

export const isLiteral = (container: object, key: string): boolean =>
  partOf(container, key) instanceof Literal;

const scalarTags = (resolve: (source: string) => unknown) =>
  ["int", "float", "bool", "null", "binary"].map((name) =>
    defineScalarTag(`tag:yaml.org,2002:${name}`, {
      resolve: name === "binary" ? (source) => source : resolve,
      identify: () => false,
    }),
  );

/** An explicit tag changes nothing, as the schema has the last word on a value's type. */
export const TEXT_SCHEMA = FAILSAFE_SCHEMA.withTags(
  mergeTag,
  scalarTags((source) => source),
);

/** A key that `<<` brings. The library lets a later one override it, but could not match that to a `Literal`. */
class MergedKey extends Literal {}
const mergedKeys = new WeakMap<object, Set<string>>();

/** Gives the same data as `TEXT_SCHEMA`, more slowly, with its literals noted. */
export const NOTING_SCHEMA = FAILSAFE_SCHEMA.withTags(
  mergeTag,
  scalarTags((source) => new Literal(source)),
  defineScalarTag("!literal", {
    implicit: true,
    resolve: (source) => (spellsLiteral(source) ? new Literal(source) : NOT_RESOLVED),
    identify: () => false,
  }),
  defineMappingTag<Record<string, unknown>>(mapTag.tagName, {
    create: () => ({}),
    addPair(mapping, key, value) {
      const name = textOf(key);
      if (typeof name !== "string") return "a key must be a scalar";
      setPart(mapping, name, value);
      if (key instanceof MergedKey)
        mergedKeys.set(mapping, (mergedKeys.get(mapping) ?? new Set<string>()).add(name));
      else mergedKeys.get(mapping)?.delete(name);
      return "";
    },
    has: (mapping, key) =>
      mapTag.has(mapping, textOf(key)) &&
      (key instanceof MergedKey || !mergedKeys.get(mapping)?.has(textOf(key) as string)),
    keys: (mapping) => Object.keys(mapping).map((key) => new MergedKey(key)),
    get: (mapping, key) => partOf(mapping, (key as MergedKey).text),
    identify: () => false,
  }),
  defineSequenceTag<unknown[]>(seqTag.tagName, {
    create: () => [],
    addItem: (list, item) => setPart(list, list.length, item),
    identify: () => false,
  }),
);
