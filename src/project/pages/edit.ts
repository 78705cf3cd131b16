// An edit that the page asks for, as a commit of its own.
import { shorten } from "../../draw/text.ts";
import { parsePlace } from "../../page/content/place.ts";
import { type Edit, REPLACED } from "../../page/content/questions.ts";
import { InputError } from "../../support/errors.ts";
import { chooseOperation, EDIT_OPERATIONS, watchFunctions } from "../editing/operations.ts";
import type { Project } from "../project.ts";
import { describe, targetOf } from "./describe.ts";
import type { Pages } from "./pages.ts";

const AUTHOR = "workbench";
const LONGEST_QUOTED = 60;

function requireUnchanged(pages: Pages, { operation, subject, was }: Edit): void {
  if (was === undefined || subject === undefined || !(operation in REPLACED)) return;
  const attribute = REPLACED[operation as keyof typeof REPLACED];
  const now = describe(pages, subject)[attribute] ?? "";
  if (now === was) return;
  const value = attribute === "declaration" ? "" : ` to "${shorten(now, LONGEST_QUOTED)}"`;
  throw new InputError(
    `another writer has changed its ${attribute}${value} meanwhile; confirm again to replace that`,
  );
}

/** What a header would only be warned of refuses the text, which the user can then mend. */
function declare(project: Project, pages: Pages, { subject, operands }: Edit): void {
  const found = subject && pages.find(subject);
  const options = { preprocess: false, edited: found && "kind" in found ? found : undefined };
  const { warnings } = project.declare(operands.join("\n"), "declaration", options);
  if (warnings.length > 0) throw new InputError([...warnings, "Nothing was stored"].join("\n"));
}

function apply(project: Project, pages: Pages, edit: Edit): void {
  const { operation, subject, operands } = edit;
  if (operation === "undo") project.undo({ author: operands.at(0) });
  else if (operation === "redo") project.redo();
  else if (operation === "declare") declare(project, pages, edit);
  else if (subject && parsePlace(subject.place).kind === "string")
    throw new InputError("a string has no name, type or comment of its own");
  else
    chooseOperation(EDIT_OPERATIONS, [
      operation,
      ...(subject ? [targetOf(pages, subject)] : []),
      ...operands,
    ])(project);
}

/** Stores it, or throws and changes nothing. Tells whether functions came or went, and need an analysis. */
export function commitEdit(project: Project, pages: Pages, edit: Edit): boolean {
  project.revert();
  try {
    requireUnchanged(pages, edit);
    const { needsAnalysis } = watchFunctions(project, () => apply(project, pages, edit));
    project.commit({ author: AUTHOR });
    return needsAnalysis && edit.operation !== "undo" && edit.operation !== "redo";
  } catch (error) {
    project.revert();
    throw error;
  }
}
