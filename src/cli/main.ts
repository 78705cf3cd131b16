#!/usr/bin/env node
// Chooses between the two builds of the command line. The precompiled one starts sooner, but it has its own
// copy of every class, so it cannot serve a command that loads the user's JavaScript.
import { loadPrecompiled } from "./precompiled.ts";

const SELF_CONTAINED = ["analyze", "artifact", "declare", "decompile", "edit", "list", "model", "opt"];
/** Flags that name the user's code, or ask for help, which needs nothing of the engine. */
const NEEDS_MODULES = /^(--step|--schema|--help$|-h$)/;

const args = process.argv.slice(2);
const isSelfContained = SELF_CONTAINED.includes(args[0]) && !args.some((arg) => NEEDS_MODULES.test(arg));
// Stack traces are readable only from the modules.
if (isSelfContained && !process.env.OSTEON_DEBUG) {
  await (await loadPrecompiled()).runCommand(args);
  // All its output is written by now, and freeing the heap would only take time.
  process.exit();
}
await (await import("./program.ts")).runCommand(args);
