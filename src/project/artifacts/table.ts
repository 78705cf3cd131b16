import { load } from "js-yaml";
import type { ArtifactFormat } from "../../../mixins/project/artifact.ts";
import { InputError } from "../../support/errors.ts";
import { readText } from "../../support/files.ts";
import { packagePath } from "../../support/package-path.ts";
import { didYouMean } from "../../support/suggest.ts";

export type Subject = "Binary" | "Function" | "TypeDefinition" | "GlobalVariable" | "DynamicFunction";

/** A row of schema/artifacts.yml, which explains the columns. */
export interface ArtifactEntry {
  readonly name: string;
  readonly doc: string;
  readonly on: readonly Subject[];
  readonly mixinOn?: Subject;
  readonly takesAnyName?: boolean;
  readonly format: ArtifactFormat;
  readonly model?: string;
  readonly canHide?: boolean;
  readonly needsCode?: boolean;
  readonly ignoresTypes?: boolean;
  readonly readsHistory?: boolean;
}

let table: readonly ArtifactEntry[] | undefined;

export function listArtifacts(): readonly ArtifactEntry[] {
  table ??= (load(readText(packagePath("schema", "artifacts.yml"))) as { artifacts: ArtifactEntry[] })
    .artifacts;
  return table;
}

export function artifactNamed(name: string, added: readonly ArtifactEntry[]): ArtifactEntry {
  const entries = [...listArtifacts(), ...added];
  const found = entries.find((entry) => entry.name === name);
  if (found) return found;
  const names = entries.map((entry) => entry.name);
  throw new InputError(
    `there is no artifact "${name}"${didYouMean(name, names) || `; there are ${names.join(", ")}`}`,
  );
}
