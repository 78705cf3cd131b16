/** Starts each edit: which subject it takes from the selection, and what it asks for. */
import { isTypeKind, makePlace, nameAt, parsePlace, within } from "../../content/place.ts";
import type { Description, Subject } from "../../content/questions.ts";
import { markAt, statementAt, textOf } from "../state/cursor.ts";
import type { Workspace } from "../state/workspace.ts";
import { Prompt, type PromptProps } from "./prompt.tsx";

const NUMBER_STYLES = ["hex", "decimal", "octal", "char", "default"];

function ask({ dialog }: Workspace, props: PromptProps): void {
  dialog.value = <Prompt {...props} />;
}

const titled = (verb: string, subject: Subject) => (about: Description | undefined) =>
  [
    verb,
    about?.noun,
    subject.statement ? `at ${subject.statement}` : (subject.local ?? nameAt(subject.place)),
  ]
    .filter(Boolean)
    .join(" ");

export function rename(workspace: Workspace, subject: Subject): void {
  ask(workspace, { operation: "rename", subject, title: titled("Rename", subject) });
}

export function retype(workspace: Workspace, subject: Subject): void {
  ask(workspace, {
    operation: "retype",
    subject,
    title: titled("Retype", subject),
    completer: (names) => names,
  });
}

/** In a function's body it is the line that gets the comment, whatever name in it is selected. */
export function comment(workspace: Workspace, selected: Subject): void {
  const sheet = workspace.sheet.value;
  const subject = (sheet && statementAt(sheet, workspace.cursor.value)) ?? selected;
  ask(workspace, {
    operation: "comment",
    subject,
    title: titled("Comment on", subject),
    placeholder: "Shift Enter starts a new line",
  });
}

/** The type that is selected, or whose member is. Anything else starts an empty declaration. */
export function editDeclaration(workspace: Workspace, selected: Subject | undefined): void {
  const subject =
    selected && isTypeKind(parsePlace(selected.place).kind) ? { place: within(selected.place) } : undefined;
  ask(workspace, {
    operation: "declare",
    subject,
    title: () => (subject ? `Edit ${nameAt(subject.place)} as C` : "Declare types, prototypes or variables"),
    placeholder: "struct node { struct node *next; int value; };",
    isLarge: true,
  });
}

export function mergeStruct(workspace: Workspace, { place }: Subject): void {
  const subject = { place: within(place) };
  ask(workspace, {
    operation: "merge",
    subject,
    title: () => `Merge another struct into ${nameAt(subject.place)}`,
    placeholder: "The struct that is to go",
    completer: (names) => names.filter((name) => /^struct[ _]/.test(name)),
  });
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
    subject: statementAt(sheet, cursor) ?? selected,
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
