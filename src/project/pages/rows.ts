// What the search and the overview find, as rows that link to pages.
import type { Overview as OverviewData, SearchRow } from "../../../mixins/project/rows.ts";
import { displayName } from "../../binary/demangle.ts";
import { counted, printable, shorten } from "../../draw/text.ts";
import { makePlace, parsePlace, within } from "../../page/content/place.ts";
import type { Overview, Row } from "../../page/content/questions.ts";
import { findAt } from "../../tree/index.ts";
import type { Paged, Pages } from "./pages.ts";

const LONGEST_STRING = 200;
const TYPE_ORDER = ["struct", "union", "enum", "typedef"];

/** Undefined for what has no page of its own. */
export function rowOf(pages: Pages, { kind, name, address, path }: SearchRow): Row | undefined {
  if (kind === "string") {
    const text = shorten(name.replaceAll("\n", "\\n").replaceAll("\t", "\\t"), LONGEST_STRING);
    return { kind, place: makePlace(kind, address), name: text, detail: address };
  }
  const place = pages.writer.links.to(path);
  if (place === undefined) return undefined;
  if (kind === "field" || kind === "constant") return { kind, place, name, detail: kind };
  const entity = findAt(pages.context.model, path) as Exclude<Paged, { characterSize: number }>;
  if (!pages.isListed(entity)) return undefined;
  const shown = printable("origin" in entity ? entity.name : displayName(entity.name)) || name;
  if ("kind" in entity) {
    if (parsePlace(place).kind !== kind && entity.kind === "TypedefDefinition") return undefined;
    const size = kind === "struct" ? Number(entity.byteSize()) : 0;
    return { kind, place, name: shown, detail: size > 0 ? counted(size, "byte") : kind };
  }
  const isInside = "entry" in entity && BigInt(address) !== entity.address;
  return {
    kind: kind === "import" && !("prototype" in entity) ? "variable" : kind,
    place: isInside ? within(place, address) : place,
    name: shown,
    detail: address || "import",
  };
}

/** The order of a whole list: types go by kind and name, and the rest stay by address. */
export function inListOrder(left: Row, right: Row): number {
  const [first, second] = [left, right].map(({ kind }) => TYPE_ORDER.indexOf(kind));
  return first < 0 || second < 0 ? first - second : first - second || (left.name < right.name ? -1 : 1);
}

export function overviewOf(
  pages: Pages,
  { binary, architecture, libraries, counts, ...ranked }: OverviewData,
): Overview {
  const { model, hasBinary } = pages.context;
  const file = model.binaries.at(0);
  const row = (kind: Row["kind"], name: string, detail: string): Row => ({
    kind,
    name,
    detail,
    place: makePlace(kind, name),
  });
  const why = hasBinary ? `Osteon cannot lift ${architecture} code` : "This model has no binary";
  return {
    name: printable(binary || "binary"),
    facts: [
      ["Architecture", architecture],
      ["Size", counted(Number(file?.size ?? 0), "byte")],
      ["SHA-256", printable(file?.hash ?? "")],
      ["Libraries", printable(libraries.join(", "))],
    ],
    counts: [
      ["functions", counts.functions],
      ["with no name", counts.unnamedFunctions],
      ["imports", counts.imports],
      ["structs", counts.structs],
      ["variables", counts.variables],
      ["strings", counts.strings],
    ],
    notice: pages.canLift ? undefined : `${why}, so there are only types and prototypes.`,
    rankings: [
      {
        title: "Where code starts",
        rows: ranked.starts.map(({ name, address }) => row("function", name, address)),
      },
      {
        title: "Most used structs",
        rows: ranked.structs.map(({ name, users }) => row("struct", name, counted(users, "declaration"))),
      },
      {
        title: "Largest functions",
        rows: ranked.largest.map(({ name, size }) => row("function", name, counted(size, "byte"))),
      },
    ],
  };
}
