import type { Command } from "commander";
import { collect, examples, type ProjectFlags, withProjectFlags } from "../project-options.ts";

export interface AnalyzeFlags extends ProjectFlags {
  readonly output?: string;
  readonly from?: string;
  readonly step?: string[];
  readonly verifyEach?: boolean;
  readonly dump?: string;
  readonly timings?: boolean;
}

export function register(program: Command): void {
  withProjectFlags(program.command("analyze"))
    .summary("recover the functions and types of binaries")
    .description("Analyse each binary into a project folder, or a project again. Your edits are kept.")
    .argument("<binary...>", "binaries, or project folders")
    .option(
      "-o, --output <dir>",
      "the project's folder (default: ./<name>.osteon); for several, their parent",
    )
    .option("--from <project>", "carry the names, types and comments of another build's project")
    .option("--step <file>", "also run the steps in a Python or JavaScript file; repeatable", collect)
    .option("--verify-each", "verify the model after every step")
    .option("--dump <dir>", "write the model here after every step")
    .option("--timings", "show the time of each step")
    .addHelpText("after", examples("osteon analyze /usr/bin/ls", "osteon analyze ls.osteon --step rename.py"))
    .action(async (paths: string[], flags: AnalyzeFlags) => {
      const { analyzeAll } = await import("../analyze-all.ts");
      await analyzeAll(paths, flags);
    });
}
