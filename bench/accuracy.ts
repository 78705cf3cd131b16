// How well struct layouts are recovered from stripped code, against angr and with each step left out.
import { GRAPH_STEPS } from "../src/layout/steps.ts";
import { FIGURES, type Figures } from "./accuracy/score.ts";
import { Subject } from "./accuracy/subject.ts";
import { CORE } from "./support/corpus.ts";
import { mean } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

/** They are scored, and no weight is tuned on them. */
const HELD_OUT = ["bfd", "db"];

function means(results: readonly Figures[]): number[] {
  return FIGURES.map((figure) => mean(results.map((result) => result[figure])));
}

export default async function accuracy(): Promise<Table[]> {
  const core = CORE.map((name) => new Subject(name));
  const ours = core.map((subject) => subject.ours());
  const angr = core.map((subject) => subject.angr());
  const angrCells = (results: readonly Figures[]): number[] => [
    mean(results.map(({ f1 }) => f1)),
    mean(results.map(({ precision }) => precision)),
  ];
  // Without `nest-members`, structs have no sizes and cannot be written.
  const steps = [...new Set(GRAPH_STEPS.map(({ name }) => name))].filter((name) => name !== "nest-members");
  return [
    {
      title: "Layouts recovered from stripped binaries",
      columns: ["Binary", ...FIGURES, "angr f1", "angr precision"],
      rows: [
        ...CORE.map((name, index) => [name, ...means([ours[index]]), ...angrCells([angr[index]])]),
        ["mean of core", ...means(ours), ...angrCells(angr)],
        ...HELD_OUT.map((name) => [name, ...means([new Subject(name).ours()]), "", ""]),
      ],
    },
    {
      title: "The mean of core, with one step left out",
      columns: ["Without", ...FIGURES],
      rows: [
        ["nothing", ...means(ours)],
        ...steps.map((step) => [step, ...means(core.map((subject) => subject.ours(step)))]),
      ],
    },
  ];
}
