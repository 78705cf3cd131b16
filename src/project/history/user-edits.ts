// The user's edits: the places in a model that are theirs, with values that can be laid over another model.

import { type Binary, type EditAction, Edit as StoredEdit } from "../../../generated/typescript/model.ts";
import { USER_DATA } from "../../../mixins/base/user-data.ts";
import { InputError } from "../../support/errors.ts";
import { DataWriter, isWritten } from "../../tree/data-writer.ts";
import { dataAt } from "../../tree/extract.ts";
import { type Change, type Data, type DataObject, replaceAt } from "../../tree/index.ts";
import { keyOf, keyText } from "../../tree/keys.ts";
import { type Element, elementsOf, fieldValue, type TreeNode } from "../../tree/node.ts";
import { findPlace, isWithin, pathsAbove, placeOf, valueAt } from "../../tree/paths.ts";
import type { Scalar } from "../../tree/scalars.ts";
import type { Field } from "../../tree/schema.ts";

export interface Edit {
  readonly path: string;
  readonly action: EditAction;
  readonly was: string;
  /** The user's steps that made it; none for a person. */
  readonly steps: readonly string[];
  readonly author?: string;
  /** What is set, or added: a whole type definition, or the key of any other element. */
  readonly value?: Data;
  /** Whether the model has no place for it, so that its value must be stored beside its path. */
  readonly isWaiting?: boolean;
}

/** The attributes that hold what a person calls a thing, or says of it. They change no code. */
export const LABELS = ["Name", "Comment", "ReturnValueComment", "Body"];

const LABEL_PATH = new RegExp(`/(${LABELS.join("|")})$|/(${USER_DATA.join("|")})/[^/]*$`);

/** Whether a path leads to such an attribute, or into the user's own data. */
export const isLabel = (path: string): boolean => LABEL_PATH.test(path);

const STEP_SEPARATOR = ", ";
const DEFINITION_PATH = /^\/TypeDefinitions\/[^/]+$/;
/** What an analysis may find although the user added it, so that deleting it again is an edit too. */
const RECOVERABLE_PATH = /\/(Functions|GlobalVariables|Fields|Attributes)\/[^/]+$/;

/** No analysis makes these, so one is an edit for as long as it is there, even if its value is empty. */
const METADATA_PATH = /^(\/[^/]+\/[^/]+)*\/Metadata\/[^/]*$/;

const spell = (value: Data | undefined): string =>
  typeof value === "string" ? value : value === undefined || value === null ? "" : JSON.stringify(value);

/** An attribute that is back at what the analysis said is the analysis's again. */
const isTakenBack = (path: string, value: Data | undefined, was: string): boolean =>
  spell(value) === was && !METADATA_PATH.test(path);

/** All that adding an element takes. Its other attributes are edits of their own, so an analysis may fill the rest. */
function addedData(path: string, element: Element): Data {
  if (typeof element !== "object") return String(element);
  const writer = new DataWriter();
  if (DEFINITION_PATH.test(path)) return writer.object(element);
  return Object.fromEntries(element.$struct.key.map((field) => [field.name, writer.value(element, field)]));
}

function parseWaiting({ path, waiting }: StoredEdit): Data {
  try {
    return JSON.parse(waiting);
  } catch {
    throw new InputError(`the edit at ${path} in the model's History is damaged; delete it there`);
  }
}

/** The path of the attribute that a change sets, or of the element that it adds or removes. */
function placeOfChange(model: Binary, { path, add, remove }: Change): string {
  const { field } = placeOf(model, path);
  if (field.shape !== "keyed") return path;
  const element = add ?? remove;
  const key = field.struct?.key.map(({ name }) => (element as DataObject)[name]) ?? [element];
  return `${path}/${keyText(key as Scalar[])}`;
}

/** Makes one edit, and says whether the model has a place for it. Making it again changes nothing. */
function lay(model: Binary, { path, action, value }: Edit): boolean {
  const place = findPlace(model, path, false);
  if (place === undefined) return action === "Remove";
  const present = valueAt(place);
  const isDone = action === "Add" ? present !== undefined && !DEFINITION_PATH.test(path) : present === value;
  if (!isDone) replaceAt(model, path, METADATA_PATH.test(path) ? value : (value ?? undefined));
  return true;
}

export class UserEdits {
  /** By path. An element comes before its attributes. */
  readonly #edits = new Map<string, Edit>();

  constructor(edits: Iterable<Edit> = []) {
    for (const edit of edits) this.#edits.set(edit.path, edit);
  }

  /** They lack their values until `readValues`. */
  static fromStored(stored: Iterable<StoredEdit>): UserEdits {
    return new UserEdits(
      [...stored].map((edit) => ({
        path: edit.path,
        action: edit.action,
        was: edit.was,
        steps: edit.step === "" ? [] : edit.step.split(STEP_SEPARATOR),
        author: edit.author,
        ...(edit.waiting !== "" && { value: parseWaiting(edit), isWaiting: true }),
      })),
    );
  }

  toStored(): StoredEdit[] {
    return this.all.map(
      ({ path, action, was, steps, author = "", value, isWaiting }) =>
        new StoredEdit({
          path,
          action,
          was,
          step: steps.join(STEP_SEPARATOR),
          author,
          waiting: isWaiting ? JSON.stringify(value ?? null) : "",
        }),
    );
  }

