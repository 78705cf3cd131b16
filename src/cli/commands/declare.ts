import type { Command } from "commander";
import { counted } from "../output.ts";
import { examples } from "../project-options.ts";

export function register(program: Command): void {
  program
    .command("declare")
    .description("read C types and prototypes into a project")
    .argument("<project>", "a project's folder, or a model file")
    .argument("<file>", "a C header")
    .addHelpText("after", examples("osteon declare ls.osteon types.h"))
    .action(async (path: string, file: string) => {
      const [{ editProject }, { readText }] = await Promise.all([
        import("../edit-project.ts"),
        import("../../support/files.ts"),
      ]);
      editProject(path, (project) => {
        const { types, functions, variables } = project.declare(readText(file), file);
        return `Changed ${counted(types, "type")}, ${counted(functions, "function")} and ${counted(variables, "variable")}.`;
      });
    });
}
