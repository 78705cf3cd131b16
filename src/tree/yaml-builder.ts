/**
 * The quick way from YAML to objects: straight from the parser's events, with no plain data in between.
 * It takes only right files of the current version, in ordinary YAML, and explains nothing. The rest go
 * the general way, which has the messages, the aliases and the migrations.
 */
import { EVENT_ID, type Event, getScalarValue, parseEvents, YAMLException } from "js-yaml";
import { store } from "./data-reader.ts";
import { compareElements, identityOf } from "./keys.ts";
import type { Layer } from "./layer.ts";
import { MAX_NESTING, MAX_TEXT_LENGTH, MAX_YAML_DEPTH } from "./limits.ts";
import type { Element, TreeNode } from "./node.ts";
import { settle } from "./ownership.ts";
import type { Field, Struct } from "./schema.ts";

class Unusual extends Error {}

function unusual(): never {
  throw new Unusual();
}

/** An object of the class that has this prototype, or undefined if the text must go the general way. */
export function buildFromYaml({ $layer, $struct }: TreeNode, text: string): TreeNode | undefined {
  if (text.length > MAX_TEXT_LENGTH) return undefined;
  try {
    return settle(new Builder($layer, text).document($struct));
  } catch (error) {
    if (error instanceof Unusual || error instanceof YAMLException) return undefined;
    throw error;
  }
}

class Builder {
  private readonly layer: Layer;
  private readonly text: string;
  private readonly events: readonly Event[];
  private next = 1;

  constructor(layer: Layer, text: string) {
    this.layer = layer;
    this.text = text;
    this.events = parseEvents(text, { maxDepth: MAX_YAML_DEPTH });
  }

  document(struct: Struct): TreeNode {
    const node = this.object(struct, 1);
    return this.next === this.events.length - 1 ? node : unusual();
  }

  private object(expected: Struct, depth: number): TreeNode {
    this.open(EVENT_ID.MAPPING);
    const struct = expected.isAbstract ? expected.concrete.get(this.kindAhead()) : expected;
    if (struct === undefined || depth > MAX_NESTING) unusual();
    const node = this.layer.create(struct);
    const met: Field[] = [];
    let keyParts = 0;
    while (!this.closes()) {
      const name = this.scalar();
      const field = struct.byName.get(name);
      if (field === undefined) {
        if (name !== "Version" || this.next !== 3 || !this.isCurrentVersion(struct)) unusual();
        continue;
      }
      if (met.includes(field)) unusual();
      met.push(field);
      if (field.isKey) keyParts++;
      if (field.shape === "keyed" || field.shape === "positional")
        store(node, field, this.list(field, depth));
      else if (!field.isKind) store(node, field, this.element(field, depth));
      else if (this.scalar() !== struct.name) unusual();
    }
    return keyParts === struct.key.length ? node : unusual();
  }

  private isCurrentVersion({ schema, name }: Struct): boolean {
    return name === schema.root.name && this.scalar() === String(schema.descriptor.version);
  }

  private element(field: Field, depth: number): Element {
    if (field.scalar !== undefined) return field.scalar.read(this.scalar()) ?? unusual();
    if (field.shape !== "reference") return this.object(field.struct, depth + 1);
    const path = this.scalar();
    return path.startsWith("/") ? path : unusual();
  }

  private list(field: Field, depth: number): Element[] {
    this.open(EVENT_ID.SEQUENCE);
    const elements: Element[] = [];
    while (!this.closes()) elements.push(this.element(field, depth));
    if (field.shape === "keyed" && !isRising(field, elements)) {
      elements.sort((a, b) => compareElements(field, a, b));
      if (!isRising(field, elements)) unusual();
    }
    // An array that has grown keeps spare room, and its copy does not.
    return elements.slice();
  }

  /** The `Kind` of the mapping just opened, which must come before any nested value. */
  private kindAhead(): string {
    const start = this.next;
    while (this.scalar() !== "Kind") this.scalar();
    const kind = this.scalar();
    this.next = start;
    return kind;
  }

  private scalar(): string {
    const event = this.events[this.next++];
    return event.type === EVENT_ID.SCALAR && event.tagStart < 0
      ? getScalarValue(this.text, event)
      : unusual();
  }

  private open(type: typeof EVENT_ID.MAPPING | typeof EVENT_ID.SEQUENCE): void {
    const event = this.events.at(this.next++);
    if (event?.type !== type || event.tagStart >= 0) unusual();
  }

  private closes(): boolean {
    if (this.events[this.next].type !== EVENT_ID.POP) return false;
    this.next++;
    return true;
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
