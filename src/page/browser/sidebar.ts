/** The search box, and the lists of functions, types, data and lines that it filters. */
import { counted } from "../../draw/text.ts";
import type { Catalogue, DeepLink } from "./catalogue.ts";
import { excerpt } from "./code-view.ts";
import { button, link, make } from "./dom.ts";
import { type Hit, MOST_LINES, Search, TABS, type Tab, tabOf } from "./search.ts";
import { VirtualList } from "./virtual-list.ts";

export class Sidebar {
  readonly element: HTMLElement;
  readonly input = make("input", "search");
  private readonly search: Search;
  private readonly list = new VirtualList<Hit>("Results", (hit) => this.row(hit));
  private readonly tabs = TABS.map((tab) => button("tab", () => this.choose(tab)));
  private readonly empty = make("p", "empty");
  private hits: Record<Tab, Hit[]>;
  private tab: Tab = "Functions";
  /** The tab to return to, when a query has found nothing in it and the next one does. */
  private chosen: Tab = "Functions";

  constructor(private readonly catalogue: Catalogue) {
    this.search = new Search(catalogue);
    this.hits = this.search.run("");
    const { input } = this;
    input.type = "search";
    input.placeholder = "Name, address or code";
    input.ariaLabel = "Search";
    input.spellcheck = false;
    input.addEventListener("input", () => this.filter());
    input.addEventListener("keydown", (event) => this.list.handleKey(event));
    this.element = make("nav", "sidebar", make("div", "tabs", ...this.tabs), this.empty, this.list.element);
    this.refresh();
  }

  choose(tab: Tab): void {
    this.tab = this.chosen = tab;
    this.refresh();
  }

  /** Shows where the reader is, unless that would disturb a search. */
  reveal({ entity, member, line }: DeepLink): void {
    const tab = tabOf(this.catalogue.entities[entity]);
    if (this.input.value === "" && tab !== this.tab) this.choose(tab);
    this.list.select((hit) => {
      if (hit.entity !== entity) return false;
      return "start" in hit ? hit.line === line : hit.member === undefined || hit.member === member;
    });
  }

  private filter(): void {
    this.hits = this.search.run(this.input.value);
    const query = this.input.value.trim();
    const tabs = [this.chosen, ...TABS].filter((tab) => this.hits[tab].length > 0);
    // The very name of something wins over a part of a name in the chosen list.
    const isNamed = (tab: Tab): boolean =>
      tab === "Code" ? tab === this.chosen : this.catalogue.entities[this.hits[tab][0].entity].name === query;
    this.tab = tabs.find(isNamed) ?? tabs.at(0) ?? this.chosen;
    this.refresh();
  }

  private refresh(): void {
    const hasQuery = this.input.value.trim() !== "";
    for (const [index, tab] of TABS.entries()) {
      const { length } = this.hits[tab];
      const count = `${length.toLocaleString("en-US")}${tab === "Code" && length === MOST_LINES ? "+" : ""}`;
      this.tabs[index].replaceChildren(
        tab,
        make("small", "", tab === "Code" && !hasQuery ? "search" : count),
      );
      this.tabs[index].ariaPressed = String(tab === this.tab);
    }
    const hits = this.hits[this.tab];
    this.empty.hidden = hits.length > 0;
    this.empty.textContent =
      this.tab === "Code" && !hasQuery ? "Type to search all the C, strings included." : "Nothing found.";
    this.list.show(hits, hasQuery && hits.length > 0 ? 0 : -1);
  }

  private row(hit: Hit): HTMLAnchorElement {
    const entity = this.catalogue.entities[hit.entity];
    const { kind, name, address, size } = entity;
    const row = link(this.catalogue.href(hit), "");
    row.title = name;
    if ("start" in hit) row.append(excerpt(entity, hit, 8), make("small", "owner", name));
    else if (hit.member)
      row.append(
        make("span", "name", make("span", "faint", `${name}.`), hit.member.name),
        make("small", "", "field"),
      );
    else {
      const detail =
        tabOf(entity) !== "Types"
          ? (address ?? "import")
          : kind === "struct" && size > 0
            ? counted(size, "byte")
            : kind;
      row.append(make("span", "name", name), make("small", "", detail));
    }
    return row;
  }
}
