import type { Command } from "commander";
import type { Project } from "../../project/index.ts";
import { examples } from "../project-options.ts";

interface Operation {
  /** Those in brackets may be left out. */
  readonly operands: readonly string[];
  readonly doc: string;
  run(project: Project, ...operands: string[]): unknown;
}

const OPERATIONS: Record<string, Operation> = {
  rename: {
    operands: ["<target>", "<name>"],
    doc: "name anything",
    run: (project, target, name) => project.rename(target, name),
  },
  retype: {
    operands: ["<target>", "<type>"],
    doc: "give it a C type",
    run: (project, target, type) => project.retype(target, type),
  },
  comment: {
    operands: ["<target>", "<text>"],
    doc: "comment it, or the statement at an address",
    run: (project, target, text) => project.comment(target, text),
  },
  define: {
    operands: ["<address>", "[name]"],
    doc: "add a function, and analyse again",
    run(project, address, name) {
      project.define(address, name);
      project.analyze();
    },
  },
  remove: {
    operands: ["<target>"],
    doc: "delete it; after a function, analyse again",
    run(project, target) {
      const functions = project.model.functions.length;
      project.remove(target);
      if (project.model.functions.length < functions && project.hasBinary) project.analyze();
    },
  },
  merge: {
    operands: ["<struct>", "<other>"],
    doc: "make two structs one",
    run: (project, kept, other) => project.merge(kept, other),
  },
  split: {
    operands: ["<target>"],
    doc: "give a pointer its own copy of its struct, and print its name",
    run: (project, target) => project.split(target),
  },
};

const usageOf = (name: string): string => [name, ...OPERATIONS[name].operands].join(" ");

const HELP = `
Operations:
${Object.entries(OPERATIONS)
  .map(([name, { doc }]) => `  ${usageOf(name).padEnd(26)}${doc}`)
  .join("\n")}

A target is a name as C prints it, an address, a path in the model, or a part: node.next (a field),
node.0x18 (an offset), main.argc (a parameter), main.return (the result), main.v1 (a local).
${examples("osteon edit ls.osteon rename sub_4c10 usage", "osteon edit ls.osteon retype usage.a1 'const char *'")}`;

export function register(program: Command): void {
  program
    .command("edit")
    .description("rename, retype or comment things in a project")
    .argument("<project>", "a project's folder, or a model file")
    .argument("<operation>", Object.keys(OPERATIONS).join(", "))
    .argument("[operand...]")
    .passThroughOptions()
    .addHelpText("after", HELP)
    .action(async (path: string, name: string, operands: string[], _flags: unknown, command: Command) => {
      const { didYouMean } = await import("../../support/suggest.ts");
      if (!Object.hasOwn(OPERATIONS, name))
        command.error(`error: there is no operation "${name}"${didYouMean(name, Object.keys(OPERATIONS))}`);
      const { operands: wanted, run } = OPERATIONS[name];
      const required = wanted.filter((operand) => operand.startsWith("<")).length;
      if (operands.length < required || operands.length > wanted.length)
        command.error(`usage: osteon edit <project> ${usageOf(name)}`);
      const { editProject } = await import("../edit-project.ts");
      editProject(path, (project) => run(project, ...operands));
    });
}
