/** The parser's events as a tree that knows its places in the text. A node is the index of its first event. */
import { EVENT_ID, type Event, getScalarValue, parseEvents } from "js-yaml";
import { lastIndexAtMost } from "../support/search.ts";
import type { Trail } from "./data-reader.ts";
import { MAX_YAML_DEPTH } from "./limits.ts";

export class Lines {
  private readonly starts = [0];

  constructor(text: string) {
    for (const { index } of text.matchAll(/\n|\r(?!\n)/g)) this.starts.push(index + 1);
  }

  /** From 0. */
  lineOf(offset: number): number {
    return Math.max(0, lastIndexAtMost(this.starts, offset));
  }

  /** The line and column, as in `12:5`. */
  placeOf(offset: number): string {
    const line = this.lineOf(offset);
    return `${line + 1}:${offset - this.starts[line] + 1}`;
  }
}

export class EventTree {
  readonly root = 1;
  readonly lines: Lines;
  private readonly text: string;
  private readonly events: readonly Event[];
  /** For each node, the index of the event after it. */
  private readonly ends: Int32Array;

  constructor(text: string) {
    this.text = text;
    this.lines = new Lines(text);
    this.events = parseEvents(text, { maxDepth: MAX_YAML_DEPTH });
    this.ends = new Int32Array(this.events.length);
    const open: number[] = [];
    for (const [at, { type }] of this.events.entries()) {
      if (type === EVENT_ID.POP) this.ends[open.pop() ?? at] = at + 1;
      else if (type === EVENT_ID.SCALAR || type === EVENT_ID.ALIAS) this.ends[at] = at + 1;
      else open.push(at);
    }
  }

  /** Its offset in the text, unless it is empty. */
  startOf(node: number): number | undefined {
    const event: Event | undefined = this.events[node];
    if (event?.type === EVENT_ID.SCALAR) return event.valueStart < 0 ? undefined : event.valueStart;
    if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
    return event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE ? event.start : undefined;
  }

  /** Its value, if it is a scalar. */
  textOf(node: number | undefined): string | undefined {
    const event = node === undefined ? undefined : this.events[node];
    return event?.type === EVENT_ID.SCALAR ? getScalarValue(this.text, event) : undefined;
  }

  /** Its elements, if it is a sequence. */
  items(node: number): number[] {
    return this.events[node]?.type === EVENT_ID.SEQUENCE ? this.children(node) : [];
  }

  /** Its entries, if it is a mapping. */
  pairs(node: number): Map<string, { key: number; value: number }> {
    const pairs = new Map<string, { key: number; value: number }>();
    const children = this.events[node]?.type === EVENT_ID.MAPPING ? this.children(node) : [];
    for (let at = 0; at < children.length; at += 2)
      pairs.set(this.textOf(children[at]) ?? "", { key: children[at], value: children[at + 1] });
    return pairs;
  }

  /** The offset of the end of a trail or, if an alias or a migration hides that, of the last step that shows. */
  offsetOf(trail: Trail): number {
    let node = this.root;
    let offset = this.startOf(node) ?? 0;
    for (const step of trail) {
      const item = typeof step === "number" ? this.items(node).at(step) : undefined;
      const found = item === undefined ? this.pairs(node).get(String(step)) : { key: item, value: item };
      if (found === undefined) break;
      offset = this.startOf(found.key) ?? offset;
      node = found.value;
    }
    return offset;
  }

  /** Each comment, with its `#`, by its offset. The parser skips them, so they are what lies between scalars. */
  comments(): Map<number, string> {
    const comments = new Map<number, string>();
    const search = (start: number, end: number): void => {
      const gap = this.text.slice(start, end);
      if (gap.includes("#"))
        for (const { index, 0: comment } of gap.matchAll(/#[^\r\n]*/g))
          comments.set(start + index, comment.trimEnd());
    };
    let searched = 0;
    for (const event of this.events) {
      if (event.type !== EVENT_ID.SCALAR || event.valueStart < 0) continue;
      search(searched, event.valueStart);
      searched = event.valueEnd;
    }
    search(searched, this.text.length);
    return comments;
  }

  private children(node: number): number[] {
    const children: number[] = [];
    for (let at = node + 1; at < this.ends[node] - 1; at = this.ends[at]) children.push(at);
    return children;
  }
}
