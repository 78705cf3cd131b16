/** The state that the parts of the page share. */
import { computed, signal } from "@preact/signals";
import { type ComponentChild, createContext } from "preact";
import { useContext } from "preact/hooks";
import { messageOf, present } from "../../../support/errors.ts";
import type { Actions, ListName, RequestOf, Status, Subject } from "../../content/questions.ts";
import { subjectAt } from "./cursor.ts";
import { Router } from "./router.ts";
import type { Source } from "./source.ts";

export const TABS = ["Functions", "Types", "Data", "Code", "Strings"] as const satisfies readonly (
  | ListName
  | "Code"
)[];
export type Tab = (typeof TABS)[number];

export type SidePane = "none" | "disassembly" | "graph";

/** Below this width the lists cover the page. narrow.css has the same. */
export const NARROW = matchMedia("(max-width: 760px)");
const ROOMY = matchMedia("(min-width: 1200px)");
const TOAST_MILLISECONDS = 5000;

export class Workspace {
  readonly router: Router;
  readonly status = signal<Status | undefined>(undefined);
  readonly isOffline = signal(false);
  readonly isSidebarShown = signal(!NARROW.matches);
  readonly query = signal("");
  readonly tab = signal<Tab>("Functions");
  readonly sidePane = signal<SidePane>("none");
  readonly dialog = signal<ComponentChild>(undefined);
  readonly toast = signal<string | undefined>(undefined);
  readonly sheet = computed(() => this.router.view.value?.sheet);
  readonly cursor = computed(() => this.router.view.value?.memory.cursor.value);
  readonly subject = computed(() => this.sheet.value && subjectAt(this.sheet.value, this.cursor.value));
  /** Goes to the next use or the previous, while some are listed. */
  stepUses: ((step: 1 | -1) => void) | undefined;
  #toastTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly source: Source) {
    this.router = new Router(source, source.isLive ? ["", "classes", "diff", "history"] : ["", "classes"]);
    if (source.isLive && ROOMY.matches) this.sidePane.value = "disassembly";
    source.watch((status) => {
      this.isOffline.value = status === undefined;
      if (status === undefined) return;
      this.status.value = status;
      void this.router.follow(status.revision);
    });
  }

  select(cursor: NonNullable<typeof this.cursor.value>): void {
    present(this.router.view.peek()).memory.cursor.value = cursor;
  }

  /** What is selected once the last link has been followed, since keys may come faster than pages. */
  async selection(): Promise<Subject> {
    await this.router.settled();
    if (this.subject.value === undefined) throw new Error("Open a function, a type or a variable first");
    return this.subject.value;
  }

  /** Throws if it is refused. */
  async act<Name extends keyof Actions>(name: Name, request: RequestOf<Name>): Promise<void> {
    const { revision } = await this.source.ask(name, request);
    await this.router.follow(revision);
  }

  /** For an action with no dialog in which a refusal could show. */
  attempt<Name extends keyof Actions>(name: Name, request: RequestOf<Name>, done?: string): void {
    this.tell(this.act(name, request).then(() => done));
  }

  /** Says how some work ended, or why it failed. */
  tell(outcome: Promise<string | undefined>): void {
    void outcome.catch(messageOf).then((text) => this.say(text));
  }

  say(text: string | undefined): void {
    clearTimeout(this.#toastTimer);
    this.toast.value = text;
    if (text !== undefined) this.#toastTimer = setTimeout(() => this.say(undefined), TOAST_MILLISECONDS);
  }
}

export const WorkspaceContext = createContext<Workspace | undefined>(undefined);

export const useWorkspace = (): Workspace => present(useContext(WorkspaceContext));
