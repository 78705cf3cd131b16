// The functions and variables of a library that a linker has put into the binary.
import {
  type Binary,
  GlobalVariable,
  Function as ModelFunction,
} from "../../../generated/typescript/model.ts";
import { describeAsRuntime } from "../../debug/library/import-library.ts";
import type { Program } from "../../machine/program.ts";
import type { Features } from "../../match/features.ts";
import { gatherFeatures } from "../../match/gather.ts";
import { readInstructionFeatures } from "../../match/instruction-features.ts";
import { matchFeatures, type Pair } from "../../match/matcher.ts";
import { present } from "../../support/errors.ts";
import { borneOut } from "./borne-out.ts";
import { Borrower } from "./borrower.ts";
import { IndirectFunctions } from "./indirect.ts";
import type { Library } from "./library.ts";

/** Marks the functions that came from a library. */
export const LIBRARY_TAG = "library";

export const featuresOf = (program: Program): Features[] =>
  gatherFeatures(program, (entries) =>
    entries.map((entry) => readInstructionFeatures(program, present(program.functionAt(entry)))),
  );

/** Names and describes, in `model`, what the library has among `features`. It gives the pairs that it used. */
export function nameLinkedCode(model: Binary, features: readonly Features[], library: Library): Pair[] {
  const theirs = library.program();
  if (theirs === undefined) return [];
  const items = featuresOf(theirs);
  const pairs = borneOut(matchFeatures(items, features, { isStrict: true }), features);
  const borrower = new Borrower(model);
  const indirect = new IndirectFunctions(library, theirs);
  const [standsFor, called] = [indirect.aliases(items), indirect.called(items, pairs)];
  const symbols = new Map<ModelFunction | GlobalVariable, readonly string[]>();
  const used = pairs.filter(({ old, new: { key } }) => {
    const known = old.kind === "function" ? theirs.functionAt(old.key) : library.model.globalAt(old.key);
    if (known === undefined) return false;
    const own =
      "entry" in known
        ? adoptFunction(model, key, known, borrower)
        : adoptVariable(model, key, known, borrower);
    if (own === undefined) return false;
    if (own.name === "" && known.name !== "") {
      own.name = called.get(key) ?? known.name;
      own.linkageName = known.linkageName || (called.has(key) ? known.name : "");
      own.nameReason = `it matches ${known.name} of ${library.name}`;
    }
    const isResolver = "entry" in known && library.isResolver(known);
    symbols.set(own, standsFor.get(old.key) ?? (isResolver ? [] : [...known.exportedNames]));
    return true;
  });
  describeAsRuntime(model, theirs.image, symbols);
  return used;
}

function adoptFunction(
  model: Binary,
  entry: number,
  known: ModelFunction,
  borrower: Borrower,
): ModelFunction {
  const fn =
    model.functionAt(entry) ??
    model.functions.add(new ModelFunction({ entry: model.codeAddress(entry), origin: "Inferred" }));
  if (fn.origin === "Inferred") fn.origin = "Library";
  if (!fn.tags.has(LIBRARY_TAG)) fn.tags.add(LIBRARY_TAG);
  borrower.function(fn, known);
  return fn;
}

function adoptVariable(
  model: Binary,
  address: number,
  known: GlobalVariable,
  borrower: Borrower,
): GlobalVariable | undefined {
  if (known.origin === "Inferred" && known.name === known.inferredName) return undefined;
  const { size, isThreadLocal } = known;
  if (isThreadLocal) return undefined;
  const variable =
    model.globalAt(address) ??
    model.globalVariables.add(
      new GlobalVariable({ address: model.dataAddress(address), size, origin: "Library" }),
    );
  borrower.variable(variable, known);
  return variable;
}
