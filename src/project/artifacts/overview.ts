import type { Function } from "../../../generated/typescript/model.ts";
import type { Overview } from "../../../mixins/project/rows.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import { formatAddress } from "../../support/address.ts";
import { usersOf } from "../model-index.ts";
import { columns } from "./listing.ts";
import type { Producer } from "./producer.ts";

const MOST_LISTED = 12;

const sizeOf = ({ codeRanges }: Function): number =>
  codeRanges.slice().reduce((sum, { size }) => sum + size, 0);

const greatest = <Item>(items: readonly Item[], measure: (item: Item) => number): Item[] =>
  items
    .map((item) => [measure(item), item] as const)
    .sort(([left], [right]) => right - left)
    .slice(0, MOST_LISTED)
    .map(([, item]) => item);

export const produceOverview: Producer = ({ model, functions }) => {
  const { names } = currentTable(model);
  const structs = model.typeDefinitions.filter((definition) => definition.kind === "StructDefinition");
  const describe = (fn: Function) => ({
    name: names.of(fn),
    address: formatAddress(fn.address),
    size: sizeOf(fn),
  });
  const starts = [
    ...functions.filter(({ name }) => /^(w?main|w?WinMain|DllMain|main\.main)$/.test(name)),
    ...functions.filter(({ entry }) => entry === model.entryPoint),
    ...greatest(
      functions.filter(({ exportedNames }) => exportedNames.length > 0),
      sizeOf,
    ),
  ];
  const data: Overview = {
    binary: model.binaries.at(0)?.name ?? "",
    architecture: model.architecture,
    libraries: [...model.importedLibraries],
    counts: {
      functions: functions.length,
      unnamedFunctions: functions.filter(({ name }) => name === "").length,
      failedFunctions: functions.filter(({ failure }) => failure !== "").length,
      imports: model.importedDynamicFunctions.length,
      variables: model.globalVariables.length,
      strings: model.strings.length,
      structs: structs.length,
    },
    starts: [...new Set(starts)].slice(0, MOST_LISTED).map(describe),
    largest: greatest(functions, sizeOf).map(describe),
    structs: greatest(
      structs
        .filter(({ isIncomplete }) => !isIncomplete)
        .map((struct) => ({
          name: names.type(struct).identifier,
          size: Number(struct.size),
          users: usersOf(model, struct).length,
        })),
      ({ users }) => users,
    ),
  };
  const functionTable = (title: string, rows: Overview["starts"]): string =>
    columns(
      [title, "address", "size"],
      rows.map(({ name, address, size }) => [name, address, `${size}`]),
    );
  const facts = [
    ["architecture", data.architecture],
    ["libraries", data.libraries.join(", ")],
    ...Object.entries(data.counts).map(([name, count]) => [
      name.replace(/[A-Z]/, " $&").toLowerCase(),
      `${count}`,
    ]),
  ];
  const tables = [
    columns(["binary", data.binary], facts),
    functionTable("where code starts", data.starts),
    functionTable("largest functions", data.largest),
    columns(
      ["most used structs", "size", "declarations that use it"],
      data.structs.map(({ name, size, users }) => [name, `${size}`, `${users}`]),
    ),
  ];
  return { text: tables.join("\n"), data };
};
