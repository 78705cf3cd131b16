/** The passes that show exceptions as their source did. A function with no landing pad skips them all. */

import type { Block } from "../../ir/block.ts";
import { Analyses } from "../../ir/context.ts";
import { Op } from "../../ir/opcodes.ts";
import { pass } from "../pass.ts";
import { splitExits } from "../prepare/returns.ts";
import { findHandlers, NO_HANDLERS, partUnguardedCalls } from "./handlers.ts";
import { explainLandingPads } from "./notes.ts";
import { formTryBlocks } from "./try-blocks.ts";

export const FIND_HANDLERS = pass({
  name: "find-handlers",
  summary: "Leaves out the paths that only clean up, and leads each guarded call straight to its handlers.",
  needs: ["code", "environment"],
  gives: "handlers",
  run({ code, environment: { exceptions } }) {
    if (!exceptions?.hasTables) return NO_HANDLERS;
    const handlers = exceptions.showsCleanups ? NO_HANDLERS : findHandlers(code, exceptions);
    explainLandingPads(code.fn, exceptions);
    return handlers;
  },
});

export const SPLIT_THROWS = pass({
  name: "split-throws",
  summary: "Gives each type its own throw, where a compiler has merged them.",
  after: { "find-handlers": "a landing pad is a successor" },
  needs: ["code", "environment"],
  run({ code, environment: { exceptions } }) {
    const isMergedThrow = (block: Block): boolean => {
      const call = block.firstAfterPhis;
      const isLast = block.terminator.op === Op.Unreachable && call?.next === block.terminator;
      return isLast && exceptions?.roleOf(call) === "throw" && call.operands[2]?.block === block;
    };
    if (!splitExits(code.fn, isMergedThrow)) return false;
    code.keepOnly(Analyses.None);
    return true;
  },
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
