// From a stripped binary to C for all its functions, as whole processes, beside the peers.
// angr takes about 15 minutes: OSTEON_REUSE_ANGR=1 takes its times from the last run.
import { join } from "node:path";
import { CORE, corpus } from "./support/corpus.ts";
import { osteon, scratch, seconds } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

/** Larger binaries are timed once. */
const CORE_RUNS = 3;

export default async function (): Promise<Table[]> {
  const output = join(scratch(), "all.c");
  const rows = [...CORE, "bfd", "db"].map((name) => {
    const target = corpus(name);
    const decompile = (...flags: string[]): number =>
      seconds(
        () => osteon(["decompile", target.binary, "--no-debug-info", "-o", output, ...flags]),
        CORE.includes(name) ? CORE_RUNS : 1,
      );
    const [ours, oneThread] = [decompile(), decompile("--jobs", "1")];
    const ghidra = runPeer("ghidra", target).seconds;
    const angr =
      CORE.includes(name) &&
      runPeer("angr", target, { reuse: Boolean(process.env.OSTEON_REUSE_ANGR) }).seconds;
    return [name, ours, oneThread, ghidra, ghidra / ours, angr || "", angr ? angr / ours : ""];
  });
  const columns = ["Binary", "Osteon, s", "`--jobs 1`, s", "Ghidra, s", "Ratio", "angr, s", "Ratio"];
  return [{ title: "Stripped binary to C", columns, rows }];
}
