#!/usr/bin/env node
// Chooses between the two builds of the command line. The precompiled one starts sooner, but it has its own
// copy of every class, so it cannot serve a command that loads the user's JavaScript.

const SELF_CONTAINED = ["analyze", "artifact", "declare", "decompile", "edit", "list", "model", "opt"];
/** Flags that name the user's code, or ask for help, which needs nothing of the engine. */
const NEEDS_MODULES = /^(--step|--schema|--help$|-h$)/;

const args = process.argv.slice(2);
const isSelfContained = SELF_CONTAINED.includes(args[0]) && !args.some((arg) => NEEDS_MODULES.test(arg));
// Stack traces are readable only from the modules.
const { runCommand } =
  isSelfContained && !process.env.OSTEON_DEBUG
    ? (await import("./precompiled.ts")).loadPrecompiled()
    : await import("./program.ts");
await runCommand(args);
