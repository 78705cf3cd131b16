/** Schemas and manifests as YAML in which every value knows its place, so that mistakes can name it. */

import { isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument } from "yaml";
import { InputError } from "../src/support/errors.ts";
import { suggest } from "../src/tree/scalars.ts";
import { findSlip } from "../src/tree/yaml-slips.ts";

/** The longest schema or manifest that is read, in characters. */
const MAX_LENGTH = 4 * 1024 * 1024;
const MAX_ALIASES = 1000;

interface Mistake {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly message: string;
}

/** Collects mistakes, so that one run reports them all. */
export class Mistakes {
  private readonly found: Mistake[] = [];

  add(mistake: Mistake): void {
    this.found.push(mistake);
  }

  throwIfAny(): void {
    if (this.found.length === 0) return;
    const sorted = this.found.toSorted(
      (a, b) => a.file.localeCompare(b.file) || a.line - b.line || a.column - b.column,
    );
    const lines = sorted.map(({ file, line, column, message }) => `${file}:${line}:${column}: ${message}`);
    throw new InputError([...new Set(lines)].join("\n"));
  }
}

interface Context {
  report(offset: number, message: string): void;
  follow(node: ParsedNode | null): ParsedNode | null;
}

function parseYaml(text: string, file: string, lineCounter: LineCounter) {
  const options = { schema: "failsafe", lineCounter, prettyErrors: false, uniqueKeys: false };
  try {
    const document = parseDocument(text, options);
    if (!document.errors.some(({ code }) => code === "RESOURCE_EXHAUSTION")) return document;
  } catch (error) {
    // The library recurses, and reports the end of its stack in one way or the other.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new InputError(`${file}: it is nested far deeper than the language allows`);
}

/** Parses a document. Broken syntax is thrown at once, since nothing after it can be trusted. */
export function parseLocated(text: string, file: string, mistakes: Mistakes): Located {
  if (text.length > MAX_LENGTH)
    throw new InputError(`${file}: it is longer than the limit of ${MAX_LENGTH} characters`);
  const lineCounter = new LineCounter();
  const document = parseYaml(text.replace(/\r(?!\n)/g, "\n"), file, lineCounter);
  let aliases = 0;
  const context: Context = {
    report(offset, message) {
      const { line, col } = lineCounter.linePos(offset);
      mistakes.add({ file, line: Math.max(line, 1), column: Math.max(col, 1), message });
    },
    follow(node) {
      if (!isAlias(node)) return node;
      if (++aliases > MAX_ALIASES)
        throw new InputError(`${file}: it uses aliases more than ${MAX_ALIASES} times`);
      return (node.resolve(document) as ParsedNode | undefined) ?? null;
    },
  };
  for (const { pos, code, message } of document.errors.slice(0, 1)) {
    const slip = findSlip(text);
    const cause = code === "MULTIPLE_DOCS" ? "a second YAML document starts here" : message;
    context.report(slip?.offset ?? pos[0], slip?.message ?? cause);
    mistakes.throwIfAny();
  }
  return new Located(context, document.contents, 0, "the file");
}

/** A value in a document. Asking it for the wrong shape reports a mistake, and gives an empty answer. */
export class Located {
  private readonly context: Context;
  private readonly node: ParsedNode | null;
  private readonly offset: number;
  /** What messages call it. */
  private readonly label: string;

  constructor(context: Context, node: ParsedNode | null, fallbackOffset: number, label: string) {
    this.context = context;
    this.offset = node?.range[0] ?? fallbackOffset;
    this.node = context.follow(node);
    this.label = label;
  }

  report(message: string): undefined {
    this.context.report(this.offset, message);
    return undefined;
  }

  text(): string | undefined {
    return isScalar(this.node) ? String(this.node.value ?? "") : this.report(`${this.label} must be text`);
  }

  flag(): boolean {
    const text = this.text();
    if (text !== undefined && !/^(true|false|yes|no)$/i.test(text))
      this.report(`${this.label} must be true or false`);
    return /^(true|yes)$/i.test(text ?? "");
  }

  /** A whole number from `least` up. */
  count(least: number): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    if (/^[1-9]\d{0,8}$/.test(text) && Number(text) >= least) return Number(text);
    return this.report(`${this.label} must be a whole number, at least ${least}`);
  }

  choice<Choice extends string>(choices: readonly Choice[]): Choice | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    const chosen = choices.find((choice) => choice === text);
    return chosen ?? this.report(`${this.label} cannot be ${JSON.stringify(text)}${suggest(text, choices)}`);
  }

  list(): Located[] {
    if (isSeq(this.node))
      return this.node.items.map(
        (item) => new Located(this.context, item, this.offset, `an entry of ${this.label}`),
      );
    if (!this.isEmpty()) this.report(`${this.label} must be a list`);
    return [];
  }

  isMapping(): boolean {
    return isMap(this.node);
  }

  /** The value under a key, with no complaint if this is no mapping. */
  peek(key: string): Located | undefined {
    const pairs = isMap(this.node) ? this.node.items : [];
    const pair = pairs.find((each) => isScalar(each.key) && each.key.value === key);
    return pair && new Located(this.context, pair.value, this.offset, `"${key}"`);
  }

  /** The entries of a mapping that has all the `required` keys and no others but the `optional` ones. */
  mapping<Key extends string>(
    required: readonly Key[],
    optional: readonly Key[],
  ): Partial<Record<Key, Located>> {
    const entries: Partial<Record<Key, Located>> = {};
    if (!isMap(this.node) && !this.isEmpty()) {
      this.report(`${this.label} must be a mapping`);
      return entries;
    }
    const known = [...required, ...optional];
    for (const pair of isMap(this.node) ? this.node.items : []) {
      const at = new Located(this.context, pair.key, this.offset, "a key");
      const text = at.text();
      const key = known.find((each) => each === text);
      if (text === undefined) continue;
      if (key === undefined) at.report(`${JSON.stringify(text)} is not a key here${suggest(text, known)}`);
      else if (entries[key] !== undefined) at.report(`"${key}" is given twice`);
      else entries[key] = new Located(this.context, pair.value, at.offset, `"${key}"`);
    }
    for (const key of required) if (entries[key] === undefined) this.report(`${this.label} needs "${key}"`);
    return entries;
  }

  private isEmpty(): boolean {
    return this.node === null || (isScalar(this.node) && !this.node.value);
  }
}
