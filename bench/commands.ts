// Every command, as a whole process, on small and large binaries.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listArtifacts } from "../src/project/index.ts";
import { packagePath } from "../src/support/package-path.ts";
import { osteon, scratch, seconds } from "./support/measure.ts";
import { rowsOf, samples, subjectIn } from "./support/samples.ts";
import type { Table } from "./support/table.ts";

function timeCommands(binary: string): Record<string, number> {
  const cwd = scratch();
  const times: Record<string, number> = {};
  const time = (label: string, ...args: string[]): string => {
    let output = "";
    times[label.replace(/^[^,]+/, "`$&`")] = seconds(() => {
      output = osteon(args, { cwd });
    });
    return output.trim();
  };

  time("--help", "--help");
  time("list", "list", "artifacts");
  time("generate, of the model's schema", "generate", packagePath("schema", "model.yml"), "-o", "classes");
  time("analyze", "analyze", binary, "--no-debug-info", "-o", "project");
  const { fn, struct } = subjectIn(join(cwd, "project"));
  time("decompile, one function", "decompile", "project", fn);
  for (const { name, on, format } of listArtifacts()) {
    // It refuses code that handles exceptions.
    if (name === "recompilable" && readFileSync(binary).includes(".gcc_except_table")) continue;
    const entity = on.includes("Binary") ? [] : [on.includes("Function") ? fn : struct];
    time(
      `artifact ${name}`,
      "artifact",
      name,
      "project",
      ...entity,
      "-o",
      format === "java" ? "Osteon.java" : name,
    );
  }
  time("opt, on all functions", "opt", "ir", "-o", "output");
  time("run, padding_holes.py", "run", packagePath("examples", "padding_holes.py"), "project");

  copyFileSync(join(cwd, "project", "model.yml"), join(cwd, "old.yml"));
  writeFileSync(join(cwd, "types.h"), "struct point { int x, y; };\n");
  const edit = (...args: string[]): string => time(`edit ${args[0]}`, "edit", "project", ...args);
  edit("rename", fn, "probed");
  time("decompile, all, after that edit", "decompile", "project", "-o", "output");
  time("declare", "declare", "project", "types.h");
  edit("comment", "probed", "A comment.");
  edit("merge", struct, edit("split", "probed.a1"));
  edit("retype", "probed.a1", "struct point *");

  const model = (...args: string[]): string => time(`model ${args[0]}`, "model", ...args);
  model("verify", "project");
  model("get", "project", struct);
  model("diff", "old.yml", "project", "-o", "change.yml");
  model("apply", "old.yml", "change.yml", "-o", "new.yml");
  model("merge", "old.yml", "new.yml", "project", "-o", "output");
  model("migrate", "old.yml", "-o", "output");
  model("to-revng", "project", "-o", "revng.yml");
  model("from-revng", "revng.yml", "-o", "output");

  time("analyze, again", "analyze", "project");
  edit("remove", fn);
  edit("define", fn);
  return times;
}

export default async function (): Promise<Table[]> {
  const binaries = samples();
  const columns = ["Command", ...[...binaries.keys()].map((name) => `${name}, s`)];
  return [{ title: "Commands", columns, rows: rowsOf([...binaries.values()].map(timeCommands)) }];
}
