import type { Binary, GlobalVariable } from "../../../generated/typescript/model.ts";
import { currentTable } from "../../c/tree/current-table.ts";
import type { DecompiledFunction } from "../../decompile/index.ts";
import type { Program } from "../../machine/program.ts";
import { InitialiserPrinter } from "../../query/initialisers.ts";
import { fromMetaAddress } from "../../support/address.ts";
import { findAt } from "../../tree/index.ts";
import type { Producer } from "./producer.ts";

const MOST_ROWS_BESIDE = 16;
const MOST_LINES_BESIDE = MOST_ROWS_BESIDE + 2;

function variablesOf(model: Binary, { references }: DecompiledFunction): GlobalVariable[] {
  const paths = references
    .map(({ identity }) => identity)
    .filter((path) => path.startsWith("/GlobalVariables/"));
  return paths.map((path) => findAt(model, path) as GlobalVariable);
}

/** For a function, the variables that its C names. */
export const produceData: Producer = ({ model, isWholeBinary, globals, functions, program, decompile }) => {
  const entries = isWholeBinary ? [] : functions.map(({ entry }) => fromMetaAddress(entry));
  const used = entries.length > 0 ? decompile(entries, {}).flatMap((fn) => variablesOf(model, fn)) : [];
  const printer = new InitialiserPrinter(program(), currentTable(model));
  const variables = new Set(isWholeBinary ? model.globalVariables : [...globals, ...used]);
  if (variables.size === 0) return { text: "/* No variables. */\n" };
  return { text: Array.from(variables, (variable) => `${printer.definition(variable)}\n`).join("") };
};

/** The small constant tables that a function reads, as a comment to stand before it. */
export function tablesBeside(model: Binary, program: () => Program, fn: DecompiledFunction): string {
  const tables = variablesOf(model, fn).filter(
    ({ address, type }) =>
      type?.kind === "ArrayType" &&
      type.elementCount > 1 &&
      type.elementCount <= MOST_ROWS_BESIDE &&
      program().isReadOnly(fromMetaAddress(address), Number(type.byteSize())),
  );
  return tables
    .map((table) => new InitialiserPrinter(program(), currentTable(model)).definition(table).split("\n"))
    .filter((lines) => lines.length <= MOST_LINES_BESIDE)
    .flatMap((lines) => lines.map((line) => `// ${line}\n`))
    .join("");
}
