/**
 * YAML text to plain data in which every scalar is still text, since only the schema knows whether `no`
 * and `0x10` are strings.
 */

import { loadAll, YAMLException } from "js-yaml";
import { type DataSource, isAbsent } from "./data-reader.ts";
import { MAX_ALIASED_VALUES, MAX_TEXT_LENGTH, MAX_YAML_DEPTH } from "./limits.ts";
import { NOTING_SCHEMA, TEXT_SCHEMA, textOf } from "./literals.ts";
import { ModelError } from "./problems.ts";
import type { Struct } from "./schema.ts";
import { EventTree, Lines } from "./yaml-events.ts";
import { outline } from "./yaml-outline.ts";
import { findSlip } from "./yaml-slips.ts";

/** A migration may move any value into a field that reads literals. */
function needsLiterals(text: string, { schema: { literalFields, descriptor } }: Struct): boolean {
  return [...literalFields].some((name) => descriptor.version > 1 || text.includes(name));
}

const refusal = (place: string, message: string): ModelError =>
  new ModelError([{ place, path: "", message }]);

/** `file` is the name that messages give the text, and `struct` is what it should hold, if that is known. */
export function parseYaml(text: string, file = "<text>", struct?: Struct): DataSource {
  if (text.length > MAX_TEXT_LENGTH)
    throw refusal(
      file,
      `it is longer than the limit of ${MAX_TEXT_LENGTH} characters for a file with a fault, or not in block style`,
    );
  let documents: unknown[];
  try {
    const schema = struct === undefined || needsLiterals(text, struct) ? NOTING_SCHEMA : TEXT_SCHEMA;
    documents = loadAll(text, { schema, maxDepth: MAX_YAML_DEPTH })
      .map(textOf)
      .filter((document) => !isAbsent(document));
  } catch (error) {
    throw error instanceof YAMLException ? explained(error, text, file, struct) : error;
  }
  if (documents.length > 1) throw refusal(file, `it holds ${documents.length} YAML documents instead of one`);
  // A failed save leaves such a file, and it would read as the removal of everything.
  if (documents.length === 0 && struct !== undefined && struct === struct.schema.root)
    throw refusal(
      file,
      `it is empty; a model with nothing in it is "Version: ${struct.schema.descriptor.version}"`,
    );
  return {
    data: documents[0] ?? {},
    budget: text.length + MAX_ALIASED_VALUES,
    placesOf(trails) {
      const tree = new EventTree(text);
      return trails.map((trail) => `${file}:${tree.lines.placeOf(tree.offsetOf(trail))}`);
    },
  };
}

function explained(
  { reason, mark }: YAMLException,
  text: string,
  file: string,
  struct: Struct | undefined,
): ModelError {
  const placeOf = (offset: number): string => `${file}:${new Lines(text).placeOf(offset)}`;
  const slip = findSlip(text);
  if (slip !== undefined) return refusal(placeOf(slip.offset), slip.message);
  if (mark === undefined) return refusal(file, reason);
  if (reason !== "duplicated mapping key") return refusal(placeOf(mark.position), reason);
  const entries = struct ? outline(struct, new EventTree(text)) : [];
  const path = entries.find(({ offset }) => offset === mark.position)?.path ?? "";
  return new ModelError([{ place: placeOf(mark.position), path, message: "this field is given twice" }]);
}
