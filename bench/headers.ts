// Whether each binary's header compiles to the model's sizes and offsets, and reads back unchanged.
import { declare } from "../src/c/declare/index.ts";
import { printHeader } from "../src/c/header/index.ts";
import { TypeTable } from "../src/c/tree/type-table.ts";
import { Project } from "../src/project/index.ts";
import { CORE, corpus, LARGE, OTHER } from "./support/corpus.ts";
import { run, seconds } from "./support/measure.ts";
import type { Table } from "./support/table.ts";

const COMPILERS: Partial<Record<string, string[][]>> = {
  x86_64: [["gcc"], ["clang"]],
  x86: [
    ["gcc", "-m32"],
    ["clang", "-m32"],
  ],
  aarch64: [["clang", "--target=aarch64-linux-gnu"]],
  systemz: [["clang", "--target=s390x-linux-gnu"]],
};

export default async function headers(): Promise<Table[]> {
  const rows: (string | number)[][] = [];
  for (const name of [...CORE, ...LARGE, ...OTHER]) {
    const { binary, debugDirectory } = corpus(name);
    const { model } = await Project.open(binary, { debugDirectories: [debugDirectory] });
    const writing = seconds(() => printHeader(new TypeTable(model)));
    const { text } = printHeader(new TypeTable(model), { assertions: true });
    const compilers = COMPILERS[model.architecture] ?? [];
    for (const [compiler, ...flags] of compilers)
      run(compiler, [...flags, "-fsyntax-only", "-Werror", "-xc", "-"], { input: text });
    const before = model.clone();
    const reading = seconds(() => declare(model, text));
    const assertions = text.split("_Static_assert").length - 1;
    const accepted = compilers.map(([compiler]) => compiler).join(", ");
    rows.push([
      name,
      model.typeDefinitions.length,
      assertions,
      accepted,
      writing,
      reading,
      model.equals(before) ? "yes" : "no",
    ]);
  }
  return [
    {
      title: "Headers",
      columns: [
        "Binary",
        "Types",
        "Assertions",
        "Compiles with",
        "Writing, s",
        "Reading back, s",
        "Unchanged",
      ],
      rows,
    },
  ];
}
