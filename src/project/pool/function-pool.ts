// Spreads per-function work over threads. The calling thread works too, and results keep the order of
// the request, so the output does not depend on the number of threads.
import type { Program } from "../../machine/program.ts";
import type { Address } from "../../support/address.ts";
import { BlockingWorker } from "../../support/blocking-worker.ts";
import { revisionOf } from "../../tree/index.ts";
import type { FunctionJob } from "../artifacts/producer.ts";
import { JOBS } from "./jobs.ts";
import { type JobBatch, type Share, takeShare } from "./messages.ts";
import { type Resources, resourcesNow, threadsFor } from "./thread-count.ts";

/** A worker that runs out of memory dies in silence. After this long, we do its share ourselves. */
const PATIENCE_MILLISECONDS = 60_000;

interface Helper {
  readonly thread: BlockingWorker<JobBatch, Share>;
  /** What it holds a copy of, and the revision that the model had then. */
  program?: Program;
  revision?: number;
}

export class FunctionPool {
  readonly #helpers = new Set<Helper>();

  /** `threads` counts the caller's. */
  constructor(
    private readonly threads: number,
    private readonly countThreads: (codeBytes: number, resources: Resources) => number = threadsFor,
  ) {}

  map<Options, Result>(
    program: Program,
    job: FunctionJob<Options, Result>,
    entries: readonly Address[],
    options: Options,
    progress?: (done: number, total: number) => void,
  ): Result[] {
    const name = [...JOBS].find(([, listed]) => listed === job)?.[0];
    const sizes = entries.map((entry) => program.codeSize(entry));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const worthwhile = this.countThreads(total, resourcesNow(this.#helpers.size));
    const helpers =
      name === undefined ? [] : this.#take(Math.min(this.threads, worthwhile, entries.length) - 1);

    // The largest go first, so that no thread is left alone with one at the end.
    const order = [...entries.keys()];
    if (helpers.length > 0) order.sort((a, b) => sizes[b] - sizes[a]);
    const batch: JobBatch = {
      job: name ?? "",
      options,
      entries: order.map((index) => entries[index]),
      next: new Int32Array(new SharedArrayBuffer(4)),
    };
    this.#start(helpers, batch, program);

    const results = new Map<number, Result>();
    const keep = (share: Share): void => {
      for (const [position, result] of share) results.set(order[position], result as Result);
    };
    try {
      keep(
        takeShare(batch, (entry, position) => {
          progress?.(position, entries.length);
          return job(program, entry, options);
        }),
      );
      for (const helper of helpers)
        if (helper.thread.wait(PATIENCE_MILLISECONDS)) keep(helper.thread.receive());
        else this.#dismiss(helper);
    } catch (error) {
      this.close();
      throw error;
    }
    return entries.map((entry, index) =>
      results.has(index) ? (results.get(index) as Result) : job(program, entry, options),
    );
  }

  /** Stops the threads. They start again when they are next needed. */
  close(): void {
    for (const helper of this.#helpers) this.#dismiss(helper);
  }

  #take(count: number): Helper[] {
    while (this.#helpers.size < count) this.#helpers.add({ thread: new BlockingWorker("function-worker") });
    return [...this.#helpers].slice(0, Math.max(count, 0));
  }

  #start(helpers: readonly Helper[], batch: JobBatch, program: Program): void {
    let model: string | undefined;
    const revision = revisionOf(program.model);
    for (const helper of helpers) {
      if (helper.program === program && helper.revision === revision) {
        helper.thread.send(batch);
        continue;
      }
      model ??= JSON.stringify(program.model.toData());
      const bytes = helper.program?.image === program.image ? undefined : program.image.bytes;
      const { image, opening } = program.platform;
      helper.thread.send({ ...batch, program: { model, path: image.path, opening, bytes } });
      helper.program = program;
      helper.revision = revision;
    }
  }

  #dismiss(helper: Helper): void {
    helper.thread.close();
    this.#helpers.delete(helper);
  }
}
