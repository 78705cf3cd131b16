/** The passes that show exceptions as their source did. A function with no landing pad skips them all. */
import { Analyses } from "../../ir/context.ts";
import { pass } from "../pass.ts";
import { findHandlers, NO_HANDLERS, partUnguardedCalls } from "./handlers.ts";
import { formTryBlocks } from "./try-blocks.ts";

export const FIND_HANDLERS = pass({
  name: "find-handlers",
  summary: "Leaves out the paths that only clean up, and leads each guarded call straight to its handlers.",
  needs: ["code", "environment"],
  gives: "handlers",
  run: ({ code, environment: { exceptions } }) =>
    exceptions?.hasLandingPads && !exceptions.showsCleanups ? findHandlers(code, exceptions) : NO_HANDLERS,
});

export const PART_GUARDED_CALLS = pass({
  name: "part-guarded-calls",
  summary: "Keeps a call that no try guards out of the arguments of one that it does.",
  needs: ["code", "handlers", "environment"],
  run({ code, handlers, environment: { exceptions } }) {
    if (exceptions === undefined || handlers.types.length === 0) return false;
    partUnguardedCalls(code, exceptions);
    code.keepOnly(Analyses.None);
    return true;
  },
});

export const FORM_TRY_BLOCKS = pass({
  name: "form-try-blocks",
  summary: "Puts the calls that share handlers in a try block.",
  after: { "part-guarded-calls": "a node is inside a block or outside it" },
  needs: ["graph", "variables", "handlers", "environment"],
  run({ graph, variables, handlers, environment: { exceptions } }) {
    if (exceptions && handlers.types.length > 0) formTryBlocks(graph, variables, handlers, exceptions);
  },
});

export const NOTE_CLEANUPS = pass({
  name: "note-cleanups",
  summary: "Says that paths were left out.",
  after: { "declare-locals": "the comment comes first" },
  needs: ["body", "handlers"],
  run({ body, handlers }) {
    if (handlers.hidesCleanups)
      body.unshift({ kind: "comment", text: "Cleanups after exceptions are left out: see --cleanups." });
  },
});
