// One project as all tabs see it: it routes their requests, runs analyses, and notices other writers.
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { existsSync, watchFile } from "node:fs";
import { basename } from "node:path";
import { printable } from "../../draw/text.ts";
import type { Calls, Status } from "../../page/content/questions.ts";
import { type Analysis, startAnalysis } from "./analysis.ts";
import { Lane } from "./lane.ts";
import type { LaneReply, Setup } from "./messages.ts";
import { type LaneName, REQUESTS } from "./requests.ts";

/** Polling, unlike the system's notifications, outlasts a checkout that replaces the folder. */
const WATCH_MILLISECONDS = 200;

export class Workbench extends EventEmitter<{ status: [Status] }> {
  status: Status;
  readonly #lanes: Record<LaneName, Lane>;
  #analysis: Analysis | undefined;
  #isAnalysisDue = false;

  constructor(
    private readonly setup: Setup,
    private readonly modelFile: string,
  ) {
    super();
    this.setMaxListeners(0);
    this.#lanes = {
      quick: new Lane({ ...setup, options: { ...setup.options, jobs: 1 } }),
      slow: new Lane(setup),
      diff: new Lane(setup),
    };
    this.status = {
      name: printable(basename(setup.binary ?? setup.project)),
      isOpening: setup.binary === undefined,
    };
    watchFile(modelFile, { interval: WATCH_MILLISECONDS }, ({ nlink }) => nlink > 0 && void this.#refresh());
    if (setup.binary === undefined) void this.#refresh();
    else this.#analyse();
  }

  /** An edit is answered only once it is stored. */
  async call(
    name: keyof Calls,
    request: unknown,
    abandoned: AbortSignal,
  ): Promise<Omit<LaneReply, "hasChanged">> {
    if (name === "analyse") this.#analyse();
    else if (name === "cancel") this.cancel();
    else if (name !== "edit") return this.#lanes[REQUESTS[name][0]].ask(name, request, abandoned);
    else {
      const reply = await this.#lanes.quick.ask(name, request);
      if (reply.hasChanged) this.#changed({});
      if (reply.failure) return reply;
      if (reply.json === "true") this.#analyse();
    }
    return { json: JSON.stringify(this.status) };
  }

  cancel(): void {
    this.#isAnalysisDue = false;
    this.#analysis?.cancel();
  }

  #update(change: Partial<Status>): void {
    this.status = { ...this.status, ...change };
    this.emit("status", this.status);
  }

  #changed(change: Partial<Status>): void {
    this.#lanes.slow.markStale();
    this.#lanes.diff.markStale();
    this.#update({ ...change, revision: randomUUID() });
  }

  /** The quick lane is never marked stale: a request that waits before this one would take in the change, untold. */
  async #refresh(): Promise<void> {
    const { json, failure, hasChanged } = await this.#lanes.quick.ask("refresh", {});
    if (failure) this.#update({ problem: failure.message, isOpening: false });
    else if (hasChanged || this.status.problem !== undefined)
      this.#changed({ name: printable(JSON.parse(json ?? "")) || this.status.name, problem: undefined });
  }

  /** One that is under way has not seen the latest edits, so another follows it. */
  #analyse(): void {
    this.#isAnalysisDue = this.#analysis !== undefined;
    if (this.#analysis) return;
    this.#update({ analysis: { task: "starting", done: 0, total: 1 }, problem: undefined });
    const setup = this.status.revision === undefined ? this.setup : { ...this.setup, binary: undefined };
    this.#analysis = startAnalysis(setup, (analysis) => this.#update({ analysis }));
    void this.#analysis.ended.then(async (problem) => {
      if (problem === undefined && existsSync(this.modelFile)) await this.#refresh();
      this.#analysis = undefined;
      this.#update({ analysis: undefined, ...(problem !== undefined && { problem }) });
      if (this.#isAnalysisDue) this.#analyse();
    });
  }
}
