// The C of each function, kept until a fact that it read changes.
import type { Binary } from "../../../generated/typescript/model.ts";
import type { DecompiledFunction, DecompileOptions } from "../../decompile/index.ts";
import type { Address } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { MapFunctions } from "../artifacts/producer.ts";
import { CacheFile, digest } from "./cache-file.ts";
import { Facts, shapeFact } from "./facts.ts";
import { type Tracked, trackedDecompile } from "./tracked-decompile.ts";

interface Content {
  /** The value of every fact that a result read, and of every shape, when the results were last good. */
  readonly facts: Record<string, string>;
  readonly results: Record<Address, Tracked<DecompiledFunction>>;
}

export class FunctionCache {
  readonly #contents = new Map<string, Content>();

  constructor(private readonly folder: string) {}

  /** `options.optimisation` must name passes, not a file that could change. */
  decompile(
    model: Binary,
    map: MapFunctions,
    entries: readonly Address[],
    options: DecompileOptions,
  ): DecompiledFunction[] {
    const variant = digest(JSON.stringify([model.binaries, options]))
      .replace(/\W/g, "")
      .slice(0, 12);
    const file = new CacheFile<Content>(this.folder, `decompile-${variant}`);
    const earlier = this.#contents.get(variant) ?? file.read() ?? { facts: {}, results: {} };

    const current = new Facts(model);
    const facts: Content["facts"] = {};
    const note = (key: string): string => {
      facts[key] ??= current.value(key);
      return facts[key];
    };
    const known = [...Object.keys(earlier.facts), ...model.typeDefinitions.map(shapeFact)];
    const changed = new Set(known.filter((key) => note(key) !== earlier.facts[key]));
    current.spread(changed);
    const results: Content["results"] = Object.fromEntries(
      Object.entries(earlier.results).filter(([, { reads }]) => !reads.some((key) => changed.has(key))),
    );

    const missing = entries.filter((entry) => results[entry] === undefined);
    for (const [index, tracked] of map(trackedDecompile, missing, options).entries()) {
      results[missing[index]] = tracked;
      for (const key of tracked.reads) note(key);
    }
    this.#contents.set(variant, { facts, results });
    if (missing.length > 0) file.write({ facts, results });
    return entries.map((entry) => present(results[entry]).result);
  }
}
