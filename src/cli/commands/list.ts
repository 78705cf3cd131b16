import { Argument, type Command } from "commander";
import type { Plugins } from "../../project/plugins/plugin.ts";
import { print } from "../output.ts";
import { examples, type ProjectFlags, pluginsOf, withPluginFlag } from "../project-options.ts";

interface Row {
  readonly name: string;
  readonly doc: string;
}

const LISTS: Record<string, (added: Plugins) => Promise<readonly Row[]>> = {
  artifacts: async ({ producers }) => [
    ...(await import("../../project/artifacts/table.ts")).listArtifacts(),
    ...producers.map((await import("../../project/plugins/artifacts.ts")).entryOf),
  ],
  analyses: async ({ steps }) => [
    ...(await import("../../project/analysis/schedule.ts")).listAnalyses(),
    ...steps.map(({ name, after }) => ({
      name,
      doc: `A plug-in's, which runs ${after ? `after ${after}` : "last"}.`,
    })),
  ],
  passes: async ({ passes }) => [
    ...(await import("../../opt/passes/index.ts")).PASSES.map(({ name, summary }) => ({
      name,
      doc: summary,
    })),
    ...passes.map(({ name, doc = "" }) => ({ name, doc })),
  ],
  "c-passes": async () =>
    (await import("../../decompile/passes.ts")).C_PASSES.map(({ name, summary }) => ({ name, doc: summary })),
};

export function register(program: Command): void {
  withPluginFlag(program.command("list"))
    .description("list the artifacts, the steps of an analysis, or the passes on the IR or towards C")
    .addArgument(new Argument("<what>").choices(Object.keys(LISTS)))
    .option("--json", "print JSON")
    .addHelpText("after", examples("osteon list artifacts"))
    .action(async (what: string, { json, ...flags }: ProjectFlags & { json?: boolean }) => {
      const { Plugins } = await import("../../project/plugins/plugin.ts");
      const rows = await LISTS[what](new Plugins(await pluginsOf(flags)));
      const width = Math.max(...rows.map(({ name }) => name.length));
      print(
        json
          ? JSON.stringify(rows, undefined, 2)
          : rows.map(({ name, doc }) => `${name.padEnd(width)}  ${doc}`).join("\n"),
      );
    });
}
