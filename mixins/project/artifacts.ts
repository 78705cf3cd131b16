import type { ArtifactName } from "../../generated/typescript/project-model.ts";
import type { Entity } from "../../src/tree/index.ts";
import type { Artifact, ArtifactModel, ArtifactOptions } from "./artifact.ts";
import { engineOf } from "./engine.ts";

export function artifactMixin() {
  return {
    /** An artifact of this entity, as the model now stands, committed or not. */
    getArtifact<Name extends ArtifactName>(
      name: Name,
      options?: ArtifactOptions,
    ): Artifact<ArtifactModel<Name>> {
      const entity = this.$tree?.root === this ? undefined : this;
      return engineOf(this).artifactOf(name, entity, options) as Artifact<ArtifactModel<Name>>;
    },
  } satisfies ThisType<Entity>;
}
