// The C of functions: from the memo, else from the project's cache/, else printed anew.
import type { DecompiledFunction, DecompileOptions } from "../../decompile/index.ts";
import { type Fact, Query, type Tracked } from "../../store/memo.ts";
import { type Address, fromMetaAddress } from "../../support/address.ts";
import { present } from "../../support/errors.ts";
import type { MapFunctions } from "../artifacts/producer.ts";
import { CacheFile, digest } from "./cache-file.ts";
import type { Facts } from "./facts.ts";
import { trackedDecompile } from "./tracked-decompile.ts";

/** Fewer functions are quicker to print again than to look up on disk. */
const FEWEST_STORED = 16;

/** Results that were all good at one time, with the values that their facts had then. */
interface Snapshot {
  readonly facts: readonly Fact[];
  readonly values: readonly string[];
  /** `reads` are positions in `facts`. */
  readonly results: ReadonlyMap<
    Address,
    { readonly result: DecompiledFunction; readonly reads: Uint32Array }
  >;
}

const CODE = new Query<DecompiledFunction>();
/** The last snapshot that was read or written. Its results say for themselves when they are good. */
const SNAPSHOTS = new Query<Snapshot | undefined>();

/** The results for one binary and one set of options, which must name passes, not a file that could change. */
export class DecompiledCode {
  readonly #variant: string;

  constructor(
    private readonly facts: Facts,
    private readonly options: DecompileOptions,
  ) {
    const { binaries, architecture, pointerSize, isBigEndian, defaultAbi, hasLibraryAttributes } =
      facts.model;
    const platform = [binaries, architecture, pointerSize, isBigEndian, defaultAbi, hasLibraryAttributes];
    // Those of a raw image are the user's to say.
    const segments = facts.model.segments.map((each) => [
      `${each.startAddress} ${each.virtualSize} ${each.startOffset} ${each.fileSize}`,
      each.isWriteable,
      each.isExecutable,
    ]);
    this.#variant = digest(JSON.stringify([platform, segments, options]))
      .replace(/\W/g, "")
      .slice(0, 12);
  }

  /** A project in memory has no `folder`. */
  of(entries: readonly Address[], map: MapFunctions, folder: string | undefined): DecompiledFunction[] {
    const isStored = folder !== undefined && entries.length >= FEWEST_STORED;
    const file = isStored ? new CacheFile<Snapshot>(folder, `decompile-${this.#variant}`) : undefined;
    const found = entries.map((entry) => this.#find(entry, file)?.result);
    const missing = [...entries.keys()].filter((index) => found[index] === undefined);
    const wanted = missing.map((index) => entries[index]);
    for (const [position, tracked] of map(trackedDecompile, wanted, this.options).entries()) {
      found[missing[position]] = tracked.result;
      this.facts.memo.keep(CODE, this.#subject(wanted[position]), tracked);
    }
    if (file && missing.length > 0) this.#store(file);
    return found.map((result) => present(result));
  }

  #subject(entry: Address): string {
    return `${this.#variant} ${entry}`;
  }

  #find(entry: Address, file: CacheFile<Snapshot> | undefined): Tracked<DecompiledFunction> | undefined {
    const { facts } = this;
    const known = facts.memo.find(CODE, this.#subject(entry));
    if (known || !file) return known;
    const snapshot = facts.memo.get(SNAPSHOTS, this.#variant, [], () => file.read());
    const stored = snapshot?.results.get(entry);
    if (!snapshot || !stored?.reads.every((at) => facts.value(snapshot.facts[at]) === snapshot.values[at]))
      return undefined;
    const tracked = { result: stored.result, reads: Array.from(stored.reads, (at) => snapshot.facts[at]) };
    facts.memo.keep(CODE, this.#subject(entry), tracked);
    return tracked;
  }

  #store(file: CacheFile<Snapshot>): void {
    const { model, memo } = this.facts;
    const positions = new Map<Fact, number>();
    const positionOf = (fact: Fact): number =>
      positions.get(fact) ?? positions.set(fact, positions.size).size - 1;
    const results = new Map(
      model.functions.flatMap((fn) => {
        const entry = fromMetaAddress(fn.entry);
        const good = this.#find(entry, file);
        // A failure does not say what it read, and so cannot be told to be out of date.
        return good && good.result.failure === undefined
          ? [[entry, { result: good.result, reads: Uint32Array.from(good.reads, positionOf) }]]
          : [];
      }),
    );
    const facts = [...positions.keys()];
    const snapshot = { facts, values: facts.map((fact) => this.facts.value(fact)), results };
    memo.keep(SNAPSHOTS, this.#variant, { result: snapshot, reads: [] });
    file.write(snapshot);
  }
}
