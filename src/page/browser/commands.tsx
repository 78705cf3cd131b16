/** Everything that a key, a button or the palette can do. */
import { messageOf } from "../../support/errors.ts";
import type { Subject } from "../content/questions.ts";
import {
  comment,
  defineFunction,
  editDeclaration,
  editSelection,
  mergeStruct,
  moveInHistory,
  rename,
  retype,
  showNumber,
} from "./dialogs/edits.tsx";
import { type Command, Palette } from "./dialogs/palette.tsx";
import { type Cursor, markAt, movedByLines, movedByNames, type Sheet } from "./state/cursor.ts";
import { type SidePane, TABS, type Tab, type Workspace } from "./state/workspace.ts";

const PAGE_LINES = 25;

const command = (title: string, keys: readonly string[], run: Command["run"]): Command => ({
  title,
  keys,
  run,
});

const onSubject = (run: (workspace: Workspace, subject: Subject) => void) => (workspace: Workspace) =>
  workspace.selection().then(
    (subject) => run(workspace, subject),
    (error: unknown) => workspace.say(messageOf(error)),
  );

/** For work with no dialog, which says how it ended. */
const telling = (work: (workspace: Workspace) => Promise<string>) => (workspace: Workspace) =>
  workspace.tell(work(workspace));

function motion(key: string, move: (sheet: Sheet, cursor: Cursor | undefined) => Cursor): Command {
  const run = (workspace: Workspace) =>
    workspace.sheet.value && workspace.select(move(workspace.sheet.value, workspace.cursor.value));
  return { ...command(key, [key], run), isHidden: true };
}

/** Once the page has been drawn with it. */
function focusSoon(selector: string): void {
  queueMicrotask(() => {
    const element = document.querySelector<HTMLElement>(selector);
    element?.focus();
    if (element instanceof HTMLInputElement) element.select();
  });
}

function search(workspace: Workspace, tab?: Tab): void {
  workspace.isSidebarShown.value = true;
  if (tab !== undefined) [workspace.tab.value, workspace.query.value] = [tab, ""];
  focusSoon(".search");
}

function listUses(workspace: Workspace, { place, path, local }: Subject): void {
  if (local !== undefined) workspace.say(`The uses of ${local} are highlighted`);
  else {
    workspace.router.showUses({ subject: { place, path } });
    focusSoon(".uses .list");
  }
}

/** Leaves the search or the list of uses, if the keyboard is there. */
function goBack({ router, source, query }: Workspace): void {
  const panel = document.activeElement?.closest(".sidebar, .uses");
  if (panel?.matches(".sidebar") && query.value !== "") query.value = "";
  else if (router.uses.value && (panel ? panel.matches(".uses") : !source.isLive || router.depth.value === 0))
    router.showUses(undefined);
  else if (!panel && router.depth.value > 0) history.back();
  if (panel)
    document.querySelector<HTMLElement>(".source .line.selected, main")?.focus({ preventScroll: true });
}

function followLink({ router, sheet, cursor }: Workspace): void {
  const line = cursor.value && sheet.value?.lines[cursor.value.line - 1];
  const mark =
    (sheet.value && markAt(sheet.value, cursor.value)) ??
    line?.marks.find(({ role }) => role === "call" || role === "declaration");
  if (mark?.link !== undefined) router.go(mark.link);
}

const togglePane =
  (pane: SidePane) =>
  ({ sidePane }: Workspace) => {
    sidePane.value = sidePane.value === pane ? "none" : pane;
  };

