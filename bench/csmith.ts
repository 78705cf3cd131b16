// Whether Csmith programs survive recompilation under a matrix of compiler and linker flags.
// The seed decides the build, so OSTEON_CSMITH_SEED=17 OSTEON_CSMITH_PROGRAMS=1 repeats a failure.
import { tryCsmith } from "./recompilation/csmith.ts";
import { cellOf, ROW_NAMES } from "./recompilation/flag-matrix.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const PROGRAMS = Number(process.env.OSTEON_CSMITH_PROGRAMS ?? 300);
const FIRST_SEED = Number(process.env.OSTEON_CSMITH_SEED ?? 1);
const WANTED_ROWS = new RegExp(process.env.OSTEON_CSMITH_ROWS ?? "");

export default async function csmith(): Promise<Table[]> {
  const rows = ROW_NAMES.filter((row) => WANTED_ROWS.test(row));
  if (rows.length === 0) throw new Error(`no row matches ${WANTED_ROWS}; there are: ${ROW_NAMES.join(", ")}`);
  const results: { row: string; agrees: boolean }[] = [];
  const folder = scratch();
  for (let seed = FIRST_SEED; results.length < PROGRAMS; seed++) {
    const { row, build, types } = cellOf(seed);
    if (!rows.includes(row)) continue;
    const { verdict, detail } = tryCsmith(seed, folder, { build, types });
    if (verdict === "skipped") continue;
    if (verdict !== "same") console.error(`Csmith ${seed}, ${build}, ${types}: ${verdict}: ${detail}`);
    results.push({ row, agrees: verdict === "same" });
  }
  const tally = (some: typeof results) => [some.length, some.filter(({ agrees }) => agrees).length];
  return [
    {
      title: "Csmith programs from gcc and clang under a matrix of flags, recompiled",
      columns: ["Flags", "Programs", "Print the same checksum"],
      rows: [
        ...rows.map((name) => [name, ...tally(results.filter(({ row }) => row === name))]),
        ["All", ...tally(results)],
      ],
    },
  ];
}
