import { StructDefinition } from "../../generated/typescript/model.ts";
import { currentTable } from "../c/tree/current-table.ts";
import { Project } from "../project/index.ts";
import type { Plugin } from "../project/plugins/plugin.ts";
import { storeAt } from "../project/target.ts";
import { InputError } from "../support/errors.ts";
import { print } from "./output.ts";
import { interruptibly } from "./progress.ts";
import { openOptions } from "./project-options.ts";
import { tuneV8 } from "./tune-v8.ts";

/** Opens a stored project, changes it and commits. It shows the text or the structs that `edit` returns. */
export function editProject(
  path: string,
  edit: (project: Project) => unknown,
  plugins?: readonly Plugin[],
): void {
  if (!storeAt(path)) throw new InputError(`${path} is not a project; \`osteon analyze ${path}\` makes one`);
  tuneV8();
  const project = Project.openSync(path, { ...openOptions({}), plugins });
  const result = interruptibly(() => edit(project));
  project.commit();
  if (typeof result === "string") print(result);
  const { names } = currentTable(project.model);
  for (const made of new Set([result].flat()))
    if (made instanceof StructDefinition && made.$owner) print(names.type(made).identifier);
}
