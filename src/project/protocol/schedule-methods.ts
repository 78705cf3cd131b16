/** Schedules that Python puts together. `StepManager` checks and runs them, and Python runs each step. */

import { type Step, StepManager, type StepReport } from "../../steps/index.ts";
import { present } from "../../support/errors.ts";
import type { Handle, Handles } from "./handles.ts";
import type { CallPython } from "./messages.ts";

interface Schedule {
  readonly steps: readonly Omit<Step<void>, "run">[];
}

export const reportFields = ({ name, index, total, changed, milliseconds }: StepReport) => [
  name,
  index,
  total,
  changed,
  milliseconds,
];

export function scheduleMethods(handles: Handles, callPython: CallPython) {
  const notify = (event: string, details: unknown[]) => callPython<boolean>("step_event", { event, details });
  const managerOf = ({ steps }: Schedule) =>
    new StepManager<void>(
      steps.map((step, index) => ({ ...step, run: () => notify("run", [step.name, index, steps.length]) })),
    );

  return {
    checkSchedule: (schedule: Schedule) => void managerOf(schedule),
    runSchedule: (request: Schedule & Partial<Handle> & { verify: boolean }) =>
      managerOf(request)
        .run(undefined, {
          progress: ({ name, index, total }) => notify("progress", [name, index, total]),
          dump: (_, report) => notify("dump", reportFields(report)),
          verify: () => (request.verify ? handles.model(present(request.handle)).verify() : []),
        })
        .map(reportFields),
  };
}
