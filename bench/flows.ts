// How many known flows are found, and how many of those reported are false. `FLOWS=held-out` runs one set.
import { basename } from "node:path";
import { programsIn, scoreFlows } from "./flows/score.ts";
import type { Table } from "./support/table.ts";

const SETS = process.env.FLOWS?.split(",") ?? ["tuned", "held-out"];
const COMPILERS = process.env.COMPILERS?.split(",") ?? ["gcc", "clang"];

export default async function (): Promise<Table[]> {
  const rows: (string | number)[][] = [];
  const faults: string[][] = [];
  for (const set of SETS)
    for (const compiler of COMPILERS)
      for (const level of ["-O0", "-O2"]) {
        const totals = [0, 0, 0];
        for (const source of programsIn(set)) {
          const { found, missed, invented } = scoreFlows(source, compiler, level);
          for (const [index, flows] of [found, missed, invented].entries()) totals[index] += flows.length;
          if (missed.length + invented.length > 0)
            faults.push([`${basename(source)} ${compiler} ${level}`, missed.join(", "), invented.join(", ")]);
        }
        rows.push([`${set}, ${compiler} ${level}`, programsIn(set).length, ...totals]);
      }
  return [
    { title: "Flows in stripped programs", columns: ["Build", "Programs", "Found", "Missed", "False"], rows },
    { title: "Faults, as source -> line", columns: ["Program", "Missed", "False"], rows: faults },
  ];
}
