/**
 * The colours of pictures. They are written as attributes, on a card of their own, so that a picture is
 * legible in any viewer and on any page. Where styles work, a few rules swap them for dark ones.
 */

const PALETTE = {
  card: ["#ffffff", "#12161c"],
  panel: ["#f4f6f9", "#1b212a"],
  rule: ["#ccd3dc", "#38414e"],
  text: ["#1c2330", "#dfe5ee"],
  faint: ["#626c7b", "#939eae"],
  blue: ["#1f62c9", "#74aefc"],
  green: ["#1b7a43", "#6cc88f"],
  amber: ["#a05c00", "#e5b061"],
  violet: ["#7d47cc", "#bf9cf7"],
  teal: ["#0a7684", "#5cc7d3"],
  red: ["#c4372f", "#f58b84"],
} as const;

export type Colour = keyof typeof PALETTE;

export const PICTURE_CLASS = "osteon-picture";

export function paint(colour: Colour): string {
  return PALETTE[colour][0];
}

/** Rules that reach only inside pictures, and that are the same for all of them. */
export function darkRules(): string {
  const rules = Object.values(PALETTE).flatMap(([light, dark]) =>
    ["fill", "stroke"].map((part) => `.${PICTURE_CLASS} [${part}="${light}"]{${part}:${dark}}`),
  );
  return `@media (prefers-color-scheme:dark){${rules.join("")}}`;
}

/** The same colours for a page, as `var(--blue)` and so on. */
export function paletteVariables(): string {
  const variables = (scheme: 0 | 1): string =>
    Object.entries(PALETTE)
      .map(([name, colours]) => `--${name}:${colours[scheme]}`)
      .join(";");
  return `:root{${variables(0)}}@media (prefers-color-scheme:dark){:root{${variables(1)}}}`;
}
