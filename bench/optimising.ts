// Discovery, lifting and -O together, in a fresh process on one core, beside Ghidra's decompiler.
import { buildSync } from "esbuild";
import { packagePath } from "../src/support/package-path.ts";
import { corpus } from "./support/corpus.ts";
import { run, seconds } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

export default async function optimising(): Promise<Table[]> {
  const script = packagePath("dist", "bench-optimising.js");
  buildSync({
    entryPoints: [packagePath("bench", "optimising", "lift-all.ts")],
    outfile: script,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const rows = ["lua", "db"].map((name) => {
    const target = corpus(name);
    let report = "";
    const ours = seconds(() => {
      report = run("taskset", ["--cpu-list", "0", process.execPath, script, target.binary]);
    });
    const { discovery, lifting, passes, megabytes } = JSON.parse(report);
    const ghidra = runPeer("ghidra", target).seconds;
    return [name, discovery, lifting, passes, ours, ghidra, ours / ghidra, megabytes];
  });
  const columns = [
    "Binary",
    "Discovery, s",
    "Lifting, s",
    "-O, s",
    "Process, s",
    "Ghidra, s",
    "Ratio",
    "Peak, MB",
  ];
  return [{ title: "From a stripped binary to optimised IR, on one core", columns, rows }];
}
