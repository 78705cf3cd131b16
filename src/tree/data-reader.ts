/** Plain data to model objects. Every problem is collected, with where in the data it lies. */
import { KeyedList } from "./keyed-list.ts";
import { compareElements, identityOf, keyOf, keyText } from "./keys.ts";
import type { Layer } from "./layer.ts";
import { MAX_NESTING } from "./limits.ts";
import { Literal, partOf, textOf } from "./literals.ts";
import { type Element, type FieldValue, isMissing, type TreeNode } from "./node.ts";
import { link } from "./ownership.ts";
import { describe, ModelError, type Problem } from "./problems.ts";
import { FREE_FORM, type Scalar, suggest } from "./scalars.ts";
import { type Field, isMap, type ListField, type Struct } from "./schema.ts";

/** The mapping keys and list positions that lead to a value in plain data. */
export type Trail = (string | number)[];

/** Plain data with, if it was parsed from text, the way back to that text. */
export interface DataSource {
  readonly data: unknown;
  /** How many values the data may unfold into, since YAML aliases can share its parts. */
  readonly budget?: number;
  placesOf?(trails: readonly Trail[]): string[];
}

interface Fault {
  path: string;
  readonly trail: Trail;
  readonly message: string;
}

/** After so many, the input is not a model with mistakes but something else. */
const MAX_FAULTS = 1000;

export function isMapping(data: unknown): data is Record<string, unknown> {
  return typeof data === "object" && data !== null && !Array.isArray(data);
}

/** YAML is parsed without guessing types, so its spellings of "nothing" arrive as text. */
export function isAbsent(data: unknown): boolean {
  if (typeof data !== "string") return data === undefined || data === null;
  return data === "" || data === "~" || data === "null" || data === "Null" || data === "NULL";
}

/** What a mapping or a list holds for a field, as `fill` and `element` take it. */
export function dataFor(field: Field, container: object, key: string | number): unknown {
  return field.readsLiterals ? partOf(container, key) : (container as Record<string, unknown>)[key];
}

export const MISSING = "it is required, but is not set";

const TOO_MANY_ALIASES = "the file's aliases repeat too much of it";

/** For those who walk a source's data themselves: refuses it if it unfolds beyond its budget. */
export function checkAliases({ data, budget, placesOf }: DataSource): void {
  if (budget === undefined) return;
  let left = budget;
  const unfold = (value: unknown, depth: number): void => {
    if (--left < 0 || depth > 3 * MAX_NESTING)
      throw new ModelError([{ place: placesOf?.([[]])[0], path: "", message: TOO_MANY_ALIASES }]);
    if (typeof value === "object" && value !== null)
      for (const part of Object.values(value)) unfold(part, depth + 1);
  };
  unfold(data, 0);
}

/** Gives a field of a new object its checked value; a keyed list comes unique and in order. */
export function store(node: TreeNode, field: Field, value: Element | Element[]): void {
  if (typeof value !== "object") node.$values[field.index] = value;
  else if (!Array.isArray(value)) {
    link(node, field, value);
    node.$values[field.index] = value;
  } else if (value.length > 0) {
    if (field.struct !== undefined) for (const child of value) link(node, field, child as TreeNode);
    if (field.shape === "keyed") node.$values[field.index] = new KeyedList(node, field, value);
    else node.$values[field.index] = Object.freeze(value) as FieldValue;
  }
}

export interface ReaderOptions {
  /** Whether a required field that is missing is a fault. A diff or an edit may hold part of an object. */
  readonly isWhole?: boolean;
  /** Hears which data each object came from. */
  onObject?(node: TreeNode, data: object): void;
}

export class DataReader {
  private readonly layer: Layer;
  private readonly source: DataSource;
  private readonly faults: Fault[] = [];
  private budget: number;
  private readonly options: ReaderOptions;
  private depth = 0;
  private hasCheckedAliases = false;

  constructor(layer: Layer, source: DataSource, options: ReaderOptions = {}) {
    this.options = options;
    this.layer = layer;
    this.source = source;
    this.budget = source.budget ?? Infinity;
  }

