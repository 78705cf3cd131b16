/**
 * Carries Ctrl-C and standard input from the main thread to the thread that runs Python. A thread that is
 * blocked in a read gets no signal, so the main thread reads for it, and it waits for whichever comes first.
 */
import { constants } from "node:os";

const [SIGNAL, WAKE_UPS, FILLED] = [0, 1, 2];
const HEADER_BYTES = 12;
const INPUT_BYTES = 1 << 16;
const EMPTY = -1;

export class Terminal {
  readonly #header: Int32Array;
  readonly #input: Uint8Array;
  #isWaitingForInput = false;
  #unread: Uint8Array | undefined;
  #chunks: AsyncIterator<Buffer> | undefined;

  /** The second thread passes the first's `memory`. */
  constructor(readonly memory = new SharedArrayBuffer(HEADER_BYTES + INPUT_BYTES)) {
    this.#header = new Int32Array(memory, 0, HEADER_BYTES / 4);
    this.#input = new Uint8Array(memory, HEADER_BYTES);
  }

  /** Holds the number of a signal until Python takes it. */
  get signal(): Int32Array {
    return this.#header.subarray(SIGNAL, SIGNAL + 1);
  }

  get hasPendingSignal(): boolean {
    return Atomics.load(this.#header, SIGNAL) !== 0;
  }

  /** On the main thread. */
  interrupt(): void {
    this.#publish(SIGNAL, constants.signals.SIGINT);
  }

  /** On the main thread: answers one request for input. */
  async supplyInput(): Promise<void> {
    this.#chunks ??= process.stdin[Symbol.asyncIterator]();
    if (!this.#unread?.length) this.#unread = (await this.#chunks.next()).value;
    const part = this.#unread?.subarray(0, INPUT_BYTES) ?? new Uint8Array();
    this.#unread = this.#unread?.subarray(part.length);
    this.#input.set(part);
    this.#publish(FILLED, part.length);
  }

  /** On Python's thread. Gives the number of bytes read, or nothing if a signal came first. */
  readInput(into: Uint8Array, request: () => void): number | undefined {
    if (!this.#unread?.length) {
      if (!this.#isWaitingForInput) {
        Atomics.store(this.#header, FILLED, EMPTY);
        this.#isWaitingForInput = true;
        request();
      }
      for (;;) {
        const wakeUps = Atomics.load(this.#header, WAKE_UPS);
        if (Atomics.load(this.#header, FILLED) !== EMPTY) break;
        if (this.hasPendingSignal) return undefined;
        Atomics.wait(this.#header, WAKE_UPS, wakeUps);
      }
      this.#isWaitingForInput = false;
      this.#unread = this.#input.subarray(0, this.#header[FILLED]);
    }
    const part = this.#unread.subarray(0, into.length);
    into.set(part);
    this.#unread = this.#unread.subarray(part.length);
    return part.length;
  }

  #publish(slot: number, value: number): void {
    Atomics.store(this.#header, slot, value);
    Atomics.add(this.#header, WAKE_UPS, 1);
    Atomics.notify(this.#header, slot);
    Atomics.notify(this.#header, WAKE_UPS);
  }
}
