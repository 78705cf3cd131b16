/** The page of one function, variable or type. */
import { drawByteMap } from "../../draw/byte-map/byte-map.ts";
import type { MemberShape, RecordShape, ShapeSource } from "../../draw/byte-map/shape.ts";
import { svgElement } from "../../draw/svg/elements.ts";
import { counted } from "../../draw/text.ts";
import type { Catalogue, DeepLink } from "./catalogue.ts";
import { CodeView } from "./code-view.ts";
import { button, link, make } from "./dom.ts";

const MOST_CHIPS = 16;

function byteMap(catalogue: Catalogue, shape: RecordShape, name: string): HTMLElement {
  const { shapes, notice } = catalogue.report;
  const isNamed = (member: MemberShape): boolean => catalogue.usersOf(catalogue.targetOf(member)).length > 0;
  const source: ShapeSource = {
    shape: (index) => shapes[index],
    // C never names an anonymous member, only what is inside it.
    isUnused: (member) => notice === undefined && member.name !== "" && !isNamed(member),
    link: (member) => catalogue.href(catalogue.placeOf(catalogue.targetOf(member))),
  };
  const figure = make("figure", "byte-map");
  // `svgElement` escapes all text.
  figure.innerHTML = svgElement(drawByteMap(source, shape), `The layout of ${name}`);
  return figure;
}

/** A row of links, of which a long one shows the first few until it is asked for more. */
function chips(catalogue: Catalogue, label: string, entities: readonly number[]): HTMLElement | undefined {
  if (entities.length === 0) return undefined;
  const chip = (entity: number): HTMLElement => {
    const { kind, name } = catalogue.entities[entity];
    return link(catalogue.href({ entity }), `chip ${kind}`, name);
  };
  const links = make("div", "chips", ...entities.slice(0, MOST_CHIPS).map(chip));
  const more = button(
    "chip more",
    () => more.replaceWith(...entities.slice(MOST_CHIPS).map(chip)),
    `${entities.length - MOST_CHIPS} more`,
  );
  if (entities.length > MOST_CHIPS) links.append(more);
  return make("div", `related ${label.toLowerCase()}`, make("h2", "", label), links);
}

export class EntityView {
  readonly element: HTMLElement;
  private readonly code: CodeView;

  constructor(
    private readonly catalogue: Catalogue,
    readonly entity: number,
    showUses: () => void,
  ) {
    const { kind, name, address, size, notes, shape: shapeIndex } = catalogue.entities[entity];
    const shape = shapeIndex === undefined ? undefined : catalogue.report.shapes[shapeIndex];
    const facts = [
      address,
      size > 0 && counted(size, "byte"),
      shape && size > 0 && counted(shape.members.length, "field"),
      ...notes,
    ];
    const uses = catalogue.usesOf(entity);
    const callers = new Set(uses.filter(({ role }) => role === "call").map((use) => use.entity));
    const referrers = new Set(uses.filter(({ role }) => role === "address").map((use) => use.entity));
    const isCallable = kind === "function" || kind === "import";
    this.code = new CodeView(catalogue, entity);
    this.element = make(
      "article",
      "",
      make(
        "header",
        "",
        make("h1", "", make("span", "faint", `${kind} `), name),
        make(
          "p",
          "facts",
          facts.filter(Boolean).join(" · "),
          uses.length > 0 && button("chip", showUses, counted(uses.length, "use")),
          shape && button("chip", () => this.code.element.scrollIntoView(), "declaration"),
        ),
        chips(catalogue, "Callers", [...callers]),
        isCallable && chips(catalogue, "Referrers", [...referrers]),
        chips(catalogue, "Callees", catalogue.calleesOf(entity)),
      ),
      make("div", `panes ${kind}`, shape && byteMap(catalogue, shape, name), this.code.element),
    );
  }

  /** Highlights the line or the field of a place, and gives the elements of which one should be in view. */
  select(place: DeepLink): Element[] {
    const href = place.member && this.catalogue.href(place);
    for (const anchor of this.element.querySelectorAll(".byte-map a, a.field"))
      anchor.classList.toggle("selected", anchor.getAttribute("href") === href);
    this.code.selectLine(place.line);
    return [...this.element.querySelectorAll(".selected")];
  }
}
