/** A project for any schema: a model in a file, with commits, undo and cached artifacts. */
export { InputError } from "../support/errors.ts";
export { cached } from "./cached.ts";
export { ModelProject, projectOf } from "./model-project.ts";
export { ConflictError } from "./model-repository.ts";
export { openProject } from "./open-project.ts";
