/** A page's C, with its names as links and the cursor in it. */
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { type Line, type ListingMark, piecesOf } from "../../content/listing.ts";
import { within } from "../../content/place.ts";
import { isPlainClick } from "../parts/link-list.tsx";
import { type Cursor, markAt, type Sheet, textOf } from "../state/cursor.ts";
import type { Memory } from "../state/router.ts";
import { useWorkspace } from "../state/workspace.ts";

/** The browser lays out only the chunks that are in view. code.css gives `.line` the same height. */
const CHUNK_LINES = 100;
const LINE_HEIGHT = 20;

/** Both are shown by the styles, so that copied code does not include them. */
export interface Margins {
  /** Beside the line's number. */
  readonly label?: string | undefined;
  /** After its end. */
  readonly note?: string | undefined;
}

function Token({ text, mark, position }: { text: string; mark: ListingMark; position: number }) {
  return mark.link === undefined ? (
    <span class={mark.style} data-mark={position}>
      {text}
    </span>
  ) : (
    <a class={mark.style} data-mark={position} href={`#${mark.link}`} draggable={false}>
      {text}
    </a>
  );
}

function CodeLine({ sheet: { page }, line, margins }: { sheet: Sheet; line: Line; margins: Margins }) {
  const { number, start, end, marks } = line;
  return (
    <div class="line" data-line={number} data-note={margins.note} tabIndex={-1}>
      <a
        class="number"
        href={`#${within(page.place, number)}`}
        tabIndex={-1}
        aria-label={`Line ${number}`}
        data-number={number}
        data-label={margins.label}
      />
      {piecesOf(page.text, start, end, marks).map(([text, mark]) =>
        mark ? <Token text={text} mark={mark} position={marks.indexOf(mark)} /> : text,
      )}
    </div>
  );
}

function Listing({ sheet, margins }: { sheet: Sheet; margins: readonly Margins[] }) {
  const { lines } = sheet;
  const widest = (widthOf: (index: number) => number) =>
    `${lines.reduce((most, _, at) => Math.max(most, widthOf(at)), 0)}ch`;
  const style = {
    "--number": `${String(lines.length).length}ch`,
    "--label": widest((at) => (margins[at].label?.length ?? -1) + 1),
    "--longest": widest((at) => lines[at].end - lines[at].start),
    "--note": widest((at) => margins[at].note?.length ?? 0),
  };
  const chunks = Array.from({ length: Math.ceil(lines.length / CHUNK_LINES) }, (_, chunk) =>
    lines.slice(chunk * CHUNK_LINES, (chunk + 1) * CHUNK_LINES),
  );
  return (
    <div class="code" style={style}>
      {chunks.map((chunk) => (
        <div class="chunk" style={{ height: `${chunk.length * LINE_HEIGHT}px` }}>
          {chunk.map((line) => (
            <CodeLine sheet={sheet} line={line} margins={margins[line.number - 1]} />
          ))}
        </div>
      ))}
    </div>
  );
}

function cursorOf(target: EventTarget | null): Cursor | undefined {
  const { line } = (target instanceof Element && target.closest<HTMLElement>(".line")?.dataset) || {};
  const { mark } = (target as HTMLElement).dataset ?? {};
  return line === undefined
    ? undefined
    : { line: Number(line), mark: mark === undefined ? undefined : Number(mark) };
}

/** Done by hand, so that a step of the cursor does not draw thousands of lines again. Gives the selected line. */
function highlight(pane: HTMLElement, sheet: Sheet, cursor: Cursor | undefined): HTMLElement | null {
  for (const old of pane.querySelectorAll(".selected, .same")) old.classList.remove("selected", "same");
  const line = pane.querySelector<HTMLElement>(`[data-line="${cursor?.line}"]`);
  line?.classList.add("selected");
  const mark = markAt(sheet, cursor);
  if (mark === undefined || mark.style === "keyword" || mark.style === "comment") return line;
  line?.querySelector(`[data-mark="${cursor?.mark}"]`)?.classList.add("selected");
  const [text, href] = [textOf(sheet, mark), mark.link === undefined ? null : `#${mark.link}`];
  for (const other of pane.querySelectorAll(`.line > .${mark.style}`))
    if (other.textContent === text && other.getAttribute("href") === href) other.classList.add("same");
  return line;
}

function reveal(pane: HTMLElement, line: number): void {
  const [top, room] = [line * LINE_HEIGHT, pane.clientHeight];
  const nearest = Math.min(Math.max(pane.scrollTop, top - room + 2 * LINE_HEIGHT), top - 2 * LINE_HEIGHT);
  pane.scrollTop = Math.abs(nearest - pane.scrollTop) > 2 * LINE_HEIGHT ? top - room / 3 : nearest;
}

export function CodeView({
  sheet,
  memory,
  margins,
}: {
  sheet: Sheet;
  memory: Memory;
  margins: readonly Margins[];
}) {
  const workspace = useWorkspace();
  const pane = useRef<HTMLElement>(null);
  const cursor = memory.cursor.value;
  const listing = useMemo(
    () => <Listing key={sheet.page.path} sheet={sheet} margins={margins} />,
    [sheet, margins],
  );

  useLayoutEffect(() => {
    if (pane.current) pane.current.scrollTop = memory.scrollTop ?? (cursor ? pane.current.scrollTop : 0);
  }, [memory]);
  useLayoutEffect(() => {
    if (pane.current === null) return;
    const line = highlight(pane.current, sheet, cursor);
    if (cursor) reveal(pane.current, cursor.line);
    // Tab goes on from the selected line. A list or a dialog that has the keyboard keeps it.
    const { activeElement } = document;
    if (!activeElement?.closest(".list, input, dialog") && !line?.contains(activeElement))
      (line ?? pane.current).focus({ preventScroll: true });
  }, [sheet, cursor, memory]);

  // In the workbench a click selects a name to edit, and it takes a double click to follow it.
  const onClick = (event: MouseEvent): void => {
    const clicked = cursorOf(event.target);
    if (clicked === undefined || !isPlainClick(event)) return;
    workspace.select(clicked);
    if (workspace.source.isLive && clicked.mark !== undefined && event.detail === 1) event.preventDefault();
  };
  const onKeyUp = ({ key, target }: KeyboardEvent): void => {
    const reached = key === "Tab" ? cursorOf(target) : undefined;
    if (reached) workspace.select(reached);
  };
  const onScroll = (): void => {
    memory.scrollTop = pane.current?.scrollTop ?? 0;
  };
  return (
    <section class="pane source" aria-label="C" tabIndex={-1} ref={pane} {...{ onClick, onKeyUp, onScroll }}>
      {listing}
    </section>
  );
}
