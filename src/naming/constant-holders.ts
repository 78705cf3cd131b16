/**
 * Finds the parameters, fields and variables that hold the system's constants, so that their numbers have names in every
 * function: after `open(path, self->mode)` here, `self->mode = 65` elsewhere is `O_WRONLY | O_CREAT`.
 */
import type { Function as ModelFunction } from "../../generated/typescript/model.ts";
import { isErrnoLocation, type SystemConstants } from "../debug/library/constants.ts";
import type { Term } from "./clues.ts";
import type { Evidence, Holder } from "./evidence.ts";

/** How many of the program's own functions may stand between a holder and the library. */
const MOST_WRAPPERS = 2;

export function markConstantHolders(evidence: Evidence, constants: SystemConstants): void {
  /** Empty where two families meet. */
  const families = new Map<Holder, string>();
  const note = (fn: ModelFunction, term: Term | undefined, family: string | undefined): void => {
    const holder = family ? evidence.holderOf(fn, term) : undefined;
    if (holder && family) families.set(holder, (families.get(holder) ?? family) === family ? family : "");
  };
  for (const { fn, calls, stores } of evidence.functions) {
    for (const { callee, arguments: passed } of calls) {
      if (typeof callee !== "string") continue;
      const constantAt = (at: number) => (passed[at]?.kind === "constant" ? passed[at].value : undefined);
      passed.forEach((term, at) => {
        note(fn, term, constants.ofCall(callee, at, constantAt)?.name);
      });
    }
    for (const { place, value } of stores) {
      const source = value?.kind === "access" && value.size > 0 ? value.base : undefined;
      if (source?.kind === "result" && isErrnoLocation(String(source.callee))) note(fn, place, "errno");
    }
  }
  for (let round = 0; round < MOST_WRAPPERS && families.size > 0; round++)
    for (const { fn, calls } of evidence.functions)
      for (const { callee, arguments: passed } of calls)
        passed.forEach((term, at) => {
          const parameter = evidence.parameterOf(evidence.functionOf(callee), at);
          note(fn, term, parameter && families.get(parameter));
        });
  for (const [holder, family] of families) {
    const owner = "origin" in holder ? holder : holder.$owner;
    if (owner && "origin" in owner && owner.origin !== "Library") holder.constants ||= family;
  }
}
