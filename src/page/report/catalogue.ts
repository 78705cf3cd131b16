/** Answers the page's questions from the contents of a report. It runs in the browser. */
import { hex } from "../../draw/text.ts";
import { addressIn, rankMatches } from "../../support/word-search.ts";
import { readSlice, talliesIn, textIn, usesIn } from "../content/occurrences.ts";
import type { Page } from "../content/page.ts";
import { type Anchor, type Place, parsePlace, within } from "../content/place.ts";
import {
  bestOfEachList,
  LIST_OF,
  type Link,
  type ListName,
  type Questions,
  type Related,
  type Row,
  type Shown,
} from "../content/questions.ts";
import type { ReportData } from "./data.ts";

type From = { readonly from: number };

export class Catalogue implements Questions {
  readonly #pages: ReadonlyMap<Place, Page>;
  /** The pages that link to a page, or to any part of it. */
  readonly #mentioners = new Map<Place, Set<Page>>();

  constructor(private readonly report: ReportData) {
    this.#pages = new Map(report.pages.map((page) => [page.place, page]));
    for (const page of report.pages)
      for (const link of [...page.links, ...(page.covered ?? []).map(([, , field]) => field)]) {
        const owner = link.split("/", 2).join("/");
        this.#mentioners.set(owner, (this.#mentioners.get(owner) ?? new Set<Page>()).add(page));
      }
  }

  overview() {
    return this.report.overview;
  }

  classes() {
    return this.report.classes;
  }

  page({ place }: Anchor): Shown {
    const { kind, identifier } = parsePlace(place);
    const page = this.#pages.get(within(place));
    const shown = kind === "address" ? this.#at(identifier) : page && { page, place };
    if (shown === undefined) throw new Error(`this report has nothing at #${place}`);
    return shown;
  }

  list({ name }: { readonly name: ListName }): Row[] {
    const rows = this.report.index.map(({ row }) => row);
    return rows.filter(({ kind }) => LIST_OF[kind] === name && kind !== "field" && kind !== "constant");
  }

  search({ query }: { readonly query: string }): Row[] {
    const { exact, others } = rankMatches(this.report.index, query);
    const shown = this.#at(query);
    if (shown === undefined) return bestOfEachList([...exact, ...others]);
    const { kind, name, place } = shown.page;
    const located = { kind, name, place: shown.place, detail: hex(addressIn(query) ?? 0) };
    const rest = (rows: Row[]) => rows.filter((row) => row.place !== place);
    return bestOfEachList([...rest(exact), located, ...rest(others)]);
  }

  related({ place }: Anchor): Related {
    const { identifier } = parsePlace(place);
    const users = this.#usersOf(place).map((page) => ({ page, uses: usesIn(page, place) }));
    const linksOf = (role: string): Link[] =>
      users
        .filter(({ uses }) => uses.some((use) => use.role === role))
        .map(({ page }) => ({ name: page.name, place: within(page.place, identifier) }));
    return { callers: linksOf("call"), referrers: linksOf("address") };
  }

  locate(anchor: Anchor): Anchor {
    return anchor;
  }

  uses({ place, from }: Anchor & From) {
    const page = this.#pages.get(place);
    // A string's own text links to the first string that is spelled so, as all code does.
    const subject = page?.kind === "string" ? (page.links.at(0) ?? place) : place;
    return readSlice(this.#usersOf(subject), from, (user) => usesIn(user, subject));
  }

  evidence({ place, from }: Anchor & From) {
    const { layout, links } = this.page({ place }).page;
    const members = new Set(layout?.members.map(({ link }) => link) ?? links);
    const users = new Set(
      [...new Set([...members].map((link) => within(link)))].flatMap((owner) => this.#usersOf(owner)),
    );
    return readSlice([...users], from, (user) => talliesIn(user, members));
  }

  lines({ query, from }: { readonly query: string } & From) {
    const pages = this.report.pages.filter(({ kind }) => kind === "function" || kind === "variable");
    return readSlice(pages, from, (page) => textIn(page, query));
  }

  #usersOf(place: Place): Page[] {
    return [...(this.#mentioners.get(within(place)) ?? [])];
  }

  #at(text: string): Shown | undefined {
    const address = addressIn(text);
    if (address === undefined) return undefined;
    const extent = this.report.extents.find(([start, size]) => {
      const offset = address - BigInt(start);
      return offset >= 0n && offset < Math.max(size, 1);
    });
    const page = extent && this.report.pages[extent[2]];
    return page && { page, place: within(page.place, page.address === hex(address) ? "" : hex(address)) };
  }
}
