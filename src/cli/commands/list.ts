import { Argument, type Command } from "commander";
import { print } from "../output.ts";
import { examples } from "../project-options.ts";

interface Row {
  readonly name: string;
  readonly doc: string;
}

const LISTS: Record<string, () => Promise<readonly Row[]>> = {
  artifacts: async () => (await import("../../project/artifacts/table.ts")).listArtifacts(),
  analyses: async () => (await import("../../project/analysis/schedule.ts")).listAnalyses(),
  passes: async () =>
    (await import("../../opt/passes/index.ts")).PASSES.map(({ name, summary }) => ({ name, doc: summary })),
  "c-passes": async () =>
    (await import("../../decompile/passes.ts")).C_PASSES.map(({ name, summary }) => ({ name, doc: summary })),
};

export function register(program: Command): void {
  program
    .command("list")
    .description("list the artifacts, the steps of an analysis, or the passes on the IR or towards C")
    .addArgument(new Argument("<what>").choices(Object.keys(LISTS)))
    .option("--json", "print JSON")
    .addHelpText("after", examples("osteon list artifacts"))
    .action(async (what: string, { json }: { json?: boolean }) => {
      const rows = await LISTS[what]();
      const width = Math.max(...rows.map(({ name }) => name.length));
      print(
        json
          ? JSON.stringify(rows, undefined, 2)
          : rows.map(({ name, doc }) => `${name.padEnd(width)}  ${doc}`).join("\n"),
      );
    });
}
