// From a model's YAML file to having read every field, in TypeScript, and the same at ten times the size.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { Binary } from "../generated/typescript/model.ts";
import { metaAddressBits, toMetaAddress } from "../src/support/address.ts";
import { packagePath } from "../src/support/package-path.ts";
import { corpus } from "./support/corpus.ts";
import { osteon, run, scratch } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const RUNS = 3;
const COPIES = 10n;

interface Cost {
  readonly seconds: number;
  readonly megabytes: number;
}

/** The model with its functions, variables and types repeated under other addresses and IDs. */
function multiplied(text: string): string {
  const large = Binary.fromYaml(text);
  for (let copy = 1n; copy < COPIES; copy++) {
    const other = Binary.fromYaml(text);
    const moved = (address: string): string =>
      toMetaAddress(metaAddressBits(address) + (copy << 32n), address.split(":")[1]);
    for (const definition of other.typeDefinitions) definition.id ^= copy << 60n;
    for (const fn of other.functions) fn.entry = moved(fn.entry);
    for (const variable of other.globalVariables) variable.address = moved(variable.address);
    for (const string of other.strings) string.address = moved(string.address);
    for (const definition of other.typeDefinitions) large.typeDefinitions.add(definition);
    for (const fn of other.functions) large.functions.add(fn);
    for (const variable of other.globalVariables) large.globalVariables.add(variable);
    for (const string of other.strings) large.strings.add(string);
  }
  return large.toYaml();
}

export default async function modelLoading(): Promise<Table[]> {
  const folder = scratch();
  const { binary, debugDirectory } = corpus("python");
  osteon(["analyze", binary, "--debug-dir", debugDirectory, "-o", folder]);
  const [usual, large] = [join(folder, "model.yml"), join(folder, "large.yml")];
  writeFileSync(large, multiplied(readFileSync(usual, "utf8")));

  // Bundled, so that no loader of TypeScript is in the measured process.
  const script = packagePath("node_modules", ".cache", "osteon-bench", "load.mjs");
  const entryPoints = [packagePath("bench", "model-loading", "load.ts")];
  buildSync({
    entryPoints,
    outfile: script,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
  const measure = (reader: string, file: string): Cost => {
    const costs = Array.from(
      { length: RUNS },
      (): Cost => JSON.parse(run(process.execPath, [script, reader, file])),
    );
    return costs.sort((a, b) => a.seconds - b.seconds)[RUNS >> 1];
  };
  const [ours, peer, oursLarge] = [
    measure("osteon", usual),
    measure("yaml", usual),
    measure("osteon", large),
  ];
  const row = (name: string, file: string, { seconds, megabytes }: Cost): (string | number)[] => [
    name,
    statSync(file).size / 1e6,
    seconds,
    megabytes,
    seconds / ours.seconds,
    megabytes / ours.megabytes,
  ];
  return [
    {
      title: "Loading the python model and reading every field, in TypeScript",
      columns: [
        "Reader",
        "File, MB",
        "Seconds",
        "Peak MB",
        "Time, to the first row",
        "Memory, to the first row",
      ],
      rows: [
        row("Binary.fromYaml", usual, ours),
        row("yaml.parse, with no reading of fields", usual, peer),
        row("Binary.fromYaml, ten times the model", large, oursLarge),
      ],
    },
  ];
}
