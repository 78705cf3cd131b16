// What a library says of the binary's imports.
import type {
  Binary,
  DynamicFunction,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import { prototypeOf } from "../../../mixins/base/types.ts";
import { Alignments } from "../../abi/alignment.ts";
import { conventionOf, placesOf } from "../../abi/conventions.ts";
import { formatLocation, type PlacedPart, parsePlace } from "../../abi/place.ts";
import { importCopiedTo } from "../../c/names/index.ts";
import { PrototypeMaker } from "../../discover/prototypes.ts";
import type { Platform } from "../../machine/platform.ts";
import { present } from "../../support/errors.ts";
import { groupBy } from "../../support/group-by.ts";
import { Borrower } from "./borrower.ts";
import type { Library } from "./library.ts";

/** A name that has several versions says nothing of which is meant. */
function exportsOf<Entity extends { readonly exportedNames: Iterable<string> }>(entities: Iterable<Entity>) {
  const pairs = [...entities].flatMap((entity) =>
    [...entity.exportedNames].map((name) => ({ name, entity })),
  );
  const byName = groupBy(pairs, ({ name }) => name);
  return (name: string): Entity | undefined =>
    byName.get(name)?.length === 1 ? byName.get(name)?.[0].entity : undefined;
}

/** Whether the loader, and not the linker, gives the binary this library's functions. */
export function isImported(model: Binary, library: Library): boolean {
  return library.model.functions.some(({ exportedNames }) =>
    exportedNames.some((name) => model.importedDynamicFunctions.has(name)),
  );
}

/**
 * Gives imports what the library has for them, and says how many it knew. `asCalled` is a model with the signatures
 * that the binary's own calls show.
 */
export function describeImports(
  model: Binary,
  platform: Platform,
  library: Library,
  asCalled: () => Binary,
): number {
  const functionsOf = ({ functions }: Binary) => exportsOf(functions.filter((fn) => !library.isResolver(fn)));
  const stated = functionsOf(library.model);
  const isUntyped = ({ name, prototype }: DynamicFunction) =>
    prototype === undefined && stated(name) !== undefined && stated(name)?.prototype === undefined;
  const needsAnalysis = !library.isStatic && model.importedDynamicFunctions.some(isUntyped);
  const theirs = needsAnalysis ? library.analysed() : library.model;
  const [functionNamed, variableNamed] = [functionsOf(theirs), exportsOf(theirs.globalVariables)];
  const borrower = new Borrower(model);
  let count = 0;
  for (const imported of model.importedDynamicFunctions) {
    const before = imported.prototype;
    const exported = functionNamed(imported.name);
    const known = exported ?? theirs.importedDynamicFunctions.get(imported.name);
    if (known) borrower.function(imported, known);
    if (exported?.prototype && exported.failure === "" && imported.prototype === undefined) {
      const { results = [] } = asCalled().importedDynamicFunctions.get(imported.name)?.signature ?? {};
      adoptInferred(model, platform, borrower, imported, exported, results);
    }
    if (exported || imported.prototype !== before) count++;
  }
  for (const variable of [...model.importedVariables, ...model.globalVariables]) {
    const name = "origin" in variable ? importCopiedTo(model, variable)?.name : variable.name;
    const known = name === undefined ? undefined : variableNamed(name);
    if (known) borrower.variable(variable, known);
    if (known) count++;
  }
  return count;
}

/**
 * A prototype with all the places that the library's code reads, and with its types wherever it has one for a place.
 * A library has no callers to show its results, so if it saw none, those count that the binary `reads`.
 */
function adoptInferred(
  model: Binary,
  { convention: usual, dataModel }: Platform,
  borrower: Borrower,
  own: ModelFunction | DynamicFunction,
  theirs: ModelFunction,
  reads: readonly string[],
): void {
  const { signature } = theirs;
  const convention = conventionOf(signature, usual);
  const places = (labels: readonly string[]) => labels.flatMap((label) => parsePlace(label) ?? []);
  own.prototype = new PrototypeMaker(model, convention).make(own.name, {
    arguments: places(signature.arguments),
    results: places(signature.results.length > 0 ? signature.results : reads),
    isVariadic: signature.isVariadic,
  });
  const [made, inferred] = [present(prototypeOf(own)), present(prototypeOf(theirs))];
  made.origin = "Library";
  const [here, there] = [made, inferred].map((each) => placesOf(each, convention, new Alignments(dataModel)));
  const keyOf = (parts: readonly PlacedPart[] | undefined) =>
    parts?.map(({ place }) => formatLocation(place)).join();
  for (const argument of made.arguments) {
    const same = inferred.arguments.find(
      ({ index }) => here && keyOf(there?.arguments[index]) === keyOf(here.arguments[argument.index]),
    );
    if (same?.type === undefined) continue;
    argument.type = borrower.type(same.type);
    argument.name = same.name;
    argument.comment = same.comment;
  }
  if (inferred.returnType && here && keyOf(here.result) === keyOf(there?.result))
    made.returnType = borrower.type(inferred.returnType);
}
