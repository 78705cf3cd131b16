/** `types-svg`: which records point to and contain which. */
import type { TypeDefinition } from "../../generated/typescript/model.ts";
import { spellType } from "../c/tree/spelling.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import type { CType, RecordField } from "../c/tree/types.ts";
import { present } from "../support/errors.ts";
import { drawGraph } from "./graph/draw-graph.ts";
import type { Arrow, Box } from "./graph/graph.ts";
import { svgFile, type TextRun } from "./svg/elements.ts";
import type { Colour } from "./svg/palette.ts";
import { counted, hex, shorten } from "./text.ts";

const MOST_TYPES = { around: 24, whole: 48 };
/** Up to this many types, every link to the same type has its own arrow. */
const FEW_TYPES = 8;
const MOST_LINES_IN_FOCUS = 40;
/** Shared among the other types, though each may have `FEWEST_LINES`. */
const MOST_ARROWS = 160;
const FEWEST_LINES = 5;

/** A field that leads to another type of the picture. */
interface Link {
  readonly from: CType;
  readonly field: Pick<RecordField, "name" | "offset" | "type">;
  readonly to: CType;
  readonly isPointer: boolean;
  readonly isBase?: boolean;
}

const colourOf = ({ isPointer, isBase }: Link): Colour => (isBase ? "green" : isPointer ? "blue" : "red");

/** Looks through pointers, arrays and typedefs for a record, or for one of `wanted`. */
function targetOf(type: CType, wanted: ReadonlySet<CType>): Pick<Link, "to" | "isPointer"> | undefined {
  let isPointer = false;
  for (let layer = type; ; ) {
    if (layer.kind === "record" || wanted.has(layer)) return { to: layer, isPointer };
    isPointer ||= layer.kind === "pointer";
    if (layer.kind === "pointer") layer = layer.pointee;
    else if (layer.kind === "array") layer = layer.element;
    else if (layer.kind === "typedef" || layer.kind === "qualified") layer = layer.base;
    else return undefined;
  }
}

class TypeLinks {
  readonly records: CType[];
  private readonly outgoing = new Map<CType, Link[]>();
  private readonly users = new Map<CType, Set<CType>>();

  constructor(table: TypeTable, wanted: ReadonlySet<CType>) {
    const definitions = table.model.typeDefinitions.filter(
      ({ kind }) => kind === "StructDefinition" || kind === "UnionDefinition",
    );
    this.records = definitions.map((definition) => table.defined(definition));
    for (const definition of definitions) {
      const from = table.defined(definition);
      // The bases come from the model, since C dissolves one whose tail holds later fields.
      const bases = (definition.kind === "StructDefinition" ? definition.fields.slice() : []).flatMap(
        ({ isBaseClass, name, offset, type }): Link[] => {
          const base = isBaseClass && type ? table.of(type) : undefined;
          if (base === undefined) return [];
          const field = { name, offset: Number(offset), type: base };
          return [{ from, field, to: base.resolved, isPointer: false, isBase: true }];
        },
      );
      const links = [...bases];
      for (const field of from.kind === "record" ? from.fields : []) {
        const target = targetOf(field.type, wanted);
        if (target && !bases.some((base) => base.field.offset === field.offset))
          links.push({ from, field, ...target });
      }
      links.sort((a, b) => a.field.offset - b.field.offset);
      this.outgoing.set(from, links);
      for (const { to } of links) this.users.set(to, (this.users.get(to) ?? new Set()).add(from));
    }
  }

  from(type: CType): readonly Link[] {
    return this.outgoing.get(type) ?? [];
  }

  targetsOf(type: CType): CType[] {
    return [...new Set(this.from(type).map(({ to }) => to))];
  }

  usersOf(type: CType): CType[] {
    return [...(this.users.get(type) ?? [])];
  }

  /** The roots, their neighbours on both sides in turn, and then all that they lead to, nearest first. */
  around(roots: readonly CType[]): CType[] {
    const sides = roots.flatMap((root) => [this.targetsOf(root), this.usersOf(root)]);
    const neighbours = sides
      .flatMap((side) => side.map((type, position) => ({ type, position })))
      .sort((a, b) => a.position - b.position);
    const reached = new Set(roots);
    for (const type of reached) for (const target of this.targetsOf(type)) reached.add(target);
    return [...new Set([...roots, ...neighbours.map(({ type }) => type), ...reached])];
  }

  mostConnected(): CType[] {
    return this.records
      .map((type) => ({ type, degree: this.targetsOf(type).length + this.usersOf(type).length }))
      .sort((a, b) => b.degree - a.degree)
      .map(({ type }) => type);
  }
}

