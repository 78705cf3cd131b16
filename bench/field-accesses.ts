// The share of memory accesses that the C spells as a field, a subscript or a plain `*p`.
import { readFileSync } from "node:fs";
import { decompileTree } from "../src/c/decompile/index.ts";
import { ElfFile } from "../src/elf/elf-file.ts";
import { LiftError } from "../src/lift/lift-error.ts";
import { Program } from "../src/lift/program.ts";
import { Project } from "../src/project/index.ts";
import { fromMetaAddress } from "../src/support/address.ts";
import { classifyAccesses } from "./support/accesses.ts";
import { CORE, corpus } from "./support/corpus.ts";
import type { Table } from "./support/table.ts";

interface Tally {
  all: number;
  typed: number;
}

async function tally(name: string, debugInfo: boolean): Promise<Tally> {
  const { binary, debugDirectory } = corpus(name);
  const { model } = await Project.open(binary, { debugInfo, debugDirectories: [debugDirectory] });
  const program = new Program(model, new ElfFile(readFileSync(binary), binary));
  const counts = { all: 0, typed: 0 };
  for (const { entry } of model.functions) {
    try {
      const accesses = classifyAccesses(decompileTree(program, fromMetaAddress(entry)).definition);
      counts.all += accesses.length;
      counts.typed += accesses.filter(({ isTyped }) => isTyped).length;
    } catch (error) {
      if (!(error instanceof LiftError)) throw error;
    }
  }
  return counts;
}

export default async function fieldAccesses(): Promise<Table[]> {
  const results: [string, Tally[]][] = [];
  for (const name of CORE) results.push([name, [await tally(name, true), await tally(name, false)]]);
  const total = (column: number): Tally => ({
    all: results.reduce((sum, [, tallies]) => sum + tallies[column].all, 0),
    typed: results.reduce((sum, [, tallies]) => sum + tallies[column].typed, 0),
  });
  results.push(["all", [total(0), total(1)]]);
  return [
    {
      title: "Memory accesses with no byte arithmetic behind their address",
      columns: ["Binary", "Accesses, debug info", "Typed, %", "Accesses, stripped", "Typed, %"],
      rows: results.map(([name, tallies]) => [
        name,
        ...tallies.flatMap(({ all, typed }) => [all, (100 * typed) / all]),
      ]),
    },
  ];
}
