// Whether decompiled C, compiled again, behaves as the binary does, whatever types it is spelled with.
import { messageOf } from "../src/support/errors.ts";
import { type CsmithResult, tryCsmith } from "./recompilation/csmith.ts";
import { type Agreement, TOOLS, tryBzip2, tryLua, tryTool } from "./recompilation/real-programs.ts";
import type { Types } from "./recompilation/round-trip.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const TYPES: readonly Types[] = ["recovered", "debug info", "swapped"];
const PROGRAMS = Number(process.env.OSTEON_CSMITH_PROGRAMS ?? 200);

function csmithRow(types: Types): (string | number)[] {
  const results: CsmithResult[] = [];
  const folder = scratch();
  for (let seed = 1; results.length < PROGRAMS; seed++) {
    const result = tryCsmith(seed, folder, { types });
    if (result.verdict === "skipped") continue;
    if (result.verdict !== "same")
      console.error(`Csmith ${seed}, ${result.build}, ${types}: ${result.detail}`);
    results.push(result);
  }
  const count = (wanted: CsmithResult["verdict"]) =>
    results.filter(({ verdict }) => verdict === wanted).length;
  return [types, results.length, results.length - count("not built"), count("same")];
}

function summarise(attempt: () => Agreement): string {
  try {
    const runs = attempt();
    return `${runs.filter(Boolean).length} of ${runs.length}`;
  } catch (error) {
    console.error(messageOf(error));
    return "not built";
  }
}

export default async function recompilation(): Promise<Table[]> {
  return [
    {
      title: "Csmith programs from gcc and clang at -O0, -O2 and -Os, recompiled",
      columns: ["Types", "Programs", "Compile", "Print the same checksum"],
      rows: TYPES.map(csmithRow),
    },
    {
      title: "Runs of recompiled libraries that match the original's",
      columns: ["Binary", ...TYPES],
      rows: [
        ["lua", ...TYPES.map((types) => summarise(() => tryLua({ types })))],
        ["bzip2 and libbz2", ...TYPES.map((types) => summarise(() => tryBzip2({ types })))],
      ],
    },
    {
      title: "Runs of recompiled programs from /usr/bin that match the original's",
      columns: ["Program", "Runs"],
      rows: Object.keys(TOOLS).map((name) => [name, summarise(() => tryTool(name, {}))]),
    },
  ];
}