/** A link to the type itself has a sign in place of an arrow. */
function lineOf(link: Link, offsetWidth: number): TextRun[] {
  const { from, field, to } = link;
  return [
    { text: `${hex(field.offset).padStart(offsetWidth)} `, colour: "faint" },
    { text: shorten(field.name || "(anonymous)", 28), colour: colourOf(link) },
    { text: field.type.resolved.kind === "array" ? `[${field.type.resolved.count}]` : "", colour: "faint" },
    { text: from === to ? " ↺" : "", colour: "blue" },
  ];
}

function boxOf(type: CType, links: readonly Link[], isFocus: boolean): Box {
  const offsetWidth = hex(links.at(-1)?.field.offset ?? 0).length;
  const lines = links.map((link) => lineOf(link, offsetWidth));
  const rest = (type.kind === "record" ? type.fields.length : 0) - links.length;
  if (rest > 0)
    lines.push([{ text: counted(rest, links.length > 0 ? "other field" : "field"), colour: "faint" }]);
  const name = spellType(type);
  return {
    title: [
      { text: shorten(name, 40), isBold: true },
      { text: type.size > 0 ? ` ${type.size} B` : "", colour: "faint" },
    ],
    lines,
    colour: isFocus ? "amber" : "faint",
    style: isFocus ? "focus" : type.size === 0 ? "summary" : undefined,
    tooltip: name,
  };
}

/** The first link to each target; and then, if `repeats`, further ones. */
function chooseLinks(links: readonly Link[], most: number, repeats: boolean): Link[] {
  const firsts = new Set(new Map(links.toReversed().map((link) => [link.to, link])).values());
  const ranked = [
    ...links.filter((link) => firsts.has(link)),
    ...links.filter((link) => repeats && !firsts.has(link)),
  ];
  const chosen = new Set(ranked.slice(0, most));
  return links.filter((link) => chosen.has(link));
}

/** Gives each type a box, with a line and an arrow for each link that there is room for. */
function connect(links: TypeLinks, shown: ReadonlySet<CType>, roots: ReadonlySet<CType>) {
  const most = Math.max(Math.floor(MOST_ARROWS / shown.size), FEWEST_LINES);
  let omitted = 0;
  const nodes = new Map(
    Array.from(shown, (type) => {
      const inside = links.from(type).filter(({ to }) => shown.has(to));
      const isFocus = roots.has(type);
      const chosen = chooseLinks(
        inside,
        isFocus ? MOST_LINES_IN_FOCUS : most,
        isFocus || shown.size <= FEW_TYPES,
      );
      omitted += inside.length - chosen.length;
      return [type, { box: boxOf(type, chosen, isFocus), chosen }];
    }),
  );
  const arrows = [...nodes.values()].flatMap(({ box, chosen }) =>
    chosen.flatMap((link, line): Arrow[] =>
      link.from === link.to
        ? []
        : [{ from: box, to: present(nodes.get(link.to)).box, line, colour: colourOf(link) }],
    ),
  );
  return { boxes: Array.from(nodes.values(), ({ box }) => box), arrows, omitted };
}

/** The types around `definitions`; or, if there are none, the most connected of the whole model. */
export function drawTypes(table: TypeTable, definitions: readonly TypeDefinition[]): string {
  const defined = definitions.map((definition) => table.defined(definition));
  const roots = new Set(defined.map((type) => targetOf(type, new Set())?.to ?? type));
  const links = new TypeLinks(table, roots);
  const isWhole = roots.size === 0;
  const candidates = isWhole ? links.mostConnected() : links.around([...roots]);
  const shown = new Set(candidates.slice(0, isWhole ? MOST_TYPES.whole : MOST_TYPES.around));

  const { boxes, arrows, omitted } = connect(links, shown, roots);

  const omissions: string[] = [];
  if (candidates.length > shown.size) {
    const kind = isWhole ? "less connected" : "further";
    omissions.push(
      `Not shown: ${counted(candidates.length - shown.size, `${kind} type`)}. Name one to see its neighbours.`,
    );
  }
  if (omitted > 0) omissions.push(`Not shown: ${counted(omitted, "more link")} between these types.`);
  const title = isWhole
    ? "Structs and unions"
    : shorten([...roots].map((root) => spellType(root)).join(", "), 80);
  const key: TextRun[] = [
    { text: "→ points to", colour: "blue" },
    { text: "→ contains", colour: "red" },
    ...(arrows.some(({ colour }) => colour === "green")
      ? [{ text: "→ derives from", colour: "green" } as const]
      : []),
    { text: "↺ points to its own type", colour: "faint" },
  ];
  const text = {
    title,
    detail: counted(candidates.length, isWhole ? "type" : "related type"),
    key,
    omissions,
  };
  return svgFile([drawGraph({ direction: "right", boxes, arrows }, text)], title);
}
