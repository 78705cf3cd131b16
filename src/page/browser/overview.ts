/** The first page: what the binary is, where to start, and the keys. */
import { counted } from "../../draw/text.ts";
import type { Catalogue } from "./catalogue.ts";
import { link, make } from "./dom.ts";

const MOST_RANKED = 12;
const KEYS = [
  ["/", "Search"],
  ["↑ ↓ Enter", "Choose from a list"],
  ["1 2 3 4", "Functions, types, data, code"],
  ["x", "List the uses of this page's subject"],
  ["n p", "Go to the next or the previous use"],
  ["Esc", "Leave the search, or close the uses"],
];

function ranking(catalogue: Catalogue, title: string, unit: string, score: (entity: number) => number) {
  const ranked = catalogue.entities
    .map(({ name }, entity) => ({ name, entity, points: score(entity) }))
    .filter(({ points }) => points > 0)
    .sort((a, b) => b.points - a.points)
    .slice(0, MOST_RANKED);
  const rows = ranked.map(({ name, entity, points }) =>
    link(
      catalogue.href({ entity }),
      "row",
      make("span", "name", name),
      make("small", "", counted(points, unit)),
    ),
  );
  return rows.length > 0 && make("section", "ranking", make("h2", "", title), ...rows);
}

/** `warning` says why the reader is here and not where a link led. */
export function overview(catalogue: Catalogue, warning: string | undefined): HTMLElement {
  const { name, facts, notice, shapes, entities } = catalogue.report;
  const fieldUsers = (entity: number): number =>
    new Set(shapes[entity]?.members.flatMap((member) => catalogue.usersOf(catalogue.targetOf(member)))).size;
  const ifFunction = (score: (entity: number) => number) => (entity: number) =>
    entities[entity].kind === "function" ? score(entity) : 0;
  const otherUsers = (entity: number): number =>
    catalogue.usersOf(entity).filter((user) => user !== entity).length;
  const table = (rows: readonly (readonly string[])[], className: string): HTMLElement =>
    make(
      "dl",
      className,
      ...rows.flatMap(([term, value]) => (value ? [make("dt", "", term), make("dd", "", value)] : [])),
    );
  return make(
    "article",
    "overview",
    warning && make("p", "notice", warning),
    make("h1", "", name),
    table(facts, ""),
    notice && make("p", "notice", notice),
    make(
      "div",
      "rankings",
      ranking(catalogue, "Most used structs", "function", fieldUsers) ||
        ranking(catalogue, "Largest structs", "field", (entity) => shapes[entity]?.members.length ?? 0),
      ranking(catalogue, "Most used functions", "user", ifFunction(otherUsers)),
      ranking(
        catalogue,
        "Largest functions",
        "byte",
        ifFunction((entity) => entities[entity].size),
      ),
    ),
    make("h2", "", "Keys"),
    table(KEYS, "keys"),
  );
}
