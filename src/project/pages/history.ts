// The commits that can be undone or redone, in words.
import { printable, shorten } from "../../draw/text.ts";
import { nameAt } from "../../page/content/place.ts";
import type { HistoryChange, HistoryEntry } from "../../page/content/questions.ts";
import type { Commit } from "../../store/undo-log.ts";
import { type Change, findAt } from "../../tree/index.ts";
import { usersOf } from "../model-index.ts";
import type { Pages } from "./pages.ts";

const MOST_CHANGES = 8;
const LONGEST_VALUE = 120;
/** What follows from an edit, and says nothing to the reader. */
const BOOKKEEPING = /\/(Origin|AutomaticName)$/;

const ACTIONS: readonly [RegExp, string][] = [
  [/\/Name$/, "renamed"],
  [/\/(Comment|Body|Comments\/[^/]+)$/, "commented"],
  [/\/(Type|Prototype|ReturnType|UnderlyingType)(\/|$)/, "retyped"],
];

const NOUNS = new Map([
  ["Functions", "function"],
  ["TypeDefinitions", "type"],
  ["GlobalVariables", "variable"],
]);

/** Text and numbers as they are, and of an entity its name or its comment. */
function spell(value: unknown): string {
  const { Name, Body, Comment } = (typeof value === "object" ? (value ?? {}) : { Name: value }) as Record<
    string,
    unknown
  >;
  return shorten(`${Name ?? Body ?? Comment ?? ""}`, LONGEST_VALUE);
}

function wordsFor(pages: Pages, change: Change): HistoryChange {
  const { model } = pages.context;
  const { links } = pages.writer;
  const steps = change.path.split("/");
  const [owner, part] = [3, 5].map((length) => steps.slice(0, length).join("/"));
  const found = findAt(model, owner) as Parameters<typeof usersOf>[1] | undefined;
  const [user] = found?.kind === "CABIFunctionDefinition" ? usersOf(model, found) : [];
  const member = owner.startsWith("/TypeDefinitions/") ? links.to(part) : undefined;
  const place = member ?? links.to(owner) ?? (user && pages.placeOf(user));
  const parts: Record<string, string> = {
    Arguments: `parameter ${Number(steps[4]) + 1}`,
    LocalVariables: "a local",
    Comments: `at ${steps[4]?.split(":")[0]}`,
    ShownLiterals: "a number",
  };
  const inside = Object.hasOwn(parts, steps[3]) ? `, ${parts[steps[3]]}` : "";
  const fallback = change.remove === undefined ? "added" : change.add === undefined ? "removed" : "changed";
  const [before, after] = [spell(change.remove), spell(change.add)];
  const isNamedLocal = steps[3] === "LocalVariables" && steps.length === 5 && after !== "";
  const unlinked = [NOUNS.get(steps[1]) ?? steps[1], ...steps.slice(2, 3)].join(" ");
  const subject = (place ? nameAt(place) : printable(unlinked)) + inside;
  const action =
    ACTIONS.find(([pattern]) => pattern.test(change.path))?.[1] ?? (isNamedLocal ? "renamed" : fallback);
  if (action === "retyped") return { subject, place, action, before: "", after: "" };
  if (action !== "renamed" || before !== "") return { subject, place, action, before, after };
  const isSpelled = subject.split(".").at(-1) === after;
  return { subject, place, action: "named", before, after: isSpelled ? "" : after };
}

export function historyEntry(pages: Pages, { author, changes }: Commit, isUndone: boolean): HistoryEntry {
  const telling = changes.filter(({ path }) => !BOOKKEEPING.test(path));
  const worded = telling.slice(0, MOST_CHANGES).map((change) => wordsFor(pages, change));
  return {
    author: author && printable(author),
    isUndone,
    changes: [...new Map(worded.map((each) => [JSON.stringify(each), each])).values()],
    omitted: telling.length - worded.length,
  };
}
