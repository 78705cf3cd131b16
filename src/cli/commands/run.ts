import type { Command } from "commander";

const EXAMPLES = `
Needs no Python on the machine. Also takes \`-c CODE\`, \`-m MODULE\`, and \`-\` for standard input.

Examples:
  osteon run padding_holes.py program.osteon
  osteon run -c "from osteon.project import Project; print(Project.open('a.out').model)"`;

export function register(program: Command): void {
  program
    .command("run")
    .description("run a Python script, as `python` would")
    .argument("<script>", "the script")
    .argument("[argument...]", "the script's own arguments")
    .passThroughOptions()
    .allowUnknownOption()
    .addHelpText("after", EXAMPLES)
    .action(async (script: string, scriptArguments: string[]) => {
      const { runScript } = await import("../../../python/host/run-script.ts");
      await runScript([script, ...scriptArguments]);
    });
}
