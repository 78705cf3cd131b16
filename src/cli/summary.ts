// What `analyze` says when it is done.

import type { Binary, Function } from "../../generated/typescript/model.ts";
import { currentTable } from "../c/tree/current-table.ts";
import { canLift } from "../platforms/registry.ts";
import type { Project } from "../project/index.ts";
import { LIBRARY_TAG } from "../project/libraries/linked-code.ts";
import type { StepReport } from "../steps/index.ts";
import { counted } from "./output.ts";

/** A path as a shell reads it back. */
const quoted = (word: string): string =>
  /^[\w./+@:=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function mostInteresting({ model }: Project): Function | undefined {
  const lifted = canLift(model) ? model.functions.filter(({ failure }) => failure === "") : [];
  return (
    lifted.find(({ name }) => name === "main") ??
    lifted.find(({ exportedNames }) => exportedNames.length > 0) ??
    lifted[0]
  );
}

/** Even a small C library brings more functions than this. */
const FEWEST_LINKED = 12;

/** Whether it needs no library, and most of its functions lack a symbol. */
function seemsStatic({
  importedLibraries,
  importedDynamicFunctions,
  functions,
  entryPoint,
}: Binary): boolean {
  const unnamed = functions.filter(({ origin }) => origin === "Inferred").length;
  const needsNothing = importedLibraries.length + importedDynamicFunctions.length === 0;
  return needsNothing && entryPoint !== "" && unnamed > Math.max(FEWEST_LINKED, functions.length / 2);
}

function carriedLines({ carried }: Project): string[] {
  if (carried === undefined) return [];
  const { functions, variables, types, lost } = carried;
  return [
    `Carried ${counted(functions, "function")}, ${counted(variables, "variable")} and ${counted(types, "type")}.`,
    ...(lost.length > 0 ? ["Not carried:"] : []),
    ...new Set(lost.map(({ subject, reason }) => `  ${subject}: ${reason}`)),
  ];
}

export function summarise(project: Project, { withHints }: { withHints: boolean }): string {
  const { model, directory = "", reports } = project;
  const structs = model.typeDefinitions.filter(({ kind }) => kind === "StructDefinition");
  const recovered = structs.filter(({ origin }) => origin === "Inferred").length;
  const failed = model.functions.filter(({ failure }) => failure !== "").length;
  const seconds = reports.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000;
  const linked = model.functions.filter(({ tags }) => tags.has(LIBRARY_TAG)).length;
  const notes = [linked > 0 && `${linked} from libraries`, failed > 0 && `${failed} not analysed`].filter(
    Boolean,
  );
  const parts = [
    counted(model.functions.length, "function") + (notes.length > 0 ? ` (${notes.join(", ")})` : ""),
    counted(model.importedDynamicFunctions.length, "import"),
    counted(model.globalVariables.length, "variable"),
    `${counted(structs.length, "struct")} (${canLift(model) ? `${recovered} recovered from the code` : "no code was analysed"})`,
  ];
  const line = [
    `${directory}: ${parts.join(", ")}, in ${seconds.toFixed(1)} s`,
    ...carriedLines(project),
  ].join("\n");
  if (!withHints) return line;

  const folder = quoted(directory);
  const fn = mostInteresting(project);
  const hints = [`osteon artifact header ${folder}`, `osteon artifact functions ${folder}`];
  if (fn)
    hints.push(
      `osteon decompile ${folder} ${currentTable(model).names.of(fn)}`,
      `osteon artifact report ${folder} -o report.html`,
    );
  if (linked > 0) hints[1] += ` --hide ${LIBRARY_TAG}`;
  const advice =
    linked === 0 && seemsStatic(model)
      ? `It is linked statically. To name its library functions, give the archives that it was built with:\n  osteon analyze ${folder} --with path/to/libc.a\n\n`
      : "";
  return `${line}\n\n${advice}Try next:\n${hints.map((hint) => `  ${hint}`).join("\n")}`;
}

export function timings(reports: readonly Pick<StepReport, "name" | "milliseconds">[]): string {
  return reports
    .map(({ name, milliseconds }) => `${milliseconds.toFixed(0).padStart(7)} ms  ${name}`)
    .join("\n");
}
