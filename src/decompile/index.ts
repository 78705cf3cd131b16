/** Decompiles one function of a program. */

import { commentLines } from "../c/tree/literals.ts";
import type { Span } from "../c/tree/markup.ts";
import { type PrintOptions, printFunction } from "../c/tree/printer.ts";
import { spellType } from "../c/tree/spelling.ts";
import type { IRFunction } from "../ir/function.ts";
import type { Program } from "../machine/program.ts";
import { unsetReads } from "../machine/registers/unset.ts";
import { createPipeline } from "../opt/pipeline.ts";
import { type Address, formatAddress } from "../support/address.ts";
import { reasonFor } from "../support/containment.ts";
import { FunctionError, InputError, present } from "../support/errors.ts";
import { protectAccesses } from "./cautious.ts";
import { type Helper, UNBOUNDED_ARRAYS } from "./emit/helpers.ts";
import { Exceptions } from "./exceptions/model.ts";
import {
  buildFunctionTree,
  type FunctionTree,
  type PassOptions,
  type ResolvedFunction,
  resolveAddresses,
} from "./function-tree.ts";
import { lowestEditedSlot } from "./model/homes.ts";
import { ModelEnvironment, namesLocals } from "./model/model-environment.ts";
import { findMisfit, type Misfit } from "./model/narrow-prototypes.ts";
import { narrowByCallers } from "./model/narrow-values.ts";
import { findOmittedArguments } from "./model/omitted-arguments.ts";
import { type FunctionSymbol, type SymbolReference, Symbols } from "./model/symbols.ts";

export type { Helper, SymbolReference };

export interface DecompileOptions extends PrintOptions, PassOptions {
  /** Flags that choose the passes. The default is `-O`. */
  readonly optimisation?: readonly string[] | undefined;
  /**
   * Spells every address of data by its place in the binary, for output that keeps the binary's memory
   * whole: a string is `text_at(address, "…")`, which that output must define.
   */
  readonly isInPlace?: boolean | undefined;
  /** Shows all that an exception runs, as the machine does it. */
  readonly cleanups?: boolean | undefined;
}

/** A local as it is printed, with the `Location` under which the model can name, type or comment it. */
export interface PrintedLocal {
  readonly key: string;
  readonly name: string;
  readonly type: string;
}

interface Dependencies {
  /** The function itself. */
  readonly self: SymbolReference;
  readonly references: readonly SymbolReference[];
  readonly helpers: readonly Helper[];
  /** What the reader should know, such as a prototype that the code contradicts. */
  readonly warnings: readonly string[];
}

export interface DecompiledTree extends FunctionTree, Dependencies {
  readonly declaration: FunctionSymbol;
}

export interface DecompiledFunction extends Dependencies {
  /** The definition; or a comment with the reason, if there is a `failure`. */
  readonly text: string;
  readonly spans: readonly Span[];
  readonly lineAddresses: readonly (Address | undefined)[];
  readonly locals: readonly PrintedLocal[];
  readonly failure: string | undefined;
}

/** After a `misfit` has shown a user's prototype to be too narrow, it starts again without such prototypes. */
export function optimisedCode(
  program: Program,
  entry: Address,
  options: DecompileOptions,
  misfit?: Misfit,
): { fn: IRFunction; environment: ModelEnvironment; misfit: Misfit | undefined } {
  const entity = program.functionAt(entry);
  const pipeline = createPipeline(options.optimisation);
  const { caution } = program;
  const lowestEdited = entity === undefined ? 0 : lowestEditedSlot(entity);
  const canUseSpare =
    !caution &&
    entity !== undefined &&
    !namesLocals(entity) &&
    lowestEdited >= 0 &&
    pipeline.equals(createPipeline());
  const spare = canUseSpare ? program.shelf?.take(entry) : undefined;
  const fn = spare ?? program.lift(entry);
  fn.frame.spillLimit = Math.min(fn.frame.spillLimit, lowestEdited);
  const environment = new ModelEnvironment(
    Symbols.of(program, program.isCautious || misfit !== undefined),
    present(entity),
    fn,
    options.isInPlace ?? false,
    caution ? undefined : new Exceptions(program, present(entity), pipeline, options.cleanups ?? false),
  );
  if (caution) protectAccesses(program, fn, caution);
  if (spare === undefined) program.optimise(fn, pipeline);
  if (program.isForReader && narrowByCallers(program, present(entity), environment.self, fn))
    pipeline.run(fn, { memory: program });
  const found =
    program.isCautious || misfit
      ? undefined
      : findMisfit(fn, environment.self, (call) => environment.callee(call), program.image);
  return found === undefined ? { fn, environment, misfit } : optimisedCode(program, entry, options, found);
}

