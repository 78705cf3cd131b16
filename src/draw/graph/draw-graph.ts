import {
  caption,
  type Drawing,
  element,
  heading,
  LINE_HEIGHT,
  moved,
  rounded,
  stack,
  type TextRun,
  textLine,
  tooltip,
} from "../svg/elements.ts";
import { paint } from "../svg/palette.ts";
import {
  type Arrow,
  type Box,
  type Cluster,
  type Graph,
  LINES_MARGIN,
  PADDING,
  TITLE_HEIGHT,
} from "./graph.ts";
import { type Point, place, type Rectangle, type Route } from "./placement.ts";

const DASHES = "4 3";
/** Half the width of an arrow's head, over its length. */
const HEAD_SPREAD = 0.4;

function drawFrame({ label, colour }: Cluster, { x, y, width, height }: Rectangle): string {
  const style = {
    fill: paint(colour),
    "fill-opacity": "0.04",
    stroke: paint(colour),
    "stroke-opacity": "0.5",
  };
  return (
    element("rect", { x, y, width, height, rx: 8, ...style }) +
    textLine(x + PADDING, y + 3, [{ text: label, colour, isBold: true }])
  );
}

function drawBox(box: Box, { x, y, width, height }: Rectangle): string {
  const { title, lines, colour, style } = box;
  const isFocus = style === "focus";
  const parts = [
    box.tooltip ? tooltip(box.tooltip) : "",
    element("rect", { width, height, rx: 4, fill: paint("card") }),
    element("rect", {
      width,
      height: TITLE_HEIGHT,
      rx: 4,
      fill: paint(colour),
      "fill-opacity": isFocus ? "0.22" : "0.1",
    }),
    element("rect", {
      width,
      height,
      rx: 4,
      fill: "none",
      stroke: paint(colour),
      "stroke-width": isFocus ? 2 : undefined,
      "stroke-dasharray": style === "summary" ? DASHES : undefined,
    }),
    textLine(PADDING, (TITLE_HEIGHT - LINE_HEIGHT) / 2, title),
    ...lines.map((runs, line) => textLine(PADDING, TITLE_HEIGHT + LINES_MARGIN + line * LINE_HEIGHT, runs)),
  ];
  const tied = box.addresses && element("g", { "data-addresses": box.addresses.join(" ") }, parts.join(""));
  return moved(x, y, tied ?? parts.join(""));
}

function spell(points: readonly Point[]): string {
  return points.map(({ x, y }) => `${rounded(x)},${rounded(y)}`).join(" ");
}

function drawArrow({ colour, isDashed, label }: Arrow, route: Route | undefined): string {
  if (route === undefined) return "";
  const [start, ...controls] = route.curve;
  const base = controls[controls.length - 1];
  const [acrossX, acrossY] = [(route.tip.y - base.y) * HEAD_SPREAD, (base.x - route.tip.x) * HEAD_SPREAD];
  const head = [
    route.tip,
    ...[1, -1].map((side) => ({ x: base.x + side * acrossX, y: base.y + side * acrossY })),
  ];
  const line = { d: `M${spell([start])}C${spell(controls)}`, fill: "none", stroke: paint(colour) };
  return [
    element("path", { ...line, "stroke-width": 1.2, "stroke-dasharray": isDashed ? DASHES : undefined }),
    element("polygon", { points: spell(head), fill: paint(colour) }),
    label && route.label
      ? textLine(route.label.x, route.label.y - LINE_HEIGHT / 2, [{ text: label, colour }], {
          "text-anchor": "middle",
        })
      : "",
  ].join("");
}

export interface GraphText {
  readonly title: string;
  readonly detail: string;
  /** What the colours mean. */
  readonly key: readonly TextRun[];
  /** What was left out, a line each. They stand above the graph, where they cannot be missed. */
  readonly omissions: readonly string[];
}

export function drawGraph(graph: Graph, { title, detail, key, omissions }: GraphText): Drawing {
  const { width, height, boxes, frames, routes } = place(graph);
  const markup = [
    ...(graph.frames ?? []).map((frame, index) => drawFrame(frame, frames[index])),
    ...graph.arrows.map((arrow, index) => drawArrow(arrow, routes[index])),
    ...graph.boxes.map((box, index) => drawBox(box, boxes[index])),
  ].join("\n");
  const spacedKey = key.map((run) => ({ ...run, text: `${run.text}   ` }));
  const notes = omissions.map((text) => caption([{ text, colour: "amber" }]));
  const top = stack([heading(title, detail), ...(key.length > 0 ? [caption(spacedKey)] : []), ...notes], 4);
  return stack([top, { width, height, markup }]);
}
