import type { Command } from "commander";
import {
  chooseOperation,
  EDIT_OPERATIONS,
  type EditOperation,
  usageOf,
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
  undo: { operands: [], doc: "take back the last edit", run: (project) => project.undo() },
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

/** Finding the code of functions that came or went takes an analysis. */
function editAndAnalyse(project: Project, edit: (project: Project) => unknown, name: string): unknown {
  const entries = (): string => project.model.functions.map(({ entry }) => entry).join();
  const before = entries();
  const result = edit(project);
  const isEdit = name === "batch" || name in EDIT_OPERATIONS;
  if (isEdit && project.hasBinary && entries() !== before) project.analyze();
  return result;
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
      editProject(path, (project) => editAndAnalyse(project, edit, name), await pluginsOf(flags));
    });
}