const READING = {
  goTo: command("Go to a name or an address", ["g"], ({ dialog }) => {
    dialog.value = <Palette key="go" commands={[]} placeholder="Go to a name or an address" />;
  }),
  search: command("Search", ["/"], (workspace) => search(workspace)),
  follow: command("Follow the selected name", ["Enter"], followLink),
  back: command("Go back", ["Escape"], goBack),
  uses: command("List the uses", ["x"], onSubject(listUses)),
  nextUse: command(
    "Go to the next use",
    ["]", "n"],
    ({ router, stepUses }) => router.uses.value && stepUses?.(1),
  ),
  previousUse: command(
    "Go to the previous use",
    ["[", "p"],
    ({ router, stepUses }) => router.uses.value && stepUses?.(-1),
  ),
  sidebar: command("Show or hide the lists", ["b"], ({ isSidebarShown }) => {
    isSidebarShown.value = !isSidebarShown.value;
  }),
  palette: command("All commands", ["Mod+K", "?"], (workspace): void => {
    const commands = commandsOf(workspace).filter(
      ({ isHidden, keys }) => !isHidden && !keys.includes("Mod+K"),
    );
    workspace.dialog.value = (
      <Palette key="all" commands={commands} placeholder="A command, a name or an address" />
    );
  }),
};

const EDITING = {
  rename: command("Rename", ["n"], rename),
  retype: command("Retype", ["y"], retype),
  comment: command("Comment", [";"], comment),
  declare: command("Edit a type as C", ["e"], editDeclaration),
  show: command("Show a number as…", ["h"], onSubject(showNumber)),
  split: command(
    "Split off a pointer's struct",
    ["s"],
    telling(
      async (workspace) =>
        `${await editSelection(workspace, "split")} now points to its own copy of the struct`,
    ),
  ),
  merge: command("Merge structs…", ["m"], mergeStruct),
  undo: command(
    "Undo",
    ["Mod+Z"],
    telling(async (workspace) => `Undone: ${await moveInHistory(workspace, "undo")}`),
  ),
  redo: command(
    "Redo",
    ["Mod+Shift+Z", "Mod+Y"],
    telling(async (workspace) => `Redone: ${await moveInHistory(workspace, "redo")}`),
  ),
  disassembly: command("Show or hide the disassembly", ["d"], togglePane("disassembly")),
  graph: command("Show or hide the graph", [" "], togglePane("graph")),
  declareNew: command("Declare new types…", [], (workspace) =>
    editDeclaration(workspace, async () => undefined),
  ),
  define: command("Add a function…", [], defineFunction),
  remove: command(
    "Remove the selected thing",
    [],
    telling(async (workspace) => `Removed ${await editSelection(workspace, "remove")}`),
  ),
  analyse: command("Analyse again", [], (workspace) => workspace.attempt("analyse", {})),
  cancel: command("Cancel the analysis", [], (workspace) => workspace.attempt("cancel", {})),
};

const LISTS = TABS.map((tab, index) =>
  command(`List ${tab.toLowerCase()}`, [`${index + 1}`], (workspace) => search(workspace, tab)),
);

const MOTIONS = [
  motion("ArrowDown", (sheet, cursor) => movedByLines(sheet, cursor, 1)),
  motion("ArrowUp", (sheet, cursor) => movedByLines(sheet, cursor, -1)),
  motion("PageDown", (sheet, cursor) => movedByLines(sheet, cursor, PAGE_LINES)),
  motion("PageUp", (sheet, cursor) => movedByLines(sheet, cursor, -PAGE_LINES)),
  motion("Home", () => ({ line: 1 })),
  motion("End", ({ lines }) => ({ line: lines.length })),
  motion("ArrowRight", (sheet, cursor) => movedByNames(sheet, cursor, 1)),
  motion("ArrowLeft", (sheet, cursor) => movedByNames(sheet, cursor, -1)),
];

export type CommandName = keyof typeof READING | keyof typeof EDITING;

export const commandNamed = (name: CommandName): Command => ({ ...READING, ...EDITING })[name];

/** In the workbench, an edit has the first claim on a key: `n` renames there, and in a report goes to the next use. */
export function commandsOf({ source, router, sheet }: Workspace): Command[] {
  const editing = source.isLive ? Object.values(EDITING) : [];
  const isFree = (key: string): boolean => !editing.some(({ keys }) => keys.includes(key));
  const reading = Object.values(READING).map((each) => ({ ...each, keys: each.keys.filter(isFree) }));
  const views = router.views.map((view) =>
    command(`Open the ${view || "overview"}`, [], () => router.go(view)),
  );
  return [...editing, ...reading, ...LISTS, ...views, ...(sheet.peek() ? MOTIONS : [])];
}
