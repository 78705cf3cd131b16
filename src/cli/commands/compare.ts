import type { Command } from "commander";
import { examples, type ProjectFlags, withProjectFlags } from "../project-options.ts";

export interface CompareFlags extends ProjectFlags {
  readonly json?: boolean;
  readonly color?: boolean;
}

function comparing(program: Command, name: string): Command {
  return withProjectFlags(program.command(name))
    .argument("<old>", "a project's folder, or a binary")
    .argument("<new>", "the same, for another build")
    .option("--json", "print the result as JSON");
}

export function register(program: Command): void {
  comparing(program, "match")
    .description("say which function of one build is which of another")
    .addHelpText("after", examples("osteon match ls.osteon new/ls"))
    .action(async (old: string, fresh: string, flags: CompareFlags) =>
      (await import("../compare.ts")).showMatch(old, fresh, flags),
    );
  comparing(program, "diff")
    .description("show what changed between two builds, as C")
    .argument("[function...]", "names or addresses, in either build (default: all)")
    .option("--color", "colour the lines (the default on a terminal)")
    .option("--no-color", "do not")
    .addHelpText("after", examples("osteon diff ls.osteon new/ls", "osteon diff old.osteon new.osteon main"))
    .action(async (old: string, fresh: string, functions: string[], flags: CompareFlags) =>
      (await import("../compare.ts")).showDiff(old, fresh, functions, flags),
    );
}
