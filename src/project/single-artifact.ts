// One artifact of a target, for a caller that will not edit it. A binary then needs no project around it:
// no text to revert to, and no second lifting of the code that its analysis has just read.
import { Binary } from "../../generated/typescript/project-model.ts";
import type { Artifact, ArtifactOptions } from "../../mixins/project/artifact.ts";
import { SpareCode } from "../machine/spare-code.ts";
import type { OpenOptions } from "./analysis/options.ts";
import { runAnalysis } from "./analysis/run-analysis.ts";
import { chooseEntities, makeArtifact } from "./artifacts/make-artifact.ts";
import { artifactNamed } from "./artifacts/table.ts";
import { BinaryFile } from "./binary-file.ts";
import { UserEdits } from "./history/user-edits.ts";
import { Project } from "./project.ts";
import { Session } from "./session.ts";
import { sourceOf } from "./store/source.ts";
import { storeAt } from "./target.ts";

/** The same as `getArtifact` of the project that `Project.open` gives. */
export function singleArtifact(
  target: string,
  options: OpenOptions,
  name: string,
  entities: readonly string[],
  artifactOptions: ArtifactOptions,
): Artifact {
  const entry = artifactNamed(name);
  if (storeAt(target)) return Project.openSync(target, options).getArtifact(name, entities, artifactOptions);
  const spareCode =
    entry.format === "c" && entry.needsCode && entities.length === 0 ? new SpareCode() : undefined;
  const session = new Session(target, new BinaryFile(target), undefined, options, spareCode);
  const model = new Binary();
  const source = sourceOf(target, options);
  runAnalysis(model, { session, source, edits: new UserEdits(), previous: undefined, options });
  return makeArtifact(session, model, entry, chooseEntities(model, entry, entities), artifactOptions);
}
