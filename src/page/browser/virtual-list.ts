import { make } from "./dom.ts";

/** lists.css gives `.row` the same height. */
const ROW_HEIGHT = 24;
const SPARE_ROWS = 10;

/** A list of links of which only those in view exist. Its cursor moves with the arrow keys. */
export class VirtualList<Item> {
  readonly element: HTMLElement;
  private readonly rows = make("div", "rows");
  private items: readonly Item[] = [];
  private cursor = -1;
  /** The rows that exist. They are kept while in view, so that a click that has begun on one ends on it. */
  private readonly shown = new Map<number, HTMLAnchorElement>();

  constructor(
    label: string,
    private readonly render: (item: Item) => HTMLAnchorElement,
  ) {
    this.element = make("div", "list", this.rows);
    this.element.tabIndex = 0;
    this.element.role = "listbox";
    this.element.ariaLabel = label;
    this.element.addEventListener("scroll", () => this.update());
    this.element.addEventListener("keydown", (event) => this.handleKey(event));
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  show(items: readonly Item[], cursor = -1): void {
    this.items = items;
    this.shown.clear();
    this.rows.replaceChildren();
    this.rows.style.height = `${items.length * ROW_HEIGHT}px`;
    this.element.scrollTop = 0;
    this.moveTo(cursor);
  }

  /** Moves the cursor to the first such item, or else nowhere. */
  select(isWanted: (item: Item) => boolean): void {
    const current = this.items[this.cursor];
    if (current !== undefined && isWanted(current)) return;
    const { element } = this;
    const cursor = this.items.findIndex(isWanted);
    const fromMiddle = cursor * ROW_HEIGHT - element.scrollTop - element.clientHeight / 2;
    if (cursor >= 0 && Math.abs(fromMiddle) > element.clientHeight / 2) element.scrollTop += fromMiddle;
    this.moveTo(cursor);
  }

  /** Follows the link that lies `step` rows from the cursor. */
  follow(step: number): void {
    this.moveBy(step);
    this.shown.get(this.cursor)?.click();
  }

  handleKey(event: KeyboardEvent): void {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT);
    const steps: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
    };
    const step = steps[event.key];
    if (step !== undefined) this.moveBy(step);
    else if (event.key === "Enter") this.follow(0);
    else return;
    event.preventDefault();
  }

  private moveBy(step: number): void {
    this.moveTo(Math.min(Math.max(this.cursor + step, 0), this.items.length - 1));
  }

  private moveTo(cursor: number): void {
    this.cursor = cursor;
    const { element } = this;
    const [top, room] = [cursor * ROW_HEIGHT, element.clientHeight - ROW_HEIGHT];
    if (cursor >= 0) element.scrollTop = Math.min(Math.max(element.scrollTop, top - room), top);
    this.update();
  }

  private update(): void {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const end = Math.min(Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT) + SPARE_ROWS, this.items.length);
    for (const [index, row] of this.shown)
      if (index < first || index >= end) {
        row.remove();
        this.shown.delete(index);
      }
    for (let index = first; index < end; index++) {
      const row = this.shown.get(index) ?? this.add(index);
      row.ariaSelected = String(index === this.cursor);
    }
  }

  private add(index: number): HTMLAnchorElement {
    const row = this.render(this.items[index]);
    row.classList.add("row");
    row.role = "option";
    row.tabIndex = -1;
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.addEventListener("click", () => this.moveTo(index));
    this.rows.insertBefore(row, this.rowAfter(index));
    this.shown.set(index, row);
    return row;
  }

  /** Keeps the document in the order of the list, for those who read it and do not see it. */
  private rowAfter(index: number): HTMLAnchorElement | null {
    const later = [...this.shown.keys()].filter((other) => other > index);
    return this.shown.get(Math.min(...later)) ?? null;
  }
}
