// Naming as a step of the project's schedule. Its clues are gathered while layouts read the code.
import type { Binary } from "../../generated/typescript/model.ts";
import type { LayoutInputs } from "../layout/steps.ts";
import type { Step } from "../steps/index.ts";
import type { Address } from "../support/address.ts";
import { reasonFor } from "../support/containment.ts";
import { revisionOf } from "../tree/index.ts";
import { type Clues, summariseWithClues } from "./clues.ts";
import { nameThings } from "./name-things.ts";

export const NAMING_STAGE = {
  name: "infer-names",
  doc: "Names functions, structs, fields, variables and parameters where the evidence is strong.",
  dependencies: ["write-types"],
};

/** The step, and the inputs that the layout steps before it must run with. */
export function namingStep(inputs: LayoutInputs): { step: Step<Binary>; inputs: LayoutInputs } {
  const cluesByModel = new WeakMap<Binary, Map<Address, Clues>>();
  const summarise: LayoutInputs["summarise"] = (model, entries) => {
    const found = inputs.map(model)(summariseWithClues, entries, undefined);
    cluesByModel.set(
      model,
      new Map(found.flatMap(({ clues }, index) => (clues ? [[entries[index], clues]] : []))),
    );
    return found.map(({ summary }) => summary);
  };
  const run = (model: Binary): boolean => {
    const clues = cluesByModel.get(model);
    cluesByModel.delete(model);
    if (clues === undefined) return false;
    const program = inputs.program(model);
    const revision = revisionOf(model);
    try {
      inputs.retyping(model, () => nameThings(program, clues));
    } catch (error) {
      inputs.warn(`some names are missing, because ${NAMING_STAGE.name} failed: ${reasonFor(error)}`);
    }
    return revisionOf(model) !== revision;
  };
  return { step: { ...NAMING_STAGE, run }, inputs: { ...inputs, summarise } };
}
