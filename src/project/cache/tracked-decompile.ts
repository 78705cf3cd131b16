import type { Linked } from "../../c/names/paths.ts";
import { type DecompiledFunction, type DecompileOptions, decompileFunction } from "../../decompile/index.ts";
import { findAt } from "../../tree/index.ts";
import type { FunctionJob } from "../artifacts/producer.ts";
import {
  definitionFact,
  definitionsUsedBy,
  interfaceFact,
  MEMORY_MAP,
  nameFact,
  rivalsFact,
  shapeFact,
} from "./facts.ts";

export interface Tracked<Result> {
  readonly result: Result;
  /** The keys of the facts that it depends on. */
  readonly reads: readonly string[];
}

/** Loop counters move on to the next letter, not to a number, when a global has their name. */
const COUNTERS = ["i", "j", "k"];

export const trackedDecompile: FunctionJob<DecompileOptions, Tracked<DecompiledFunction>> = (
  program,
  entry,
  options,
) => {
  const result = decompileFunction(program, entry, { ...options, spans: true });
  const { self, references, spans, text } = result;
  const reads = new Set([MEMORY_MAP, definitionFact(self.identity), ...COUNTERS.map(rivalsFact)]);
  for (const { identity, identifier } of [self, ...references]) {
    const entity = identity === "" ? undefined : (findAt(program.model, identity) as Linked);
    reads.add(entity ? interfaceFact(identity) : rivalsFact(identifier));
    const declared = entity && ("prototype" in entity ? entity.prototype : entity.type);
    const inspected = identity === self.identity ? entity : declared;
    for (const definition of inspected ? definitionsUsedBy(inspected) : []) reads.add(shapeFact(definition));
  }
  for (const { kind, identity, start, end } of spans) {
    if (kind === "local") reads.add(rivalsFact(text.slice(start, end)));
    else if (identity.startsWith("/TypeDefinitions/")) reads.add(nameFact(identity));
  }
  return { result: options.spans ? result : { ...result, spans: [] }, reads: [...reads] };
};
