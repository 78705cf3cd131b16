// Two binaries with their models, and what of the one is what of the other.
import type { Program } from "../machine/program.ts";
import type { Address } from "../support/address.ts";
import { present } from "../support/errors.ts";
import type { Features } from "./features.ts";
import { featuresJob } from "./function-features.ts";
import { gatherFeatures } from "./gather.ts";
import { matchFeatures, type Pair } from "./matcher.ts";
import { type Outline, outlineJob } from "./outline.ts";
import { Sameness } from "./sameness.ts";
import { pairVariables, type VariablePair } from "./variables.ts";

export interface Build {
  readonly program: Program;
  /** Runs a job on each of some functions, perhaps on several threads. */
  map<Result>(job: (program: Program, entry: Address) => Result, entries: readonly Address[]): Result[];
}

const featuresOf = ({ program, map }: Build): Features[] =>
  gatherFeatures(program, (entries) => map(featuresJob, entries));

export class Correspondence {
  readonly functions: readonly Pair[];
  readonly variables: readonly VariablePair[];
  /** The functions that have no pair. */
  readonly removed: readonly Features[];
  readonly added: readonly Features[];
  readonly sameness: Sameness;
  readonly #outlines = new Map<Pair, [Outline, Outline]>();
  readonly #forwards: ReadonlyMap<Address, Address>;
  readonly #backwards: ReadonlyMap<Address, Address>;

  constructor(
    readonly old: Build,
    readonly fresh: Build,
  ) {
    const [before, after] = [featuresOf(old), featuresOf(fresh)];
    const pairs = matchFeatures(before, after);
    this.#forwards = new Map(pairs.map((pair) => [pair.old.key, pair.new.key]));
    this.#backwards = new Map(pairs.map((pair) => [pair.new.key, pair.old.key]));
    this.functions = pairs.filter((pair) => pair.old.kind === "function");
    this.removed = before.filter(({ kind, key }) => kind === "function" && !this.#forwards.has(key));
    this.added = after.filter(({ kind, key }) => kind === "function" && !this.#backwards.has(key));
    this.variables = pairVariables(
      old.program,
      fresh.program,
      pairs.filter((pair) => pair.old.kind === "data"),
    );
    this.sameness = new Sameness(this);
  }

  get isOneMachine(): boolean {
    return this.old.program.model.architecture === this.fresh.program.model.architecture;
  }

  /** Those of the old and the new function of each pair. They are made when they are first asked for. */
  outlines(pairs: readonly Pair[]): [Outline, Outline][] {
    const missing = pairs.filter((pair) => !this.#outlines.has(pair));
    const before = this.old.map(
      outlineJob,
      missing.map((pair) => pair.old.key),
    );
    const after = this.fresh.map(
      outlineJob,
      missing.map((pair) => pair.new.key),
    );
    for (const [index, pair] of missing.entries()) this.#outlines.set(pair, [before[index], after[index]]);
    return pairs.map((pair) => present(this.#outlines.get(pair)));
  }

  /** For a function's entry, or an address that code refers to. */
  newAddressOf(address: Address): Address | undefined {
    return this.#forwards.get(address);
  }

  oldAddressOf(address: Address): Address | undefined {
    return this.#backwards.get(address);
  }
}
