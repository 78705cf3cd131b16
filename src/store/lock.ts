// A lock between processes that survives `kill -9`. Each writer leaves a claim file and then looks for
// others' claims: of two writers at least one sees the other, and steps back. No claim is ever taken
// over, so clearing a dead writer's cannot race with anything.
import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { InputError } from "../support/errors.ts";
import { sleep } from "../support/sleep.ts";

/** No write takes this long, so an older claim is from another machine's crash, or a reused process ID. */
const ABANDONED_MILLISECONDS = 120_000;
const PATIENCE_MILLISECONDS = 2 * ABANDONED_MILLISECONDS;
const MOST_BACK_OFF_MILLISECONDS = 40;
const HOST = encodeURIComponent(hostname());

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function isLive(claim: string): boolean {
  const [host, pid] = claim.split("@").slice(-3);
  const made = statSync(claim, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return Math.abs(Date.now() - made) < ABANDONED_MILLISECONDS && (host !== HOST || isRunning(Number(pid)));
}

/** Runs `action` while no other writer that uses this lock is at work on `file`. */
export function withLock<Result>(file: string, action: () => Result): Result {
  const folder = dirname(file);
  const prefix = `.${basename(file)}.lock@`;
  const ours = `${prefix}${HOST}@${process.pid}@${randomUUID()}`;
  for (const started = Date.now(); Date.now() - started < PATIENCE_MILLISECONDS; ) {
    try {
      writeFileSync(join(folder, ours), "");
      const others = readdirSync(folder)
        .filter((name) => name.startsWith(prefix) && name !== ours)
        .map((name) => join(folder, name));
      if (!others.some(isLive)) {
        for (const abandoned of others) rmSync(abandoned, { force: true });
        return action();
      }
    } finally {
      rmSync(join(folder, ours), { force: true });
    }
    sleep(Math.random() * MOST_BACK_OFF_MILLISECONDS);
  }
  throw new InputError(`cannot write ${file}: another process keeps it locked`);
}
