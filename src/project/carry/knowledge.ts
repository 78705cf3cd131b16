// What an old project knows that no analysis of a new build would find: its edits and, as if edits, what its debug
// info and its libraries said.
import type { Binary, Function, GlobalVariable } from "../../../generated/typescript/model.ts";
import type { Callable } from "../../../mixins/base/function.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { definitionPath, linkedPath } from "../../c/names/paths.ts";
import { pathOf } from "../../tree/index.ts";
import { type Claims, callablesOf, definitionBehind } from "../follow/claims.ts";
import { type Edit, UserEdits } from "../history/user-edits.ts";
import { LIBRARY_TAG } from "../libraries/linked-code.ts";

/** The author of the edits that came from debug info, symbols or libraries. They give way to a later build's own. */
export const DEBUG_INFO = "debug info";

const isNamed = (entity: Callable | GlobalVariable): boolean =>
  !("inferredName" in entity) || entity.name !== entity.inferredName;

export function knowledgeOf({ model, edits, edited, recovered }: Claims): Edit[] {
  const implied: Edit[] = [];
  const imply = (path: string, author: string | undefined, action: Edit["action"] = "Set") =>
    edits.at(path) ?? implied.push({ path, action, was: "", steps: [], author });
  const implyAll = (path: string, attributes: readonly string[]): void => {
    imply(path, DEBUG_INFO, "Add");
    for (const attribute of attributes) imply(`${path}/${attribute}`, DEBUG_INFO);
  };
  const implyName = (entity: Function | GlobalVariable) =>
    isNamed(entity) && imply(`${linkedPath(entity)}/Name`, DEBUG_INFO);

  for (const callable of callablesOf(model)) {
    const prototype = prototypeOf(callable);
    if (prototype === undefined || prototype.origin === "Inferred") continue;
    const author = edits.at(definitionPath(prototype))?.author;
    const isEdited = edited.has(prototype) && author !== DEBUG_INFO;
    if (isEdited || prototype.origin === "DebugInfo" || (prototype.origin === "Library" && isNamed(callable)))
      imply(`${linkedPath(callable)}/Prototype`, isEdited ? author : DEBUG_INFO);
  }
  for (const fn of model.functions) {
    implyName(fn);
    if (fn.tags.has(LIBRARY_TAG)) imply(`${linkedPath(fn)}/Tags/${LIBRARY_TAG}`, DEBUG_INFO, "Add");
    for (const local of fn.localVariables)
      if (local.origin === "DebugInfo") implyAll(pathOf(local), ["Name", "Origin", "Type"]);
  }
  // A symbol alone leaves a variable's type to the analysis.
  const hasTypes = hasDebugTypes(model);
  for (const variable of model.globalVariables) {
    // The linker's marks, such as `_DYNAMIC`, have no size.
    if (variable.size === 0n && variable.type === undefined) continue;
    implyName(variable);
    const definition = definitionBehind(variable.type);
    const isDeclared = variable.origin === "DebugInfo" ? hasTypes : variable.origin === "Library";
    if (isDeclared && variable.type && !(definition && recovered.has(definition)))
      implyAll(linkedPath(variable), ["Origin", "Size", "Type"]);
  }
  const known = [...edits.all, ...new UserEdits(implied).readValues(model).all];
  return known.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export const hasDebugTypes = (model: Binary): boolean =>
  model.typeDefinitions.some(({ origin }) => origin === "DebugInfo");
