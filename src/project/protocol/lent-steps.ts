/** Python steps in a schedule of TypeScript's. */
import { hasEngine } from "../../../mixins/project/engine.ts";
import type { Step } from "../../steps/index.ts";
import type { Root } from "../../tree/index.ts";
import { type Handles, structNamesOf } from "./handles.ts";
import { blaming, type CallPython } from "./messages.ts";

export interface PythonStep extends Step<Root> {
  /** The name of the step that this one asks to follow. */
  readonly after?: string;
}

/** A step as Python describes it, with the number under which it runs it. */
export type LentStep = Omit<PythonStep, "run"> & { readonly id: number };

const identities = new WeakMap<Root, number>();
let modelsSeen = 0;

/** By this, Python knows a model again that an earlier step was given. */
function identityOf(model: Root): number {
  const identity = identities.get(model) ?? ++modelsSeen;
  identities.set(model, identity);
  return identity;
}

export function borrowStep({ id, ...step }: LentStep, handles: Handles, callPython: CallPython): PythonStep {
  return {
    ...step,
    run: (model) =>
      blaming(`step "${step.name}" failed`, () =>
        callPython<boolean>("run_lent_step", {
          step: id,
          structs: structNamesOf(model),
          identity: identityOf(model),
          has_engine: hasEngine(model),
          opened: handles.open(model),
        }),
      ),
  };
}
