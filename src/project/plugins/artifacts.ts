// The artifacts that plug-ins add to the table.
import type { Binary } from "../../../generated/typescript/model.ts";
import type { Binary as ProjectBinary } from "../../../generated/typescript/project-model.ts";
import type { Artifact } from "../../../mixins/project/artifact.ts";
import { InputError } from "../../support/errors.ts";
import { forTerminal } from "../../support/terminal-text.ts";
import { describe } from "../../tree/problems.ts";
import type { ArtifactEntry } from "../artifacts/table.ts";
import type { TopEntity } from "../entities.ts";
import { asUsersCode, type Producer } from "./plugin.ts";

export function entryOf({ name, doc = "", on = ["Binary"], format = "text" }: Producer): ArtifactEntry {
  return { name, doc, on, format };
}

export function produceWith(producer: Producer, model: Binary, entities: readonly TopEntity[]): Artifact {
  const { name, format } = entryOf(producer);
  const made = asUsersCode(`artifact "${name}"`, () =>
    producer.produce(model as ProjectBinary, entities as Parameters<Producer["produce"]>[1]),
  );
  const { text, data } = typeof made === "string" ? { text: made, data: undefined } : (made ?? {});
  if (typeof text !== "string")
    throw new InputError(`artifact "${name}" gave ${describe(made)}, not text or a product with text`);
  const safe = forTerminal(text);
  return { name, format, text: safe, bytes: Buffer.from(safe), data, model: undefined };
}
