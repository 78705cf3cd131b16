// Every ELF file of /usr/bin.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readdirSync, readSync } from "node:fs";
import { join } from "node:path";
import { OSTEON, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const FOLDER = "/usr/bin";
const HANG_MILLISECONDS = 30 * 60_000;

function startsAsElf(path: string): boolean {
  const start = Buffer.alloc(4);
  const descriptor = openSync(path, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString("latin1") === "\x7fELF";
}

/** `analyze` stores only a model that verifies. */
export default async function analyseEverything(): Promise<Table[]> {
  const binaries = readdirSync(FOLDER, { withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(FOLDER, entry.name) : []))
    .filter(startsAsElf);
  const output = join(scratch(), "project");
  const failures: string[] = [];
  const elapsed = seconds(() => {
    for (const binary of binaries) {
      const done = spawnSync(process.execPath, [OSTEON, "analyze", binary, "-o", output], {
        timeout: HANG_MILLISECONDS,
      });
      if (done.status !== 0) failures.push(binary);
    }
  });
  const rows = [[binaries.length, failures.join(" ") || "none", elapsed]];
  return [{ title: `Every ELF file of ${FOLDER}`, columns: ["Files", "Failures", "Time, s"], rows }];
}
