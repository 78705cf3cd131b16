// Kills at random moments of storing a project.
import { spawn } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../src/support/package-path.ts";
import { OSTEON, osteon, scratch, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const KILLS = 200;

function killAfter(milliseconds: number, args: readonly string[]): Promise<unknown> {
  const child = spawn(process.execPath, [OSTEON, ...args], { stdio: "ignore" });
  const timer = setTimeout(() => child.kill("SIGKILL"), milliseconds);
  return new Promise((done) => child.on("exit", done)).finally(() => clearTimeout(timer));
}

/** After each kill the model must be the old or the new one, and analysing must find the user's edits in it. */
export default async function killAtRandom(): Promise<Table[]> {
  const binary = packagePath("examples", "inventory");
  const original = join(scratch(), "project");
  const modelOf = (project: string): string => readFileSync(join(project, "model.yml"), "utf8");
  const copy = (): string => {
    const project = join(scratch(), "project");
    cpSync(original, project, { recursive: true });
    return project;
  };
  const analysedAgain = (project: string): string => {
    osteon(["analyze", binary, "-o", project]);
    return modelOf(project);
  };
  osteon(["analyze", binary, "-o", original]);
  osteon(["edit", original, "rename", "main", "start"]);

  const commands = {
    analyze: (project: string) => ["analyze", binary, "--no-debug-info", "-o", project],
    commit: (project: string) => ["edit", project, "rename", "allocate", "obtain"],
  };
  const rows: (string | number)[][] = [];
  for (const [name, command] of Object.entries(commands)) {
    const finished = copy();
    const milliseconds = seconds(() => osteon(command(finished))) * 1000;
    const outcomes = [copy(), finished].map((project) => modelOf(project) + analysedAgain(project));
    const counts = [0, 0, 0];
    for (let kill = 0; kill < KILLS / 2; kill++) {
      const project = copy();
      // The files are written last, so most kills fall near the end.
      await killAfter(milliseconds * (1.1 - 0.6 * Math.random() ** 2), command(project));
      const outcome = outcomes.indexOf(modelOf(project) + analysedAgain(project));
      counts[outcome < 0 ? 2 : outcome]++;
    }
    rows.push([name, ...counts]);
  }
  return [
    {
      title: "Kills at random moments",
      columns: ["During", "Old model", "New model", "Anything else"],
      rows,
    },
  ];
}
