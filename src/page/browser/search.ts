/** Finds entities by name or address, and lines by their text. */
import type { EntityKind, ReportEntity } from "../report/data.ts";
import { type Catalogue, type DeepLink, lineCounter, type Occurrence } from "./catalogue.ts";

export const TABS = ["Functions", "Types", "Data", "Code"] as const;
export type Tab = (typeof TABS)[number];

/** In the order in which a list shows them. */
const TAB_OF: Record<EntityKind, Tab> = {
  function: "Functions",
  import: "Functions",
  struct: "Types",
  union: "Types",
  enum: "Types",
  typedef: "Types",
  variable: "Data",
};
const SHORTEST_CODE_QUERY = 3;
export const MOST_LINES = 2000;

export type Hit = DeepLink | Occurrence;

interface Candidate {
  readonly place: DeepLink;
  /** In lower case. */
  readonly name: string;
  readonly haystack: string;
}

export function tabOf({ kind }: ReportEntity): Tab {
  return TAB_OF[kind];
}

export class Search {
  private readonly candidates: Record<Tab, Candidate[]> = { Functions: [], Types: [], Data: [], Code: [] };
  private readonly fields: Candidate[];

  constructor(private readonly catalogue: Catalogue) {
    const { entities, shapes } = catalogue.report;
    for (const [entity, { kind, name, identifier, address = "" }] of entities.entries()) {
      const haystack = `${name} ${name === identifier ? "" : identifier} ${address}`.toLowerCase();
      this.candidates[TAB_OF[kind]].push({ place: { entity }, name: name.toLowerCase(), haystack });
    }
    const kinds = Object.keys(TAB_OF);
    const rank = ({ place }: Candidate): number => kinds.indexOf(entities[place.entity].kind);
    this.candidates.Types.sort((a, b) => rank(a) - rank(b) || (a.name < b.name ? -1 : 1));
    this.fields = shapes.flatMap(({ members }, entity) =>
      members.flatMap((member) => {
        const haystack = `${entities[entity].name}.${member.name}`.toLowerCase();
        return member.name === ""
          ? []
          : [{ place: { entity, member }, name: member.name.toLowerCase(), haystack }];
      }),
    );
  }

  /** With no query, the whole of each list. */
  run(query: string): Record<Tab, Hit[]> {
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const { Functions, Types, Data } = this.candidates;
    // A field is found by its own name, or as `type.field`, but not by its type's name alone.
    const fields = this.fields.filter(({ name }) =>
      words.some((word) => word.includes(".") || name.includes(word)),
    );
    return {
      Functions: matching(Functions, words),
      Types: [...matching(Types, words), ...matching(fields, words)],
      Data: matching(Data, words),
      Code: this.lines(query.trim()),
    };
  }

  private lines(query: string): Occurrence[] {
    if (query.length < SHORTEST_CODE_QUERY) return [];
    const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
    const found: Occurrence[] = [];
    for (const { place } of this.candidates.Functions) {
      const { entity } = place;
      const { text } = this.catalogue.entities[entity];
      const lineAt = lineCounter(text);
      for (const { index } of text.matchAll(pattern)) {
        const [line, last] = [lineAt(index), found.at(-1)];
        if (last?.entity !== entity || last.line !== line)
          found.push({ entity, start: index, end: index + query.length, line });
        if (found.length === MOST_LINES) return found;
      }
    }
    return found;
  }
}

/** Those that hold every word: first the very name, then names that start so, then the rest. */
function matching(candidates: readonly Candidate[], words: readonly string[]): DeepLink[] {
  const [exact, starting, others]: DeepLink[][] = [[], [], []];
  const phrase = words.join(" ");
  for (const { place, name, haystack } of candidates)
    if (words.every((word) => haystack.includes(word)))
      (name === phrase ? exact : name.startsWith(phrase) ? starting : others).push(place);
  return [...exact, ...starting, ...others];
}
