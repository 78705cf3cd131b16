export type { Artifact, ArtifactOptions } from "../../mixins/project/artifact.ts";
export type {
  EditRow,
  FunctionRow,
  Overview,
  PassRow,
  SearchRow,
  StringRow,
  XrefRow,
} from "../../mixins/project/rows.ts";
export { ConflictError } from "../store/model-repository.ts";
export { InputError } from "../support/errors.ts";
export type { AnalyzeOptions, OpenOptions, Progress, UserStep } from "./analysis/options.ts";
export { type ArtifactEntry, listArtifacts } from "./artifacts/table.ts";
export type { EditTarget } from "./editing/places.ts";
export type { EntityLike } from "./entities.ts";
export { loadSteps } from "./plugins/load.ts";
export { Project } from "./project.ts";
