// What an open project keeps between calls, apart from its model.
import { availableParallelism } from "node:os";
import type { Binary } from "../../generated/typescript/model.ts";
import { type DecompileOptions, decompileFunction } from "../decompile/index.ts";
import { Program } from "../machine/program.ts";
import type { SpareCode } from "../machine/spare-code.ts";
import type { Address } from "../support/address.ts";
import { InputError } from "../support/errors.ts";
import { requireHeap } from "../support/heap.ts";
import { forTerminal } from "../support/terminal-text.ts";
import { revisionOf } from "../tree/index.ts";
import type { OpenOptions } from "./analysis/options.ts";
import type { FunctionJob, MapFunctions } from "./artifacts/producer.ts";
import type { BinaryFile } from "./binary-file.ts";
import { ArtifactMemo } from "./cache/artifact-memo.ts";
import { FunctionCache } from "./cache/function-cache.ts";
import { FunctionPool } from "./pool/function-pool.ts";

/** Fewer functions are quicker to decompile again than to look up. */
const FEWEST_CACHED = 16;

export class Session {
  readonly memo = new ArtifactMemo();
  readonly #cache: FunctionCache | undefined;
  readonly warn: (text: string) => void;
  readonly #pool: FunctionPool;
  #latest: { program: Program; revision: number } | undefined;

  /**
   * `file` is absent for a model file with no project around it, which messages call `name`. A project in
   * memory has no `folder`. Only a session whose model nobody edits may have `spareCode`.
   */
  constructor(
    private readonly name: string,
    private readonly file: BinaryFile | undefined,
    folder: string | undefined,
    readonly options: OpenOptions,
    private readonly spareCode?: SpareCode,
  ) {
    const { warn = (text) => console.error(`warning: ${text}`), jobs = availableParallelism() } = options;
    if (!Number.isInteger(jobs) || jobs < 1) throw new InputError(`jobs must be 1 or more, not ${jobs}`);
    this.warn = (text) => warn(forTerminal(text));
    this.#cache = folder === undefined ? undefined : new FunctionCache(folder);
    this.#pool = new FunctionPool(jobs);
  }

  get hasBinary(): boolean {
    return this.file !== undefined;
  }

  binary(): BinaryFile {
    if (this.file) return this.file;
    throw new InputError(
      `${this.name} is a model with no binary; this needs a project's folder, or a binary`,
    );
  }

  /** The binary's code as `model` now describes it. */
  program(model: Binary): Program {
    const revision = revisionOf(model);
    if (this.#latest?.program.model === model && this.#latest.revision === revision)
      return this.#latest.program;
    const file = this.binary();
    if (!file.isDescribedBy(model))
      throw new InputError(
        `${file.path} has changed since it was analysed; put it back, or analyse it again`,
      );
    this.#latest = { program: new Program(model, file.platform, this.spareCode), revision };
    return this.#latest.program;
  }

  /** `task` is what the progress bar calls the work. */
  mapper(model: Binary, task: string): MapFunctions {
    const { progress } = this.options;
    return (job, entries, options) =>
      this.#pool.map(this.program(model), job, entries, options, (done, total) => {
        requireHeap(this.name);
        progress?.({ task, done, total });
      });
  }

  /** As `mapper`, but C comes from the cache where it can. */
  cachingMapper(model: Binary, task: string): MapFunctions {
    const map = this.mapper(model, task);
    return <Options, Result>(
      job: FunctionJob<Options, Result>,
      entries: readonly Address[],
      options: Options,
    ) =>
      (job as unknown) === decompileFunction && this.#cache && entries.length >= FEWEST_CACHED
        ? (this.#cache.decompile(model, map, entries, options as DecompileOptions) as Result[])
        : map(job, entries, options);
  }

  close(): void {
    this.#pool.close();
  }
}
