// The Python binding: starting, reading a large model, and committing an edit.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Binary } from "../generated/typescript/model.ts";
import { packagePath } from "../src/support/package-path.ts";
import type { DataObject } from "../src/tree/index.ts";
import { corpus } from "./support/corpus.ts";
import { CHECKOUT_PYTHON, osteon, pythonWith, run, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const START_RUNS = 5;
const SCALE = 10;
const BARE_PYODIDE = '(await (await import("pyodide")).loadPyodide()).runPython("print(1)")';

type Python = (args: string[]) => string;

interface Visit {
  readonly seconds: number;
  readonly fields: number;
  readonly megabytes: number | null;
}

const measure = <Result>(python: Python, script: string, ...args: string[]): Result =>
  JSON.parse(python([packagePath("bench", "python", script), ...args]));

function startUp(): Table {
  const script = join(scratch(), "one.py");
  writeFileSync(script, "print(1)\n");
  osteon(["run", script]);
  const ours = seconds(() => osteon(["run", script]), START_RUNS);
  const bare = seconds(
    () => run(process.execPath, ["--input-type=module", "-e", BARE_PYODIDE], { cwd: packagePath() }),
    START_RUNS,
  );
  return {
    title: "A one-line Python script",
    columns: ["`osteon run`, s", "Bare pyodide, s", "Ratio"],
    rows: [[ours, bare, ours / bare]],
  };
}

/** A file with the model's type definitions `times` over, each copy under IDs of its own. */
function repeatedTypes(file: string, times: number): string {
  const text = JSON.stringify(Binary.fromYaml(readFileSync(file, "utf8")).toData().TypeDefinitions);
  const copies = Array.from({ length: times }, (_, copy): DataObject[] =>
    JSON.parse(
      text.replace(/(?<="ID":|"\/TypeDefinitions\/)\d+/g, (id) => String(Number(id) + copy * 2 ** 40)),
    ),
  );
  const repeated = join(scratch(), "model.yml");
  writeFileSync(repeated, Binary.fromData({ TypeDefinitions: copies.flat() }).toYaml());
  return repeated;
}

function loading(file: string, cpython: Python, pyodide: Python): Table {
  const converted = join(scratch(), "revng.yml");
  osteon(["model", "to-revng", file, "-o", converted]);
  const visits = Object.entries({
    "revng.model, on the converted file": measure<Visit>(cpython, "visit.py", "revng", converted),
    msgspec: measure<Visit>(cpython, "visit.py", "msgspec", file),
    "Osteon in CPython": measure<Visit>(cpython, "visit.py", "osteon", file),
    "Osteon in pyodide": measure<Visit>(pyodide, "visit.py", "osteon", file),
  });
  const fastestPeer = Math.min(visits[0][1].seconds, visits[1][1].seconds);
  return {
    title: `From the ${(statSync(file).size / 1e6).toFixed(1)} MB model of \`python\` to having read every field`,
    columns: ["Library", "Fields", "Seconds", "Times the faster peer"],
    rows: visits.map(([name, visit]) => [name, visit.fields, visit.seconds, fastestPeer / visit.seconds]),
  };
}

function scaling(file: string, cpython: Python): Table {
  const [small, large] = [1, SCALE].map((times) =>
    measure<Visit>(cpython, "visit.py", "osteon", repeatedTypes(file, times)),
  );
  const row = (name: string, one: number, many: number) => [name, one, many, many / one];
  return {
    title: "Reading every field in CPython, as the types grow",
    columns: ["", "1×", `${SCALE}×`, "Ratio"],
    rows: [
      row("Seconds", small.seconds, large.seconds),
      row("Peak MB, with the engine", small.megabytes ?? Number.NaN, large.megabytes ?? Number.NaN),
    ],
  };
}

function committing(project: string, pythons: Record<string, Python>): Table {
  const rows = Object.entries(pythons).map(([name, python]) => {
    const { write, fetch, first, later } = measure<Record<string, number>>(python, "commit.py", project);
    return [name, write, first, first / write, later, later / write, fetch];
  });
  const columns = [
    "Python",
    "Writing the file, s",
    "First, s",
    "Ratio",
    "Later ones, s",
    "Ratio",
    "First reading `functions`, s",
  ];
  return { title: "A one-name edit and commit, on `python`", columns, rows };
}

export default async function python(): Promise<Table[]> {
  // An environment of its own, because revng and angr need different versions of one library.
  const interpreter = pythonWith("osteon-model-peers", ["msgspec", "pyyaml", "revng==0.1.1789132351"]);
  const cpython: Python = (args) => run(interpreter, args, { env: CHECKOUT_PYTHON });
  const pyodide: Python = (args) => osteon(["run", ...args]);

  const { binary, debugDirectory } = corpus("python");
  const project = join(scratch(), "project");
  osteon(["analyze", binary, "--debug-dir", debugDirectory, "-o", project]);
  const file = join(project, "model.yml");
  return [
    startUp(),
    loading(file, cpython, pyodide),
    scaling(file, cpython),
    committing(project, { CPython: cpython, pyodide }),
  ];
}
