// The share of memory accesses that the C spells as a field, a subscript or a plain `*p`.

import { decompileTree } from "../src/decompile/index.ts";
import { LiftError } from "../src/machine/lift-error.ts";
import { Program } from "../src/machine/program.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { Project } from "../src/project/index.ts";
import { fromMetaAddress } from "../src/support/address.ts";
import { type ClassifiedAccess, classifyAccesses } from "./support/accesses.ts";
import { CORE, corpus } from "./support/corpus.ts";
import type { Table } from "./support/table.ts";

async function accessesOf(name: string, debugInfo: boolean): Promise<ClassifiedAccess[]> {
  const { binary, debugDirectory } = corpus(name);
  const { model } = await Project.open(binary, { debugInfo, debugDirectories: [debugDirectory] });
  const program = new Program(model, openPlatform(binary));
  return model.functions.flatMap(({ entry }) => {
    try {
      return classifyAccesses(decompileTree(program, fromMetaAddress(entry)).definition);
    } catch (error) {
      if (error instanceof LiftError) return [];
      throw error;
    }
  });
}

async function table(debugInfo: boolean): Promise<Table> {
  const found = new Map<string, ClassifiedAccess[]>();
  for (const name of CORE) found.set(name, await accessesOf(name, debugInfo));
  found.set("all", [...found.values()].flat());
  return {
    title: `Memory accesses with no byte arithmetic behind their address, ${debugInfo ? "with debug info" : "stripped"}`,
    columns: ["Binary", "Accesses", "Through every variable, %"],
    rows: [...found].map(([name, accesses]) => [
      name,
      accesses.length,
      (100 * accesses.filter(({ isStrictlyTyped }) => isStrictlyTyped).length) / accesses.length,
    ]),
  };
}

export default async function fieldAccesses(): Promise<Table[]> {
  return [await table(true), await table(false)];
}
