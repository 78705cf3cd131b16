/** A graph of boxes of text, which is what the pictures of types, control flow and calls all are. */
import { LINE_HEIGHT, type TextRun, widthOf } from "../svg/elements.ts";
import type { Colour } from "../svg/palette.ts";

export const PADDING = 8;
export const TITLE_HEIGHT = 24;
/** Above the first line and below the last. */
export const LINES_MARGIN = 4;

export interface Box {
  readonly title: readonly TextRun[];
  readonly lines: readonly (readonly TextRun[])[];
  readonly colour: Colour;
  /** `focus` is what the picture is of. `summary` stands for something that is not drawn. */
  readonly style?: "focus" | "summary" | undefined;
  readonly tooltip?: string;
  /** Those of the instructions that it shows, by which a page ties it to other views. */
  readonly addresses?: readonly string[];
  /** The innermost frame around it. */
  readonly frame?: Cluster | undefined;
}

export interface Cluster {
  readonly label: string;
  readonly colour: Colour;
  readonly parent: Cluster | undefined;
}

export interface Arrow {
  readonly from: Box;
  readonly to: Box;
  /** The line of `from` at whose right end it starts. Arrows that have one end at the title of `to`. */
  readonly line?: number | undefined;
  readonly colour: Colour;
  readonly isDashed?: boolean;
  /** Whether it runs against the graph's direction. Left to itself, Graphviz breaks a cycle anywhere. */
  readonly isBackward?: boolean;
  readonly label?: string | undefined;
}

export interface Graph {
  readonly direction: "down" | "right";
  readonly boxes: readonly Box[];
  /** Each after its parent. */
  readonly frames?: readonly Cluster[];
  readonly arrows: readonly Arrow[];
}

export function sizeOf({ title, lines }: Box): { width: number; height: number } {
  const width = lines.reduce((most, line) => Math.max(most, widthOf(line)), widthOf(title));
  const body = lines.length === 0 ? 0 : lines.length * LINE_HEIGHT + 2 * LINES_MARGIN;
  return { width: Math.ceil(width) + 2 * PADDING, height: TITLE_HEIGHT + body };
}
