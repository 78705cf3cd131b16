// Whether edits last, and what they cost an analysis.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { Project } from "../src/project/index.ts";
import { nameEveryField } from "./edits/names.ts";
import { runSession } from "./edits/random-session.ts";
import { keptAccesses } from "./edits/true-prototypes.ts";
import { corpus } from "./support/corpus.ts";
import { median, osteon, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const BINARIES = ["lua", "nl", "vsftpd"];
const SEED = Number(process.env.OSTEON_SEED ?? 1);
const SESSION_STEPS = Number(process.env.OSTEON_SESSION_STEPS ?? 100);
const RETYPED_FUNCTIONS = 50;
const EDITS = 2000;
const TIMED_RUNS = 7;

function sessions(): Table {
  const rows = BINARIES.map((name) => {
    const { steps, sightings, faults } = runSession(corpus(name).binary, SEED, SESSION_STEPS);
    for (const fault of faults) console.error(`${name}: ${fault}`);
    if (faults.length > 0) process.exitCode = 1;
    const all = [...steps.values()].reduce((sum, count) => sum + count, 0);
    return [
      name,
      all,
      ...["analyse", "undo", "git merge"].map((kind) => steps.get(kind) ?? 0),
      sightings,
      faults.length,
    ];
  });
  const columns = [
    "Binary",
    "Steps",
    "Analyses",
    "Undos",
    "Merges",
    "Names in sight at the end",
    "Steps that lost one",
  ];
  return { title: "Random sessions", columns, rows };
}

function truePrototypes(): Table {
  const rows = BINARIES.map((name) => {
    const { retyped, refused, named, kept } = keptAccesses(corpus(name), RETYPED_FUNCTIONS, SEED);
    return [name, retyped, refused, named, kept, `${((100 * kept) / named).toFixed(2)}%`];
  });
  return {
    title: "True prototypes",
    columns: ["Binary", "Retyped", "Refused", "Named accesses", "Kept", "Share"],
    rows,
  };
}

/** Fields first, and then functions, until there are as many edits as wanted. */
function cost(name: string): (string | number)[] {
  const [plain, edited] = ["plain", "edited"].map((folder) => join(scratch(), folder));
  osteon(["analyze", corpus(name).binary, "--no-debug-info", "-o", plain]);
  cpSync(plain, edited, { recursive: true });
  const project = Project.openSync(edited);
  const named = nameEveryField(project.model, EDITS);
  for (const fn of project.model.functions.slice(0, EDITS - named)) fn.comment = "Read.";
  project.commit();
  const runs = Array.from({ length: TIMED_RUNS }, () =>
    [plain, edited].map((folder) => seconds(() => osteon(["analyze", folder]))),
  );
  const [without, withEdits] = [0, 1].map((index) => median(runs.map((run) => run[index])));
  return [name, project.model.history.edits.length, without, withEdits, withEdits / without];
}

const costs = (): Table => ({
  title: "Analysing again, in seconds",
  columns: ["Binary", "Edits", "Without them", "With them", "Ratio"],
  rows: ["lua", "bfd", "db"].map(cost),
});

export default async function benchmark(): Promise<Table[]> {
  const parts = Object.entries({ sessions, prototypes: truePrototypes, cost: costs });
  return parts.filter(([name]) => (process.env.OSTEON_EDITS_PART ?? name) === name).map(([, part]) => part());
}