/** The types and field accesses that the function's C has. Nothing if it has no C; decompiling it says why. */
export function resolveFunction(program: Program, entry: Address): ResolvedFunction | undefined {
  const outcome = attempt(() => {
    const { fn, environment } = optimisedCode(program, entry, {});
    return resolveAddresses(fn, environment);
  });
  return "result" in outcome ? outcome.result : undefined;
}

export type Outcome<Result> = { readonly result: Result } | { readonly failure: string };

/** What some work on one function gives, or why that function cannot be read. */
export function attempt<Result>(work: () => Result): Outcome<Result> {
  try {
    return { result: work() };
  } catch (error) {
    return { failure: failureOf(error) };
  }
}

/** Throws on what is wrong with more than one function. */
function failureOf(error: unknown): string {
  if (error instanceof InputError && !(error instanceof FunctionError)) throw error;
  return reasonFor(error);
}

/** The C tree of the function at `entry`. Throws if it cannot be lifted. */
export function decompileTree(
  program: Program,
  entry: Address,
  options: DecompileOptions = {},
): DecompiledTree {
  const { fn, environment, misfit } = optimisedCode(program, entry, options);
  const unset = unsetReads(fn);
  const omitted = findOmittedArguments(program, present(program.functionAt(entry)), fn);
  const tree = buildFunctionTree(fn, environment, options);
  const { reference: self, contradiction } = environment.self;
  const warnings: string[] = [];
  if (contradiction !== undefined) {
    const text = `the code contradicts its prototype: ${contradiction}`;
    warnings.push(`${self.identifier}: ${text}`);
    tree.definition.body.unshift({ kind: "comment", text: `Shown by its machine signature, since ${text}.` });
  }
  if (misfit?.contradiction !== undefined) {
    const text = `the code contradicts ${misfit.contradiction}`;
    warnings.push(`${self.identifier}: ${text}`);
    tree.definition.body.unshift({ kind: "comment", text: `Shown by machine signatures, since ${text}.` });
  }
  if (unset.length > 0) {
    const reads = unset.map(({ register, address }) => `${register} at ${formatAddress(address)}`).join(", ");
    const text = `reads what is neither an argument nor the result of a call: ${reads}`;
    warnings.push(`${self.identifier} ${text}`);
    tree.definition.body.unshift({ kind: "comment", text: `This function ${text}.` });
  }
  if (omitted.length > 0) {
    const calls = omitted
      .map(({ register, address }) => `${register} at ${formatAddress(address)}`)
      .join(", ");
    const text = `may forward more float arguments than are shown, unless a prototype says otherwise: ${calls}`;
    warnings.push(`${self.identifier} ${text}`);
    tree.definition.body.unshift({ kind: "comment", text: `This function ${text}.` });
  }
  if (tree.isCoarse) warnings.push(`${self.identifier}: too large to merge all its variables`);
  return {
    ...tree,
    declaration: environment.self,
    self,
    references: [...environment.references],
    helpers: [...environment.helpers.values()],
    warnings,
  };
}

/** The C of the function at `entry`, as plain data. What goes wrong in that one function is its `failure`. */
export function decompileFunction(
  program: Program,
  entry: Address,
  options: DecompileOptions = {},
  onTree?: (tree: DecompiledTree) => void,
): DecompiledFunction {
  createPipeline(options.optimisation);
  try {
    const tree = decompileTree(program, entry, options);
    onTree?.(tree);
    const { definition, locals, self, references, helpers, warnings } = tree;
    const printed = locals.map(({ key, name, type }) => ({ key, name, type: spellType(type) }));
    const { mayPassBounds, ...code } = printFunction(definition, options);
    return {
      ...code,
      locals: printed,
      self,
      references,
      helpers: mayPassBounds ? [...helpers, UNBOUNDED_ARRAYS] : helpers,
      warnings,
      failure: undefined,
    };
  } catch (error) {
    const entity = program.functionAt(entry);
    if (entity === undefined) throw error;
    const failure = failureOf(error);
    const { reference: self } = Symbols.of(program).function(entity);
    const warning = `${self.identifier}, at ${formatAddress(entry)}, could not be decompiled: ${failure}`;
    const text = `${commentLines(warning).join("\n")}\n`;
    const spans = options.spans
      ? [{ start: 0, end: text.length - 1, kind: "comment", identity: "" } as const]
      : [];
    return {
      text,
      spans,
      lineAddresses: [entry],
      locals: [],
      self,
      references: [],
      helpers: [],
      warnings: [warning],
      failure,
    };
  }
}
