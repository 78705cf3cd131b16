/** A record as a map of its bytes. Each cell, nested or not, links to a part of the same page. */
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { drawByteMap } from "../../../draw/byte-map/byte-map.ts";
import type { ShapeSource } from "../../../draw/byte-map/shape.ts";
import { svgElement } from "../../../draw/svg/elements.ts";
import type { Layout, Page } from "../../content/page.ts";
import { type Place, within } from "../../content/place.ts";

interface Props {
  page: Page;
  layout: Layout;
  /** The members of which a use was found. Absent until all code has been read. */
  used: ReadonlySet<Place> | undefined;
  selected: Place | undefined;
}

export function ByteMap({ page, layout, used, selected }: Props) {
  const figure = useRef<HTMLElement>(null);
  const html = useMemo(() => {
    const source: ShapeSource = {
      shape: (index) => layout.shapes[index],
      // C never names an anonymous member, only what is inside it.
      isUnused: ({ id, name }) => used !== undefined && name !== "" && !used.has(layout.members[id].link),
      link: ({ name }, prefix) => `#${within(page.place, name && prefix + name)}`,
    };
    // `svgElement` escapes all text.
    return { __html: svgElement(drawByteMap(source, layout.shapes[0]), `The layout of ${page.name}`) };
  }, [page, used]);
  useLayoutEffect(() => {
    for (const cell of figure.current?.querySelectorAll("a") ?? [])
      cell.classList.toggle("selected", cell.getAttribute("href") === `#${selected}`);
    figure.current?.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
  }, [html, selected]);
  return <figure class="pane byte-map" ref={figure} dangerouslySetInnerHTML={html} />;
}
