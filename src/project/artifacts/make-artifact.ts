import type { Binary, Function } from "../../../generated/typescript/model.ts";
import { bindAnswer } from "../../../mixins/project/answers.ts";
import type { Artifact, ArtifactOptions } from "../../../mixins/project/artifact.ts";
import { createPipeline } from "../../opt/pipeline.ts";
import { Query } from "../../store/memo.ts";
import { InputError, present } from "../../support/errors.ts";
import { didYouMean } from "../../support/suggest.ts";
import { forTerminal } from "../../support/terminal-text.ts";
import { pathOf, Root, revisionOf } from "../../tree/index.ts";
import { type EntityLike, findEntities, nounsOf, subjectOf, type TopEntity } from "../entities.ts";
import { REST, TYPES } from "../memo/facts.ts";
import type { Session } from "../session.ts";
import type { ArtifactRequest, Product } from "./producer.ts";
import { PRODUCERS } from "./producers.ts";
import type { ArtifactEntry, Subject } from "./table.ts";

const OPTIONS: readonly (keyof ArtifactOptions)[] = [
  "optimisation",
  "callTree",
  "addresses",
  "cleanups",
  "assertions",
  "reasons",
  "colour",
  "audit",
  "timings",
  "dumps",
  "hide",
  "path",
];
/** `colourCode` has made these safe for a terminal already. */
const COLOURED = ["decompile", "header"];

const ARTIFACTS = new Query<Product | Root>(32);

/** The entities that an artifact is asked for, each once; none for the whole binary. */
export function chooseEntities(
  model: Binary,
  { name, on }: ArtifactEntry,
  wanted: readonly EntityLike[],
): TopEntity[] {
  const parts = nounsOf(on.filter((subject) => subject !== "Binary"));
  if (wanted.length === 0 && !on.includes("Binary"))
    throw new InputError(`${name} needs the name of a ${parts}`);
  if (wanted.length > 0 && parts === "")
    throw new InputError(`${name} covers the whole binary, and takes no name`);
  const entities = wanted.flatMap((each) => findEntities(model, each, on));
  for (const entity of entities) {
    if (entity.$tree !== model.$tree)
      throw new InputError(`this ${entity.$struct.name} is not in the project's model`);
    if (!on.some((subject) => subject === subjectOf(entity)))
      throw new InputError(`${name} is for a ${parts}, not a ${entity.$struct.name}`);
  }
  return [...new Set(entities)];
}

/** A model's text and data are made only if they are read, and so is the model of a text. */
function toArtifact(
  { name, format }: ArtifactEntry,
  binary: Binary,
  made: Product | Root,
  isColoured: boolean,
): Artifact {
  if (!(made instanceof Root || made.toModel))
    return {
      name,
      format,
      text: isColoured ? made.text : forTerminal(made.text),
      get bytes() {
        return made.bytes ? Buffer.from(made.bytes) : Buffer.from(this.text);
      },
      data: made.data,
      model: undefined,
    };
  let root: Root | undefined;
  const modelOf = (): Root => {
    root ??= bindAnswer(made instanceof Root ? made : present(made.toModel)(), binary);
    return root;
  };
  return {
    name,
    format,
    get text() {
      return forTerminal(made instanceof Root ? made.toYaml() : made.text);
    },
    get bytes() {
      return Buffer.from(this.text);
    },
    get model() {
      return modelOf();
    },
    get data() {
      return modelOf().toData();
    },
  };
}

function shownFunctions(
  { functions }: Binary,
  { name, canHide }: ArtifactEntry,
  { hide = [] }: ArtifactOptions,
): Function[] {
  if (!Array.isArray(hide)) throw new InputError("hide must be a list of tags");
  if (hide.length > 0 && !canHide) throw new InputError(`${name} cannot hide functions`);
  return functions.filter(({ tags }) => !hide.some((tag) => tags.has(tag)));
}

export function makeArtifact(
  session: Session,
  model: Binary,
  entry: ArtifactEntry,
  entities: readonly (TopEntity | string)[],
  given: ArtifactOptions,
): Artifact {
  const unknown = Object.keys(given).find((key) => !OPTIONS.some((option) => option === key));
  if (unknown) throw new InputError(`artifacts have no option "${unknown}"${didYouMean(unknown, OPTIONS)}`);
  // Spelled out as passes, the options say all about the result, even if they named a file.
  const options = { ...given, optimisation: createPipeline(given.optimisation).flags };
  if (entry.needsCode) session.program(model);
  const chosen = <Chosen extends TopEntity>(subject: Subject): Chosen[] =>
    entities.filter(
      (entity): entity is Chosen => typeof entity !== "string" && subjectOf(entity) === subject,
    );
  const subjects = entities.map((entity) => (typeof entity === "string" ? entity : pathOf(entity)));
  const isWholeBinary = entities.length === 0;
  const request: ArtifactRequest = {
    model,
    isWholeBinary,
    subjects,
    functions: isWholeBinary ? shownFunctions(model, entry, options) : chosen("Function"),
    types: chosen("TypeDefinition"),
    globals: chosen("GlobalVariable"),
    imports: chosen("DynamicFunction"),
    options,
    hasBinary: session.hasBinary,
    program: () => session.program(model),
    map: session.mapper(model, entry.name),
    decompile: (entries, how) => session.decompile(model, entry.name, entries, how),
    warn: session.warn,
  };
  const produce = present(PRODUCERS.get(entry.name), `a producer of ${entry.name}`);
  const key = JSON.stringify([entry.name, subjects, options, entry.readsHistory && revisionOf(model)]);
  const reads = entry.ignoresTypes ? [REST] : [REST, TYPES];
  const made = session.memoOf(model).get(ARTIFACTS, key, reads, () => produce(request));
  // The caller gets a copy of whatever it could change.
  const copy = made instanceof Root ? made.clone() : { ...made, data: structuredClone(made.data) };
  return toArtifact(entry, model, copy, given.colour === true && COLOURED.includes(entry.name));
}
