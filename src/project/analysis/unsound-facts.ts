// What an analysis recovered may, through a bug, break a rule of the model. That costs the one fact.
import type { Binary, TypeDefinition } from "../../../generated/typescript/model.ts";
import { reasonFor } from "../../support/containment.ts";
import { assign } from "../../tree/assign.ts";
import { findAt, formatProblem, type Problem } from "../../tree/index.ts";
import type { AnyList } from "../../tree/keyed-list.ts";
import type { Element } from "../../tree/node.ts";
import { placeOf } from "../../tree/paths.ts";
import type { UserEdits } from "../history/user-edits.ts";

/** The smallest parts that a model can do without. A problem's path starts with the first that matches. */
const FACTS = [
  /^\/Functions\/[^/]+\/CallSites\/[^/]+\/Prototype/,
  /^\/Functions\/[^/]+\/(LocalVariables\/[^/]+|Prototype|StackFrameType)/,
  /^\/(ImportedDynamicFunctions|ImportedVariables|GlobalVariables)\/[^/]+\/(Prototype|Type)/,
  /^\/TypeDefinitions\/[^/]+\/(Bit)?Fields\/[^/]+/,
  /^\/(Functions|GlobalVariables|TypeDefinitions)\/[^/]+/,
];

/** Leaves out the facts that `problems` lie in, unless the user has edited them. Gives the problems that remain. */
export function dropUnsoundFacts(
  model: Binary,
  problems: readonly Problem[],
  edits: UserEdits,
  warn: (text: string) => void,
): readonly Problem[] {
  let isChanged = false;
  for (const problem of problems) {
    const path = FACTS.find((fact) => fact.test(problem.path))?.exec(problem.path)?.[0];
    if (path === undefined || edits.touches(path)) continue;
    if (findAt(model, path) === undefined || !drop(model, path)) continue;
    warn(`a recovered fact is left out: ${reasonFor(new Error(formatProblem(problem)))}`);
    isChanged = true;
  }
  return isChanged ? model.verify() : problems;
}

function drop(model: Binary, path: string): boolean {
  const [, collection, key, part] = path.split("/");
  if (collection === "TypeDefinitions") {
    const definition = findAt(model, `/${collection}/${key}`) as TypeDefinition;
    if (definition.origin !== "Inferred") return false;
    if (part === undefined) return hollowOut(definition);
  }
  const { owner, field, step } = placeOf(model, path);
  if (step === undefined) assign(owner, field, undefined);
  else (owner.$part(field.index) as AnyList).$remove(findAt(model, path) as Element);
  return true;
}

/** Others refer to a definition, so it stays, and loses what it says. */
function hollowOut(definition: TypeDefinition): boolean {
  if (definition.kind === "CABIFunctionDefinition") {
    definition.returnType = undefined;
    definition.arguments.clear();
  } else if ("fields" in definition) definition.fields.clear();
  else return false;
  return true;
}
