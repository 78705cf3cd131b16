// Osteon 0.1.0 kept a project's edits in two files beside the model. They move into the model's `History`.
import { dirname, join } from "node:path";
import { InputError } from "../../support/errors.ts";
import { type Change, overlay } from "../../tree/index.ts";
import { findPlace } from "../../tree/paths.ts";
import { ANALYSED_FILE, EDITS_FILE, type SeparateRecord } from "../store/file-store.ts";
import { type Edit, UserEdits } from "./user-edits.ts";
import { bodyOf, Version } from "./version.ts";

interface SeparateEdit extends Change {
  /** The path of the attribute, or of the element that came or went. */
  readonly at: string;
  readonly step?: string;
}

function parseEdits(text: string, file: string): SeparateEdit[] {
  try {
    const edits = JSON.parse(text) as SeparateEdit[];
    if (edits.every(({ at, path }) => at.startsWith(path))) return edits;
  } catch {
    // It is reported below.
  }
  throw new InputError(`${file}: it is damaged; delete it, and the next analysis finds your edits again`);
}

/** `stored` with its record, and the last analysis with its own. */
export function upgrade(stored: Version, record: SeparateRecord): { current: Version; analysed: Version } {
  const beside = (name: string): string => join(dirname(stored.file), name);
  const analysed = new Version(record.analysed, beside(ANALYSED_FILE)).parse();
  const separate = parseEdits(record.edits, beside(EDITS_FILE));
  const placed = separate.filter(({ path }) => findPlace(analysed, path) !== undefined);
  const waiting = separate
    .filter((edit) => !placed.includes(edit))
    .map(({ at, path, add, step }): Edit => {
      const action = at === path ? "Set" : add === undefined ? "Remove" : "Add";
      return {
        path: at,
        action,
        was: "",
        steps: step ? [step] : [],
        value: add,
        isWaiting: action !== "Remove",
      };
    });

  // Taking the edits back, one author at a time, and recording the difference, spells them as a commit would.
  const edits = new UserEdits(waiting);
  for (const step of new Set(placed.map((edit) => edit.step))) {
    const [before, after] = [analysed.clone(), analysed.clone()];
    for (const { at, path, add, remove } of placed.filter((edit) => edit.step === step).reverse()) {
      overlay(before, { path, add: remove, remove: add });
      // The analysis has since filled in an element that was added; only what was given is the user's.
      if (at !== path && add !== undefined && !path.startsWith("/TypeDefinitions")) {
        overlay(after, { path, remove: add });
        overlay(after, { path, add });
      }
    }
    edits.record(before, after, step === undefined ? [] : [step]);
  }
  const last = Version.of(stored.file, bodyOf(analysed), edits, "all");
  const model = stored.parse();
  edits.record(analysed, model);
  return {
    analysed: last,
    current: Version.of(stored.file, bodyOf(model), edits, "all", last.history.analysis),
  };
}