  /** Throws all the problems met, if any. `path` and `trail` say where the data that was read lies. */
  finish(path = "", trail: Trail = []): void {
    if (this.faults.length === 0) return;
    const places = this.source.placesOf?.(this.faults.map((fault) => [...trail, ...fault.trail]));
    const problems = this.faults.map(
      (fault, at): Problem => ({
        path: path + fault.path || "/",
        message: fault.message,
        place: places?.[at],
      }),
    );
    throw new ModelError(problems);
  }

  /** An object whose parts are linked to it, but are in no model yet. */
  object(expected: Struct, data: unknown): TreeNode | undefined {
    if (!isMapping(data))
      return this.fault(`expected a mapping for ${expected.name}, but found ${describe(data)}`);
    if (this.depth >= MAX_NESTING) return this.fault(`structs nest more than ${MAX_NESTING} deep`);
    const struct = expected.isAbstract ? this.kindOf(expected, data.Kind) : expected;
    if (struct === undefined) return undefined;
    const node = this.layer.create(struct);
    const faultsBefore = this.faults.length;
    let keyParts = 0;
    this.options.onObject?.(node, data);
    this.depth++;
    for (const name in data) {
      if (this.isExhausted()) break;
      const field = struct.byName.get(name);
      const before = this.faults.length;
      if (field !== undefined) {
        this.fill(node, field, dataFor(field, data, name));
        if (field.isKey) keyParts++;
      } else if (name !== "Version" || struct !== struct.schema.root)
        this.fault(
          `${struct.name} has no field ${describe(name)}${suggest(name, [...struct.byName.keys()])}`,
        );
      if (this.faults.length > before) this.within(before, name, name);
    }
    this.depth--;
    if (keyParts < struct.key.length && struct !== struct.schema.root && !this.isExhausted())
      for (const { name } of struct.key)
        if (!Object.hasOwn(data, name)) this.fault(`the key field ${name} is missing`);
    if (struct.required.length > 0 && this.options.isWhole) this.checkRequired(node, data, faultsBefore);
    return node;
  }

  private checkRequired(node: TreeNode, data: object, faultsBefore: number): void {
    for (const field of node.$struct.required) {
      const isUnset = field.shape === "embedded" ? !Object.hasOwn(data, field.name) : isMissing(node, field);
      const isReported = (fault: Fault): boolean => fault.trail[0] === field.name;
      if (!isUnset || field.isKey || this.faults.slice(faultsBefore).some(isReported)) continue;
      this.fault(MISSING);
      this.within(this.faults.length - 1, field.name, field.name);
    }
  }

  /** The hidden element of a map or of a list of references. */
  private entry(field: Field, key: string | undefined, data: unknown): TreeNode | undefined {
    if (this.depth >= MAX_NESTING) return this.fault(`structs nest more than ${MAX_NESTING} deep`);
    const entry = this.layer.create(field.struct as Struct);
    const value = field.entryValue as Field;
    const before = this.faults.length;
    if (key !== undefined) this.fill(entry, entry.$struct.key[0], key);
    this.depth++;
    this.fill(entry, value, data);
    this.depth--;
    if (this.faults.length === before && value.isRequired && isMissing(entry, value)) this.fault(MISSING);
    return entry;
  }

  private map(field: ListField, data: unknown): Element[] {
    if (!isMapping(data)) {
      if (!isAbsent(data)) this.fault(`expected a mapping, but found ${describe(data)}`);
      return [];
    }
    const entries = new Map<Scalar, Element>();
    for (const key of Object.keys(data)) {
      if (this.isExhausted()) break;
      const before = this.faults.length;
      const entry = this.entry(field, key, dataFor(field.entryValue as Field, data, key));
      if (
        entry &&
        this.faults.length === before &&
        entries.size === entries.set(identityOf(field, entry), entry).size
      )
        this.fault("the map has this key twice");
      if (this.faults.length > before) this.within(before, key, keyText([key]));
    }
    return [...entries.values()].sort((a, b) => compareElements(field, a, b));
  }

  /** A field's value, or one of its elements if it is a list. */
  element(field: Field, data: unknown): Element | undefined {
    if (field.scalar === FREE_FORM && typeof data === "object" && !this.hasCheckedAliases) {
      checkAliases(this.source);
      this.hasCheckedAliases = true;
    }
    if (field.scalar !== undefined)
      return field.scalar.read(data) ?? this.fault(field.scalar.complain(data, true));
    if (field.entryValue && field.shape === "positional") return this.entry(field, undefined, data);
    if (field.shape !== "reference") return this.object(field.struct, data);
    if (typeof data === "string" && data.startsWith("/")) return data;
    return this.fault(`expected the path of a ${field.struct.name}, but found ${describe(data)}`);
  }

