// A 20 MB model of a user's schema in CPython, beside pydantic with PyYAML's C loader: load, edit and save.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { loadModel } from "../generator/load.ts";
import { packagePath } from "../src/support/package-path.ts";
import { type DataObject, rootClassOf } from "../src/tree/index.ts";
import { CHECKOUT_PYTHON, osteon, pythonWith, run, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const PARTS = 110_000;
const PARTS_PER_NET = 4;
const EXAMPLE = packagePath("examples", "boards");
const PHASES = ["load", "read", "edit", "save"] as const;

type Costs = Record<(typeof PHASES)[number], { cpu: number; wall: number }>;

const times = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));
const nameOf = (part: number): string => `${part % 5 === 0 ? "U" : "R"}${part}`;

function largeBoard(): DataObject {
  const nets = PARTS / PARTS_PER_NET;
  return {
    Title: "Backplane",
    Notes: { reviewed: false, tags: ["large", 20] },
    Prices: Object.fromEntries(times(1000, (at) => [`PN${at}`, at])),
    Parts: times(PARTS, (at) => ({
      Name: nameOf(at),
      Number: `PN${at % 1000}`,
      Position: { X: (at % 997) / 4, Y: (at % 991) / 8 },
      ...(at % 3 === 0 && { Side: "Bottom" }),
      ...(at % 5 === 0
        ? { Kind: "Chip", Firmware: btoa(`boot ${at}`) }
        : { Kind: "Resistor", Ohms: at % 4700 }),
    })),
    Holes: times(nets, (at) => ({ ID: at, Kind: "Via", Diameter: 0.4 })),
    Nets: times(nets, (at) => ({
      Name: `N${at}`,
      Route: times(PARTS_PER_NET, (step) => `/Parts/${nameOf((at * 7 + step * 1009) % PARTS)}`),
      Vias: [`/Holes/${at}-Via`],
      Length: at / 16,
    })),
  };
}

export default async function schemas(): Promise<Table[]> {
  const folder = scratch();
  const [schema, file] = [join(EXAMPLE, "board.yml"), join(folder, "board.yml")];
  osteon([
    "generate",
    schema,
    "--mixins",
    join(EXAMPLE, "manifest.yml"),
    "--package",
    "boards",
    "-o",
    folder,
  ]);
  const Board = rootClassOf((await loadModel({ schema })).descriptor);
  writeFileSync(file, Board.fromData(largeBoard()).toYaml());

  const python = pythonWith("osteon-schema-peers", ["pydantic", "pyyaml"]);
  const env = {
    ...CHECKOUT_PYTHON,
    PYTHONPATH: CHECKOUT_PYTHON.PYTHONPATH + delimiter + join(folder, "python"),
  };
  const [ours, peer] = ["osteon", "pydantic"].map((library) => {
    const saved = join(folder, `${library}.yml`);
    const costs: Costs = JSON.parse(
      run(python, [packagePath("bench", "schemas", "edit.py"), library, file, saved], { env }),
    );
    return { costs, result: Board.fromYaml(readFileSync(saved, "utf8")) };
  });
  if (!ours.result.equals(peer.result)) throw new Error("the two libraries saved different models");

  const row = (name: string, phases: readonly (keyof Costs)[]): (string | number)[] => [
    name,
    ...(["cpu", "wall"] as const).flatMap((clock) => {
      const [mine, theirs] = [ours, peer].map(({ costs }) =>
        phases.reduce((sum, phase) => sum + costs[phase][clock], 0),
      );
      return [mine, theirs, theirs / mine];
    }),
  ];
  return [
    {
      title: `A ${(statSync(file).size / 1e6).toFixed(1)} MB circuit board in CPython; Osteon's CPU time includes its engine`,
      columns: ["Phase", "Osteon, CPU s", "pydantic, CPU s", "Ratio", "Osteon, s", "pydantic, s", "Ratio"],
      rows: [
        ...PHASES.map((phase) => row(phase, [phase])),
        row("load, read and edit", PHASES.slice(0, 3)),
        row("all", PHASES),
      ],
    },
  ];
}
