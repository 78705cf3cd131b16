/** `cfg-svg`: a function's blocks of IR, with its regions as nested frames. */
import type { Block } from "../ir/block.ts";
import type { IRContext } from "../ir/context.ts";
import { Op } from "../ir/opcodes.ts";
import { entryOf, Region, type RegionElement, targetsOf } from "../ir/regions/region.ts";
import { regionShapeOf } from "../ir/regions/shape.ts";
import { printIR } from "../ir/text/print.ts";
import { NO_ADDRESS } from "../ir/value.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { drawGraph } from "./graph/draw-graph.ts";
import type { Arrow, Box, Cluster } from "./graph/graph.ts";
import type { Drawing, TextRun } from "./svg/elements.ts";
import type { Colour } from "./svg/palette.ts";
import { counted, shorten } from "./text.ts";

const MOST_BOXES = 150;
const MOST_ARROWS = 300;
const DEEPEST = 12;
/** For all the blocks together, though each may have `FEWEST_LINES`. */
const MOST_LINES = 1200;
const FEWEST_LINES = 8;
const LONGEST_LINE = 60;

const REGION_COLOURS = {
  function: "faint",
  if: "teal",
  switch: "violet",
  loop: "blue",
  unstructured: "amber",
} as const;
const TOKEN_COLOURS: readonly [RegExp, Colour][] = [
  [/^@"/, "green"],
  [/^@/, "blue"],
  [/^:/, "faint"],
  [/^["\d-]/, "green"],
  [/^[a-z]{2}/, "violet"],
];

/** The name of the function or variable at an address. */
export type NameAt = (address: Address) => string | undefined;

/** The lines of each block, with names for addresses and without the registers of calls. */
function listBlocks({ fn }: IRContext, nameAt: NameAt): string[][] {
  const [, ...blocks] = printIR(fn, { addresses: false }).split(/^b\d+:\n/m);
  const tidy = (line: string): string =>
    line
      .trim()
      .replace(/ (in|out)\([^)]*\)/g, "")
      .replace(/import\("(.*?)"\)/g, "@$1")
      .replace(/global\((0x[\da-f]+)\)/g, (_, address) => `@${nameAt(Number(address)) ?? address}`);
  return blocks.map((text) =>
    text
      .split("\n")
      .filter((line) => line.startsWith(" "))
      .map(tidy),
  );
}

function highlight(line: string): TextRun[] {
  return shorten(line, LONGEST_LINE)
    .split(/(@"(?:\\.|[^"])*"?|@[^\s,]+|:\w+|"[^"]*"|%?-?\b[\w.]+)/)
    .map((text) => ({ text, colour: TOKEN_COLOURS.find(([pattern]) => pattern.test(text))?.[1] }));
}

function describeRegion(region: Region): { label: string; colour: Colour } {
  const shape = regionShapeOf(region);
  return {
    label: shape.kind === "loop" ? `${shape.form} loop` : shape.kind,
    colour: REGION_COLOURS[shape.kind],
  };
}

function caseLabel({ terminator }: Block, successor: number): string {
  if (successor === 0) return "default";
  const values = terminator.cases.filter((entry) => entry.successor === successor).map(({ value }) => value);
  return shorten(values.join(","), 14);
}

class FlowGraph {
  readonly boxes: Box[] = [];
  readonly frames: Cluster[] = [];
  /** The number of blocks that have no box of their own. */
  folded = 0;
  private readonly boxOf = new Map<Block, Box>();
  /** Where each box comes in the flow from the entry. */
  private readonly order = new Map<Box, number>();
  private readonly numbers: Map<Block, number>;
  private readonly listings: string[][];

  /** Opens regions from the outside in, while there is room. The others are one box each. */
  constructor(
    private readonly context: IRContext,
    nameAt: NameAt,
  ) {
    this.numbers = new Map(context.fn.blocks.map((block, number) => [block, number]));
    this.listings = listBlocks(context, nameAt);
    let room = MOST_BOXES;
    const queue = [{ region: context.regions.root, parent: undefined as Cluster | undefined, depth: 0 }];
    for (const { region, parent, depth } of queue) {
      const elements = this.elementsOf(region);
      const isRoot = depth === 0;
      // Of a region too large for the room, the start is shown, with room to spare for its children.
      if (depth > DEEPEST || (elements.length > room && room < MOST_BOXES / 2)) {
        this.fold(region.blocks(), describeRegion(region), parent);
        continue;
      }
      const frame = isRoot ? undefined : { ...describeRegion(region), parent };
      if (frame) this.frames.push(frame);
      const rest = elements
        .splice(elements.length > room ? Math.floor(room / 3) : room)
        .flatMap((element) => (element instanceof Region ? element.blocks() : element));
      room -= elements.length - 1;
      for (const element of elements)
        if (element instanceof Region) queue.push({ region: element, parent: frame, depth: depth + 1 });
        else this.addBlock(element, frame);
      if (rest.length > 0) this.fold(rest, { label: "the rest", colour: "amber" }, frame);
    }
  }

  /** Nearest to the entry first. */
  private elementsOf(region: Region): RegionElement[] {
    const byEntry = new Map([...region.ownBlocks, ...region.children].map((each) => [entryOf(each), each]));
    const reached = new Set([present(byEntry.get(region.entry))]);
    for (const element of reached)
      for (const target of targetsOf(element)) {
        const next = byEntry.get(target);
        if (next) reached.add(next);
      }
    return [...reached];
  }

  private numberOf(block: Block): number {
    return present(this.numbers.get(block));
  }

  private placeOf(block: Block): TextRun {
    return { text: block.address === NO_ADDRESS ? "" : ` ${formatAddress(block.address)}`, colour: "faint" };
  }

  private add(box: Box, blocks: readonly Block[]): void {
    this.boxes.push(box);
    const { position } = this.context.cfg;
    this.order.set(
      box,
      blocks.reduce((last, { id }) => Math.max(last, position[id]), 0),
    );
    for (const block of blocks) this.boxOf.set(block, box);
  }

  private addBlock(block: Block, frame: Cluster | undefined): void {
    const number = this.numberOf(block);
    const lines = this.listings[number].map(highlight);
    const most = Math.max(Math.floor(MOST_LINES / this.numbers.size), FEWEST_LINES);
    const excess = lines.length - most + 1;
    if (excess > 1) lines.splice(most >> 1, excess, [{ text: `⋯ ${excess} more`, colour: "amber" }]);
    const isEntry = block === this.context.regions.root.entry;
    const parameters = this.context.fn.parameters
      .map(({ name }, position) => `%${position} ${name}`)
      .join(", ");
    if (isEntry && parameters) lines.unshift([{ text: shorten(parameters, LONGEST_LINE), colour: "faint" }]);
    const title = [{ text: `b${number}`, isBold: true }, this.placeOf(block)];
    const placed = new Set(
      block
        .instructions()
        .map(({ address }) => address)
        .filter((each) => each !== NO_ADDRESS),
    );
    const addresses = Array.from(placed, formatAddress);
    this.add(
      {
        title,
        lines,
        addresses,
        colour: isEntry ? "amber" : "faint",
        style: isEntry ? "focus" : undefined,
        frame,
      },
      [block],
    );
  }

  private fold(
    blocks: readonly Block[],
    { label, colour }: Omit<Cluster, "parent">,
    frame: Cluster | undefined,
  ): void {
    this.folded += blocks.length;
    const title = [{ text: label, colour, isBold: true }, { text: ` ${counted(blocks.length, "block")}` }];
    this.add({ title, lines: [], colour, style: "summary", frame }, blocks);
  }

  /** One for each pair of boxes that an edge joins. Those by which a box is first reached come first. */
  arrows(): Arrow[] {
    const targets = new Map<Box, Map<Box, Arrow>>(this.boxes.map((box) => [box, new Map()]));
    for (const [block, from] of this.boxOf)
      for (const [position, successor] of block.successors.entries()) {
        const to = present(this.boxOf.get(successor));
        const op = from.style === "summary" ? undefined : block.terminator.op;
        if (from === to && op === undefined) continue;
        const colour =
          op === Op.Branch ? (position === 0 ? "green" : "red") : op === Op.Switch ? "violet" : "faint";
        const label = op === Op.Switch ? caseLabel(block, position) : undefined;
        const isDashed = op !== undefined && this.context.dominators.dominates(successor, block);
        const isBackward = present(this.order.get(to)) < present(this.order.get(from));
        targets.get(from)?.set(to, { from, to, colour, label, isDashed, isBackward });
      }
    const reached = new Set([present(this.boxOf.get(this.context.regions.root.entry))]);
    const [first, later]: Arrow[][] = [[], []];
    for (const box of reached)
      for (const arrow of targets.get(box)?.values() ?? []) {
        (reached.has(arrow.to) ? later : first).push(arrow);
        reached.add(arrow.to);
      }
    return [...first, ...later];
  }
}

export function drawFlow(context: IRContext, name: string, nameAt: NameAt): Drawing {
  const graph = new FlowGraph(context, nameAt);
  const arrows = graph.arrows();
  const leftOut = arrows.splice(MOST_ARROWS).length;
  const omissions = [
    ...(graph.folded > 0 ? [`Folded into dashed boxes: ${counted(graph.folded, "block")}.`] : []),
    ...(leftOut > 0 ? [`Not shown: ${counted(leftOut, "edge")}.`] : []),
  ];
  const key: TextRun[] = [
    { text: "→ true", colour: "green" },
    { text: "→ false", colour: "red" },
    { text: "→ case", colour: "violet" },
    { text: "⇢ round a loop", colour: "faint" },
  ];
  const detail = `${formatAddress(context.fn.address)}, ${counted(context.fn.blocks.length, "block")}`;
  return drawGraph(
    { direction: "down", boxes: graph.boxes, frames: graph.frames, arrows },
    { title: shorten(name, 80), detail, key: arrows.length > 0 ? key : [], omissions },
  );
}
