/** SVG as text. All type is monospaced, so its width is known without a font. Nothing has an ID. */
import { escapeMarkup } from "../text.ts";
import { type Colour, darkRules, PICTURE_CLASS, paint } from "./palette.ts";

export const CHARACTER_WIDTH = 7.25;
export const LINE_HEIGHT = 16;
const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const MARGIN = 16;
const HEADING_SCALE = 14 / 12;

type Attributes = Readonly<Record<string, string | number | undefined>>;

/** Markup whose top left corner is at the origin. */
export interface Drawing {
  readonly width: number;
  readonly height: number;
  readonly markup: string;
}

/** A piece of a line of text. */
export interface TextRun {
  readonly text: string;
  readonly colour?: Colour;
  readonly isBold?: boolean;
}

export function rounded(value: number): number {
  return Math.round(value * 10) / 10;
}

/** `content` is markup. Numbers are lengths, and are rounded. */
export function element(name: string, attributes: Attributes, content = ""): string {
  let opening = name;
  for (const [key, value] of Object.entries(attributes))
    if (value !== undefined)
      opening += ` ${key}="${typeof value === "number" ? rounded(value) : escapeMarkup(value)}"`;
  return content === "" ? `<${opening}/>` : `<${opening}>${content}</${name}>`;
}

export function tooltip(text: string): string {
  return element("title", {}, escapeMarkup(text));
}

export function widthOf(runs: readonly TextRun[]): number {
  return runs.reduce((sum, { text }) => sum + text.length, 0) * CHARACTER_WIDTH;
}

/** A line whose box, of `LINE_HEIGHT`, has its top at `y`. */
export function textLine(
  x: number,
  y: number,
  runs: readonly TextRun[],
  attributes: Attributes = {},
): string {
  const spans = runs
    .filter(({ text }) => text !== "")
    .map(({ text, colour = "text", isBold }) =>
      element(
        "tspan",
        { fill: paint(colour), "font-weight": isBold ? "bold" : undefined },
        escapeMarkup(text),
      ),
    );
  return element("text", { x, y: y + 12, "xml:space": "preserve", ...attributes }, spans.join(""));
}

export function caption(runs: readonly TextRun[]): Drawing {
  return { width: widthOf(runs), height: LINE_HEIGHT, markup: textLine(0, 0, runs) };
}

export function heading(title: string, detail: string): Drawing {
  const runs: TextRun[] = [
    { text: title, isBold: true },
    { text: `  ${detail}`, colour: "faint" },
  ];
  const markup = textLine(0, 0, runs, { "font-size": 12 * HEADING_SCALE });
  return { width: widthOf(runs) * HEADING_SCALE, height: LINE_HEIGHT, markup };
}

export function moved(x: number, y: number, markup: string): string {
  return element("g", { transform: `translate(${rounded(x)} ${rounded(y)})` }, markup);
}

/** One below the other. */
export function stack(drawings: readonly Drawing[], gap = 12): Drawing {
  let [width, top, markup] = [0, 0, ""];
  for (const drawing of drawings) {
    markup += `${moved(0, top, drawing.markup)}\n`;
    width = Math.max(width, drawing.width);
    top += drawing.height + gap;
  }
  return { width, height: Math.max(top - gap, 0), markup };
}

/** Bare, for a page that has a background and `darkRules` of its own. */
export function svgElement({ width, height, markup }: Drawing, description: string): string {
  const size = { width: Math.ceil(width), height: Math.ceil(height) };
  const attributes = {
    xmlns: "http://www.w3.org/2000/svg",
    class: PICTURE_CLASS,
    ...size,
    viewBox: `0 0 ${size.width} ${size.height}`,
    "font-family": FONTS,
    "font-size": 12,
    "aria-label": description,
  };
  return element("svg", attributes, markup);
}

/** A whole file, with each section below the one before. */
export function svgFile(sections: readonly Drawing[], description: string): string {
  const content = stack(sections, 2 * MARGIN);
  const [width, height] = [Math.ceil(content.width) + 2 * MARGIN, Math.ceil(content.height) + 2 * MARGIN];
  const card = { x: 0.5, y: 0.5, width: width - 1, height: height - 1, rx: 8 };
  const markup = [
    element("style", {}, darkRules()),
    element("rect", { ...card, fill: paint("card"), stroke: paint("rule") }),
    moved(MARGIN, MARGIN, content.markup),
  ].join("\n");
  return `${svgElement({ width, height, markup }, description)}\n`;
}
