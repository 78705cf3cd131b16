/** Draws a record as a map of its bytes. It needs nothing of Node, and the report's page runs it too. */
import {
  CHARACTER_WIDTH,
  caption,
  type Drawing,
  element,
  LINE_HEIGHT,
  rounded,
  stack,
  textLine,
  tooltip,
  widthOf,
} from "../svg/elements.ts";
import { type Colour, paint } from "../svg/palette.ts";
import { counted, hex } from "../text.ts";
import { type Band, Bands, type Cell, type Group, type Item, ROW_BITS } from "./bands.ts";
import { cellLabel, describe, KIND_COLOURS, needsNote, noteLabel } from "./labels.ts";
import type { RecordShape, ShapeSource } from "./shape.ts";

const BIT_WIDTH = 9;
const BAND_HEIGHT = 42;
const RULER_HEIGHT = 20;
/** Between a cell and the edge of its bytes. */
const INSET = 1.5;
const BRACKET_STEP = 7;
const NOTES_WIDTH = 32 * CHARACTER_WIDTH;

/** A cell, with the band that it is in. */
interface Piece extends Cell {
  readonly band: number;
}

interface Note {
  readonly item: Item;
  readonly x: number;
  readonly line: number;
}

function cellStyle(colour: Colour | undefined, isUntouched: boolean) {
  const dashes = { "stroke-dasharray": "3 3", stroke: paint(colour ?? "faint") };
  if (colour === undefined)
    return { fill: paint("faint"), "fill-opacity": "0.1", ...(isUntouched && dashes) };
  const fill = { fill: paint(colour), "fill-opacity": isUntouched ? "0" : "0.13" };
  return { ...fill, stroke: paint(colour), ...(isUntouched && dashes) };
}

function widest(pieces: readonly Piece[]): Piece {
  return pieces.reduce((best, piece) => (piece.to - piece.from > best.to - best.from ? piece : best));
}

function widthOfCell({ from, to }: Cell): number {
  return (to - from) * BIT_WIDTH;
}

/** Pieces that touch, from one band to the next, make one figure. */
function figuresOf(pieces: readonly Piece[]): Piece[][] {
  const figures: Piece[][] = [];
  for (const [index, piece] of pieces.entries()) {
    const above = pieces[index - 1];
    if (above?.band === piece.band - 1 && above.from < piece.to) figures[figures.length - 1].push(piece);
    else figures.push([piece]);
  }
  return figures;
}

class ByteMap {
  readonly pieces = new Map<Item, Piece[]>();
  private readonly bands: readonly Band[];
  private readonly groups: readonly Group[];
  private readonly notes: Note[][];
  /** The top of each band, and then the bottom of the last. */
  private readonly tops = [RULER_HEIGHT];
  private readonly left: number;

  constructor(
    private readonly source: ShapeSource,
    { bands, groups }: Bands,
    size: number,
  ) {
    this.bands = bands;
    this.groups = groups.filter(({ firstBand }) => firstBand < bands.length);
    const lead = bands.some(({ isAlternative }) => isAlternative) ? "or " : "";
    this.left = (lead + hex(size)).length * CHARACTER_WIDTH + 8;
    for (const [band, { cells }] of bands.entries())
      for (const cell of cells)
        this.pieces.set(cell.item, [...(this.pieces.get(cell.item) ?? []), { ...cell, band }]);
    this.notes = this.placeNotes();
    for (const [index, { rowCount }] of bands.entries()) {
      const noteLines = (this.notes[index].at(-1)?.line ?? -1) + 1;
      const height = Math.max(BAND_HEIGHT + (rowCount > 1 ? LINE_HEIGHT : 0), noteLines * LINE_HEIGHT + 10);
      this.tops.push(this.tops[index] + height);
    }
  }

  /** A nested record's note has a line to itself. Those of small cells share lines. */
  private placeNotes(): Note[][] {
    const notes = this.bands.map((): Note[] => []);
    for (const { item, firstBand } of this.groups)
      notes[firstBand].push({ item, x: 0, line: notes[firstBand].length });
    for (const [item, pieces] of this.pieces) {
      const piece = widest(pieces);
      if (!needsNote(item, widthOfCell(piece))) continue;
      const last = notes[piece.band].at(-1);
      const x =
        last && this.pieces.has(last.item) ? last.x + widthOf(noteLabel(last.item)) + 12 : NOTES_WIDTH;
      const fits = last !== undefined && x + widthOf(noteLabel(item)) <= NOTES_WIDTH;
      notes[piece.band].push(
        fits ? { item, x, line: last.line } : { item, x: 0, line: (last?.line ?? -1) + 1 },
      );
    }
    return notes;
  }

  draw(): Drawing {
    const depth = this.groups.reduce((most, group) => Math.max(most, group.depth + 1), 0);
    const notesLeft = this.x(ROW_BITS) + 8 + depth * BRACKET_STEP;
    let width = this.x(ROW_BITS);
    const parts = [this.ruler(), ...this.bands.map((band, index) => this.offsets(band, index))];
    for (const [item, pieces] of this.pieces) parts.push(this.wrap(item, this.cells(item, pieces)));
    for (const group of this.groups) parts.push(this.bracket(group));
    for (const [band, notes] of this.notes.entries())
      for (const { item, x, line } of notes) {
        const label = noteLabel(item);
        parts.push(this.wrap(item, textLine(notesLeft + x, this.tops[band] + 5 + line * LINE_HEIGHT, label)));
        width = Math.max(width, notesLeft + x + widthOf(label));
      }
    return { width, height: this.tops[this.bands.length], markup: parts.join("\n") };
  }