  get all(): Edit[] {
    return [...this.#edits.values()];
  }

  get size(): number {
    return this.#edits.size;
  }

  at(path: string): Edit | undefined {
    return this.#edits.get(path);
  }

  /** Takes each edit's value from the model, which is the truth. An edit that the model has taken back is dropped. */
  readValues(model: Binary): this {
    const writer = new DataWriter();
    for (const edit of this.all) {
      if (edit.isWaiting) continue;
      const { path, action } = edit;
      const place = findPlace(model, path, false);
      const isList = place?.field.shape === "keyed";
      const element =
        isList && place.step !== undefined ? (valueAt(place) as Element | undefined) : undefined;
      let value: Data | undefined;
      if (action === "Set" && place && !isList) value = writer.value(place.owner, place.field);
      else if (action === "Add" && element !== undefined) value = addedData(path, element);
      const stands =
        action === "Remove"
          ? place === undefined || (place.step !== undefined && element === undefined)
          : value !== undefined && (action === "Add" || !isTakenBack(path, value, edit.was));
      if (stands) this.#edits.set(path, { ...edit, value });
      else this.#edits.delete(path);
    }
    return this;
  }

  /**
   * Adds the differences between two models, and gives them. What a step does never replaces what a person
   * did. `isWanted` chooses the places that count.
   */
  record(
    before: Binary,
    after: Binary,
    steps: readonly string[] = [],
    isWanted: (path: string) => boolean = () => true,
  ): readonly Change[] {
    const { changes } = before.diff(after, { atomicPolymorphic: true });
    const personal = new Set(steps.length === 0 ? [] : this.#personalPlaces());
    const note = (path: string, action: EditAction, value: Data | undefined, old?: Data): void => {
      if (personal.has(path) || !isWanted(path)) return;
      const was = this.#edits.get(path)?.was ?? spell(old);
      if (action === "Set" && isTakenBack(path, value, was)) this.#edits.delete(path);
      else this.#edits.set(path, { path, action, was, steps, value });
    };
    const noteAdded = (path: string, element: Element): void => {
      note(path, "Add", addedData(path, element));
      if (typeof element === "object" && !(DEFINITION_PATH.test(path) && isWanted(path)))
        noteParts(path, element);
    };
    const noteParts = (path: string, node: TreeNode): void => {
      for (const field of node.$struct.fields)
        if (!field.isKey && isWritten(node, field)) notePart(`${path}/${field.name}`, node, field);
    };
    const notePart = (path: string, node: TreeNode, field: Field): void => {
      if (field.entryValue && field.shape === "keyed")
        for (const entry of elementsOf(node, field) as TreeNode[])
          note(`${path}/${keyText(keyOf(entry))}`, "Set", new DataWriter().value(entry, field.entryValue));
      else if (field.shape === "keyed")
        for (const element of elementsOf(node, field))
          noteAdded(`${path}/${keyText(keyOf(element))}`, element);
      else if (field.shape === "embedded") noteParts(path, fieldValue(node, field) as TreeNode);
      else note(path, "Set", new DataWriter().value(node, field));
    };

    const removed = new Set<string>();
    for (const change of changes) {
      const path = placeOfChange(before, change);
      const isEntry = METADATA_PATH.test(path);
      if (isEntry && (path === change.path || change.add !== undefined))
        note(path, "Set", dataAt(after, path));
      else if (path === change.path) note(path, "Set", change.add, change.remove);
      else if (change.add !== undefined) noteAdded(path, after.get(path) as Element);
      else if (!personal.has(path) && isWanted(path)) {
        removed.add(path);
        // A recovered type goes when its last use does, and its ID may come to mean another.
        const isRecovered = DEFINITION_PATH.test(path) && (change.remove as DataObject).Origin === "Inferred";
        const wasOnlyAdded =
          this.#edits.get(path)?.action === (isEntry ? "Set" : "Add") && !RECOVERABLE_PATH.test(path);
        if (isRecovered || wasOnlyAdded) this.#edits.delete(path);
        else note(path, "Remove", undefined);
      }
    }
    if (removed.size > 0)
      for (const path of this.#edits.keys())
        if ([...pathsAbove(path)].some((owner) => removed.has(owner))) this.#edits.delete(path);
    return changes;
  }

  /** As `record`, for a commit whose edits bear a name. */
  recordBy(author: string | undefined, before: Binary, after: Binary): readonly Change[] {
    const earlier = new Set(author === undefined ? [] : this.#edits.values());
    const changes = this.record(before, after);
    if (author !== undefined)
      for (const edit of this.all) if (!earlier.has(edit)) this.#edits.set(edit.path, { ...edit, author });
    return changes;
  }

  /** The places that a person edited, and the elements that hold those. */
  *#personalPlaces(): Generator<string> {
    for (const { path, steps } of this.#edits.values())
      if (steps.length === 0) yield* [...pathsAbove(path), path];
  }

  /** Drops what a step did last time, since it is about to run again. An element stays if a person has edited it. */
  forgetStep(step: string): void {
    const forgotten = this.all.filter(({ steps }) => steps.includes(step));
    const personal = new Set(forgotten.length === 0 ? [] : this.#personalPlaces());
    for (const { path } of forgotten) if (!personal.has(path)) this.#edits.delete(path);
  }

  /** Makes every edit that has a place in the model, and gives those that have none. */
  layOver(model: Binary, isReady: (edit: Edit) => boolean = () => true): Edit[] {
    return this.all.filter((edit) => isReady(edit) && !lay(model, edit));
  }

  /** Says which edits have no place. All others have found one. */
  setWaiting(homeless: readonly Edit[]): void {
    const waiting = new Set(homeless);
    for (const edit of this.all)
      if (waiting.has(edit) !== Boolean(edit.isWaiting))
        this.#edits.set(edit.path, { ...edit, isWaiting: waiting.has(edit) });
  }

  /** Whether any edit is at a place, in it, or around it. */
  touches(path: string): boolean {
    return this.all.some((edit) => isWithin(edit.path, path) || isWithin(path, edit.path));
  }
}
