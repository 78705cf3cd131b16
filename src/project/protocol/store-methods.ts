/** What Python may ask of a project of any schema, which goes by the handle of its model. */
import { engineOf, hasEngine } from "../../../mixins/project/engine.ts";
import { openProject, projectOf } from "../../store/index.ts";
import type { Handle, Handles } from "./handles.ts";
import { classOf, type SchemaName } from "./root-classes.ts";

type Signed = Handle & { readonly author?: string | null };

export function storeMethods(handles: Handles) {
  const projectAt = ({ handle }: Handle) => projectOf(handles.model(handle));
  /** A binary's model may be that of an analysis, whose engine says why it cannot be stored. */
  const keeperOf = (request: Handle) => {
    const model = handles.model(request.handle);
    return hasEngine(model) ? engineOf(model) : projectOf(model);
  };
  return {
    openModelProject: ({ schema, path }: { schema: SchemaName; path: string }) =>
      handles.open(openProject(classOf(schema), path).model),
    commit: ({ author, ...request }: Signed) =>
      author ? projectAt(request).commit({ author }) : keeperOf(request).commit(),
    revert: (request: Handle) => keeperOf(request).revert(),
    undo: ({ author, all, ...request }: Signed & { all?: boolean }) =>
      projectAt(request).undo({ author: author ?? undefined, all }),
    redo: (request: Handle) => projectAt(request).redo(),
  };
}
