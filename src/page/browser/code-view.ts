/** C as elements: whole, with its names as links, or one line of it for a list. */

import { hex } from "../../draw/text.ts";
import { NO_TARGET, type ReportEntity, type ReportMark, unpackMarks } from "../report/data.ts";
import type { Catalogue, Occurrence } from "./catalogue.ts";
import { link, make } from "./dom.ts";

/** The browser lays out only the chunks that are in view. code.css gives `.line` the same height. */
const CHUNK_LINES = 100;
const LINE_HEIGHT = 20;

/** Appends the text from `start` to `end`, with an element for each of `marks`, which lie within it. */
function appendMarked(
  parent: HTMLElement,
  text: string,
  [start, end]: readonly [number, number],
  marks: readonly ReportMark[],
  render: (mark: ReportMark, content: string) => HTMLElement,
): void {
  let done = start;
  for (const mark of marks) {
    const [from, to] = [Math.max(mark.start, start), Math.min(mark.end, end)];
    parent.append(text.slice(done, from), render(mark, text.slice(from, to)));
    done = to;
  }
  parent.append(text.slice(done, end));
}

function addressOf({ address, offsets }: ReportEntity, line: number): string {
  const offset = offsets?.[line - 1];
  return address === undefined || typeof offset !== "number" ? "" : hex(BigInt(address) + BigInt(offset));
}

export class CodeView {
  readonly element = make("div", "code");
  private readonly lines: HTMLElement[] = [];

  constructor(catalogue: Catalogue, position: number) {
    const entity = catalogue.entities[position];
    const { text, offsets } = entity;
    const marks = unpackMarks(entity);
    const render = ({ style, target }: ReportMark, content: string): HTMLElement =>
      target === NO_TARGET
        ? make("span", style, content)
        : link(catalogue.href(catalogue.placeOf(target)), style, content);
    let [start, first] = [0, 0];
    for (const { length } of text.trimEnd().split("\n")) {
      const [end, line] = [start + length, this.lines.length + 1];
      const number = link(catalogue.href({ entity: position, line }), "number");
      number.tabIndex = -1;
      // Shown by the styles, so that copied code does not include it.
      number.dataset.label = offsets
        ? `${line} ${addressOf(entity, line).padStart(entity.address?.length ?? 0)}`
        : `${line}`;
      const element = make("div", "line", number);
      while (marks[first]?.end <= start) first++;
      let last = first;
      while (marks[last]?.start < end) last++;
      appendMarked(element, text, [start, end], marks.slice(first, last), render);
      this.lines.push(element);
      start = end + 1;
    }
    this.addChunks(entity);
    this.element.addEventListener("click", ({ target }) => this.showLocal(target));
  }

  private addChunks({ text, offsets, address = "" }: ReportEntity): void {
    const gutter = String(this.lines.length).length + (offsets ? address.length + 1 : 0);
    const longest = text.split("\n").reduce((most, { length }) => Math.max(most, length), 0);
    this.element.style.setProperty("--gutter", `${gutter}ch`);
    this.element.style.setProperty("--longest", `${longest}ch`);
    for (let first = 0; first < this.lines.length; first += CHUNK_LINES) {
      const lines = this.lines.slice(first, first + CHUNK_LINES);
      const chunk = make("div", "chunk", ...lines);
      chunk.style.height = `${lines.length * LINE_HEIGHT}px`;
      this.element.append(chunk);
    }
  }

  /** Highlights a line, or none. */
  selectLine(line: number | undefined): void {
    this.element.querySelector(".line.selected")?.classList.remove("selected");
    if (line !== undefined) this.lines[line - 1]?.classList.add("selected");
  }

  /** A click on a local highlights it everywhere. */
  private showLocal(clicked: EventTarget | null): void {
    const name = clicked instanceof Element && clicked.matches(".local") ? clicked.textContent : undefined;
    for (const local of this.element.querySelectorAll(".local"))
      local.classList.toggle("same", local.textContent === name);
  }
}

/** The line of an occurrence, with at most `lead` characters before it, and the occurrence highlighted. */
export function excerpt(entity: ReportEntity, occurrence: Occurrence, lead: number): HTMLElement {
  const { text } = entity;
  const lineStart = text.lastIndexOf("\n", occurrence.start) + 1;
  const lineEnd = `${text}\n`.indexOf("\n", occurrence.start);
  const indented = lineStart + text.slice(lineStart, lineEnd).search(/\S|$/);
  const start = Math.min(Math.max(indented, occurrence.start - lead), occurrence.start);
  const marks = unpackMarks(entity).filter((mark) => mark.end > start && mark.start < lineEnd);
  const [element, found] = [make("code", "excerpt", start > indented && "…"), make("mark", "")];
  const add = (parent: HTMLElement, from: number, to: number): void => {
    const inside = marks.filter((mark) => mark.end > from && mark.start < to);
    appendMarked(parent, text, [from, to], inside, ({ style }, content) => make("span", style, content));
  };
  add(element, start, occurrence.start);
  add(found, occurrence.start, occurrence.end);
  element.append(found);
  add(element, occurrence.end, lineEnd);
  return element;
}
