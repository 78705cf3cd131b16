// Whether decompiled C, compiled again, behaves as the binary does, whatever types it is spelled with.
import { messageOf } from "../src/support/errors.ts";
import { type CsmithResult, tryCsmith } from "./recompilation/csmith.ts";
import { type Agreement, TOOLS, tryBzip2, tryLua, tryTool } from "./recompilation/real-programs.ts";
import type { Types } from "./recompilation/round-trip.ts";
import { TARGET } from "./recompilation/toolchains.ts";
import { scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const ALL_TYPES: readonly Types[] = ["recovered", "debug info", "swapped"];
/** `OSTEON_TYPES` names one of them, to try only that. */
const TYPES = ALL_TYPES.filter((types) => types === (process.env.OSTEON_TYPES ?? types));
const FIRST_SEED = Number(process.env.OSTEON_CSMITH_SEED ?? 1);
/** The programs of this machine serve only for its own architecture. */
const IS_NATIVE = TARGET === "x86_64";
const PROGRAMS = Number(process.env.OSTEON_CSMITH_PROGRAMS ?? 200);

function csmithRow(types: Types): (string | number)[] {
  const results: CsmithResult[] = [];
  const folder = scratch();
  for (let seed = FIRST_SEED; results.length < PROGRAMS; seed++) {
    const result = tryCsmith(seed, folder, { types, target: TARGET });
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
        ...(TARGET === "windows"
          ? []
          : [["lua", ...TYPES.map((types) => summarise(() => tryLua({ types }, scratch(), TARGET)))]]),
        ...(IS_NATIVE
          ? [["bzip2 and libbz2", ...TYPES.map((types) => summarise(() => tryBzip2({ types })))]]
          : []),
      ],
    },
    {
      title: "Runs of recompiled programs from /usr/bin that match the original's",
      columns: ["Program", "Runs"],
      rows: Object.keys(IS_NATIVE ? TOOLS : {}).map((name) => [name, summarise(() => tryTool(name, {}))]),
    },
  ];
}
