/** What is generated from which schema, and where it goes. */
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import type { SchemaFiles } from "./load.ts";
import type { GeneratedFile, ResolvedModel } from "./resolved.ts";
import { generateBaseLayer } from "./typescript/base-layer.ts";
import { generateProjectLayer } from "./typescript/project-layer.ts";

/** One schema, and the output that it becomes. */
export interface Job extends SchemaFiles {
  /** Names the output's files, as in `typescript/<name>.ts`. */
  readonly name: string;
  /** An absolute path. */
  readonly folder: string;
  /** The root of Osteon's sources, if the output is part of them. */
  readonly repository?: string;
}

/** Osteon's own schemas. The manifest belongs to the model of a binary. */
export function repositoryJobs(repository: string): Job[] {
  const files = readdirSync(join(repository, "schema")).filter(
    (file) => file.endsWith(".yml") && file !== "artifacts.yml",
  );
  return files.sort().map((file) => ({
    name: basename(file, ".yml"),
    schema: join(repository, "schema", file),
    manifest: file === "model.yml" ? join(repository, "mixins", "manifest.yml") : undefined,
    folder: join(repository, "generated"),
    repository,
  }));
}

export function generateFiles(model: ResolvedModel, job: Job): GeneratedFile[] {
  const { name, folder, repository } = job;
  const runtime = repository ? join(repository, "src", "tree", "index.ts") : "osteon/tree";
  const base = { path: join(folder, "typescript", `${name}.ts`), runtime, origin: basename(job.schema) };
  const project = { ...base, path: join(folder, "typescript", `project-${name}.ts`) };
  return [
    generateBaseLayer(model, base),
    ...(model.project ? [generateProjectLayer(model, model.project, project, base.path)] : []),
  ];
}
