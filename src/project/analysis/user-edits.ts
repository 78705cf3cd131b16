// The user's edits, kept as changes to single attributes so that they can be laid over any later analysis.
import type { Binary } from "../../../generated/typescript/model.ts";
import { InputError } from "../../support/errors.ts";
import { type Change, type DataObject, overlay } from "../../tree/index.ts";
import { keyText } from "../../tree/keys.ts";
import { findPlace } from "../../tree/paths.ts";
import type { Scalar } from "../../tree/scalars.ts";

export interface Edit extends Change {
  /** The path of what changed: an attribute, or the element that came or went. */
  readonly at: string;
  /** The user's step that made it, if one did. */
  readonly step?: string;
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const isElementEdit = ({ at, path }: Edit): boolean => at !== path;

function locate(model: Binary, change: Change): string {
  const place = findPlace(model, change.path);
  if (typeof place === "string" || place.field.shape !== "keyed") return change.path;
  const element = change.add ?? change.remove;
  const key = place.field.struct?.key.map(({ name }) => (element as DataObject)[name]) ?? [element];
  return `${change.path}/${keyText(key as Scalar[])}`;
}

function* ownersOf(path: string): Generator<string> {
  for (let end = path.indexOf("/", 1); end > 0; end = path.indexOf("/", end + 1)) yield path.slice(0, end);
}

export class UserEdits {
  /** By `at`, oldest first. */
  readonly #edits = new Map<string, Edit>();

  static parse(text: string, file: string): UserEdits {
    const edits = new UserEdits();
    try {
      for (const edit of JSON.parse(text) as Edit[]) {
        if (!edit.at.startsWith(edit.path)) throw new TypeError();
        edits.#edits.set(edit.at, edit);
      }
    } catch {
      throw new InputError(`${file}: it is damaged; delete it, and the next analysis finds your edits again`);
    }
    return edits;
  }

  get all(): Edit[] {
    return [...this.#edits.values()];
  }

  /** One edit to a line, which suits version control. */
  format(): string {
    return `[${this.all.map((edit) => `\n${JSON.stringify(edit)}`).join(",")}\n]\n`;
  }

  /** Adds the differences between two models. What a step does never replaces what a person did. */
  record(before: Binary, after: Binary, step?: string): void {
    const removed = new Set<string>();
    for (const change of before.diff(after, { atomicPolymorphic: true }).changes) {
      const edit: Edit = { at: locate(before, change), ...change, step };
      const earlier = this.#edits.get(edit.at);
      if (earlier && step !== undefined && earlier.step === undefined) continue;
      this.#edits.delete(edit.at);
      if (isElementEdit(edit)) {
        if (edit.add === undefined) removed.add(edit.at);
        this.#edits.set(edit.at, edit);
      } else if (!earlier || !isSame(earlier.remove, edit.add))
        this.#edits.set(edit.at, { ...edit, remove: earlier ? earlier.remove : edit.remove });
      // Otherwise the attribute is back at what the analysis said, and is the analysis's again.
    }
    if (removed.size === 0) return;
    for (const at of this.#edits.keys())
      if ([...ownersOf(at)].some((owner) => removed.has(owner))) this.#edits.delete(at);
  }

  /** Drops what a step did last time, since it is about to run again. */
  forgetStep(step: string): void {
    for (const edit of this.all) if (edit.step === step) this.#edits.delete(edit.at);
  }

  /** Makes every edit that has a place in the model, and gives those that have none. */
  applyTo(model: Binary): Edit[] {
    return this.all.filter(
      (edit) => !overlay(model, edit) && (edit.add !== undefined || !isElementEdit(edit)),
    );
  }
}
