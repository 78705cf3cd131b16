// From a stripped binary to C for all its functions, as whole processes, beside the peers.
// angr takes about 15 minutes: OSTEON_REUSE_ANGR=1 takes its times from the last run.
import { join } from "node:path";
import { CORE, corpus } from "./support/corpus.ts";
import { median, osteon, scratch, seconds } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

/** The programs take turns, so that a slow spell of the machine falls on all. Rounds end at either bound. */
const MOST_ROUNDS = 9;
const ENOUGH_SECONDS = 60;

export default async function (): Promise<Table[]> {
  const output = join(scratch(), "all.c");
  const rows = [...CORE, "bfd", "db"].map((name) => {
    const target = corpus(name);
    const decompile = (...flags: string[]): number =>
      seconds(() => osteon(["decompile", target.binary, "--no-debug-info", "-o", output, ...flags]));
    const rounds: number[][] = [];
    while (rounds.length < MOST_ROUNDS && rounds.flat().reduce((sum, time) => sum + time, 0) < ENOUGH_SECONDS)
      rounds.push([decompile(), decompile("--jobs", "1"), runPeer("ghidra", target).seconds]);
    const [ours, oneThread, ghidra] = [0, 1, 2].map((column) => median(rounds.map((round) => round[column])));
    const angr =
      CORE.includes(name) &&
      runPeer("angr", target, { reuse: Boolean(process.env.OSTEON_REUSE_ANGR) }).seconds;
    return [name, ours, oneThread, ghidra, ghidra / ours, angr || "", angr ? angr / ours : ""];
  });
  const columns = ["Binary", "Osteon, s", "`--jobs 1`, s", "Ghidra, s", "Ratio", "angr, s", "Ratio"];
  return [{ title: "Stripped binary to C", columns, rows }];
}
