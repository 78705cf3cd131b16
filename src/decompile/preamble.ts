import { allTypes, printHeader } from "../c/header/index.ts";
import { symbolLabel } from "../c/names/index.ts";
import { commentLines } from "../c/tree/literals.ts";
import { BODY_PRELUDE } from "../c/tree/prelude.ts";
import type { TypeTable } from "../c/tree/type-table.ts";
import type { DecompiledFunction, Helper, SymbolReference } from "./index.ts";

/** The helpers that these functions need, each once, the types first. */
function helpersOf(functions: readonly Pick<DecompiledFunction, "helpers">[]): Helper[] {
  const helpers = new Map(
    functions.flatMap((fn) =>
      fn.helpers.filter(({ text }) => text !== "").map((helper) => [helper.name, helper] as const),
    ),
  );
  return [...helpers.values()].sort((a, b) => Number(b.kind === "type") - Number(a.kind === "type"));
}

/** The `operations` go after the declarations of functions, and the other `helpers` before. */
export function printHelpers(functions: readonly Pick<DecompiledFunction, "helpers">[]) {
  const all = helpersOf(functions);
  const print = (areOperations: boolean): string =>
    all
      .filter(({ kind }) => (kind === "operation") === areOperations)
      .map(({ text }) => `${text}\n`)
      .join("");
  return { helpers: print(false), operations: print(true) };
}

/** All that these functions name outside themselves, each once. */
export function referencesOf(
  functions: readonly Pick<DecompiledFunction, "references">[],
): SymbolReference[] {
  const references = new Map<string, SymbolReference>();
  for (const fn of functions)
    for (const reference of fn.references) references.set(reference.identifier, reference);
  return [...references.values()].sort((a, b) => (a.address ?? -1) - (b.address ?? -1));
}

function declare({ declaration, identifier, importName, copiedName, fullName }: SymbolReference): string {
  const comment = fullName ? ` ${commentLines(fullName).join(" ")}` : "";
  return `${declaration}${symbolLabel(identifier, importName ?? copiedName)};${comment}\n`;
}

/** What must stand before these functions for them to compile: types, helpers and declarations. */
export function printPreamble(table: TypeTable, functions: readonly DecompiledFunction[]): string {
  const references = referencesOf(functions);
  const isFunction = ({ kind }: SymbolReference): boolean =>
    kind === "function" || kind === "imported-function";
  const { helpers, operations } = printHelpers(functions);
  const sections = [
    printHeader(table, { entities: allTypes(table), isForCode: true }).text,
    BODY_PRELUDE,
    helpers,
    references
      .filter((reference) => !isFunction(reference))
      .map((reference) => `extern ${reference.isThreadLocal ? "_Thread_local " : ""}${declare(reference)}`)
      .join(""),
    references.filter(isFunction).map(declare).join(""),
    operations,
  ];
  return sections.filter((section) => section !== "").join("\n");
}
