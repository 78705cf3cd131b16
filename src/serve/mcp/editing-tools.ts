// The tools that change the project. Each call is one commit, which bears the agent's name.
import { z } from "zod";
import { StructDefinition } from "../../../generated/typescript/model.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { counted } from "../../draw/text.ts";
import { EDIT_OPERATIONS, usageOf, watchFunctions } from "../../project/editing/operations.ts";
import { type Tool, tool } from "./tool.ts";

const AGENT = { author: "agent" };
const MOST_EDITS = 2000;
const LONGEST_HEADER = 1 << 20;

const OPERATIONS = Object.entries(EDIT_OPERATIONS)
  .map(([name, operation]) => `- ${usageOf(name, operation)}: ${operation.doc}`)
  .join("\n");

export const EDITING_TOOLS: readonly Tool[] = [
  tool({
    name: "edit",
    description: `Makes a batch of edits and stores them: all, or none if one is refused. Each is a list of words:
${OPERATIONS}
A target is a name as C prints it, an address, or a part: node.next (a field), node.0x18 (an offset), main.a1 (a parameter), main.v1 (a local), main.return. Automatic names keep working after a rename.
Example: [["rename", "sub_1450", "item_value"], ["rename", "struct_849a", "item"], ["rename", "item.field_8", "next"], ["retype", "item_value.a1", "const struct item *"], ["comment", "0x1462", "Skips sold items."]]`,
    input: { edits: z.array(z.array(z.string()).min(1)).min(1).max(MOST_EDITS) },
    advice: "Nothing was changed. Mend or drop that edit, and send the whole batch again.",
    run(project, { edits }) {
      const { result, needsAnalysis } = watchFunctions(project, () => project.batch(edits));
      const { names } = currentTable(project.model);
      const made = result.flatMap((each, index) =>
        each instanceof StructDefinition && each.$owner
          ? `Edit ${index + 1} gave ${names.type(each).identifier}.`
          : [],
      );
      project.commit(AGENT);
      if (needsAnalysis) project.analyze();
      return [`Stored ${counted(edits.length, "edit")}.`, ...made].join("\n");
    },
  }),
  tool({
    name: "declare",
    description:
      "Reads C declarations (structs, enums, typedefs, prototypes, variables) into the project, and stores them. One with the name of an existing thing replaces it. There are no macros or includes.",
    input: { c: z.string().max(LONGEST_HEADER).describe("The declarations") },
    advice: "Nothing was changed. `types` shows how the existing declarations are written.",
    run(project, { c }) {
      const { types, functions, variables } = project.declare(c, "declarations", { preprocess: false });
      project.commit(AGENT);
      return `Stored ${counted(types, "type")}, ${counted(functions, "function")} and ${counted(variables, "variable")}.`;
    },
  }),
  tool({
    name: "analyze",
    description:
      "Analyses the binary again, so that the types you gave spread to callers and callees. All edits are kept. It takes seconds or, for a large binary, minutes; names alone never need it.",
    input: {},
    advice: "Nothing was changed.",
    run: (project) => `Ran ${project.analyze().length} steps.`,
  }),
  tool({
    name: "undo",
    description: "Takes back an agent's last `edit` or `declare`. What people have edited stays.",
    input: {},
    advice: "`history` lists the edits, and `edit` can set a value back.",
    run(project) {
      project.undo(AGENT);
      return "Undone.";
    },
  }),
];
