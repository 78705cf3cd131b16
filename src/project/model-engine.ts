// What the accessors of a model reach: those of a project's model, and those of one that a step is working on.

import type { Binary } from "../../generated/typescript/model.ts";
import { Function } from "../../generated/typescript/project-model.ts";
import { spell } from "../../mixins/project/answers.ts";
import type { Engine } from "../../mixins/project/engine.ts";
import { chooseEntities, makeArtifact } from "./artifacts/make-artifact.ts";
import { artifactNamed } from "./artifacts/table.ts";
import type { EntityLike, TopEntity } from "./entities.ts";
import { entryOf, produceWith } from "./plugins/artifacts.ts";
import { Answerer } from "./questions/answer.ts";
import type { Session } from "./session.ts";

/** Whoever answers for a model's state. */
export interface ModelKeeper extends Pick<Engine, "commit" | "revert"> {
  /** Throws if the model is not fit to be read. */
  verify(): void;
}

const withCallTree = (entity: TopEntity | string): (TopEntity | string)[] =>
  entity instanceof Function ? entity.callTree() : [entity];

export function modelEngine(session: Session, model: Binary, keeper: ModelKeeper): Engine {
  return {
    artifactOf(name, entities, options = {}) {
      const { producers } = session.plugins;
      const entry = artifactNamed(name, producers.map(entryOf));
      keeper.verify();
      const named = entry.takesAnyName
        ? entities.map((each) => spell(model, each))
        : chooseEntities(model, entry, entities as readonly EntityLike[]);
      const chosen = options.callTree ? [...new Set(named.flatMap(withCallTree))] : named;
      const producer = producers.find((each) => each.name === name);
      return producer
        ? produceWith(
            producer,
            model,
            chosen.filter((each) => typeof each !== "string"),
          )
        : makeArtifact(session, model, entry, chosen, options);
    },
    questions: new Answerer(session, model, () => keeper.verify()),
    commit: () => keeper.commit(),
    revert: () => keeper.revert(),
  };
}
