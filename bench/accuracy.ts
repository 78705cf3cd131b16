// How well struct layouts are recovered from stripped code: against angr, with fewer functions, and with fewer steps.
import { FIGURES, type Figures } from "./accuracy/score.ts";
import { Subject } from "./accuracy/subject.ts";
import { CORE, CXX, corpus, SCORED_LARGE, WIDE } from "./support/corpus.ts";
import { mean } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const SETS = { core: CORE, wide: WIDE, large: SCORED_LARGE, cxx: CXX };
const SEEDS = [1, 2, 3, 4, 5];
/** The steps without which types can still be written. */
const OPTIONAL_STEPS = [
  "find-allocators",
  "spread-kinds",
  "merge-flows",
  "match-shapes",
  "weigh-fields",
  "share-members",
];

function means(results: readonly Figures[]): number[] {
  return FIGURES.map((figure) => mean(results.map((result) => result[figure])));
}

export default async function accuracy(): Promise<Table[]> {
  const rows = Object.entries(SETS).flatMap(([set, names]) => {
    const results = names.map((name) => new Subject(corpus(name)).ours());
    return [
      ...names.map((name, index) => [name, ...means([results[index]])]),
      [`mean of ${set}`, ...means(results)],
    ];
  });
  const core = CORE.map((name) => new Subject(corpus(name)));
  const db = new Subject(corpus("db"));
  return [
    {
      title: "Layouts recovered from stripped binaries",
      columns: ["Binary", ...FIGURES],
      rows: [...rows, ["angr, mean of core", ...means(core.map((subject) => subject.angr()))]],
    },
    {
      title: "db, without a random twentieth of its functions",
      columns: ["Seed", ...FIGURES],
      rows: SEEDS.map((seed) => [`${seed}`, ...means([db.ours({ thinned: seed })])]),
    },
    {
      title: "The mean of core, with one step left out",
      columns: ["Without", ...FIGURES],
      rows: OPTIONAL_STEPS.map((without) => [
        without,
        ...means(core.map((subject) => subject.ours({ without }))),
      ]),
    },
  ];
}
