// Discovery in stripped binaries, against the symbols and prototypes of their debug files.

import { join } from "node:path";
import { Binary, type Function as ModelFunction, type Type } from "../generated/typescript/model.ts";
import { isColdPart, isFunctionSymbol } from "../src/binary/function-symbols.ts";
import type { ImageSymbol } from "../src/binary/tables.ts";
import { importSteps } from "../src/debug/steps.ts";
import { CodeReader } from "../src/discover/listing/function-code.ts";
import { discoverySteps } from "../src/discover/steps.ts";
import type { Platform } from "../src/machine/platform.ts";
import { Program } from "../src/machine/program.ts";
import { openPlatform } from "../src/platforms/registry.ts";
import { fromMetaAddress } from "../src/support/address.ts";
import { CORE, type CorpusBinary, corpus, LARGE } from "./support/corpus.ts";
import { mean, run, scratch, seconds } from "./support/measure.ts";
import { runPeer } from "./support/peers.ts";
import type { Table } from "./support/table.ts";

const INTEGER_REGISTERS = 6;
const warn = () => {};

function imported(platform: Platform, debugDirectory?: string): Binary {
  const model = new Binary();
  const debugDirectories = debugDirectory === undefined ? [] : [debugDirectory];
  for (const step of importSteps(platform, {
    debugInfo: debugDirectory !== undefined,
    debugDirectories,
    warn,
  }))
    step.run(model);
  return model;
}

function discover(path: string): { program: Program; seconds: number } {
  const platform = openPlatform(path);
  const model = imported(platform);
  const steps = discoverySteps(platform, { warn });
  return {
    seconds: seconds(() => steps.map((step) => step.run(model))),
    program: new Program(model, platform),
  };
}

/** Recall and precision. A cold part counts neither way. */
function functionFigures(model: Binary, symbols: readonly ImageSymbol[]): number[] {
  const cold = new Set(symbols.filter(isColdPart).map(({ address }) => address));
  const starts = new Set(symbols.map(({ address }) => address).filter((address) => !cold.has(address)));
  const claimed = model.functions
    .map(({ entry }) => fromMetaAddress(entry))
    .filter((entry) => !cold.has(entry));
  const right = claimed.filter((entry) => starts.has(entry)).length;
  return [right / starts.size, right / claimed.length];
}

function isRecord(type: Type | undefined): boolean {
  const kind = type?.resolved()?.kind;
  return kind === "StructDefinition" || kind === "UnionDefinition";
}

function isFloat(type: Type | undefined): boolean {
  const resolved = type?.resolved();
  return resolved?.kind === "PrimitiveType" && ["Float", "Quad", "Complex"].includes(resolved.primitiveKind);
}

function prototypeOf(fn: ModelFunction | undefined) {
  const definition = fn?.prototype?.resolved();
  return definition?.kind === "CABIFunctionDefinition" ? definition : undefined;
}

function integerCount(fn: ModelFunction | undefined): number | undefined {
  const count = prototypeOf(fn)?.arguments.filter(({ type }) => !isFloat(type)).length;
  return count === undefined ? undefined : Math.min(count, INTEGER_REGISTERS);
}

/** True counts by entry, without compilers' clones, variadic functions, and those that pass structs by value. */
function trueCounts(
  { binary, debugDirectory }: CorpusBinary,
  symbols: readonly ImageSymbol[],
): Map<number, number | undefined> {
  const clones = new Set(symbols.filter(({ name }) => name.includes(".")).map(({ address }) => address));
  const counts = new Map<number, number | undefined>();
  for (const fn of imported(openPlatform(binary), debugDirectory).functions) {
    const prototype = prototypeOf(fn);
    const entry = fromMetaAddress(fn.entry);
    if (prototype?.origin !== "DebugInfo" || prototype.isVariadic || clones.has(entry)) continue;
    if (![prototype.returnType, ...prototype.arguments.map(({ type }) => type)].some(isRecord))
      counts.set(entry, integerCount(fn));
  }
  return counts;
}

/** Of the bytes in the symbols' ranges, padding aside: the share in some function, and the share that can run. */
function byteFigures(program: Program, symbols: readonly ImageSymbol[]) {
  const reader = new CodeReader(program);
  const canRun = new Map<number, boolean>();
  for (const fn of program.model.functions)
    for (const line of reader.lines(fn))
      if (!canRun.get(line.instruction.address)) canRun.set(line.instruction.address, line.canRun);
  let [total, reached, live] = [0, 0, 0];
  for (const [start, size] of new Map(symbols.map(({ address, size }) => [address, size]))) {
    for (
      let at = reader.architecture.decode(start);
      at && at.address < start + size;
      at = reader.architecture.decode(at.next)
    ) {
      if (reader.architecture.isPadding(at)) continue;
      const length = at.next - at.address;
      total += length;
      if (canRun.has(at.address)) reached += length;
      if (canRun.get(at.address)) live += length;
    }
  }
  return { reached: (100 * reached) / total, live: (100 * live) / total, instructions: canRun.size };
}

export default async function discovery(): Promise<Table[]> {
  const functionRows: (string | number)[][] = [];
  const codeRows: (string | number)[][] = [];
  for (const name of [...CORE, ...LARGE]) {
    const target = corpus(name);
    const symbols = openPlatform(target.debugFile).image.symbols.filter(isFunctionSymbol);
    const { program, seconds: time } = discover(target.binary);
    const bare = join(scratch(), name);
    run("objcopy", ["-R", ".eh_frame", "-R", ".eh_frame_hdr", target.binary, bare]);
    functionRows.push([
      name,
      ...functionFigures(program.model, symbols),
      ...functionFigures(discover(bare).program.model, symbols),
    ]);

    const counts = [...trueCounts(target, symbols)];
    const score = (countAt: (entry: number) => number | undefined) =>
      mean(counts.map(([entry, count]) => Number(countAt(entry) === count)));
    const angr = CORE.includes(name) ? runPeer("angr", target, { reuse: true }).functions : undefined;
    const angrCounts = new Map(angr?.map(({ entry, claims }) => [entry, claims.length]));
    const { reached, live, instructions } = byteFigures(program, symbols);
    const ours = score((entry) => integerCount(program.model.functionAt(entry)));
    codeRows.push([
      name,
      ours,
      angr ? score((entry) => angrCounts.get(entry)) : "",
      reached.toFixed(2),
      live.toFixed(2),
      (1e6 * time) / instructions,
    ]);
  }
  return [
    {
      title: "Function starts, in stripped binaries",
      columns: ["Binary", "Recall", "Precision", "Recall, no `.eh_frame`", "Precision, no `.eh_frame`"],
      rows: functionRows,
    },
    {
      title: "Arguments and code, in stripped binaries",
      columns: [
        "Binary",
        "`argument_count`",
        "angr's",
        "Bytes reached, %",
        "Bytes that can run, %",
        "µs an instruction",
      ],
      rows: codeRows,
    },
  ];
}
