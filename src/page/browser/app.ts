/** Joins the parts of the page, and keeps them in step with the address bar and the keyboard. */
import type { LinkTarget } from "../report/data.ts";
import type { Catalogue, DeepLink } from "./catalogue.ts";
import { button, link, make } from "./dom.ts";
import { EntityView } from "./entity-view.ts";
import { overview } from "./overview.ts";
import { TABS } from "./search.ts";
import { Sidebar } from "./sidebar.ts";
import { UsesPanel } from "./uses-panel.ts";

/** How an entry of the history looked when it was left. */
interface Visit {
  readonly scrollTop: number;
  readonly uses: LinkTarget | undefined;
}

export class App {
  private readonly main = make("main", "");
  private readonly sidebar: Sidebar;
  private readonly uses: UsesPanel;
  private view: EntityView | undefined;
  /** By the number that each entry has as its state. */
  private readonly visits = new Map<number, Visit>();
  private visit = 0;

  constructor(private readonly catalogue: Catalogue) {
    this.sidebar = new Sidebar(catalogue);
    this.uses = new UsesPanel(catalogue);
  }

  start(): void {
    const { main, sidebar } = this;
    const menu = button("menu", () => this.showLists(!document.body.classList.contains("browsing")), "☰");
    menu.ariaLabel = "Lists";
    const bar = make("div", "bar", menu, link("#", "home", this.catalogue.report.name), sidebar.input);
    main.tabIndex = -1;
    document.body.replaceChildren(bar, sidebar.element, main, this.uses.element);
    sidebar.input.addEventListener("input", () => this.showLists(true));
    document.addEventListener("click", (event) => this.followLink(event));
    document.addEventListener("keydown", (event) => this.handleKey(event));
    window.addEventListener("hashchange", () => this.navigate());
    this.navigate();
  }

  /** In a narrow window, the lists take the place of the page. */
  private showLists(areShown: boolean): void {
    document.body.classList.toggle("browsing", areShown);
  }

  /** Inside a notebook's frame, a link's own address would be the notebook's. */
  private followLink(event: MouseEvent): void {
    const href =
      event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
    if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (href !== location.hash) location.hash = href;
    else this.show(undefined);
    if (document.activeElement === this.sidebar.input) this.main.focus();
  }

  private navigate(): void {
    this.visits.set(this.visit, { scrollTop: this.main.scrollTop, uses: this.uses.target });
    // Distinct from the numbers of entries made before a reload.
    this.visit = history.state ?? performance.timeOrigin + this.visits.size;
    history.replaceState(this.visit, "");
    this.show(this.visits.get(this.visit));
  }

  private show(earlier: Visit | undefined): void {
    const { catalogue, main } = this;
    const place = catalogue.find(location.hash);
    const hadFocus = main.contains(document.activeElement) || document.activeElement === document.body;
    this.showLists(false);
    if (place === undefined) this.showOverview();
    else this.showPlace(place, earlier);
    if (earlier) main.scrollTop = earlier.scrollTop;
    if (hadFocus) main.focus();
    document.title = [place && catalogue.entities[place.entity].name, catalogue.report.name]
      .filter(Boolean)
      .join(" · ");
  }

  private showOverview(): void {
    const warning = location.hash.length > 1 ? `This report has nothing at ${location.hash}.` : undefined;
    this.view = undefined;
    this.uses.show(undefined);
    this.main.replaceChildren(overview(this.catalogue, warning));
    this.main.scrollTo(0, 0);
  }

  private showPlace(place: DeepLink, earlier: Visit | undefined): void {
    const { catalogue, main } = this;
    const { entity } = place;
    if (this.view?.entity !== entity) {
      this.view = new EntityView(catalogue, entity, () => this.uses.show(entity));
      main.replaceChildren(this.view.element);
      main.scrollTo(0, 0);
    }
    this.uses.show(earlier ? earlier.uses : this.usesFor(place));
    this.sidebar.reveal(place);
    const selected = this.view.select(place).map((element) => element.getBoundingClientRect());
    const { top, bottom, height } = main.getBoundingClientRect();
    if (selected.length > 0 && !selected.some((box) => box.top >= top && box.bottom <= bottom))
      main.scrollTop += selected[0].top - top - height / 3;
  }

  /** A line may be one of the uses that are listed, so they stay. Where there is no code, uses are the page's point. */
  private usesFor({ entity, member, line }: DeepLink): LinkTarget | undefined {
    if (member) return this.catalogue.targetOf(member);
    if (line !== undefined) return this.uses.target;
    const { kind } = this.catalogue.entities[entity];
    return kind === "import" || kind === "variable" || kind === "typedef" ? entity : undefined;
  }

  private handleKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const action =
      event.target === this.sidebar.input ? this.searchAction(event.key) : this.action(event.key);
    if (action === undefined) return;
    event.preventDefault();
    action();
  }

  private searchAction(key: string): (() => void) | undefined {
    if (key !== "Escape" || this.sidebar.input.value !== "") return undefined;
    return () => {
      this.showLists(false);
      this.main.focus();
    };
  }

  private action(key: string): (() => void) | undefined {
    const { sidebar, uses } = this;
    const tab = TABS[Number(key) - 1];
    if (tab !== undefined)
      return () => {
        this.showLists(true);
        sidebar.choose(tab);
        sidebar.input.focus();
      };
    if (key === "/")
      return () => {
        sidebar.input.focus();
        sidebar.input.select();
      };
    if (key === "x") return () => uses.show(this.view?.entity);
    if (key === "Escape") return () => uses.show(undefined);
    if (uses.target !== undefined && (key === "n" || key === "p"))
      return () => uses.list.follow(key === "n" ? 1 : -1);
    return undefined;
  }
}
