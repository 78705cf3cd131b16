// Two binaries with their models, and what of the one is what of the other.
import type { GlobalVariable } from "../../generated/typescript/model.ts";
import type { Program } from "../machine/program.ts";
import { type Address, fromMetaAddress } from "../support/address.ts";
import { present } from "../support/errors.ts";
import { lastAtMost } from "../support/search.ts";
import type { Features } from "./features.ts";
import { featuresJob } from "./function-features.ts";
import { gatherFeatures } from "./gather.ts";
import { matchFeatures, type Pair } from "./matcher.ts";
import { type Outline, outlineJob } from "./outline.ts";
import { Sameness } from "./sameness.ts";
import { findByValue } from "./values.ts";

export interface Build {
  readonly program: Program;
  /** Runs a job on each of some functions, perhaps on several threads. */
  map<Result>(job: (program: Program, entry: Address) => Result, entries: readonly Address[]): Result[];
}

export interface VariablePair extends Pick<Pair, "similarity"> {
  readonly reason: Pair["reason"] | "SameValue";
  readonly variable: GlobalVariable;
  /** Where it starts in the new binary, whose model may have no variable there. */
  readonly address: Address;
  /** The pairs of addresses within it, in order. */
  readonly parts: readonly Pair[];
}

export const sizeOf = ({ size, type }: GlobalVariable): number => Number(size || type?.byteSize() || 1);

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
    const used = this.#pairVariables(pairs.filter((pair) => pair.old.kind === "data"));
    this.variables = [...used, ...this.#pairByValue(used)].sort(
      (a, b) => fromMetaAddress(a.variable.address) - fromMetaAddress(b.variable.address),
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

  /** A variable goes with the first of its bytes that has a pair, since later fields may have moved within it. */
  #pairVariables(data: readonly Pair[]): VariablePair[] {
    const taken = new Set<Address>();
    return this.old.program.model.globalVariables.flatMap((variable) => {
      const start = fromMetaAddress(variable.address);
      const after = (address: Address) => lastAtMost(data, address - 1, (pair) => pair.old.key) + 1;
      const parts = data.slice(after(start), after(start + sizeOf(variable)));
      if (parts.length === 0) return [];
      const address = parts[0].new.key - (parts[0].old.key - start);
      if (taken.has(address)) return [];
      taken.add(address);
      return { variable, address, parts, similarity: parts[0].similarity, reason: parts[0].reason };
    });
  }

  /** Pairs the variables that are left, where that puts none inside another. */
  #pairByValue(used: readonly VariablePair[]): VariablePair[] {
    const [paired, placed] = [
      new Set(used.map(({ variable }) => variable)),
      used.toSorted((a, b) => a.address - b.address),
    ];
    const rest = this.old.program.model.globalVariables.filter((each) => !paired.has(each));
    const ranges = rest.map((variable) => {
      const start = fromMetaAddress(variable.address);
      return { start, end: start + sizeOf(variable) };
    });
    const moves = findByValue(this.old.program.image, this.fresh.program.image, ranges);
    return rest.flatMap((variable, index): VariablePair[] => {
      const address = moves.get(ranges[index].start);
      if (address === undefined || this.#backwards.has(address)) return [];
      const before = placed[lastAtMost(placed, address + sizeOf(variable) - 1, (pair) => pair.address)];
      if (before && before.address + sizeOf(before.variable) > address) return [];
      return [{ variable, address, parts: [], similarity: 1, reason: "SameValue" }];
    });
  }
}
