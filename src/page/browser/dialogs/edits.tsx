/** Starts each edit: which subject it takes from the selection, and what it asks for. */
import { shorten } from "../../../draw/text.ts";
import { isTypeKind, makePlace, nameAt, parsePlace, within } from "../../content/place.ts";
import type { Description, Subject } from "../../content/questions.ts";
import { markAt, statementAt, textOf } from "../state/cursor.ts";
import type { Workspace } from "../state/workspace.ts";
import { Prompt, type PromptProps } from "./prompt.tsx";

const NUMBER_STYLES = ["hex", "decimal", "octal", "char", "default"];
const LONGEST_QUOTED = 40;

function ask({ dialog }: Workspace, props: PromptProps): void {
  dialog.value = <Prompt {...props} />;
}

const nameOf = ({ place, local, statement }: Subject): string =>
  statement ? `at ${statement}` : (local ?? nameAt(place));

const titled = (verb: string) => (about: Description | undefined) =>
  about ? `${verb} ${about.noun} ${nameOf(about.subject)}` : verb;

/** The type that is selected, or whose member is. */
async function selectedType(workspace: Workspace): Promise<Subject | undefined> {
  await workspace.router.settled();
  const place = workspace.subject.value?.place;
  return place && isTypeKind(parsePlace(place).kind) ? { place: within(place) } : undefined;
}

export function rename(workspace: Workspace): void {
  ask(workspace, { operation: "rename", subject: () => workspace.selection(), title: titled("Rename") });
}

export function retype(workspace: Workspace): void {
  ask(workspace, {
    operation: "retype",
    subject: () => workspace.selection(),
    title: titled("Retype"),
    completer: (names) => names,
  });
}

/** In a function's body it is the line that gets the comment, whatever name in it is selected. */
export function comment(workspace: Workspace): void {
  ask(workspace, {
    operation: "comment",
    async subject() {
      const selected = await workspace.selection();
      const sheet = workspace.sheet.value;
      return (sheet && statementAt(sheet, workspace.cursor.value)) ?? selected;
    },
    title: titled("Comment on"),
    placeholder: "Shift Enter starts a new line",
  });
}

/** With no type, it starts an empty declaration. */
export function editDeclaration(
  workspace: Workspace,
  subject: PromptProps["subject"] = () => selectedType(workspace),
): void {
  ask(workspace, {
    operation: "declare",
    subject,
    title: (about) =>
      about ? `Edit ${nameOf(about.subject)} as C` : "Declare types, prototypes or variables",
    placeholder: "struct node { struct node *next; int value; };",
    isLarge: true,
  });
}

export function mergeStruct(workspace: Workspace, struct?: Subject): void {
  ask(workspace, {
    operation: "merge",
    async subject() {
      const kept = struct ?? (await selectedType(workspace));
      if (kept === undefined) throw new Error("Select a struct, or one of its fields, first");
      return kept;
    },
    title: (about) => `Merge another struct into ${about ? nameOf(about.subject) : "the selected one"}`,
    placeholder: "The struct that is to go",
    completer: (names) => names.filter((name) => /^struct[ _]/.test(name)),
  });
}

/** An edit of the selection that needs no text. Gives the name of what it was made on. */
export async function editSelection(workspace: Workspace, operation: "split" | "remove"): Promise<string> {
  const subject = await workspace.selection();
  await workspace.act("edit", { operation, subject, operands: [] });
  return nameOf(subject);
}

/** Gives the commit in words, since it may be another writer's, or on another page. */
export async function moveInHistory(workspace: Workspace, operation: "undo" | "redo"): Promise<string> {
  await workspace.act("edit", { operation, operands: [] });
  const entries = await workspace.source.ask("history", {});
  const undone = entries.filter(({ isUndone }) => isUndone).length;
  const { author = "script", changes = [] } = entries.at(operation === "undo" ? undone - 1 : undone) ?? {};
  const [first, ...others] = changes.map(
    ({ action, subject, before, after }) =>
      `${action} ${subject}${after || before ? ` "${shorten(after || before, LONGEST_QUOTED)}"` : ""}`,
  );
  return `${author} ${first ?? "made a change"}${others.length > 0 ? ", and more" : ""}`;
}

export function showNumber(workspace: Workspace, selected: Subject): void {
  const [sheet, cursor] = [workspace.sheet.value, workspace.cursor.value];
  const mark = sheet && markAt(sheet, cursor);
  const text = sheet && mark?.style === "literal" ? textOf(sheet, mark) : "";
  const digits = /^'.'$/.test(text) ? `${text.charCodeAt(1)}` : /^(0x[0-9a-f]+|\d+)[UL]*$/.exec(text)?.[1];
  if (!sheet || !mark || digits === undefined) {
    workspace.say("Select a number first");
    return;
  }
  const number =
    (/(^|[^\w)\]] ?)-$/.test(sheet.page.text.slice(0, mark.start)) ? "-" : "") +
    digits.replace(/^0(?=\d)/, "0o");
  ask(workspace, {
    operation: "show",
    subject: async () => statementAt(sheet, cursor) ?? selected,
    title: () => `Show ${text} as`,
    initial: digits.startsWith("0x") ? "decimal" : "hex",
    operands: (style) => [number, style.trim()],
    completer: (names) => [...NUMBER_STYLES, ...names.filter((name) => name.startsWith("enum "))],
  });
}

export function defineFunction(workspace: Workspace): void {
  const page = workspace.sheet.value?.page;
  ask(workspace, {
    operation: "define",
    title: () => "Add a function, and analyse again",
    initial: workspace.cursor.value?.address ?? (page?.kind === "address" ? page.address : ""),
    placeholder: "0x9000 name",
    operands: (text) => text.trim().split(/\s+/),
    done: (text) => workspace.router.go(makePlace("address", text.trim().split(/\s/)[0])),
  });
}
