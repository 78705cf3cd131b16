// The job that prints a function's C, and says which facts that read.
import type { TypeDefinition } from "../../../generated/typescript/model.ts";
import { toIdentifier, withoutNumber } from "../../c/names/identifiers.ts";
import { definitionPath, type Linked } from "../../c/names/paths.ts";
import {
  type DecompiledFunction,
  type DecompileOptions,
  decompileFunction,
  type SymbolReference,
} from "../../decompile/index.ts";
import { Symbols } from "../../decompile/model/symbols.ts";
import { COUNTERS, stemOf } from "../../decompile/tidy/names.ts";
import type { Program } from "../../machine/program.ts";
import type { Fact, Tracked } from "../../store/memo.ts";
import { present } from "../../support/errors.ts";
import { findAt } from "../../tree/index.ts";
import type { FunctionJob } from "../artifacts/producer.ts";
import { declaredTypeOf, fact, prototypeBehind } from "./facts.ts";
import { definitionsUsedBy } from "./layouts.ts";

const rivalsOf = (name: string): Fact => fact("rivals", withoutNumber(name));

/** What parameters with no name are called. */
const AUTOMATIC_PARAMETERS = /\b(a\d|result)/g;

/** A `SymbolReference` lasts only until the model changes. */
const readsByReference = new WeakMap<SymbolReference, readonly Fact[]>();

/** What the declaration of a function or a variable reads. */
function readsOf({ model }: Program, { identity, identifier, declaration }: SymbolReference): Fact[] {
  if (identity === "") return [rivalsOf(identifier)];
  const symbol = findAt(model, identity) as Linked;
  const [type, prototype] = [declaredTypeOf(symbol), prototypeBehind(symbol)];
  const declared = type ? definitionsUsedBy(type) : [];
  const spelled = new Set<TypeDefinition>(prototype ? definitionsUsedBy(prototype) : declared);
  for (const definition of spelled)
    if (definition.kind === "CABIFunctionDefinition" && definition.name === "")
      for (const inner of definitionsUsedBy(definition)) spelled.add(inner);
  const parameters = prototype?.arguments.map(({ name }) => toIdentifier(name)) ?? [];
  return [
    fact("declaration", identity),
    fact("name", identity),
    ...declared.map(({ id }) => fact("layout", id)),
    ...Array.from(spelled, (definition) => fact("name", definitionPath(definition))),
    ...[...parameters, ...(declaration.match(AUTOMATIC_PARAMETERS) ?? [])].map(rivalsOf),
  ];
}

export const trackedDecompile: FunctionJob<DecompileOptions, Tracked<DecompiledFunction>> = (
  program,
  entry,
  options,
) => {
  const [locals, paths] = [new Set<string>(), new Set<string>()];
  const onPiece: DecompileOptions["onPiece"] = (kind, text, identity) => {
    if (kind === "local") locals.add(text);
    else paths.add(identity);
  };
  const [result, lookUps] = program.recording(() =>
    decompileFunction(program, entry, { ...options, onPiece }),
  );
  const { self, references } = result;
  const entity = present(program.functionAt(entry));
  const reads = new Set([fact("definition", self.identity)]);
  for (const kind of ["address", "import", "attribute"] as const)
    for (const subject of lookUps[kind]) reads.add(fact(kind, subject));
  for (const { id } of definitionsUsedBy(entity)) reads.add(fact("layout", id));
  for (const { name, automaticName } of entity.localVariables)
    reads.add(rivalsOf(toIdentifier(name))).add(rivalsOf(automaticName));
  const consulted = Array.from(lookUps.prototype, (callee) => Symbols.of(program).function(callee).reference);
  for (const reference of [self, ...references, ...consulted]) {
    const known = readsByReference.get(reference) ?? readsOf(program, reference);
    readsByReference.set(reference, known);
    for (const read of known) reads.add(read);
  }
  for (const { name, kind } of result.helpers) if (kind === "constant") reads.add(rivalsOf(name));
  // Loop counters move on to the next letter, not to a number, when a global has their name.
  for (const name of locals)
    for (const tried of stemOf(name) === COUNTERS[0] ? COUNTERS : [name]) reads.add(rivalsOf(tried));
  for (const path of paths) if (path.startsWith("/TypeDefinitions/")) reads.add(fact("name", path));
  return { result, reads: [...reads] };
};