  private x(bit: number): number {
    return this.left + bit * BIT_WIDTH;
  }

  private wrap(item: Item, markup: string): string {
    const href = item.member && this.source.link?.(item.member, item.prefix);
    return element(href ? "a" : "g", { href }, tooltip(describe(item)) + markup);
  }

  private ruler(): string {
    const label = (byte: number) =>
      textLine(this.x(byte * 8) + 6, 0, [{ text: `+${byte}`, colour: "faint" }]);
    const bytes = Array.from({ length: ROW_BITS / 8 }, (_, byte) => byte);
    const d = bytes.map((byte) => `M${rounded(this.x(byte * 8) + INSET)} 3v13`).join("");
    return element("path", { d, stroke: paint("rule") }) + bytes.map(label).join("");
  }

  private offsets({ row, rowCount, isAlternative }: Band, index: number): string {
    const lines = [`${isAlternative ? "or " : ""}${hex((row * ROW_BITS) / 8)}`];
    if (rowCount > 1) lines.push("⋮", hex(((row + rowCount - 1) * ROW_BITS) / 8));
    const line = (text: string, position: number): string =>
      textLine(this.left - 8, this.tops[index] + 5 + position * LINE_HEIGHT, [{ text, colour: "faint" }], {
        "text-anchor": "end",
      });
    return lines.map(line).join("");
  }

  private outline(figure: readonly Piece[]): string {
    const [down, up]: string[][] = [[], []];
    for (const [index, { band, from, to }] of figure.entries()) {
      const [above, below] = [figure[index - 1], figure[index + 1]];
      const [top, bottom] = [this.tops[band], this.tops[band + 1]];
      // Where the figure steps, its edge belongs to the wider band.
      const [left, right] = [this.x(from) + INSET, Math.max(this.x(to) - INSET, this.x(from) + 2 * INSET)];
      const rightTop = top + (above && above.to > to ? -INSET : INSET);
      const leftBottom = bottom + (below && below.from < from ? INSET : -INSET);
      down.push(`${rounded(right)},${rightTop} ${rounded(right)},${bottom - INSET}`);
      up.unshift(`${rounded(left)},${leftBottom} ${rounded(left)},${top + INSET}`);
    }
    return `M${[...down, ...up].join(" ")}z`;
  }

  private cells(item: Item, pieces: readonly Piece[]): string {
    const d = figuresOf(pieces)
      .map((figure) => this.outline(figure))
      .join("");
    const style = cellStyle(item.member && KIND_COLOURS[item.member.kind], item.isUntouched);
    const labelled = widest(pieces);
    const lines = cellLabel(item, widthOfCell(labelled));
    const top = this.tops[labelled.band] + (BAND_HEIGHT - lines.length * LINE_HEIGHT) / 2;
    return [
      element("path", { class: "cell", d, ...style, "stroke-linejoin": "round" }),

      ...lines.map((runs, line) => textLine(this.x(labelled.from) + 7, top + line * LINE_HEIGHT, runs)),
    ].join("");
  }

  private bracket({ item, depth, firstBand, lastBand }: Group): string {
    const line = this.notes[firstBand].find((note) => note.item === item)?.line ?? 0;
    const [x, top] = [
      this.x(ROW_BITS) + 8 + depth * BRACKET_STEP,
      this.tops[firstBand] + 4 + line * LINE_HEIGHT,
    ];
    const d = `M${rounded(x - 4)} ${top}h4V${this.tops[lastBand + 1] - 4}h-4`;
    return element("path", { d, fill: "none", stroke: paint(KIND_COLOURS.record) });
  }
}

/** A key to the colours and outlines that occur. */
function legend(items: readonly Item[]): Drawing {
  const entries = [
    ...Object.entries(KIND_COLOURS)
      .filter(([kind]) => items.some(({ member }) => member?.kind === kind))
      .map(([text, colour]) => ({ text, style: cellStyle(colour, false) })),
    ...[
      { text: "padding", isGap: true, isUntouched: false },
      { text: "untouched", isGap: true, isUntouched: true },
      { text: "no use found", isGap: false, isUntouched: true },
    ]
      .filter(({ isGap, isUntouched }) =>
        items.some((item) => !item.member === isGap && item.isUntouched === isUntouched),
      )
      .map(({ text, isGap, isUntouched }) => ({
        text,
        style: cellStyle(isGap ? undefined : "faint", isUntouched),
      })),
  ];
  let [x, markup] = [0, ""];
  for (const { text, style } of entries) {
    markup += element("rect", { x: x + 0.5, y: 2.5, width: 11, height: 11, ...style });
    markup += textLine(x + 17, 0, [{ text, colour: "faint" }]);
    x += text.length * CHARACTER_WIDTH + 30;
  }
  return { width: x, height: LINE_HEIGHT, markup };
}

export function drawByteMap(source: ShapeSource, shape: RecordShape): Drawing {
  const bands = new Bands(source, shape);
  if (bands.bands.length === 0) return caption([{ text: "No bytes of it are known.", colour: "faint" }]);
  const map = new ByteMap(source, bands, shape.size);
  const rest = caption([
    { text: `Not shown: the last ${counted(bands.omitted, "field")}.`, colour: "faint" },
  ]);
  return stack([map.draw(), ...(bands.omitted > 0 ? [rest] : []), legend([...map.pieces.keys()])]);
}
