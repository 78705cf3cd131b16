/**
 * YAML text to plain data in which every scalar is still text, since only the schema knows whether `no`
 * and `0x10` are strings.
 */
import { defineScalarTag, FAILSAFE_SCHEMA, loadAll, mergeTag, YAMLException } from "js-yaml";
import { isAbsent, type Source } from "./data-reader.ts";
import { MAX_ALIASED_VALUES, MAX_TEXT_LENGTH, MAX_YAML_DEPTH } from "./limits.ts";
import { ModelError } from "./problems.ts";
import { EventTree, Lines } from "./yaml-events.ts";

/** An explicit tag changes nothing, as the schema has the last word on a value's type. */
const scalarTags = ["int", "float", "bool", "null"].map((name) =>
  defineScalarTag(`tag:yaml.org,2002:${name}`, { resolve: (source) => source, identify: () => false }),
);
const schema = FAILSAFE_SCHEMA.withTags(mergeTag, scalarTags);

const refusal = (place: string, message: string): ModelError =>
  new ModelError([{ place, path: "", message }]);

/** `file` is the name that messages give the text. */
export function parseYaml(text: string, file = "<text>"): Source {
  if (text.length > MAX_TEXT_LENGTH)
    throw refusal(file, `it is longer than the limit of ${MAX_TEXT_LENGTH} characters`);
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema, maxDepth: MAX_YAML_DEPTH }).filter((document) => !isAbsent(document));
  } catch (error) {
    throw error instanceof YAMLException ? explained(error, text, file) : error;
  }
  if (documents.length > 1) throw refusal(file, `it holds ${documents.length} YAML documents instead of one`);
  return {
    data: documents[0] ?? {},
    budget: text.length + MAX_ALIASED_VALUES,
    placesOf(trails) {
      const tree = new EventTree(text);
      return trails.map((trail) => `${file}:${tree.lines.placeOf(tree.offsetOf(trail))}`);
    },
  };
}

function explained({ reason, mark }: YAMLException, text: string, file: string): ModelError {
  const placeOf = (offset: number): string => `${file}:${new Lines(text).placeOf(offset)}`;
  const conflict = text.search(/^<{7} /m);
  if (conflict >= 0) return refusal(placeOf(conflict), "it has the markers of an unresolved merge");
  if (mark === undefined) return refusal(file, reason);
  const key = reason === "duplicated mapping key" ? /^\w+/.exec(text.slice(mark.position)) : null;
  return refusal(placeOf(mark.position), key ? `${key} is given twice` : reason);
}
