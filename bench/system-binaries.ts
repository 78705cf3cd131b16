// Every ELF file of /usr/bin, and those that its links lead to, one for each core at a time.
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  rmSync,
  statSync,
} from "node:fs";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { measureOsteon, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const FOLDER = "/usr/bin";
const LONGEST_LISTED = 5;

function isElf(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = Buffer.alloc(4);
  const descriptor = openSync(path, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  return start.toString("latin1") === "\x7fELF";
}

async function check(binary: string) {
  const project = scratch();
  const analysis = await measureOsteon(["analyze", binary, "-o", project, "--jobs", "1"]);
  const failure = analysis.failure ?? (await measureOsteon(["model", "verify", project])).failure;
  rmSync(project, { recursive: true });
  if (failure) console.error(failure);
  return { ...analysis, name: basename(binary), failure };
}

export default async function analyseEverything(): Promise<Table[]> {
  const paths = readdirSync(FOLDER).map((name) => join(FOLDER, name));
  const binaries = [...new Set(paths.filter(existsSync).map((path) => realpathSync(path)))].filter(isElf);
  binaries.sort((a, b) => statSync(b).size - statSync(a).size);
  const results: Awaited<ReturnType<typeof check>>[] = [];
  const queue = binaries.values();
  const work = async (): Promise<void> => {
    for (const binary of queue) results.push(await check(binary));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));

  results.sort((a, b) => b.seconds - a.seconds);
  const failures = results.flatMap(({ name, failure }) => (failure ? name : []));
  const longest = results
    .slice(0, LONGEST_LISTED)
    .map(({ name, seconds, megabytes }) => [name, seconds, megabytes]);
  return [
    {
      title: `Every ELF file of ${FOLDER}`,
      columns: ["Files", "Failures", "Median time, s"],
      rows: [[results.length, failures.join(" ") || "none", results[results.length >> 1].seconds]],
    },
    { title: "The slowest", columns: ["File", "Time, s", "Peak memory, MB"], rows: longest },
  ];
}
