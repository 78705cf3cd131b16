export type { Artifact, ArtifactOptions } from "../../mixins/project/artifact.ts";
export { InputError } from "../support/errors.ts";
export type { AnalyzeOptions, OpenOptions, Progress, UserStep } from "./analysis/options.ts";
export { loadSteps } from "./analysis/step-files.ts";
export { type ArtifactEntry, listArtifacts } from "./artifacts/table.ts";
export type { EditTarget } from "./editing/places.ts";
export type { EntityLike } from "./entities.ts";
export { ConflictError } from "./history/repository.ts";
export { Project } from "./project.ts";
