import type { ComponentChild, HTMLAttributes } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

const SPARE_ROWS = 12;

interface Props extends HTMLAttributes<HTMLDivElement> {
  count: number;
  rowHeight: number;
  /** The rows from `first` up to `end`. */
  rows(first: number, end: number): ComponentChild;
  /** The row to bring into view, whenever it or `revealKey` changes. */
  revealed?: number | undefined;
  revealKey?: unknown;
}

/** Rows of one height, of which only those in view exist. */
export function VirtualRows({ count, rowHeight, rows, revealed = -1, revealKey, ...attributes }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const [[top, height], setWindow] = useState([0, 0]);
  const measure = (): void =>
    setWindow([scroller.current?.scrollTop ?? 0, scroller.current?.clientHeight ?? 0]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (element === null) return;
    const { scrollTop, clientHeight } = element;
    const [start, end] = [revealed * rowHeight, (revealed + 1) * rowHeight];
    const isFar = start < scrollTop - rowHeight || end > scrollTop + clientHeight + rowHeight;
    if (revealed >= 0)
      element.scrollTop = isFar
        ? start - clientHeight / 3
        : Math.min(Math.max(scrollTop, end - clientHeight), start);
    measure();
  }, [revealed, revealKey]);

  const first = Math.min(Math.max(Math.floor(top / rowHeight) - SPARE_ROWS, 0), count);
  const end = Math.min(Math.ceil((top + height) / rowHeight) + SPARE_ROWS, count);
  return (
    <div {...attributes} ref={scroller} onScroll={measure}>
      <div class="rows" style={{ height: `${count * rowHeight}px`, paddingTop: `${first * rowHeight}px` }}>
        {rows(first, end)}
      </div>
    </div>
  );
}
