/**
 * The engine as a child of CPython, which passes the protocol's version and its own process ID. Each
 * message is a line on standard input or output: `>` and a request, or `<` and a reply.
 */
import { readSync, writeSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { packagePath } from "../../support/package-path.ts";
import { createEngine } from "./engine.ts";

const PROTOCOL_VERSION = "1";
const NEWLINE = 0x0a;
const READ_BYTES = 1 << 16;

// Node makes a pipe non-blocking once anything touches its stream, as starting a thread does. Replies need
// it to block, and so does Python, whose standard error this is too.
for (const stream of [process.stdout, process.stderr])
  (stream as { _handle?: { setBlocking(on: boolean): void } })._handle?.setBlocking(true);

let unread = Buffer.alloc(0);

function receive(): string {
  const parts: Buffer[] = [];
  while (!unread.includes(NEWLINE)) {
    parts.push(unread);
    const chunk = Buffer.allocUnsafe(READ_BYTES);
    unread = chunk.subarray(0, readSync(0, chunk));
    if (unread.length === 0) process.exit();
  }
  const end = unread.indexOf(NEWLINE);
  parts.push(unread.subarray(0, end));
  unread = unread.subarray(end + 1);
  return Buffer.concat(parts).toString();
}

function send(mark: ">" | "<", message: string): void {
  const line = Buffer.from(`${mark}${message}\n`);
  try {
    for (let sent = 0; sent < line.length; ) sent += writeSync(1, line, sent);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EPIPE") throw error;
    process.exit();
  }
}

/** Answers Python's requests until a reply comes. */
function serve(): string {
  for (;;) {
    const line = receive();
    if (line.startsWith("<")) return line.slice(1);
    send("<", engine.answer(line.slice(1)));
  }
}

const engine = createEngine((request) => {
  send(">", request);
  return serve();
});

const [version, parent] = process.argv.slice(2);
if (version !== PROTOCOL_VERSION) {
  const message = `the osteon wheel does not match the npm package in ${packagePath()}; install the same version of both`;
  receive();
  send("<", JSON.stringify({ error: { kind: "internal", message } }));
} else {
  new Worker(packagePath("dist", "orphan-watch.js"), { workerData: Number(parent) }).unref();
  serve();
}
