import type { Command } from "commander";
import {
  chooseOperation,
  EDIT_OPERATIONS,
  type EditOperation,
  usageOf,
  watchFunctions,
} from "../../project/editing/operations.ts";
import type { Project } from "../../project/index.ts";
import { messageOf } from "../../support/errors.ts";
import { readStandardInput, readText } from "../../support/files.ts";
import { examples, type ProjectFlags, pluginsOf, withPluginFlag } from "../project-options.ts";

/** The edits, and what cannot itself be part of a batch. */
const COMMANDS: Record<string, EditOperation<Project>> = {
  ...EDIT_OPERATIONS,
  batch: {
    operands: ["[file]"],
    doc: "make the edits in a file or on standard input, one a line: all or none",
    run: (project, file = "-") =>
      file === "-" ? project.batch(readStandardInput()) : project.batch(readText(file), file),
  },
  undo: {
    operands: ["[author]"],
    doc: "take back the last edit, or all those of an author such as agent",
    run: (project, author?: string) => project.undo({ author, all: author !== undefined }),
  },
  redo: { operands: [], doc: "make again what undo took back", run: (project) => project.redo() },
};

const HELP = `
Operations:
${Object.entries(COMMANDS)
  .map(([name, operation]) => `  ${usageOf(name, operation).padEnd(28)}${operation.doc}`)
  .join("\n")}

A target is a name as C prints it, an address, a path in the model, or a part: node.next (a field),
node.0x18 (an offset), main.argc (a parameter), main.return (the result), main.v1 (a local),
main.v1.next (a field of what that points to).
${examples("osteon edit ls.osteon rename sub_4c10 usage", "osteon edit ls.osteon retype usage.a1 'const char *'")}`;

function choose(words: readonly string[], command: Command): (project: Project) => unknown {
  try {
    return chooseOperation(COMMANDS, words, "osteon edit <project> ");
  } catch (error) {
    return command.error(messageOf(error).replace(/^(?!usage)/, "error: "));
  }
}

export function register(program: Command): void {
  withPluginFlag(program.command("edit"))
    .description("rename, retype or comment things in a project")
    .argument("<project>", "a project's folder, or a model file")
    .argument("<operation>", Object.keys(COMMANDS).join(", "))
    .argument("[operand...]")
    .passThroughOptions()
    .addHelpText("after", HELP)
    .action(async (path: string, name: string, operands: string[], flags: ProjectFlags, command: Command) => {
      const edit = choose([name, ...operands], command);
      const { editProject } = await import("../edit-project.ts");
      const isEdit = name === "batch" || name in EDIT_OPERATIONS;
      const editAndAnalyse = (project: Project): unknown => {
        const { result, needsAnalysis } = watchFunctions(project, () => edit(project));
        if (isEdit && needsAnalysis) project.analyze();
        return result;
      };
      editProject(path, editAndAnalyse, await pluginsOf(flags));
    });
}
