/** Which schemas become which output. */
import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError } from "../src/support/errors.ts";
import type { SchemaFiles } from "./load.ts";
import { checkPackageName } from "./python/shipping.ts";

export interface Job extends SchemaFiles {
  /** Names the output's files, as in `typescript/<name>.ts`. */
  readonly name: string;
  /** Whether files of this schema are kept, and so must still open after it changes. */
  readonly isStored: boolean;
}

export interface Plan {
  readonly jobs: readonly Job[];
  /** An absolute path. */
  readonly folder: string;
  /** The folders in it that hold nothing generated but this plan's files. */
  readonly ownFolders: readonly string[];
  /** The name under which pip installs the Python package, if it is to. */
  readonly packageName?: string;
  /** The root of Osteon's sources, if the output is part of them. */
  readonly repository?: string;
}

export function schemaPlan(files: SchemaFiles, output: string, packageName?: string): Plan {
  if (packageName !== undefined) checkPackageName(packageName);
  const folder = resolve(output);
  const packages = ["model", ...(packageName ? [packageName] : [])];
  const ownFolders = [
    join(folder, "typescript"),
    ...packages.map((name) => join(folder, "python", ...name.split("."))),
  ];
  return { jobs: [{ ...files, name: "model", isStored: true }], folder, ownFolders, packageName };
}

/** Osteon's own schemas. Only the model of a binary is stored. Another may have a manifest of its own name. */
export function repositoryPlan(repository: string): Plan {
  if (!existsSync(join(repository, "scripts", "generate.ts")))
    throw new InputError("name a schema and a folder, as in `osteon generate schema.yml -o generated`");
  const names = readdirSync(join(repository, "schema")).flatMap((file) =>
    file.endsWith(".yml") && file !== "artifacts.yml" ? [basename(file, ".yml")] : [],
  );
  const jobs = names.sort().map((name) => ({
    name,
    schema: join(repository, "schema", `${name}.yml`),
    isBuiltIn: true,
    manifest: [join(repository, "mixins", name === "model" ? "manifest.yml" : `project/${name}.yml`)].find(
      existsSync,
    ),
    isStored: name === "model",
  }));
  const folder = join(repository, "generated");
  return { jobs, folder, ownFolders: [folder], repository };
}
