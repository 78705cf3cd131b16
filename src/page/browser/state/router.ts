/** Keeps what is shown in step with the address bar. Each entry of the history comes back as it was left. */
import { batch, type Signal, signal } from "@preact/signals";
import { messageOf } from "../../../support/errors.ts";
import { linesOf, type MarkRole } from "../../content/listing.ts";
import { memberAt } from "../../content/page.ts";
import { type Anchor, isTypeKind, type Place, parsePlace, within } from "../../content/place.ts";
import type { Shown } from "../../content/questions.ts";
import { type Cursor, carried, cursorFor, type Sheet } from "./cursor.ts";
import { type Source, UNREACHABLE } from "./source.ts";

export interface UsesState {
  readonly subject: Anchor;
  readonly role?: MarkRole | undefined;
  /** The use that was visited last, among those with that role. */
  readonly index?: number | undefined;
}

/** The state of an entry of the history, which outlasts a reload. */
interface Visit {
  readonly id: number;
  /** How many entries of this page lie before it. */
  readonly depth: number;
  readonly path?: string | undefined;
  /** Null until the page has said what it lists. */
  readonly uses: UsesState | undefined | null;
}

/** What changes too often to store in the history. */
export interface Memory {
  readonly cursor: Signal<Cursor | undefined>;
  scrollTop?: number;
}

export interface View {
  readonly place: Place;
  /** Absent for the overview, and for the other views that are no entity's. */
  readonly sheet?: Sheet;
  /** Why the reader is not where the link led. */
  readonly notice?: string | undefined;
  readonly memory: Memory;
}

const currentPlace = (): Place => location.hash.slice(1);

/** A line may be one of the uses that are listed, so they stay. Where there is no code, uses are the page's point. */
function usesFor({ page, place }: Shown, listed: UsesState | undefined): UsesState | undefined {
  const { inside } = parsePlace(place);
  if (isTypeKind(page.kind) && /^\D/.test(inside)) {
    const member = page.layout && memberAt(page.layout, inside);
    return { subject: { place: (member && page.layout?.members[member.id].link) || place } };
  }
  if (inside !== "" && (listed !== undefined || page.kind === "function")) return listed;
  const hasOwnPoint =
    page.kind === "function" ||
    (page.layout !== undefined && page.kind !== "typedef") ||
    page.kind === "enum";
  return hasOwnPoint ? undefined : { subject: { place: page.place, path: page.path } };
}

export class Router {
  readonly view = signal<View | undefined>(undefined);
  readonly uses = signal<UsesState | undefined>(undefined);
  readonly depth = signal(0);
  /** The revision of the model that the view shows. Other parts follow this, so that the page is answered first. */
  readonly revision = signal<string | undefined>(undefined);
  #latest: string | undefined;
  #isBehind = false;
  #visit: Visit | undefined;
  #nextUses: Visit["uses"] = null;
  #loading = new AbortController();
  #loaded = Promise.resolve();
  readonly #memories = new Map<number, Memory>();

  /** `views` are the first parts of the places that are no entity's. */
  constructor(
    private readonly source: Source,
    readonly views: readonly string[],
  ) {
    for (const event of ["popstate", "hashchange"]) window.addEventListener(event, () => this.#arrive());
    this.#arrive();
  }

  /** Shows the model as it is at a revision. */
  async follow(revision: string | undefined): Promise<void> {
    if (revision === this.#latest && !this.#isBehind) return;
    this.#latest = revision;
    await this.#load();
  }

  /** Until then, what is shown may be the place that the reader has left. */
  async settled(): Promise<void> {
    const loaded = this.#loaded;
    await loaded;
    if (loaded !== this.#loaded) await this.settled();
  }

  /** With `uses`, that is what the new entry lists. */
  go(place: Place, uses: Visit["uses"] = null): void {
    if (place === currentPlace()) {
      this.#memories.delete(this.#visit?.id ?? 0);
      this.#store({ uses });
      void this.#load();
      return;
    }
    this.#nextUses = uses;
    // Inside a notebook's frame, `pushState` would take the place for a part of the notebook's address.
    location.hash = place;
    this.#arrive();
  }

  showUses(uses: UsesState | undefined): void {
    this.#store({ uses });
    this.uses.value = uses;
  }

  #store(change: Partial<Visit>, place?: Place): void {
    this.#visit = { id: 0, depth: 0, uses: null, ...this.#visit, ...change };
    history.replaceState(
      this.#visit,
      "",
      place === undefined ? undefined : `${location.href.split("#")[0]}#${place}`,
    );
  }

  #arrive(): void {
    const state: Visit | null = history.state;
    if (state !== null && state.id === this.#visit?.id) return;
    const depth = this.#visit === undefined ? 0 : this.#visit.depth + 1;
    this.#visit = state ?? {
      id: performance.timeOrigin + performance.now() + depth,
      depth,
      uses: this.#nextUses,
    };
    this.#nextUses = null;
    this.#store({});
    this.depth.value = this.#visit.depth;
    void this.#load();
  }

  #load(): Promise<void> {
    this.#loaded = this.#showCurrentPlace();
    return this.#loaded;
  }

  async #showCurrentPlace(): Promise<void> {
    const [visit, revision, place] = [this.#visit, this.#latest, currentPlace()];
    if (visit === undefined || revision === undefined) return;
    this.#loading.abort();
    this.#loading = new AbortController();
    const abandoned = this.#loading.signal;
    const isPage = !this.views.includes(parsePlace(place).kind);
    const shown = isPage
      ? await this.source.ask("page", { place, path: visit.path }, abandoned).catch(messageOf)
      : undefined;
    if (abandoned.aborted) return;
    // What is on screen stays there to be read, until the server is back.
    this.#isBehind = shown === UNREACHABLE;
    if (this.#isBehind) return;
    const memory = this.#memories.get(visit.id) ?? { cursor: signal<Cursor | undefined>(undefined) };
    this.#memories.set(visit.id, memory);
    batch(() => {
      this.revision.value = revision;
      if (typeof shown === "object") this.#showPage(shown, memory);
      else {
        this.view.value = { place, notice: shown, memory };
        this.showUses(undefined);
      }
    });
  }

  #showPage(shown: Shown, memory: Memory): void {
    const { page } = shown;
    const sheet = { page, lines: linesOf(page) };
    const { inside } = parsePlace(shown.place);
    const wanted = inside === "" ? undefined : cursorFor(sheet, inside);
    const isLost = inside !== "" && wanted === undefined;
    // A part that was there on an earlier visit has only been renamed.
    const notice =
      isLost && this.#visit?.path === undefined ? `${page.name} has nothing at "${inside}"` : undefined;
    const place = isLost ? within(shown.place) : shown.place;
    const [before, cursor] = [this.view.peek(), memory.cursor.peek()];
    memory.cursor.value =
      cursor && before?.sheet && before.memory === memory
        ? carried(cursor, before.sheet, sheet)
        : (cursor ?? wanted);
    const { uses = undefined } = this.#visit ?? {};
    this.#store({ path: page.path }, place === currentPlace() ? undefined : place);
    this.showUses(uses === null ? usesFor({ page, place }, this.uses.peek()) : uses);
    this.view.value = { place, sheet, notice, memory };
  }
}
