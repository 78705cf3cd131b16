// The server's end of a thread that has the project open. The server itself never blocks.
import { Worker } from "node:worker_threads";
import { messageOf } from "../../support/errors.ts";
import { packagePath } from "../../support/package-path.ts";
import type { LaneReply, LaneRequest, Setup } from "./messages.ts";

export class Lane {
  #worker: Worker | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #isStale = false;

  constructor(private readonly setup: Setup) {}

  /** The thread reads the stored model again before its next answer. */
  markStale(): void {
    this.#isStale = true;
  }

  /** Requests wait for their turn. One that is `abandoned` by then costs nothing. */
  ask(name: string, request: unknown, abandoned?: AbortSignal): Promise<LaneReply> {
    const reply = this.#last.then(() =>
      abandoned?.aborted ? { hasChanged: false } : this.#send(name, request),
    );
    this.#last = reply;
    return reply;
  }

  /** A thread that dies, as of a full heap, costs one answer. The next request starts another. */
  #send(name: string, request: unknown): Promise<LaneReply> {
    this.#worker ??= new Worker(packagePath("dist", "workbench-lane.js"), { workerData: this.setup });
    const worker = this.#worker;
    return new Promise((resolve) => {
      const settle = (reply: LaneReply): void => {
        worker.off("message", settle).off("error", die);
        resolve(reply);
      };
      const die = (error: unknown): void => {
        this.#worker = undefined;
        settle({ failure: { message: messageOf(error), isBug: false }, hasChanged: false });
      };
      worker.on("message", settle).on("error", die);
      worker.postMessage({ name, request, isStale: this.#isStale } satisfies LaneRequest);
      this.#isStale = false;
    });
  }
}
