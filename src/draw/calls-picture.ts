/** `calls-svg`: the callers and callees of a function, two calls deep where there is room. */
import { present } from "../support/errors.ts";
import { drawGraph } from "./graph/draw-graph.ts";
import type { Arrow, Box } from "./graph/graph.ts";
import { type Drawing, svgFile, type TextRun } from "./svg/elements.ts";
import { counted, shorten } from "./text.ts";

const MOST_PER_COLUMN = 40;
/** On each side. */
const MOST_ARROWS = 90;

/** A function or an import, in the call graph of a whole binary. */
export interface CallNode {
  readonly name: string;
  readonly isImport: boolean;
  readonly callees: CallNode[];
  readonly callers: CallNode[];
  /** The number of its calls whose destination is computed. */
  indirectCalls: number;
}

type Side = "callers" | "callees";

function boxOf(node: CallNode, hidden: number): Box {
  return {
    title: [{ text: shorten(node.name, 44) }, { text: hidden > 0 ? ` +${hidden}` : "", colour: "amber" }],
    lines: [],
    colour: node.isImport ? "teal" : "faint",
    tooltip: node.name,
  };
}

/**
 * One half of the picture, in two columns. A function that is both a caller and a callee is in both
 * halves. Calls within a column are counted and not drawn, which keeps the columns straight.
 */
function drawSide(root: CallNode, rootBox: Box, side: Side) {
  const all = root[side].filter((node) => node !== root);
  const near = new Set(all.slice(0, MOST_PER_COLUMN));
  const far = new Set<CallNode>();
  const links = Array.from(near, (node) => [root, node]);
  const drawnCounts = new Map<CallNode, number>();
  // Those with few neighbours come first, so that as many as possible are opened.
  for (const node of [...near].sort((a, b) => a[side].length - b[side].length)) {
    const beyond = node[side].filter((other) => other !== root && !near.has(other));
    const added = beyond.filter((other) => !far.has(other));
    if (far.size + added.length > MOST_PER_COLUMN || links.length + beyond.length > MOST_ARROWS) continue;
    drawnCounts.set(node, beyond.length);
    for (const other of beyond) {
      far.add(other);
      links.push([node, other]);
    }
  }

  const boxes = new Map(
    [...near, ...far].map((node) => [node, boxOf(node, node[side].length - (drawnCounts.get(node) ?? 0))]),
  );
  const arrows = links.map((link): Arrow => {
    const [inner, outer] = link.map((node) => (node === root ? rootBox : present(boxes.get(node))));
    const colour = link[0] === root ? "blue" : "faint";
    return side === "callees" ? { from: inner, to: outer, colour } : { from: outer, to: inner, colour };
  });
  const missing = all.filter((node) => !boxes.has(node)).length;
  const omissions = missing > 0 ? [`Not shown: ${counted(missing, `more ${side.slice(0, -1)}`)}.`] : [];
  return { boxes: [...boxes.values()], arrows, omissions };
}

function drawNeighbours(root: CallNode): Drawing {
  const title = shorten(root.name, 80);
  const rootBox: Box = { title: [{ text: title, isBold: true }], lines: [], colour: "amber", style: "focus" };
  const sides = [drawSide(root, rootBox, "callers"), drawSide(root, rootBox, "callees")];
  const boxes = [rootBox, ...sides.flatMap((side) => side.boxes)];
  const arrows = sides.flatMap((side) => side.arrows);
  if (root.callees.includes(root)) arrows.push({ from: rootBox, to: rootBox, colour: "blue" });
  const facts = [counted(root.callers.length, "caller"), counted(root.callees.length, "callee")];
  if (root.indirectCalls > 0) facts.push(counted(root.indirectCalls, "indirect call"));
  const key: TextRun[] = [
    { text: "→ calls", colour: "blue" },
    { text: "▢ import", colour: "teal" },
    { text: "+n further callers or callees", colour: "amber" },
  ];
  const omissions = sides.flatMap((side) => side.omissions);
  return drawGraph(
    { direction: "right", boxes, arrows },
    { title, detail: facts.join(", "), key, omissions },
  );
}

export function drawCalls(roots: readonly CallNode[]): string {
  return svgFile(roots.map(drawNeighbours), `The calls around ${roots.map(({ name }) => name).join(", ")}`);
}
