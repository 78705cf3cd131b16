/**
 * YAML text to plain data in which every scalar is still text, since only the schema knows whether `no`
 * and `0x10` are strings.
 */
import {
  EVENT_ID,
  type Event,
  FAILSAFE_SCHEMA,
  getScalarValue,
  loadAll,
  mergeTag,
  parseEvents,
  YAMLException,
} from "js-yaml";
import { isAbsent, type Source, type Trail } from "./data-reader.ts";
import { MAX_ALIASED_VALUES, MAX_NESTING, MAX_TEXT_LENGTH } from "./limits.ts";
import { ModelError } from "./problems.ts";

const schema = FAILSAFE_SCHEMA.withTags(mergeTag);
/** A struct in a list takes two levels, and a diff adds a few. */
const maxDepth = 2 * MAX_NESTING + 10;

/** `file` is the name that messages give the text. */
export function parseYaml(text: string, file = "<text>"): Source {
  const refuse = (place: string, message: string): ModelError =>
    new ModelError([{ place, path: "", message }]);
  if (text.length > MAX_TEXT_LENGTH)
    throw refuse(file, `it is longer than the limit of ${MAX_TEXT_LENGTH} characters`);
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema, maxDepth }).filter((document) => !isAbsent(document));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const conflict = text.search(/^<{7} /m);
    if (conflict >= 0)
      throw refuse(placeAt(text, file, conflict), "it has the markers of an unresolved merge");
    throw refuse(error.mark ? placeAt(text, file, error.mark.position) : file, error.reason);
  }
  if (documents.length > 1) throw refuse(file, `it holds ${documents.length} YAML documents instead of one`);
  return {
    data: documents[0] ?? {},
    budget: text.length + MAX_ALIASED_VALUES,
    placesOf(trails) {
      const events = parseEvents(text, { maxDepth });
      const ends = endsOf(events);
      return trails.map((trail) => placeAt(text, file, offsetOf(trail, text, events, ends)));
    },
  };
}

function placeAt(text: string, file: string, offset: number): string {
  let [line, lineStart] = [1, 0];
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) {
    line++;
    lineStart = at + 1;
  }
  return `${file}:${line}:${offset - lineStart + 1}`;
}

/** For each event that starts a value, the index of the event after that value. */
function endsOf(events: readonly Event[]): Int32Array {
  const ends = new Int32Array(events.length);
  const open: number[] = [];
  for (const [at, { type }] of events.entries()) {
    if (type === EVENT_ID.POP) ends[open.pop() ?? at] = at + 1;
    else if (type === EVENT_ID.SCALAR || type === EVENT_ID.ALIAS) ends[at] = at + 1;
    else open.push(at);
  }
  return ends;
}

function startOf(event: Event | undefined): number | undefined {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart < 0 ? undefined : event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE ? event.start : undefined;
}

/** Where the text gives the end of a trail or, if an alias or a migration hides that, the last of it that shows. */
function offsetOf(trail: Trail, text: string, events: readonly Event[], ends: Int32Array): number {
  let value = 1;
  let offset = startOf(events[value]) ?? 0;
  for (const step of trail) {
    const isList = typeof step === "number";
    if (events[value]?.type !== (isList ? EVENT_ID.SEQUENCE : EVENT_ID.MAPPING)) break;
    let at = value + 1;
    for (let position = 0; at < ends[value] - 1; position++, at = isList ? ends[at] : ends[ends[at]]) {
      const event = events[at];
      if (isList ? position === step : event.type === EVENT_ID.SCALAR && getScalarValue(text, event) === step)
        break;
    }
    if (at >= ends[value] - 1) break;
    offset = startOf(events[at]) ?? offset;
    value = isList ? at : ends[at];
  }
  return offset;
}
