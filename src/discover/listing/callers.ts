import type { Function as ModelFunction } from "../../../generated/typescript/model.ts";
import type { Callee } from "../../machine/facts.ts";
import type { Program } from "../../machine/program.ts";
import { CodeReader } from "./function-code.ts";
import type { Referent } from "./referents.ts";

export interface Callers {
  readonly callers: Map<Callee["entity"] | undefined, Set<ModelFunction>>;
  /** What the code refers to other than by a call. */
  readonly referred: Referent["entity"][];
}

/** Reads the instructions of `functions`, and gives those of them that call each function or import. */
export function findCallers(program: Program, functions: Iterable<ModelFunction>): Callers {
  const reader = new CodeReader(program);
  const { callers, referred }: Callers = { callers: new Map(), referred: [] };
  for (const fn of functions)
    for (const { calls, references } of reader.lines(fn)) {
      for (const { callee } of calls)
        callers.set(callee?.entity, (callers.get(callee?.entity) ?? new Set<ModelFunction>()).add(fn));
      for (const { referent } of references) referred.push(referent.entity);
    }
  return { callers, referred };
}