  /** A field's whole value. A list comes as an array, in key order if it is keyed. */
  private value(field: Field, data: unknown): Element | Element[] | undefined {
    if (field.shape === "keyed" || field.shape === "positional")
      return isMap(field) ? this.map(field, data) : this.list(field, data);
    if (field.readsLiterals) return this.literalScalar(field, data);
    if (field.shape === "scalar") return field.scalar.read(data) ?? this.unreadScalar(field, data);
    if (!isAbsent(data)) return this.element(field, data);
    return field.shape === "embedded" && field.isRequired ? this.object(field.struct, {}) : undefined;
  }

  /** `null` is nothing, and `"null"` is text. */
  private literalScalar(field: Field, data: unknown): Element | undefined {
    if (data === undefined || data === null || (data instanceof Literal && isAbsent(data.text)))
      return undefined;
    return this.element(field, field.scalar === FREE_FORM ? data : textOf(data));
  }

  private unreadScalar(field: Field, data: unknown): Element | undefined {
    return isAbsent(data) && !field.isKey ? undefined : this.element(field, data);
  }

  /** Sets a field of a new object. */
  fill(node: TreeNode, field: Field, data: unknown): void {
    if (field.isKind) {
      if (data !== node.$struct.name)
        this.fault(`expected ${node.$struct.name}, but found ${describe(data)}`);
      return;
    }
    const value = this.value(field, data);
    if (value !== undefined) store(node, field, value);
  }

  private list(field: ListField, data: unknown): Element[] {
    const elements: Element[] = [];
    if (!Array.isArray(data)) {
      if (!isAbsent(data)) this.fault(`expected a list, but found ${describe(data)}`);
      return elements;
    }
    const isKeyed = field.shape === "keyed";
    let seen = field.struct?.guid && isKeyed ? new Set<Scalar>() : undefined;
    for (let at = 0; at < data.length && !this.isExhausted(); at++) {
      const before = this.faults.length;
      const element = this.element(field, dataFor(field, data, at));
      if (element !== undefined && isKeyed && this.faults.length === before) {
        // Keys in rising order cannot repeat, so the usual file needs no set.
        const last = elements.at(-1);
        if (seen === undefined && last !== undefined && compareElements(field, last, element) >= 0)
          seen = new Set(elements.map((earlier) => identityOf(field, earlier)));
        if (seen !== undefined && seen.size === seen.add(identityOf(field, element)).size)
          this.fault(`an earlier element has the same ${field.struct?.guid?.name ?? "key"}`);
      }
      if (this.faults.length > before)
        this.within(before, at, isKeyed && element !== undefined ? keyText(keyOf(element)) : `[${at}]`);
      else if (element !== undefined) elements.push(element);
    }
    return seen ? elements.sort((a, b) => compareElements(field, a, b)) : elements;
  }

  private kindOf(expected: Struct, kind: unknown): Struct | undefined {
    const struct = expected.concrete.get(kind as string);
    if (struct !== undefined) return struct;
    const cause =
      kind === undefined ? "Kind is missing" : `${describe(kind)} is not a kind of ${expected.name}`;
    this.fault(cause + suggest(kind, [...expected.concrete.keys()]));
    if (kind !== undefined) this.within(this.faults.length - 1, "Kind", "Kind");
    return undefined;
  }

  private isExhausted(): boolean {
    if (this.budget-- === 0) this.fault(TOO_MANY_ALIASES);
    return this.budget < 0 || this.faults.length >= MAX_FAULTS;
  }

  private fault(message: string): undefined {
    this.faults.push({ path: "", trail: [], message });
    return undefined;
  }

  /** Places are put together on the way out, so that reading right data spends nothing on them. */
  private within(first: number, dataStep: string | number, pathStep: string): void {
    for (const fault of this.faults.slice(first)) {
      fault.trail.unshift(dataStep);
      fault.path = `/${pathStep}${fault.path}`;
    }
  }
}
