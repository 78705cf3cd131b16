import type { Entity } from "../../src/tree/index.ts";
import type { ArtifactNamed, ArtifactOptions, KnownArtifact } from "./artifact.ts";
import { engineOf } from "./engine.ts";

export function artifactMixin() {
  return {
    /** An artifact of this entity, as the model now stands, committed or not. */
    getArtifact<Name extends string>(
      name: KnownArtifact<Name>,
      options?: ArtifactOptions,
    ): ArtifactNamed<Name> {
      const entities = this.$tree?.root === this ? [] : [this];
      return engineOf(this).artifactOf(name, entities, options) as ArtifactNamed<Name>;
    },
  } satisfies ThisType<Entity>;
}
