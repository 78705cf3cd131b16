// Threads that a synchronous caller can wait for. The API is synchronous, yet some libraries start only
// asynchronously, and per-function work uses all cores: both run behind a `BlockingWorker`.
import {
  MessageChannel,
  type MessagePort,
  receiveMessageOnPort,
  Worker,
  workerData,
} from "node:worker_threads";
import { InputError, messageOf } from "./errors.ts";
import { packagePath } from "./package-path.ts";

type Reply<Result> = { result: Result } | { error: string; isInputError: boolean };

interface Link {
  readonly port: MessagePort;
  /** Counts the replies posted. */
  readonly replies: Int32Array;
}

export class BlockingWorker<Request, Result> {
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #replies = new Int32Array(new SharedArrayBuffer(4));
  #received = 0;

  /** Starts `<entry>.entry.ts`, which calls `serve`. An idle worker does not keep the process alive. */
  constructor(entry: string) {
    const { port1, port2 } = new MessageChannel();
    const link: Link = { port: port2, replies: this.#replies };
    this.#port = port1;
    this.#worker = new Worker(packagePath("dist", `${entry}.js`), {
      workerData: link,
      transferList: [port2],
      execArgv: [],
    });
    this.#worker.unref();
  }

  /** Starts a request. Each `send` is answered by one `receive`, in order. */
  send(request: Request): void {
    this.#port.postMessage(request);
  }

  /** Waits for the next reply, and says whether it has come. A thread that died sends none. */
  wait(milliseconds: number): boolean {
    Atomics.wait(this.#replies, 0, this.#received, milliseconds);
    return Atomics.load(this.#replies, 0) !== this.#received;
  }

  /** Takes the next reply. What the worker threw is thrown here. */
  receive(): Result {
    while (!this.wait(Number.POSITIVE_INFINITY));
    this.#received++;
    const reply: Reply<Result> = receiveMessageOnPort(this.#port)?.message;
    if ("result" in reply) return reply.result;
    throw reply.isInputError ? new InputError(reply.error) : new Error(reply.error);
  }

  call(request: Request): Result {
    this.send(request);
    return this.receive();
  }

  close(): void {
    void this.#worker.terminate();
  }
}

/** The worker's side: answers each request with `handle`, one at a time. Both carry plain data only. */
export function serve<Request, Result>(handle: (request: Request) => Result | Promise<Result>): void {
  const { port, replies }: Link = workerData;
  let queue = Promise.resolve();
  port.on("message", (request: Request) => {
    queue = queue.then(async () => {
      try {
        port.postMessage({ result: await handle(request) });
      } catch (error) {
        port.postMessage({ error: messageOf(error), isInputError: error instanceof InputError });
      }
      Atomics.add(replies, 0, 1);
      Atomics.notify(replies, 0);
    });
  });
}
