// Every command on a small and a large binary, and the loop of edit, commit and read in each language.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Function, StructDefinition } from "../generated/typescript/project-model.ts";
import { listArtifacts, Project } from "../src/project/index.ts";
import { formatAddress } from "../src/support/address.ts";
import { present } from "../src/support/errors.ts";
import { packagePath } from "../src/support/package-path.ts";
import { corpus } from "./support/corpus.ts";
import { CHECKOUT_PYTHON, osteon, run, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

/** Programs of the system, which nothing was tuned on. */
const SYSTEM_BINARIES = ["/usr/bin/ls", "/usr/bin/bash"];

interface Subject {
  readonly folder: string;
  readonly fn: Function;
  readonly struct: StructDefinition;
  readonly project: Project;
}

/** A function that prints the first field of the struct that it takes. */
function subjectIn(folder: string): Subject {
  const project = Project.openSync(folder, { warn() {} });
  for (const fn of project.model.functions) {
    const prototype = fn.prototype?.resolved();
    const first = prototype?.kind === "CABIFunctionDefinition" ? prototype.arguments.at(0)?.type : undefined;
    const target = first?.kind === "PointerType" ? first.pointeeType?.resolved() : undefined;
    if (target?.kind !== "StructDefinition" || target.fields.length === 0) continue;
    target.fields[0].name = "probe";
    const isPrinted = fn.decompile().text.includes("->probe");
    target.fields[0].name = "";
    if (isPrinted) return { folder, fn, struct: target as StructDefinition, project };
  }
  throw new Error(`no function of ${folder} reads a field of its first argument`);
}

function timeCommands(binary: string): { times: Map<string, number>; subject: Subject } {
  const folder = join(scratch(), "project");
  const [output, header] = ["output", "types.h"].map((name) => join(scratch(), name));
  const times = new Map<string, number>();
  const time = (label: string, ...args: string[]): void =>
    void times.set(
      `\`${label}\``,
      seconds(() => osteon(args)),
    );

  time("--help", "--help");
  time("analyze", "analyze", binary, "--no-debug-info", "-o", folder);
  const subject = subjectIn(folder);
  const [address, id] = [formatAddress(subject.fn.address), String(subject.struct.id)];
  time("decompile FUNCTION", "decompile", folder, address);
  for (const { name, on } of listArtifacts()) {
    const entity = on.includes("Binary") ? [] : [on.includes("Function") ? address : id];
    time(`artifact ${name}`, "artifact", name, folder, ...entity, "-o", output);
  }
  time("edit rename", "edit", folder, "rename", address, "renamed");
  time("decompile, after that edit", "decompile", folder, "-o", output);
  writeFileSync(header, "struct point { int x, y; };\n");
  time("declare", "declare", folder, header);
  time("model verify", "model", "verify", join(folder, "model.yml"));
  time("analyze, again", "analyze", folder);
  return { times, subject };
}

function editLoop({ folder, fn, struct, project }: Subject): Table {
  const script = [
    packagePath("bench", "calls", "edit_loop.py"),
    folder,
    formatAddress(fn.address),
    String(struct.id),
  ];
  project.revert();
  const round = (): void => {
    present(struct.fields.at(0)).name = `renamed_${process.hrtime.bigint()}`;
    project.commit();
    fn.decompile();
  };
  const rows = [
    ["TypeScript", seconds(() => Project.openSync(folder)), seconds(round, 5)],
    ["CPython", ...JSON.parse(run("python3", script, { env: CHECKOUT_PYTHON }))],
    ["pyodide", ...JSON.parse(osteon(["run", ...script]))],
  ];
  const columns = ["Interface", "Open, s", "Rename a field, commit, decompile a function, s"];
  return { title: "The edit loop, on `db`", columns, rows };
}

export default async function (): Promise<Table[]> {
  const binaries = new Map([
    ...SYSTEM_BINARIES.filter(existsSync).map((path) => [path, path] as const),
    ["db", corpus("db").binary],
  ]);
  const results = [...binaries.values()].map(timeCommands);
  const rows = [...results[0].times.keys()].map((label) => [
    label,
    ...results.map(({ times }) => times.get(label) ?? ""),
  ]);
  const columns = ["Command", ...[...binaries.keys()].map((name) => `${name}, s`)];
  return [
    { title: "Commands, as whole processes", columns, rows },
    editLoop(present(results.at(-1)).subject),
  ];
}
