/**
 * The quick way from YAML to objects: straight from the text, with nothing in between. It takes only right
 * files of the current version, in block style, and explains nothing. The rest go the general way, which
 * has all of YAML, the messages and the migrations.
 */
import { isAbsent, store } from "./data-reader.ts";
import { compareElements, identityOf } from "./keys.ts";
import type { Layer } from "./layer.ts";
import { MAX_NESTING } from "./limits.ts";
import { type Element, isMissing, type TreeNode } from "./node.ts";
import { settle } from "./ownership.ts";
import { FREE_FORM } from "./scalars.ts";
import { ENTRY_KEY, type Field, isMap, type Struct } from "./schema.ts";
import { freeForm, freeFormItem } from "./yaml-free-form.ts";
import { LineCursor, Unusual, unusual } from "./yaml-lines.ts";

/** An object of the class that has this prototype, or undefined if the text must go the general way. */
export function buildFromYaml({ $layer, $struct }: TreeNode, text: string): TreeNode | undefined {
  try {
    return settle(new Builder($layer, new LineCursor(text)).document($struct));
  } catch (error) {
    if (error instanceof Unusual) return undefined;
    throw error;
  }
}

class Builder {
  private readonly layer: Layer;
  private readonly lines: LineCursor;
  /** For each depth and field, the number of the last object that had the field. */
  private readonly lastOwners: number[][] = [];
  private objects = 0;

  constructor(layer: Layer, lines: LineCursor) {
    this.layer = layer;
    this.lines = lines;
  }

  document(struct: Struct): TreeNode {
    const { lines } = this;
    const { root, descriptor } = struct.schema;
    if (lines.column !== 0) unusual();
    if (struct === root && lines.takeKey("Version:") && lines.scalar() !== String(descriptor.version))
      unusual();
    if (lines.column > 0) unusual();
    const node = lines.column < 0 ? this.blank(struct) : this.object(struct, 0);
    return lines.column < 0 ? node : unusual();
  }

  private object(expected: Struct, depth: number): TreeNode {
    const { lines } = this;
    const { column } = lines;
    const struct = expected.isAbstract ? expected.concrete.get(lines.peek("Kind:")) : expected;
    if (struct === undefined || depth >= MAX_NESTING) unusual();
    const node = this.layer.create(struct);
    const serial = ++this.objects;
    this.lastOwners[depth] ??= [];
    const lastOwners = this.lastOwners[depth];
    let keyParts = 0;
    for (let next = 0; lines.column === column; ) {
      const field = this.field(struct, next);
      next = field.index + 1;
      if (lastOwners[field.index] === serial) unusual();
      lastOwners[field.index] = serial;
      if (field.isKey) keyParts++;
      if (!field.isKind) store(node, field, this.value(field, column, depth));
      else if (lines.scalar() !== struct.name) unusual();
    }
    if (struct.required.length > 0)
      for (const field of struct.required)
        if (lastOwners[field.index] !== serial || isMissing(node, field)) unusual();
    return lines.column < column && keyParts === struct.key.length ? node : unusual();
  }

  private blank(struct: Struct): TreeNode {
    return struct.isAbstract || struct.key.length + struct.required.length > 0
      ? unusual()
      : this.layer.create(struct);
  }

  /** The field whose key comes next. Fields mostly come in order, so the search begins at `likely`. */
  private field({ fields }: Struct, likely: number): Field {
    for (let tried = 0; tried < fields.length; tried++) {
      const field = fields[(likely + tried) % fields.length];
      if (this.lines.takeKey(field.label)) return field;
    }
    return unusual();
  }

  /** What follows a key that stands at `column`. */
  private value(field: Field, column: number, depth: number): Element | Element[] {
    const { lines } = this;
    if (field.shape === "scalar") {
      if (field.scalar === FREE_FORM) return FREE_FORM.read(freeForm(this.lines, column, 0)) ?? unusual();
      const text = lines.scalar();
      if (field.readsLiterals && lines.wasPlain && isAbsent(text)) unusual();
      return field.scalar.read(text) ?? unusual();
    }
    if (field.shape === "reference") {
      const path = lines.scalar();
      return path.startsWith("/") ? path : unusual();
    }
    const isStruct = field.shape === "embedded" || field.shape === "polymorphic";
    if (!lines.isAtEnd()) {
      if (depth + 1 >= MAX_NESTING || !lines.takeLine(isStruct || isMap(field) ? "{}" : "[]")) unusual();
      return isStruct ? this.blank(field.struct) : [];
    }
    lines.endLine();
    if (isStruct) return lines.column > column ? this.object(field.struct, depth + 1) : unusual();
    if (isMap(field) && lines.column === column) unusual();
    return lines.column >= column ? this.list(field, depth) : unusual();
  }

  private list(field: Field, depth: number): Element[] {
    const { lines } = this;
    const { column } = lines;
    const elements: Element[] = [];
    if (isMap(field)) while (lines.column === column) elements.push(this.entry(field, depth + 1));
    else while (lines.column === column && lines.takeDash()) elements.push(this.element(field, depth));
    if (elements.length === 0) unusual();
    if (field.shape === "keyed" && !isRising(field, elements)) {
      elements.sort((a, b) => compareElements(field, a, b));
      if (!isRising(field, elements)) unusual();
    }
    // An array that has grown keeps spare room, and its copy does not.
    return elements.slice();
  }

  private element(list: Field, depth: number): Element {
    if (list.scalar === FREE_FORM) return FREE_FORM.read(freeFormItem(this.lines, 0)) ?? unusual();
    if (list.scalar !== undefined) return list.scalar.read(this.lines.scalar()) ?? unusual();
    if (list.entryValue) return this.entry(list, depth + 1);
    const isBlank = depth + 1 < MAX_NESTING && this.lines.takeLine("{}");
    return isBlank ? this.blank(list.struct) : this.object(list.struct, depth + 1);
  }

  /** A key of a map with its value, or a reference in a list. */
  private entry(field: Field, depth: number): TreeNode {
    const { column } = this.lines;
    if (depth >= MAX_NESTING) unusual();
    const entry = this.layer.create(field.struct as Struct);
    const [key, value] = [entry.$struct.key.at(0), field.entryValue as Field];
    if (key) entry.$values[ENTRY_KEY] = key.scalar.read(this.lines.key()) ?? unusual();
    store(entry, value, this.value(value, column, depth));
    return entry;
  }
}

/** Whether the elements are in order and unique. A guid leads its key, so a repeated one is next to its twin. */
function isRising(list: Field, elements: readonly Element[]): boolean {
  for (let at = 1; at < elements.length; at++) {
    const [earlier, later] = [elements[at - 1], elements[at]];
    if (compareElements(list, earlier, later) >= 0) return false;
    if (list.struct?.guid && identityOf(list, earlier) === identityOf(list, later)) return false;
  }
  return true;
}
