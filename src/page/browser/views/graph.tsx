/** A function's control flow. It can be dragged and zoomed, and its blocks are tied to the lines of C. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { anchorOf, lineAddress } from "../../content/page.ts";
import { IconButton } from "../parts/icon.tsx";
import { Pending } from "../parts/messages.tsx";
import { useAnswer } from "../state/answers.ts";
import { lineNear, type Sheet } from "../state/cursor.ts";
import { useWorkspace } from "../state/workspace.ts";

const ZOOM_STEP = 1.25;
const [LEAST_ZOOM, MOST_ZOOM] = [0.05, 2];
/** Below this, text cannot be read, so a wide graph starts cut off and not shrunk. */
const LEAST_FIRST_ZOOM = 0.7;
const WHEEL_PIXELS_PER_STEP = 100;

function Canvas({ svg, sheet }: { svg: string; sheet: Sheet }) {
  const workspace = useWorkspace();
  const [scroller, figure] = [useRef<HTMLDivElement>(null), useRef<HTMLElement>(null)];
  const [zoom, setZoom] = useState(1);
  const [width, height] = ["width", "height"].map((side) =>
    Number(new RegExp(` ${side}="(\\d+)"`).exec(svg)?.[1]),
  );
  // The page has the picture's styles already. Its text is escaped where it is drawn.
  const html = useMemo(() => ({ __html: svg.replace(/<style>[^<]*<\/style>/, "") }), [svg]);
  const cursor = workspace.cursor.value;
  const address = cursor && lineAddress(sheet.page, cursor.line);

  /** The middle of the view stays where it is. */
  const zoomTo = (wanted: number): void => {
    const [view, next] = [scroller.current, Math.min(Math.max(wanted, LEAST_ZOOM), MOST_ZOOM)];
    if (view === null || figure.current === null) return;
    const [x, y] = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2];
    figure.current.style.width = `${width * next}px`;
    view.scrollTo((x * next) / zoom - view.clientWidth / 2, (y * next) / zoom - view.clientHeight / 2);
    setZoom(next);
  };
  const fitting = (): number => Math.min((scroller.current?.clientWidth ?? width) / width, 1);
  const show = (box: Element | null | undefined, how: ScrollLogicalPosition) =>
    box?.scrollIntoView({ block: how, inline: "center" });

  useLayoutEffect(() => {
    zoomTo(Math.max(fitting(), LEAST_FIRST_ZOOM));
    scroller.current?.scrollTo(0, 0);
    show(figure.current?.querySelector("[data-addresses]"), "nearest");
  }, []);
  useLayoutEffect(() => {
    const wasSelected = figure.current?.querySelector(".selected");
    const box = figure.current?.querySelector(`[data-addresses~="${address}"]`);
    wasSelected?.classList.remove("selected");
    box?.classList.add("selected");
    if (box !== wasSelected && !box?.matches(":hover")) show(box, "center");
  }, [address, svg]);

  const onMouseDown = ({ target }: MouseEvent): void => {
    const addresses = (target as Element)
      .closest("[data-addresses]")
      ?.getAttribute("data-addresses")
      ?.split(" ");
    if (!addresses?.[0]) return;
    const line = sheet.lines.find(({ number }) => addresses.includes(lineAddress(sheet.page, number) ?? ""));
    workspace.select({ line: line?.number ?? lineNear(sheet, addresses[0]) });
  };
  const onPointerMove = ({ buttons, movementX, movementY }: PointerEvent): void => {
    if (buttons === 1) scroller.current?.scrollBy(-movementX, -movementY);
  };
  const onWheel = (event: WheelEvent): void => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomTo(zoom * ZOOM_STEP ** (-event.deltaY / WHEEL_PIXELS_PER_STEP));
  };
  return (
    <>
      <div class="canvas" ref={scroller} {...{ onMouseDown, onPointerMove, onWheel }}>
        <figure ref={figure} dangerouslySetInnerHTML={html} />
      </div>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => zoomTo(zoom / ZOOM_STEP)} />
        <small>{Math.round(zoom * 100)}%</small>
        <IconButton icon="plus" label="Zoom in" onClick={() => zoomTo(zoom * ZOOM_STEP)} />
        <IconButton
          icon="fit"
          label="Show all"
          onClick={() => zoomTo(Math.min(fitting(), (scroller.current?.clientHeight ?? height) / height))}
        />
      </div>
    </>
  );
}

export function Graph({ sheet }: { sheet: Sheet }) {
  const { value, error } = useAnswer("graph", anchorOf(sheet.page));
  return (
    <section class="pane graph" aria-label="Control flow">
      {value === undefined ? (
        <Pending error={error}>Placing the blocks…</Pending>
      ) : (
        <Canvas svg={value} sheet={sheet} />
      )}
    </section>
  );
}
