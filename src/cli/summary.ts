// What `analyze` says when it is done.

import type { Function } from "../../generated/typescript/model.ts";
import { currentTable } from "../c/tree/current-table.ts";
import { canLift } from "../platforms/registry.ts";
import type { Project } from "../project/index.ts";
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

export function summarise(project: Project, { withHints }: { withHints: boolean }): string {
  const { model, directory = "", reports } = project;
  const structs = model.typeDefinitions.filter(({ kind }) => kind === "StructDefinition");
  const recovered = structs.filter(({ origin }) => origin === "Inferred").length;
  const failed = model.functions.filter(({ failure }) => failure !== "").length;
  const seconds = reports.reduce((sum, { milliseconds }) => sum + milliseconds, 0) / 1000;
  const parts = [
    counted(model.functions.length, "function") + (failed > 0 ? ` (${failed} not analysed)` : ""),
    counted(model.importedDynamicFunctions.length, "import"),
    counted(model.globalVariables.length, "variable"),
    `${counted(structs.length, "struct")} (${canLift(model) ? `${recovered} recovered from the code` : "no code was analysed"})`,
  ];
  const line = `${directory}: ${parts.join(", ")}, in ${seconds.toFixed(1)} s`;
  if (!withHints) return line;

  const folder = quoted(directory);
  const fn = mostInteresting(project);
  const hints = [`osteon artifact header ${folder}`, `osteon artifact functions ${folder}`];
  if (fn)
    hints.push(
      `osteon decompile ${folder} ${currentTable(model).names.of(fn)}`,
      `osteon artifact report ${folder} -o report.html`,
    );
  return `${line}\n\nTry next:\n${hints.map((hint) => `  ${hint}`).join("\n")}`;
}

export function timings(reports: readonly Pick<StepReport, "name" | "milliseconds">[]): string {
  return reports
    .map(({ name, milliseconds }) => `${milliseconds.toFixed(0).padStart(7)} ms  ${name}`)
    .join("\n");
}
