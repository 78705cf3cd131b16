/**
 * Asks Graphviz where the parts of a graph go. It is told only sizes and numbers, so no text of a binary's
 * ever passes through DOT.
 */
import { BlockingWorker } from "../../support/blocking-worker.ts";
import { present } from "../../support/errors.ts";
import { CHARACTER_WIDTH, LINE_HEIGHT } from "../svg/elements.ts";
import { type Box, type Cluster, type Graph, LINES_MARGIN, sizeOf, TITLE_HEIGHT } from "./graph.ts";

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Rectangle extends Point {
  readonly width: number;
  readonly height: number;
}

export interface Route {
  /** A start, and then three points for each cubic curve. */
  readonly curve: readonly Point[];
  readonly tip: Point;
  /** The middle of the label. */
  readonly label: Point | undefined;
}

/** Each list is in the order of the graph's. */
export interface Placement {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly Rectangle[];
  readonly frames: readonly Rectangle[];
  /** Absent where Graphviz found no way. */
  readonly routes: readonly (Route | undefined)[];
}

/** The parts of Graphviz's `json0` that are read here. Its y axis points up. */
interface Output {
  readonly bb: string;
  readonly objects?: readonly { name: string; pos?: string; bb?: string }[];
  readonly edges?: readonly { id: string; pos?: string; lp?: string }[];
}

const POINTS_PER_INCH = 72;

function blank(width: number, rows: readonly { height: number; port?: string }[]): string {
  const cells = rows.map(
    ({ height, port }) =>
      `<tr><td fixedsize="true" width="${Math.ceil(width)}" height="${height}"${port ? ` port="${port}"` : ""}></td></tr>`,
  );
  return `<<table border="0" cellborder="0" cellspacing="0" cellpadding="0">${cells.join("")}</table>>`;
}

function roomFor(text: string): string {
  return blank(text.length * CHARACTER_WIDTH + 4, [{ height: LINE_HEIGHT - 2 }]);
}

function nodeAttributes(box: Box, hasPorts: boolean): string {
  const { width, height } = sizeOf(box);
  if (!hasPorts) return `label="" width=${width / POINTS_PER_INCH} height=${height / POINTS_PER_INCH}`;
  const lines = box.lines.map((_, line) => ({ height: LINE_HEIGHT, port: `p${line}` }));
  const body = lines.length === 0 ? [] : [{ height: LINES_MARGIN }, ...lines, { height: LINES_MARGIN }];
  return `shape=plain label=${blank(width, [{ height: TITLE_HEIGHT, port: "title" }, ...body])}`;
}

function toDot({ direction, boxes, frames = [], arrows }: Graph): string {
  const hasPorts = arrows.some(({ line }) => line !== undefined);
  const names = new Map(boxes.map((box, index) => [box, `b${index}`]));
  const contents = new Map<Cluster | undefined, string>();
  const add = (frame: Cluster | undefined, text: string) =>
    contents.set(frame, `${contents.get(frame) ?? ""}${text}\n`);
  for (const box of boxes) add(box.frame, `${names.get(box)} [${nodeAttributes(box, hasPorts)}]`);
  for (const [index, frame] of [...frames.entries()].reverse())
    add(
      frame.parent,
      `subgraph cluster${index} { label=${roomFor(frame.label)} labeljust=l\n${contents.get(frame)}}`,
    );
  const edges = arrows.map(({ from, to, line, label, isBackward }, index) => {
    const [tail, head] =
      line === undefined
        ? direction === "right" && from !== to
          ? [":e", ":w"]
          : ["", ""]
        : [`:p${line}:e`, ":title:w"];
    const room = label === undefined ? "" : ` label=${roomFor(label)}`;
    if (isBackward) return `${names.get(to)} -> ${names.get(from)} [id=${index} dir=back${room}]`;
    return `${names.get(from)}${tail} -> ${names.get(to)}${head} [id=${index}${room}]`;
  });
  const spacing = direction === "down" ? "nodesep=0.3 ranksep=0.35" : "rankdir=LR nodesep=0.16 ranksep=0.8";
  // The limits bound how long Graphviz goes on improving a large layout.
  return `digraph { ${spacing} newrank=true nslimit=20 nslimit1=20
node [shape=box] edge [arrowsize=0.8]
${contents.get(undefined) ?? ""}${edges.join("\n")}
}`;
}

let graphviz: BlockingWorker<string, string> | undefined;

export function place(graph: Graph): Placement {
  graphviz ??= new BlockingWorker("graphviz");
  const output: Output = JSON.parse(graphviz.call(toDot(graph)));
  const numbers = (text: string | undefined): number[] => present(text, "a position").split(",").map(Number);
  const [originX, originY, right, top] = numbers(output.bb);
  const point = (text: string | undefined): Point => {
    const [x, y] = numbers(text);
    return { x: x - originX, y: top - y };
  };
  const objects = new Map(output.objects?.map((object) => [object.name, object]));
  const edges = new Map(output.edges?.map((edge) => [Number(edge.id), edge]));
  return {
    width: right - originX,
    height: top - originY,
    boxes: graph.boxes.map((box, index) => {
      const [{ x, y }, { width, height }] = [point(objects.get(`b${index}`)?.pos), sizeOf(box)];
      return { x: x - width / 2, y: y - height / 2, width, height };
    }),
    frames: (graph.frames ?? []).map((_, index) => {
      const [x1, y1, x2, y2] = numbers(objects.get(`cluster${index}`)?.bb);
      return { x: x1 - originX, y: top - y2, width: x2 - x1, height: y2 - y1 };
    }),
    routes: graph.arrows.map((_, index) => {
      const { pos, lp } = edges.get(index) ?? {};
      // The tip comes first, marked as the end or, for a backward arrow, as the start.
      if (pos === undefined || !/^[es],/.test(pos)) return undefined;
      const [tip, ...curve] = pos.slice(2).split(" ").map(point);
      if (pos.startsWith("s")) curve.reverse();
      return { curve, tip, label: lp === undefined ? undefined : point(lp) };
    }),
  };
}
