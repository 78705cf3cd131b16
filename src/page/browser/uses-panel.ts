/** The lines that use a field, a function, a variable or a type. It stays open while they are visited. */

import { counted } from "../../draw/text.ts";
import { type LinkTarget, type MarkRole, ROLES } from "../report/data.ts";
import type { Catalogue, Occurrence } from "./catalogue.ts";
import { excerpt } from "./code-view.ts";
import { button, link, make } from "./dom.ts";
import { VirtualList } from "./virtual-list.ts";

export class UsesPanel {
  readonly element: HTMLElement;
  readonly list = new VirtualList<Occurrence>("Uses", (use) => this.row(use));
  /** What is being listed. */
  target: LinkTarget | undefined;
  private readonly title = make("h2", "");
  private readonly filters = make("div", "filters");

  constructor(private readonly catalogue: Catalogue) {
    const close = button("close", () => this.show(undefined), "×");
    close.ariaLabel = "Close";
    this.element = make(
      "section",
      "uses",
      make("header", "", this.title, this.filters, close),
      this.list.element,
    );
    this.element.hidden = true;
  }

  show(target: LinkTarget | undefined): void {
    if (target === this.target) return;
    this.target = target;
    this.element.hidden = target === undefined;
    if (target === undefined) return;
    const place = this.catalogue.placeOf(target);
    const name = this.catalogue.entities[place.entity].name + (place.member ? `.${place.member.name}` : "");
    const uses = this.catalogue.usesOf(target);
    this.title.replaceChildren(
      uses.length > 0 ? "Uses of " : "No use was found of ",
      link(this.catalogue.href(place), "subject", name),
    );
    const roles = ROLES.filter((role) => uses.some((use) => use.role === role));
    const filters = [undefined, ...(roles.length > 1 ? roles : [])].map((role) => this.filter(uses, role));
    this.filters.replaceChildren(...(uses.length > 0 ? filters : []));
    filters[0].click();
  }

  private filter(uses: readonly Occurrence[], role: MarkRole | undefined): HTMLButtonElement {
    const chosen = uses.filter((use) => role === undefined || use.role === role);
    const label =
      role === "address" ? counted(chosen.length, role, "addresses") : counted(chosen.length, role ?? "use");
    const filter = button(
      "chip",
      () => {
        for (const other of this.filters.children) other.ariaPressed = String(other === filter);
        this.list.show(chosen);
      },
      label,
    );
    return filter;
  }

  private row(use: Occurrence): HTMLAnchorElement {
    const entity = this.catalogue.entities[use.entity];
    return link(
      this.catalogue.href(use),
      "use",
      make("span", `role ${use.role}`, use.role),
      make("span", "where", make("span", "name", entity.name), make("span", "faint", `:${use.line}`)),
      excerpt(entity, use, 60),
    );
  }
}
